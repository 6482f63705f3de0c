"""The options of the commands that read a usage log."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Sequence
from datetime import date
from typing import TYPE_CHECKING

from crashguard.cli.output import add_output, show
from crashguard.cli.program import DONE
from crashguard.report.document import Document, Heading, Paragraph
from crashguard.terminal import warn

if TYPE_CHECKING:
    from crashguard.appq.usage.reading.table import Options


def add_log(parser: ArgumentParser, *roles: str) -> None:
    parser.add_argument("log", metavar="LOG", help="CSV, JSON Lines or Parquet, with a row for each use of an app")
    add_output(parser)
    group = parser.add_argument_group("reading the log")
    for role in ("user", "app", "date", *roles):
        group.add_argument(f"--{role}-column", metavar="NAME")
    group.add_argument("--until", type=day, metavar="DATE", help="read the log as it stood on this day")
    group.add_argument("--dates", type=str.lower, choices=("day-first", "month-first", "year-first"))
    group.add_argument("--decimal", type=str.lower, choices=("point", "comma"), help="the decimal mark")
    group.add_argument("--id-case", type=str.lower, choices=("keep", "ignore"), help="whether u1 and U1 are two users")


def reading_options(arguments: Namespace) -> Options:
    from crashguard.appq.usage.reading.table import Options

    given = vars(arguments).items()
    columns = {name.removesuffix("_column"): value for name, value in given if name.endswith("_column") and value}
    return Options(columns, arguments.dates, arguments.decimal, arguments.id_case, arguments.until)


def finish(arguments: Namespace, document: Document, data: Callable[[], object], notes: Sequence[str]) -> int:
    """A page travels without the terminal, so it repeats the notes."""
    warn(notes, "appq")
    if notes and (arguments.html or arguments.format in ("html", "markdown")):
        document = document._replace(blocks=[*document.blocks, Heading("Notes"), *map(Paragraph, notes)])
    show(arguments, document, data() if arguments.format == "json" else None)
    return DONE


def day(text: str) -> int:
    from crashguard.appq.usage.arrays import EPOCH

    try:
        return (date.fromisoformat(text) - EPOCH).days
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is not a date such as 2024-01-31") from None


def between(low: float, high: float, kind: Callable[[str], float] = int) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not low <= (value := kind(text)) <= high:
            raise ArgumentTypeError(f"give a number from {low:,} to {high:,}")
        return value

    return number


def column_names(*roles: str) -> Callable[[str], dict[str, str]]:
    def names(text: str) -> dict[str, str]:
        given = [name.strip() for name in text.split(",")]
        if not 2 <= len(given) <= len(roles) or not all(given):
            raise ArgumentTypeError("give the columns' names with commas between them")
        return dict(zip(roles, given, strict=False))

    return names
