"""What `explore`, `grade` and `replay` share."""

import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from pathlib import Path

from crashguard.appq.built.apk.features import base_manifest
from crashguard.appq.built.apk.manifest import Manifest
from crashguard.appq.built.crashes import Crash
from crashguard.appq.built.device.adb import choose_device, installed
from crashguard.appq.built.device.explorer import Budget, Explorer
from crashguard.appq.built.device.focus import Focus
from crashguard.appq.built.evidence import Case, write_artifacts, write_junit
from crashguard.appq.built.exploration import Exploration
from crashguard.appq.built.settings import FILE_NAME, load_settings
from crashguard.appq.cli.apk_options import named_files
from crashguard.cli.options import positive
from crashguard.cli.output import file_to_write, spare_inputs
from crashguard.errors import UserError
from crashguard.terminal import progress
from crashguard.traces.mapping import Mapping


def add_device(parser: ArgumentParser) -> None:
    parser.add_argument("--device", metavar="SERIAL", help="default: ANDROID_SERIAL, or the only emulator")
    parser.add_argument("--activity", metavar="CLASS", help="start here (default: the launcher activity)")
    parser.add_argument(
        "--settings", metavar="FILE", help=f"a login, deep links, what never to touch (default: {FILE_NAME})"
    )
    parser.add_argument("--mapping", type=os.path.expanduser, metavar="FILE", help="R8's mapping.txt for this build")
    parser.add_argument("--junit", type=file_to_write, metavar="FILE", help="also write the result as JUnit XML")
    parser.add_argument("--artifacts", type=_folder, metavar="DIR", help="keep the log and the screenshots there")


def add_walk(parser: ArgumentParser) -> None:
    parser.add_argument("--seconds", type=positive, default=Budget().seconds, metavar="N", help="default: %(default)s")
    parser.add_argument(
        "--actions", type=positive, metavar="N", help="stop after this many, for the same run every time"
    )
    parser.add_argument("--no-replay", action="store_true", help="do not replay crashes and shorten their steps")


def _folder(path: str) -> str:
    if os.path.lexists(path := os.path.expanduser(path)) and not os.path.isdir(path):
        raise ArgumentTypeError(f"{path} is a file; name a folder")
    return path


def spare(arguments: Namespace, inputs: Sequence[str | Path | None], output: str | None = None) -> None:
    read = [*inputs, *named_files(arguments), arguments.mapping, arguments.settings or FILE_NAME]
    spare_inputs(arguments, read, output)
    spare_inputs(Namespace(html=None), [*read, arguments.html, output], arguments.junit)


def startable(files: Sequence[str], arguments: Namespace) -> Manifest:
    app = base_manifest(files)
    if arguments.activity:
        return app._replace(launcher=arguments.activity, other_launchers=())
    if not app.launcher:
        raise UserError(f"{app.package} has no launcher activity; name an exported one with --activity")
    return app


def explore(
    files: Sequence[str], arguments: Namespace, focus: Focus | None = None, suspected: Sequence[Crash] = ()
) -> Exploration:
    app, settings = startable(files, arguments), load_settings(arguments.settings)
    budget = Budget(arguments.seconds, arguments.actions, not arguments.no_replay)
    with (
        installed(choose_device(arguments.device), files, app.package) as phone,
        progress("Exploring", arguments.seconds) as advance,
    ):
        return Explorer(phone, app, settings, focus or Focus()).run(budget, advance, suspected)


def retraced(exploration: Exploration, mapping: Mapping | None) -> Exploration:
    if not mapping or not exploration.crashes:
        return exploration
    classes = exploration.app.activities if exploration.app else ()
    return exploration._replace(
        crashes=[c.retraced(mapping, exploration.package, classes) for c in exploration.crashes]
    )


def keep_evidence(arguments: Namespace, exploration: Exploration | None, package: str, cases: Sequence[Case]) -> None:
    if arguments.junit:
        write_junit(arguments.junit, package, cases)
    if arguments.artifacts and exploration:
        write_artifacts(arguments.artifacts, exploration)
