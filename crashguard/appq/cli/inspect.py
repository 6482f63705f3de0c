from argparse import ArgumentParser, Namespace

from crashguard.appq.built.apk.archive import apk_files
from crashguard.appq.built.apk.checks import check
from crashguard.appq.built.apk.checks_report import checks_data, crash_sections, headline, other_sections
from crashguard.appq.built.apk.contents import Contents
from crashguard.appq.built.apk.features import features_of
from crashguard.appq.cli.apk_options import APKS, add_release, named_files, refuse_idle_release
from crashguard.cli.output import add_output, show, spare_inputs
from crashguard.cli.program import DONE, GATE_TRIPPED
from crashguard.report.document import Document, Heading, Listing, Paragraph, Table


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("apks", nargs="+", metavar="APK", help=APKS)
    add(
        "--baseline", action="append", default=[], metavar="OLD", help="an earlier build, or each of its splits in turn"
    )
    add("--fail-on", type=str.lower, choices=("never", "new-crash", "crash"), default="never")
    add_release(parser)
    add_output(parser)


def run(arguments: Namespace) -> int:
    spare_inputs(arguments, named_files(arguments))
    files, old = apk_files(arguments.apks), apk_files(arguments.baseline)
    refuse_idle_release(arguments, old)
    app = features_of(contents := Contents(files))
    checks = check(contents, Contents(old) if old else None)
    failures = checks.failures(arguments.fail_on, arguments.release)
    rows = [
        ("Permissions", f"{len(app.permissions)}, {len(app.system_permissions)} of them Android's"),
        ("Activities", str(len(app.activities))),
        ("Images", str(app.images)),
        ("Video and audio files", str(app.media)),
        ("Ad libraries", ", ".join(app.ad_libraries) or ("unknown" if checks.unreadable else "none")),
    ]
    found = [*crash_sections(checks), *other_sections(checks)]
    blocks = [
        *(Paragraph(f"Failed: {reason}.") for reason in failures),
        *(*found, *[Heading("Features")] * bool(found)),
        *(Table(("Feature", "Value"), rows), Listing(app.permissions)),
    ]
    title = f"{app.package} {app.version}: {', '.join(headline(checks))}"
    show(arguments, Document(title, blocks), app._asdict() | checks_data(checks) | {"failures": failures})
    return GATE_TRIPPED if failures else DONE
