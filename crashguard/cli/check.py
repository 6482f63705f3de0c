import sys
from argparse import ArgumentParser, Namespace
from importlib import import_module

from crashguard import terminal
from crashguard.assessment.check import check
from crashguard.cli import options
from crashguard.cli.program import DONE, GATE_TRIPPED
from crashguard.git.repository import Repository, current_repository
from crashguard.report.text import as_text

# Loaded on demand, so that the hook pays for none of them.
_FORMATS = {"json": ("data", "as_json"), "markdown": ("markdown", "as_markdown"), "sarif": ("sarif", "as_sarif")}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("target", nargs="?", metavar="REV|A..B", help="default: the staged change")
    parser.add_argument("--format", type=str.lower, choices=("text", *_FORMATS), default="text")
    parser.add_argument("-v", "--verbose", action="store_true", help="give the hints, reasons and lines at any level")
    options.add_pmd(parser)
    options.add_gate(parser)
    parser.set_defaults(on_request=True)


def run(arguments: Namespace) -> int:
    return report_on(current_repository(), arguments)


def report_on(repo: Repository, arguments: Namespace) -> int:
    settings = options.settings_for(repo, arguments)
    assessment = check(repo, settings, arguments.target, terminal.progress, wait=arguments.on_request)
    if arguments.format != "text":
        module, function = _FORMATS[arguments.format]
        print(getattr(import_module(f"crashguard.report.{module}"), function)(assessment), flush=True)
    elif report := as_text(assessment, terminal.painter(), arguments.verbose):
        print(report, flush=True)
    elif arguments.on_request and sys.stdout.isatty():
        terminal.warn(
            ["no app code to assess" if arguments.target else "no app code is staged; try `crashguard check HEAD`"]
        )
    if assessment.metrics.nf or assessment.unread:
        terminal.warn(assessment.missing)
    return GATE_TRIPPED if assessment.trips(settings.fail_on) else DONE
