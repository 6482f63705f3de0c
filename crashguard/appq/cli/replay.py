from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from crashguard.appq.built.apk.archive import apk_files
from crashguard.appq.built.crashes import Crash, crash_data
from crashguard.appq.built.device.adb import choose_device, installed
from crashguard.appq.built.device.driver import Driver
from crashguard.appq.built.device.reproduction import replay
from crashguard.appq.built.evidence import crash_case
from crashguard.appq.built.exploration import Exploration, load
from crashguard.appq.built.exploration_report import count, crash_name, numbered
from crashguard.appq.built.settings import load_settings
from crashguard.appq.cli.apk_options import APKS
from crashguard.appq.cli.device_options import add_device, keep_evidence, spare, startable
from crashguard.cli.output import add_output, show
from crashguard.cli.program import DONE, GATE_TRIPPED
from crashguard.errors import UserError
from crashguard.report.document import Block, Document, Heading, Listing, Paragraph
from crashguard.traces.mapping import Mapping

_CAME_BACK, _ANOTHER, _UNFOLLOWED, _GONE = (
    "came back",
    "crashed otherwise",
    "could not be followed",
    "did not come back",
)
_JUNIT = {_CAME_BACK: "failure", _ANOTHER: "failure", _UNFOLLOWED: "error", _GONE: ""}


class Outcome(NamedTuple):
    crash: Crash
    result: str
    detail: str
    seen: list[Crash]


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("exploration", metavar="FILE", help="what `appq explore` or `appq grade -o` saved")
    parser.add_argument("apks", nargs="+", metavar="APK", help=APKS)
    add_device(parser)
    add_output(parser)


def run(arguments: Namespace) -> int:
    saved, files = load(arguments.exploration), apk_files(arguments.apks)
    spare(arguments, [arguments.exploration, *files])
    app, settings = startable(files, arguments), load_settings(arguments.settings)
    mapping = Mapping(arguments.mapping) if arguments.mapping else None
    if saved.package != app.package:
        raise UserError(f"{arguments.exploration} is of {saved.package}, and the APK is {app.package}; name that app's")
    if saved.crashes is None:
        raise UserError(f"{arguments.exploration} has no record of crashes; explore the app on a device")
    for step in (step for crash in saved.crashes for step in crash.script):
        settings.secrets.reveal(step.text)
    outcomes, log = [], []
    if saved.crashes:
        with installed(choose_device(arguments.device), files, app.package) as phone:
            driver = Driver(phone, app, settings)
            outcomes = [_outcome(driver, crash, mapping) for crash in saved.crashes]
            log = list(map(settings.secrets.hide, driver.watch.log))
    seen = [crash for outcome in outcomes for crash in outcome.seen]
    cases = [crash_case(each.crash, _JUNIT[each.result], f"It {each.result}{each.detail}") for each in outcomes]
    keep_evidence(arguments, Exploration(app.package, {}, [], seen, 0, "finished", log=log), app.package, cases)
    show(arguments, _document(f"{app.package} {app.version[:40]}", outcomes), _data(app.package, outcomes))
    if seen:
        return GATE_TRIPPED
    if any(outcome.result == _UNFOLLOWED for outcome in outcomes):
        raise UserError("some steps could not be followed, so their crash may still be there; explore this build")
    return DONE


def _outcome(driver: Driver, crash: Crash, mapping: Mapping | None) -> Outcome:
    raw, missed, _ = replay(driver, crash.script, crash, may_skip=True)
    seen = [each.retraced(mapping, driver.app.package, driver.app.activities) for each in raw] if mapping else raw
    if any(map(crash.resembles, (*raw, *seen))):
        return Outcome(crash, _CAME_BACK, "", seen)
    if seen:
        return Outcome(crash, _ANOTHER, f": {crash_name(seen[0])}", seen)
    if missed:
        return Outcome(crash, _UNFOLLOWED, f": there was no way to {missed}", seen)
    return Outcome(crash, _GONE, ", but neither did it on its own build" * (crash.reproduced is False), seen)


def _document(name: str, outcomes: Sequence[Outcome]) -> Document:
    results = [outcome.result for outcome in outcomes]
    parts = [f"{count(results.count(each), 'crash', 'crashes')} {each}" for each in _JUNIT if each in results]
    return Document(f"appq: {name}: {', '.join(parts) or 'no crash to replay'}", list(_blocks(outcomes)))


def _blocks(outcomes: Sequence[Outcome]) -> Iterator[Block]:
    for crash, result, detail, _ in outcomes:
        yield Heading(crash_name(crash))
        yield Paragraph(f"It {result}{detail}.")
        yield Listing(numbered(crash.steps))


def _data(package: str, outcomes: Sequence[Outcome]) -> dict[str, object]:
    crashes = [
        crash_data(crash)
        | {"result": result, "came_back": {_CAME_BACK: True, _GONE: False}.get(result)}
        | {"seen": list(map(crash_data, seen))}
        for crash, result, _, seen in outcomes
    ]
    return {"package": package, "crashes": crashes}
