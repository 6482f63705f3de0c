import sys
from argparse import ArgumentParser, Namespace
from importlib import import_module

from crashguard import terminal
from crashguard.assessment.check import check
from crashguard.assessment.result import Assessment
from crashguard.cli import options
from crashguard.cli.program import DONE, GATE_TRIPPED
from crashguard.git.repository import Repository, current_repository
from crashguard.report.text import as_text
from crashguard.report.verdict import Verdict, shows_risk
from crashguard.settings import Settings

# Loaded on demand, so that the hook pays for none of them.
_DATA = {"json": ("data", "as_json"), "sarif": ("sarif", "as_sarif"), "gitlab": ("gitlab", "as_code_quality")}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("target", nargs="?", metavar="REV|A..B", help="default: the staged change")
    parser.add_argument("--format", type=str.lower, choices=("text", "markdown", *_DATA), default="text")
    parser.add_argument("-v", "--verbose", action="store_true", help="give the hints, reasons and lines at any level")
    options.add_pmd(parser)
    options.add_gate(parser)
    parser.set_defaults(on_request=True)


def run(arguments: Namespace) -> int:
    return report_on(current_repository(), arguments)


def report_on(repo: Repository, arguments: Namespace) -> int:
    settings = options.settings_for(repo, arguments)
    assessment = check(repo, settings, arguments.target, terminal.progress, wait=arguments.on_request)
    if arguments.format in _DATA:
        module, function = _DATA[arguments.format]
        print(getattr(import_module(f"crashguard.report.{module}"), function)(assessment), flush=True)
    elif report := _for_people(repo, settings, assessment, arguments):
        print(report, flush=True)
    elif arguments.on_request and sys.stdout.isatty():
        is_idle = not arguments.target and not assessment.metrics.nf
        verdict = Verdict(assessment, shows_risk=False)
        terminal.warn(["no app code is staged; try `crashguard check HEAD`" if is_idle else verdict.headline])
    if assessment.metrics.nf or assessment.unread:
        terminal.warn(assessment.missing)
    return GATE_TRIPPED if assessment.trips(settings.fail_on) else DONE


def _for_people(repo: Repository, settings: Settings, assessment: Assessment, arguments: Namespace) -> str:
    verdict = Verdict(assessment, shows_risk=arguments.verbose or shows_risk(assessment, settings))
    if verdict.shows_risk and assessment.commits > 1:
        from crashguard.assessment.ranges import one_by_one

        verdict = verdict._replace(commits=one_by_one(repo, settings, arguments.target, terminal.progress))
    if arguments.format == "markdown":
        from crashguard.report.markdown import as_markdown

        return as_markdown(verdict)
    return as_text(verdict, terminal.painter(), arguments.verbose)
