import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from itertools import chain

from crashguard.appq.forecast.genres import find_genre
from crashguard.cli.output import add_output, show, spare_inputs
from crashguard.cli.program import DONE
from crashguard.files import bundled
from crashguard.source.paths import file_kind
from crashguard.terminal import progress


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", nargs="?", default=".", type=os.path.expanduser, metavar="DIR", help="the app's source (default: .)")
    add("--genre", help='its Google Play category, such as tools, puzzle or "Music & Audio"')
    add("--exclude", action="append", default=[], metavar="GLOB", help="leave out these files or folders; repeatable")
    add("--top", type=_count, default=3, metavar="N", help="cases shown of each smell and cycle (default: 3)")
    add("--model", type=os.path.expanduser, metavar="FILE", help="a retrained model, in place of the shipped one")
    add_output(parser)


def _count(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise ArgumentTypeError(f"{text!r} is not a count; give a whole number from 1")
    return int(text)


def run(arguments: Namespace) -> int:
    from crashguard.appq.forecast.data import as_data
    from crashguard.appq.forecast.measure import measure
    from crashguard.appq.forecast.model import load_model
    from crashguard.appq.forecast.prospects import forecast
    from crashguard.appq.forecast.report import as_document
    from crashguard.appq.sources import folder_files

    genre = None if arguments.genre is None else find_genre(arguments.genre)
    model = load_model(model_file := arguments.model or bundled("models", "forecast.json"))
    files = folder_files(arguments.folder, tuple(arguments.exclude))
    read = (os.path.join(arguments.folder, path) for path in files.paths if file_kind(path) or "/res/" in f"/{path}")
    spare_inputs(arguments, chain([model_file], read))
    with progress("Measuring", len(files.of_kind("java", "kotlin"))) as advance:
        measured = measure(files, advance)
    result = forecast(os.path.basename(os.path.abspath(arguments.folder)), measured, genre, model)
    show(arguments, as_document(result, arguments.top), as_data(result) if arguments.format == "json" else None)
    return DONE
