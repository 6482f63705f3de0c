"""Tables that users type, export or save from a spreadsheet.

The encoding, the separator, the header and the order of dates are settled here, for a short list and a large log alike.
"""

import io
import os
from collections.abc import Sequence
from typing import NamedTuple

from charset_normalizer import from_bytes

from crashguard.errors import UserError
from crashguard.tables.header import Header, Record, columns_named, find_header, only_column, records

MAX_BYTES = 50_000_000


class Sheet(NamedTuple):
    """A table that is small enough to hold, with all of its text."""

    header: Header
    columns: dict[str, int]  # by role, the required ones first
    body: list[Record]

    def row(self, record: Record) -> dict[str, str]:
        """Nothing for a blank row, a comment or the header again."""
        cells = [cell.strip() for cell in record.cells] + [""] * (len(self.header.names) + 1)
        first = next(iter(self.columns.values()))
        is_comment = cells[0].startswith("#") and not (first and cells[first])
        if is_comment or not any(cells) or cells[first].lower() == self.header.names[first].lower():
            return {}
        return {role: cells[column] for role, column in self.columns.items()}

    def rows(self) -> list[dict[str, str]]:
        return list(filter(None, map(self.row, self.body)))


def read_bytes(path: str) -> bytes:
    if not os.path.isfile(path) or os.path.getsize(path) > MAX_BYTES:
        raise UserError(f"cannot read {path}: there is no such file, or it is over 50 MB; check the name")
    with open(path, "rb") as file:
        return file.read()


def encoding_of(name: str, content: bytes) -> str:
    # The library's first choice can be a code page even for valid UTF-8, when a few accented names fill the file.
    found = max(from_bytes(content, threshold=100), key=lambda match: match.encoding == "utf_8", default=None)
    if found is None or content.startswith(b"PK\x03\x04"):
        raise UserError(f"{name} is not text; save a workbook as CSV, and unpack an archive")
    return "utf_8_sig" if found.encoding == "utf_8" and found.bom else found.encoding.replace("ascii", "utf_8")


def read_rows(path: str, required: Sequence[str], optional: Sequence[str] = ()) -> list[dict[str, str]]:
    content = read_bytes(path)
    return sheet_of(path, content.decode(encoding_of(path, content)), required, optional).rows()


def sheet_of(name: str, text: str, required: Sequence[str], optional: Sequence[str] = ()) -> Sheet:
    """A column is asked for by its names, with spaces between them. The first is its role."""
    lines = io.StringIO(text, newline="").readlines()
    header = find_header(lines, lambda row: all(columns_named(row, names) for names in required))
    found = {names.split()[0]: columns_named(header.names, names) for names in (*required, *optional)}
    if not all(wanted := [*found.values()][: len(required)]):
        raise UserError(f"{name} has no header row that names {', '.join([*found][: len(wanted)])}; add one")
    body = list(records(lines[header.end :], header.separator))
    if (end := header.end + sum(record.lines for record in body)) < len(lines):
        raise UserError(f"{name}: line {end + 1} has a quote that is not closed, or a very long cell; mend it")
    columns = {role: only_column(name, header.names, columns) for role, columns in found.items() if columns}
    return Sheet(header, columns, body)
