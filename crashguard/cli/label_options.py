"""Options that `label`, `train` and `evaluate` share."""

import os
from argparse import ArgumentParser, Namespace

from crashguard import terminal
from crashguard.errors import UserError
from crashguard.tables import read_bytes
from crashguard.traces.reading import read_folder
from crashguard.training.fix_list import FILE_NAME, FixList
from crashguard.training.labelling import Labelling


def add_labelling(parser: ArgumentParser) -> None:
    parser.add_argument("--fixes", metavar="FILE", help=f"your own list of crash fixes (default: {FILE_NAME})")
    parser.add_argument(
        "--traces", metavar="FOLDER", action="append", default=[], help="stack traces, to find their fixes and causes"
    )
    parser.add_argument("--issues", action="store_true", help="also find fixes through closed issues on GitHub")
    parser.add_argument("--github", metavar="OWNER/NAME", help="whose issues, if not those of the remote `origin`")
    parser.add_argument("--szz", type=str.lower, choices=("crashguard", "pydriller"), default="crashguard")


def labelling_of(arguments: Namespace, repositories: int = 1, may_be_new: bool = False) -> Labelling:
    if repositories > 1 and (arguments.fixes or arguments.github):
        raise UserError(f"--fixes and --github are about one repository; use --issues, or a {FILE_NAME} in each")
    traces = []
    for folder in arguments.traces:
        reports, notes = read_folder(folder)
        traces += reports
        terminal.warn(notes)
    return Labelling(arguments.szz, arguments.issues, arguments.github, named_list(arguments, may_be_new), traces)


def named_list(arguments: Namespace, may_be_new: bool) -> FixList | None:
    path = arguments.fixes
    return FixList(path, b"" if may_be_new and not os.path.exists(path) else read_bytes(path)) if path else None
