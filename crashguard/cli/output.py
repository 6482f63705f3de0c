"""How a command with a longer report shows it, and where it may write."""

import json
import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterable
from pathlib import Path

from crashguard.errors import UserError
from crashguard.files import write_atomically
from crashguard.report.document import Document, as_markdown, as_text
from crashguard.report.html import as_html


def add_output(parser: ArgumentParser) -> None:
    parser.add_argument("--format", type=str.lower, choices=("text", "json", "markdown", "html"), default="text")
    parser.add_argument("--html", type=file_to_write, metavar="FILE", help="also write the report as an HTML page")


def file_to_write(path: str) -> str:
    """Checked with the arguments, so that a typing error does not cost a long run."""
    path = os.path.expanduser(path)
    if os.path.isdir(path) or not os.path.isdir(os.path.dirname(path) or "."):
        raise ArgumentTypeError(f"cannot write {path}; name a file in a folder that exists")
    return path


def spare_inputs(arguments: Namespace, inputs: Iterable[str | Path | None], output: str | None = None) -> None:
    """Refuses to write the page or `output` over an input, or over each other. A folder stands for all within it."""
    outputs = [path for path in (arguments.html, output) if path]
    if len(set(map(_identity, outputs))) < len(outputs):
        raise UserError(f"two outputs would be written to {output}; give --html a file of its own")
    if not outputs:
        return
    places = {_identity(place): path for path in outputs for place in (path, *Path(os.path.realpath(path)).parents)}
    for read in filter(None, inputs):
        if path := places.get(_identity(read)) or places.get(_identity(os.path.expanduser(read))):
            raise UserError(f"writing {path} would change {read}, which this command reads; name another file")


def _identity(path: str | Path) -> object:
    """The same for every name of a file: through links, and in any letter case where the disk ignores it."""
    try:
        status = os.stat(path)
    except OSError:
        return os.path.normcase(os.path.realpath(path))
    return status.st_dev, status.st_ino


def show(arguments: Namespace, document: Document, data: object) -> None:
    """`data` is the same result for JSON, with None for what is missing."""
    if arguments.html:
        write_atomically(arguments.html, as_html(document).encode(errors="backslashreplace"))
    if arguments.format == "json":
        print(json.dumps(data, indent=1, allow_nan=False))
    else:
        print({"text": as_text, "markdown": as_markdown, "html": as_html}[arguments.format](document))
