"""A file's shape by its indentation. Hundreds of its versions are looked at, and only the few that matter parsed."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

Lines = Sequence[str]
_ASIDE = ("//", "/*", "*", ")", "{", "@", "throws ")
_CLASS = re.compile(r"(?:[\w@]+\s+)*?(?:class|interface|enum|object|constructor)\b")
_FUNCTION = re.compile(r"(?!return|new|else|throw)(?:[\w@.,?<>\[\]]++ )+[\w.`]+\(|init \{")
_NAME = re.compile(r"(\w+)`?\s*[(=]|\bva[lr] (\w+)")
_GOES_ON = (".", "?", ":", "&&", "||", "+", ")")
_UNFINISHED = ("(", ",", "=", "&&", "||", "+", ".", "?", ":")
_MAX_HEADING, _MEMBER_INDENT = 200, 4
_MAX_STATEMENT = 8  # lines on either side
WORDS = re.compile(r"\w+|!!").findall


class Mark(NamedTuple):
    """What a line is known by in other versions of its file."""

    text: str
    function: str


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _is_aside(line: str) -> bool:
    text = line.strip()
    return not text or (text.startswith(_ASIDE) and not (text[0] == "@" and text.endswith("{")))


def around(lines: Lines, row: int) -> Iterator[int]:
    """The line, then each that opens a block around it."""
    yield row
    depth = _indent(lines[row]) + _is_aside(lines[row])
    for outer in range(row - 1, -1, -1):
        if not depth:
            break
        if not lines[outer][:depth].isspace() and not _is_aside(lines[outer]):
            depth = _indent(lines[outer])
            yield outer


def heading(lines: Lines, row: int) -> int:
    """The first line of the member of a class, or of the file, that holds this one."""
    found = row
    for outer in around(lines, row):
        if not _CLASS.match(text := lines[outer].strip()[:_MAX_HEADING]):
            found = outer
            if _indent(lines[outer]) <= _MEMBER_INDENT and _FUNCTION.match(text):
                break  # it spares a walk to the top of the file
    return found


def block(lines: Lines, start: int) -> range:
    depth = _indent(lines[start])
    later = (
        row
        for row in range(start + 1, len(lines))
        if not lines[row][: depth + 1].isspace() and not _is_aside(lines[row])
    )
    stop = next(later, len(lines))
    while stop > start + 1 and _is_aside(lines[stop - 1]):
        stop -= 1
    return range(start, stop)


def _name(line: str) -> str:
    return found[1] or found[2] if (found := _NAME.search(line[:_MAX_HEADING])) else line.strip(" \t{")


def mark_of(lines: Lines, row: int) -> Mark:
    return Mark(lines[row].strip(), _name(lines[heading(lines, row)]))


def rows_of(lines: Lines, mark: Mark) -> list[int]:
    alike = (row for row, line in enumerate(lines) if mark.text in line and line.strip() == mark.text)
    return [row for row in alike if mark_of(lines, row) == mark]


def function_rows(lines: Lines, name: str) -> list[int]:
    """Of all the members that have this name."""
    named = [row for row, line in enumerate(lines) if name in line and _name(line) == name and not _is_aside(line)]
    starts = [row for row in named if _FUNCTION.match(lines[row].strip()[:_MAX_HEADING])] or named
    outermost = min((_indent(lines[row]) for row in starts), default=0)
    starts = [row for row in starts if _indent(lines[row]) == outermost and heading(lines, row) == row]
    return [row for start in starts for row in block(lines, start)]


def statement(lines: Lines, row: int) -> range:
    """Compilers differ on which line of a wrapped statement they give to a call."""

    def joins(upper: int) -> bool:
        return lines[upper].rstrip().endswith(_UNFINISHED) or lines[upper + 1].lstrip().startswith(_GOES_ON)

    first = last = row
    while first > max(0, row - _MAX_STATEMENT) and joins(first - 1):
        first -= 1
    while last < min(len(lines) - 1, row + _MAX_STATEMENT) and joins(last):
        last += 1
    return range(first, last + 1)


def words_in(lines: Lines, rows: range) -> set[str]:
    return set(WORDS(" ".join(lines[rows.start : rows.stop])))
