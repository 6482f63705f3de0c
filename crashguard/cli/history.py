import sys
from argparse import ArgumentParser, Namespace
from functools import partial

from crashguard import terminal
from crashguard.assessment.replay import replay, select_history
from crashguard.cli import options
from crashguard.cli.program import DONE
from crashguard.git.commits import SHALLOW_CURE
from crashguard.git.repository import current_repository
from crashguard.history.index import no_progress
from crashguard.report.data import CSV_COLUMNS, as_csv, as_json, csv_row
from crashguard.report.text import as_row


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("target", nargs="?", metavar="REV|A..B", help="default: HEAD and its ancestors, oldest first")
    parser.add_argument("--format", type=str.lower, choices=("text", "jsonl", "csv"), default="text")
    options.add_pmd(parser)


def run(arguments: Namespace) -> int:
    repo = current_repository()
    settings = options.settings_for(repo, arguments)
    selection = select_history(repo, arguments.target)
    if selection.cut_off:
        terminal.warn([f"this clone is shallow, so its oldest commits cannot be assessed; {SHALLOW_CURE}"])
    text = partial(as_row, paint=terminal.painter())
    render = as_json if arguments.format == "jsonl" else as_csv if arguments.format == "csv" else text
    if arguments.format == "csv":
        print(csv_row(CSV_COLUMNS))
    warned: set[str] = set()
    # On a terminal the rows themselves show the progress.
    for assessment in replay(repo, settings, selection, no_progress if sys.stdout.isatty() else terminal.progress):
        print(render(assessment))
        terminal.warn(note for note in assessment.missing if note not in warned)
        warned.update(assessment.missing)
    return DONE
