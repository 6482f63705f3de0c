from argparse import ArgumentParser, Namespace

from crashguard.appq.built.apk.archive import apk_files
from crashguard.appq.built.apk.features import inspect
from crashguard.cli.output import add_output, show, spare_inputs
from crashguard.cli.program import DONE
from crashguard.report.document import Document, Listing, Table


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("apks", nargs="+", metavar="APK", help="an APK, with its splits if it has any, or their folder")
    add_output(parser)


def run(arguments: Namespace) -> int:
    spare_inputs(arguments, files := apk_files(arguments.apks))
    app = inspect(files)
    rows = [
        ("Permissions", f"{len(app.permissions)}, {len(app.system_permissions)} of them Android's"),
        ("Activities", str(len(app.activities))),
        ("Images", str(app.images)),
        ("Video and audio files", str(app.media)),
        ("Ad libraries", ", ".join(app.ad_libraries) or "none"),
    ]
    blocks = (Table(("Feature", "Value"), rows), Listing(app.permissions))
    show(arguments, Document(f"{app.package} {app.version}", blocks), app._asdict())
    return DONE
