import gc
import os
from argparse import ArgumentParser, Namespace

from crashguard import terminal
from crashguard.assessment.scan.parts import GC_THRESHOLD
from crashguard.assessment.scan.run import list_files, scan
from crashguard.cli import options
from crashguard.cli.output import file_to_write, spare_inputs
from crashguard.cli.program import DONE, GATE_TRIPPED
from crashguard.errors import UserError
from crashguard.files import write_atomically
from crashguard.git.repository import Repository, current_repository
from crashguard.report import scan as report
from crashguard.report.data import scan_as_json
from crashguard.report.gitlab import as_code_quality
from crashguard.report.sarif import scan_as_sarif
from crashguard.settings import FILE_NAME
from crashguard.source.paths import file_kind

_FORMATS = {
    "json": scan_as_json,
    "markdown": report.as_markdown,
    "sarif": scan_as_sarif,
    "gitlab": as_code_quality,
    "html": report.as_page,
}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="report on these files and folders (default: all)")
    parser.add_argument("--at", metavar="REV", help="read this commit (default: the working tree)")
    parser.add_argument("--format", type=str.lower, choices=("text", *_FORMATS), default="text")
    parser.add_argument("--html", type=file_to_write, metavar="FILE", help="also write the report as an HTML page")
    parser.add_argument("--fail-on", type=str.lower, choices=("never", "error"), help="fail on an error finding")


def run(arguments: Namespace) -> int:
    gc.set_threshold(GC_THRESHOLD)
    repo = current_repository()
    settings = options.settings_for(repo, arguments)
    within = [_from_top(repo, path) for path in arguments.paths] or [""]
    listing = list_files(repo, arguments.at)
    read = (repo.common_dir, FILE_NAME, *filter(file_kind, listing.blobs))
    spare_inputs(arguments, () if repo.bare else (os.path.join(repo.root, name) for name in read))
    found = scan(repo, settings, listing, within, terminal.progress)
    if arguments.html:
        write_atomically(arguments.html, report.as_page(found).encode())
    text = (
        report.as_text(found, terminal.painter()) if arguments.format == "text" else _FORMATS[arguments.format](found)
    )
    print(text, flush=True)
    terminal.warn(found.missing)
    return GATE_TRIPPED if found.trips(settings.fail_on) else DONE


def _from_top(repo: Repository, path: str) -> str:
    """Without a working tree, paths start at the top."""
    full = os.path.realpath(os.path.join(repo.root if repo.bare else os.getcwd(), os.path.expanduser(path)))
    top = os.path.join(os.path.realpath(repo.root), "")
    if not os.path.normcase(os.path.join(full, "")).startswith(os.path.normcase(top)):
        raise UserError(f"{path} is outside this repository; run crashguard inside the checkout that holds it")
    return full[len(top) :].replace(os.sep, "/")
