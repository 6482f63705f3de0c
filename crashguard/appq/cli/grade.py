import os
from argparse import ArgumentParser, Namespace
from concurrent.futures import ThreadPoolExecutor

from crashguard import terminal
from crashguard.appq.built.apk.archive import apk_files
from crashguard.appq.built.apk.features import AppFeatures, base_manifest, inspect
from crashguard.appq.built.apk.layout_graph import static_graph
from crashguard.appq.built.apk.layouts import layouts_of
from crashguard.appq.built.exploration import Exploration, load
from crashguard.appq.built.grading import pull_request
from crashguard.appq.built.grading.changed_lines import changed_files, suspects
from crashguard.appq.built.grading.grade import GATES, Build, grade, trips
from crashguard.appq.built.grading.model import category_key, load_grading_model
from crashguard.appq.built.grading.report import Report, report_data, report_document
from crashguard.appq.built.views.graph import ViewGraph
from crashguard.appq.cli.device_options import APKS, add_device, explore
from crashguard.cli.output import add_output, show, spare_inputs
from crashguard.cli.program import DONE, GATE_TRIPPED
from crashguard.errors import UserError
from crashguard.files import bundled
from crashguard.git.repository import current_repository
from crashguard.github.event import checkout_for, read_event
from crashguard.github.publishing import publish


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("apks", nargs="+", metavar="APK", help=APKS)
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--no-device", action="store_true", help="do not run the app: grade its layouts")
    source.add_argument("--exploration", metavar="FILE", help="do not run the app: use what `appq explore` saved")
    parser.add_argument("--baseline", metavar="OLD.apk", help="show what changed since this build")
    parser.add_argument("--model", metavar="FILE", help="one from `appq train` (default: the shipped one)")
    parser.add_argument("--category", type=category_key, default="", help="the app's, for a model that has categories")
    parser.add_argument("--fail-on", type=str.lower, choices=GATES, default="never")
    lines = parser.add_mutually_exclusive_group()
    lines.add_argument(
        "--changes", metavar="A..B", help="match a crash's frames to the lines that these commits changed"
    )
    lines.add_argument("--pr", action="store_true", help="likewise for this job's pull request, and report on it")
    add_device(parser)
    add_output(parser)


def run(arguments: Namespace) -> int:
    model, files = load_grading_model(arguments.model), apk_files(arguments.apks)
    old_files = apk_files([arguments.baseline]) if arguments.baseline else []
    model_file = arguments.model or bundled("models", "grade.json")
    event = os.environ.get("GITHUB_EVENT_PATH") if arguments.pr else None
    spare_inputs(arguments, [*files, *old_files, arguments.exploration, model_file, event])
    if old_files:
        base_manifest(old_files)  # everything that can be refused is, before minutes are spent on the device
    if arguments.no_device and arguments.fail_on in ("crash", "new-crash"):
        raise UserError(
            f"--no-device sees no crash, so --fail-on {arguments.fail_on} could never fail; drop one of them"
        )
    request = read_event() if arguments.pr else None
    if request:
        changed = changed_files(checkout_for(request), f"{request.base}..{request.head}")
    else:
        changed = changed_files(current_repository(), arguments.changes) if arguments.changes else []
    graded = grade(build := _build(files, arguments, arguments.exploration), model, arguments.category)
    baseline = grade(_baseline(old_files, arguments), model, arguments.category) if old_files else None
    report = Report(graded, baseline, list(suspects(build.crashes or (), changed)))
    failed = trips(graded, baseline, arguments.fail_on)
    show(arguments, report_document(report), report_data(report))
    if request:
        posts = pull_request.posts_for(report, failed or bool(build.problem))
        pull_request.report_to_runner(report, posts)
        terminal.warn(publish(request, posts), "appq")
    if build.problem and not failed and not build.crashes:
        raise UserError(build.problem)
    return GATE_TRIPPED if failed else DONE


def _read(files: list[str]) -> tuple[AppFeatures, ViewGraph]:
    return inspect(files), static_graph(layouts_of(files))


def _build(files: list[str], arguments: Namespace, saved: str | None = None) -> Build:
    if saved:
        build = Build(*_read(files), exploration := load(saved))
        if exploration.package != build.app.package or exploration.app not in (None, build.app):
            raise UserError(f"{saved} is the exploration of another build; explore this one")
        if exploration.crashes is None and not exploration.problem and "crash" in arguments.fail_on:
            raise UserError(
                f"{saved} has no record of crashes, so --fail-on {arguments.fail_on} could never fail; use a device"
            )
        return build
    if arguments.no_device or arguments.exploration:
        return Build(*_read(files), None)
    with ThreadPoolExecutor(1) as pool:
        static = pool.submit(_read, files)
        exploration = explore(files, arguments)
        return Build(*static.result(), exploration)


def _baseline(files: list[str], arguments: Namespace) -> Build:
    """What was learnt about the new build is not thrown away because the old one will not run."""
    try:
        return _build(files, arguments)
    except UserError as error:
        app, layouts = _read(files)
        return Build(app, layouts, Exploration(app.package, {}, [], None, 0, "failed", str(error)))
