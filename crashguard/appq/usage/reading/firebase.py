"""A report from Firebase or Google Analytics: several tables under `#` comments, whose days count from a start date."""

import re
from collections.abc import Sequence
from datetime import timedelta

from crashguard.errors import UserError
from crashguard.tables.dates import dates_of
from crashguard.tables.header import Merit, columns_named, find_header, records

MAX_CHARACTERS = 50_000_000
_START = re.compile(r'^"?# Start date: (\d{8})\b.*\n(?:"?#.*\n|\W*?\n)*((?:[^#\w\n]*\w.*\n)+)', re.MULTILINE)


def is_report(lines: Sequence[str]) -> bool:
    return bool(_START.search("".join(lines)))


def best_section(path: str, text: str, merit: Merit) -> list[str]:
    """The lines of the table that looks most like a log, with dates in place of `Nth day`."""
    if len(text) > MAX_CHARACTERS:
        raise UserError(f"{path} is a report of over 50 MB; keep one table of it, without the comments")
    sections = [(start, re.findall(r".*\n", table)) for start, table in _START.findall(text + "\n")]
    dated = (_dated(path, start, lines) for start, lines in sections)
    return max(dated, key=lambda lines: (bool(columns_named(names := _names(lines, merit), "date")), merit(names)))


def _names(lines: Sequence[str], merit: Merit) -> list[str]:
    return find_header(lines[:1], merit).names


def _dated(path: str, start: str, lines: list[str]) -> list[str]:
    names, separator, *_ = find_header(lines[:1], len)
    first, columns = dates_of(path, [start], ["year-first"]).get(start), columns_named(names, "nth_day")
    if not first or not columns:
        return lines
    days = ("".join(record.cells[columns[0] : columns[0] + 1]).strip() for record in records(lines[1:], separator))
    dates = (first + timedelta(int(day)) if day.isdecimal() and len(day) < 6 else day for day in days)
    return [f"{date}{separator}{line}" for date, line in zip(("Date", *dates), lines, strict=False)]
