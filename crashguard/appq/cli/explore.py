import os
import re
from argparse import ArgumentParser, Namespace
from itertools import count
from pathlib import Path

from crashguard.appq.built.apk.archive import apk_files
from crashguard.appq.built.apk.features import inspect
from crashguard.appq.built.device.droidbot import import_recording
from crashguard.appq.built.evidence import walk_cases
from crashguard.appq.built.exploration import as_data, save
from crashguard.appq.built.exploration_report import coverage_blocks, crash_blocks, findings, graph_blocks, summary
from crashguard.appq.cli.apk_options import APKS
from crashguard.appq.cli.device_options import add_device, add_walk, explore, keep_evidence, retraced, spare
from crashguard.cli.output import add_output, file_to_write, show
from crashguard.cli.program import DONE
from crashguard.errors import UserError
from crashguard.report.document import Document, Paragraph
from crashguard.traces.mapping import Mapping


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("apks", nargs="*", metavar="APK", help=APKS)
    parser.add_argument("--droidbot", type=Path, metavar="DIR", help="import this recording, and use no device")
    parser.add_argument("-o", "--output", type=file_to_write, metavar="FILE", help="default: PACKAGE.appq.json")
    add_walk(parser)
    add_device(parser)
    add_output(parser)


def run(arguments: Namespace) -> int:
    if not arguments.apks and not arguments.droidbot:
        raise UserError("there is nothing to explore; name an APK, or a recording with --droidbot")
    files, recording = apk_files(arguments.apks), arguments.droidbot
    recorded = [*recording.glob("utg.js*"), *recording.glob("states/*")] if recording else []
    spare(arguments, [*files, *recorded], arguments.output)
    app = inspect(files) if files else None
    mapping = Mapping(arguments.mapping) if arguments.mapping else None
    exploration = import_recording(recording) if recording else explore(files, arguments)
    if app and app.package != exploration.package:
        raise UserError(
            f"the recording is of {exploration.package}, and the APK is {app.package}; name the APK that was recorded"
        )
    exploration, path = retraced(exploration._replace(app=app), mapping), None
    blocks = [Paragraph(summary(exploration)), *crash_blocks(exploration, {})]
    blocks += (*coverage_blocks(exploration), *graph_blocks(exploration))
    if exploration.screens or exploration.crashes:
        save(exploration, path := arguments.output or _unused_name(exploration.package, arguments.html))
        blocks.append(Paragraph(f"Saved in {path}."))
    keep_evidence(arguments, exploration, exploration.package, walk_cases(exploration, (), ()))
    title = f"{exploration.package}: {', '.join(findings(exploration))}"
    show(arguments, Document(title, blocks), as_data(exploration, pictures=False) | {"file": path})
    if exploration.problem:
        raise UserError(exploration.problem)
    return DONE


def _unused_name(package: str, page: str | None) -> str:
    stem = re.sub(r"[^\w.]", "_", package)
    names = (f"{stem}{f'-{number}' * (number > 1)}.appq.json" for number in count(1))
    return next(name for name in names if not os.path.lexists(name) and name != os.path.basename(page or ""))
