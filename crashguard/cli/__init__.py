"""The `crashguard` command. Each subcommand is a module with `configure` and `run`, loaded only when it is used."""

import sys
from collections.abc import Sequence
from typing import NoReturn

from crashguard import bytecode
from crashguard.cli.program import Command, Program

PROGRAM = Program(
    "crashguard",
    "How likely is this change to crash the app, where, and why?",
    __name__,
    {
        "check": Command("assess the staged change, a commit or a range"),
        "scan": Command("report every finding in the app as it stands"),
        "trace": Command("go from a stack trace to its line, its cause and its fix"),
        "history": Command("assess every commit of a history"),
        "pr": Command("report on a pull request, from a GitHub Actions job"),
        "label": Command("find the crash fixes of a history, and the commits that caused them", "train"),
        "train": Command("learn your app's lessons, and adapt the model if that beats the shipped one", "train"),
        "lessons": Command("list, add or delete the facts that the app's own crashes have taught"),
        "evaluate": Command("measure the model in use, and run the paper's study, on your history", "train"),
        "explain": Command("describe a crash rule, or list them all"),
        "init": Command("install the pre-commit hook"),
        "uninstall": Command("remove the hook, and put back the one it replaced"),
        "doctor": Command("say what is set up and what is missing"),
        "demo": Command("show crashguard at work on a sample app"),
        "hook": Command("what the hook runs: `check`, except that only a tripped gate fails", never_fails=True),
    },
)


def main() -> NoReturn:
    if sys.argv[1:2] == ["hook"]:
        bytecode.install()
    PROGRAM.main()


def run(argv: Sequence[str]) -> int:
    return PROGRAM.run(argv)
