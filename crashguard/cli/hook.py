import os
import signal
import subprocess
import sys
from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from threading import Thread

from crashguard import bytecode, terminal
from crashguard.assessment.catching_up import run_in_background, warm_up
from crashguard.cache import sole_writer
from crashguard.cli import check, options
from crashguard.cli.program import DONE, GATE_TRIPPED
from crashguard.errors import UserError
from crashguard.git import hooks
from crashguard.git.repository import Repository, current_repository
from crashguard.history.index import no_progress
from crashguard.rules import all_rules
from crashguard.settings import load_settings

TIME_LIMIT = 120
_BACKGROUND_TIME_LIMIT = 3600
_DEFAULTS = {"target": None, "format": "text", "verbose": False, "on_request": False, "catch_up": False}
# As the pre-commit framework and the installed script call it. Making a parser would take a tenth of the hook's time.
USUAL = {
    (): Namespace(**_DEFAULTS, stop_status=GATE_TRIPPED),
    ("--stop-status", "75"): Namespace(**_DEFAULTS, stop_status=75),
}


def configure(parser: ArgumentParser) -> None:
    options.add_pmd(parser)
    options.add_gate(parser)
    # Python exits with 1 when crashguard is gone, so the installed hook asks for a status that nothing else gives.
    parser.add_argument("--stop-status", type=int, default=GATE_TRIPPED, help=SUPPRESS)
    parser.add_argument("--catch-up", action="store_true", help=SUPPRESS)
    parser.set_defaults(**_DEFAULTS)


def run(arguments: Namespace) -> int:
    Thread(target=_load_ahead, daemon=True).start()
    repo = current_repository()
    if arguments.catch_up:
        return _catch_up(repo)
    if script := hooks.outdated_hook(repo):
        renewed, left_to_do = hooks.renew(repo, script)
        terminal.warn(filter(None, [left_to_do]))
        if renewed:  # the old script may just have kept the user's own hook from doing its work
            if os.access(script, os.X_OK) and subprocess.run(("sh", "-c", '"$0"', script)).returncode:
                return int(arguments.stop_status)
            if hooks.installed_hook(repo):
                return DONE
    with _time_limit(TIME_LIMIT):
        status = check.report_on(repo, arguments)
    if bytecode.claim_renewal():
        run_in_background(("crashguard.bytecode",), bytecode.PACKAGE)
    if status != GATE_TRIPPED:
        return DONE
    terminal.warn(["commit stopped by `fail_on`; `git commit --no-verify` commits anyway"])
    return int(arguments.stop_status)


def _load_ahead() -> None:
    """While the main thread waits for git."""
    all_rules()
    import_module("crashguard.code.syntax.parsing")


def _catch_up(repo: Repository) -> int:
    if sys.platform != "win32":
        os.nice(10)
    with _time_limit(_BACKGROUND_TIME_LIMIT), sole_writer(repo) as alone:
        if alone:
            warm_up(repo, load_settings(repo), no_progress)
    return DONE


@contextmanager
def _time_limit(seconds: int) -> Iterator[None]:
    if sys.platform != "win32":
        signal.signal(signal.SIGALRM, _give_up)
        signal.alarm(seconds)
    try:
        yield
    finally:
        if sys.platform != "win32":
            signal.alarm(0)


def _give_up(*_: object) -> None:
    raise UserError(f"no result after {TIME_LIMIT} s, so the commit goes ahead; `crashguard check HEAD` has no limit")
