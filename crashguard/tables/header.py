"""The header of a CSV file, which may stand under a title, and the columns that it names."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from crashguard.errors import UserError

TITLE_LINES = 50
_SEPARATORS = ",;\t|"
_UNIT = re.compile(r"\s*[(\[].*[)\]]$|[ _](?:in[ _])?(?:ms|s|secs?|seconds|mins?|minutes|utc)$")

Merit = Callable[[Sequence[str]], int]  # how much a row looks like the header


class Record(NamedTuple):
    cells: list[str]
    text: str  # as it was written
    lines: int


class Header(NamedTuple):
    names: list[str]
    separator: str = ","
    start: int = 0  # it takes up lines[start:end]
    end: int = 0


def records(lines: Sequence[str], separator: str) -> Iterator[Record]:
    """They stop short at a quote that is never closed. One in a comment ends with its line."""
    start = 0
    with suppress(csv.Error, IndexError):
        while start < len(lines):
            end = start + 1 if lines[start].startswith("#") else len(lines) + 1
            reader = csv.reader(map(lines.__getitem__, range(start, end)), delimiter=separator, skipinitialspace=True)
            yield Record(next(reader), "".join(lines[start : start + reader.line_num]), reader.line_num)
            start += reader.line_num


def find_header(lines: Sequence[str], merit: Merit) -> Header:
    rows = [Header([], start=len(lines))]
    for separator in _SEPARATORS:
        start = 0
        for cells, _, count in records(lines[:TITLE_LINES], separator):
            width = max((place for place, cell in enumerate(cells, 1) if cell.strip()), default=0)
            rows += [Header([cell.strip() for cell in cells[:width]], separator, start, start + count)] * (width > 0)
            start += count
    return max(rows, key=lambda row: (merit(row.names), (row.names or "#")[0][:1] != "#", -row.start, len(row.names)))


@lru_cache(maxsize=4096)
def key(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.lower())


def columns_named(header: Sequence[str], names: str) -> list[int]:
    """Those with one of the names, in their order, whatever the case, the punctuation and the unit."""
    rank = {name: place for place, name in enumerate(dict.fromkeys(map(key, names.split())))}
    found = (
        (rank[spelling], title.count("."), len(key(title)), column)  # of two alike, the outer and the plainer
        for column, title in enumerate(header)
        for spelling in _spellings(title)
        if spelling in rank
    )
    return list(dict.fromkeys(column for *_, column in sorted(found)))


def only_column(name: str, header: Sequence[str], columns: Sequence[int]) -> int:
    first, *others = (header[column] for column in columns)
    if first.lower() in map(str.lower, others):
        raise UserError(f"{name} has two columns named {first!r}; remove or rename one")
    return columns[0]


@lru_cache(maxsize=4096)
def _spellings(title: str) -> set[str]:
    """A nested field also goes by the end of its path."""
    path = _UNIT.sub("", title.strip().lower()).split(".")
    return {key(title), *(key("".join(path[start:])) for start in range(len(path)))}
