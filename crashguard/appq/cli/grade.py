import os
import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace

from crashguard import terminal
from crashguard.appq.built.apk.checks import check
from crashguard.appq.built.apk.contents import Contents
from crashguard.appq.built.coverage import own_activities
from crashguard.appq.built.device.focus import Focus
from crashguard.appq.built.evidence import Case, static_cases, walk_cases
from crashguard.appq.built.exploration import save
from crashguard.appq.built.grading import pull_request
from crashguard.appq.built.grading.causes import causes_of
from crashguard.appq.built.grading.changed_lines import Changes, read_changes, suspects
from crashguard.appq.built.grading.grade import GATES, Gate, grade, shortfalls
from crashguard.appq.built.grading.model import category_key, load_grading_model
from crashguard.appq.built.grading.report import Report, report_data, report_document
from crashguard.appq.built.grading.touched import focus_of
from crashguard.appq.cli import builds
from crashguard.appq.cli.apk_options import APKS, add_release, refuse_idle_release
from crashguard.appq.cli.device_options import add_device, add_walk, keep_evidence, spare
from crashguard.cli.output import add_output, file_to_write, show
from crashguard.cli.program import DONE, GATE_TRIPPED
from crashguard.errors import UserError
from crashguard.files import bundled
from crashguard.git.repository import current_repository
from crashguard.github.event import PullRequest, checkout_for, read_event
from crashguard.github.publishing import publish
from crashguard.traces.mapping import Mapping


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("apks", nargs="+", metavar="APK", help=APKS)
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--no-device", action="store_true", help="do not run the app: check its files")
    source.add_argument("--exploration", metavar="FILE", help="do not run the app: use what `appq explore` saved")
    parser.add_argument(
        "--baseline",
        action="append",
        metavar="OLD",
        help="an earlier build's APK, its saved exploration, or each in turn",
    )
    parser.add_argument("--baseline-mapping", type=os.path.expanduser, metavar="FILE", help="its mapping.txt")
    parser.add_argument("--model", metavar="FILE", help="one from `appq train` (default: the shipped one)")
    parser.add_argument("--category", type=category_key, default="", help="the app's, for a model that has categories")
    parser.add_argument("--fail-on", type=str.lower, choices=GATES, default="never")
    parser.add_argument(
        "--min-coverage", type=_percent, metavar="PERCENT", help="fail below this share of the activities"
    )
    parser.add_argument(
        "--allow-stuck", action="store_true", help="the walk is expected to end at a login or its first activity"
    )
    add_release(parser)
    lines = parser.add_mutually_exclusive_group()
    lines.add_argument(
        "--changes", metavar="A..B", help="go first to what these commits changed, and match crashes to it"
    )
    lines.add_argument("--pr", action="store_true", help="likewise for this job's pull request, and report on it")
    parser.add_argument(
        "-o", "--output", type=file_to_write, metavar="FILE", help="save the exploration, to replay or as a baseline"
    )
    add_walk(parser)
    add_device(parser)
    add_output(parser)


def _percent(text: str) -> float:
    """0.6 is refused, since whoever means 60% by it would get a gate that is always open."""
    if not re.fullmatch(r"\d+(?:\.\d+)? ?%?", text) or 0 < (number := float(text.rstrip("%"))) < 1 or number > 100:
        raise ArgumentTypeError(f"{text!r} is not a percentage from 1 to 100, such as 60")
    return number


def run(arguments: Namespace) -> int:
    others = (arguments.model or bundled("models", "grade.json"), arguments.baseline_mapping, arguments.exploration)
    event = os.environ.get("GITHUB_EVENT_PATH") if arguments.pr else None
    spare(arguments, [*others, event], arguments.output)
    gate, model = (
        Gate(arguments.fail_on, arguments.min_coverage, arguments.allow_stuck, arguments.release),
        load_grading_model(arguments.model),
    )
    source = builds.source_of(arguments.apks, arguments.exploration, arguments)
    app = (contents := Contents(source.files)).manifest
    old = builds.baseline_source(arguments, app.package)
    _refuse_idle_options(arguments, source)
    refuse_idle_release(arguments, old.files if old else [])
    checks = check(contents, Contents(old.files) if old and old.files else None)
    mapping, old_mapping = (Mapping(path) if path else None for path in (arguments.mapping, arguments.baseline_mapping))
    request = read_event() if arguments.pr else None
    changes = _changes(arguments, request)
    own = own_activities(app.package, app.activities)
    focus = focus_of(changes, own, old.exploration if old else None) if changes else Focus()

    build = builds.build_of(source, arguments, None if arguments.no_device else focus)
    baseline = None
    if old:
        before = builds.baseline_of(old, arguments, focus, build)
        before = builds.undo_r8(before, old_mapping) if old_mapping else builds.undo_r8_alike(before, build, mapping)
        baseline = grade(before, model, arguments.category, bool(checks.known))
    build = builds.undo_r8(build, mapping)
    lines = list(suspects(build.crashes or (), changes.files if changes else ()))
    causes = causes_of(build.crashes or (), changes, request)
    graded = grade(build, model, arguments.category, bool(checks.crashes))
    report = Report(graded, baseline, lines, gate, causes, sorted(focus.activities), checks)

    if arguments.output and build.exploration:
        save(build.exploration, arguments.output)
    keep_evidence(arguments, build.exploration, app.package, _cases(report))
    show(arguments, report_document(report), report_data(report))
    if request:
        posts = pull_request.posts_for(report, bool(report.failures or build.problem))
        pull_request.report_to_runner(report, posts)
        terminal.warn(publish(request, posts), "appq")
    if build.problem and not build.crashes and not checks.failures(gate.fail_on, gate.is_release):
        raise UserError(build.problem)
    return GATE_TRIPPED if report.failures else DONE


def _refuse_idle_options(arguments: Namespace, source: builds.Source) -> None:
    if arguments.no_device and (arguments.min_coverage is not None or arguments.output or arguments.artifacts):
        raise UserError("--min-coverage, --output and --artifacts need a walk; drop them, or drop --no-device")
    if arguments.min_coverage and source.exploration and not source.exploration.coverage:
        raise UserError(f"{source.saved} has no record of activities, which --min-coverage needs; explore it again")


def _changes(arguments: Namespace, request: PullRequest | None) -> Changes | None:
    if request:
        return read_changes(checkout_for(request), f"{request.base}..{request.head}")
    return read_changes(current_repository(), arguments.changes) if arguments.changes else None


def _cases(report: Report) -> list[Case]:
    build, new = report.graded.build, report.new
    known = [crash for crash in build.crashes or () if crash not in new] if new is not None else []
    known = known if report.gate.fail_on == "new-crash" else []
    cases = walk_cases(build.exploration, known, shortfalls(build, report.gate)) if build.exploration else []
    cases += static_cases(report.checks, report.gate.fail_on, report.gate.is_release)
    is_told = any(case.outcome in ("failure", "error") for case in cases)
    return [*cases, Case("The grade", "failure" if report.failures and not is_told else "", "; ".join(report.failures))]
