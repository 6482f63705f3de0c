"""CSV, JSON and Parquet, each as the view `file`, whose columns c0, c1 and so on are text."""

import glob
import gzip
import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import timedelta
from functools import partial
from itertools import chain, islice
from typing import Any

from duckdb import DuckDBPyConnection

from crashguard.errors import UserError
from crashguard.tables import encoding_of
from crashguard.tables.dates import dates_of
from crashguard.tables.header import TITLE_LINES, Header, Merit, columns_named, find_header, records

MAX_BYTES, MAX_REJECTS = 20_000_000_000, 10_000
_CHUNK, _SAMPLE, _MAX_REPORT = 1 << 21, 1 << 18, 50_000_000
_SECTION = re.compile(r'^"?# Start date: (\d{8})\b.*\n(?:"?#.*\n|\W*?\n)*((?:[^#\w\n]*\w.*\n)+)', re.MULTILINE)
_JSON = re.compile(r'\s*(\[\s*)?\{\s*["}]')


def literal(text: str, quote: str = "'") -> str:
    return quote + text.replace(quote, quote * 2) + quote


def open_file(db: DuckDBPyConnection, path: str, scratch: str, merit: Merit) -> Header:
    """Only the header of a CSV file has a separator."""
    ready, lines = _as_utf8(path, _unpacked(path, scratch), scratch, merit)
    file = literal(glob.escape(os.fsencode(ready).decode(errors="replace"))) + ", hive_partitioning = false"
    if not lines:
        source = f"read_parquet({file})"
        cells = dict(_parquet_cells(column[:2] for column in db.sql(f"FROM {source}").description))
    elif _JSON.match("".join(lines)):
        source, cells = _json(db, f"{file}, compression = 'uncompressed', maximum_object_size = 64_000_000", merit)
    else:
        header = find_header(lines, merit)
        columns = {f"c{column}": "VARCHAR" for column in range(len(header.names) or 1)}
        db.execute(
            f"CREATE VIEW file AS FROM read_csv({file}, compression = 'uncompressed', auto_detect = false,"
            f" header = false, skip = {header.end}, sep = {literal(header.separator)}, quote = '\"', escape = '\"',"
            f" columns = {columns}, store_rejects = true, rejects_limit = {MAX_REJECTS})"
        )
        return header
    numbered = ", ".join(f"{cell} AS c{column}" for column, cell in enumerate(cells.values()))
    db.execute(f"CREATE VIEW file AS SELECT {numbered or 'NULL'} FROM {source}")
    return Header(list(cells), "")


def _unpacked(path: str, scratch: str) -> str:
    """A file that can be read many times: the user's own, or a copy if that is gzipped or a pipe."""
    if not os.path.exists(ready := os.path.abspath(os.path.expanduser(path))) or os.path.isdir(ready):
        raise UserError(f"cannot read {path}: there is no such file; check the name")
    with open(ready, "rb") as file:
        if (is_packed := file.peek(2).startswith(b"\x1f\x8b")) or not os.path.isfile(ready):
            chunks = iter(partial((gzip.GzipFile(fileobj=file) if is_packed else file).read, _CHUNK), b"")
            with open(ready := os.path.join(scratch, "bytes"), "wb") as copy:
                copy.writelines(islice(chunks, MAX_BYTES // _CHUNK + 1))
    if os.path.getsize(ready) > MAX_BYTES:
        raise UserError(f"{path} holds more than 20 GB; export fewer columns, or a sample of the users")
    return ready


def _as_utf8(path: str, ready: str, scratch: str, merit: Merit) -> tuple[str, list[str]]:
    """A file of one table with Unix line ends, and its first lines. Parquet has none."""
    with open(ready, "rb") as file:
        if not (sample := file.read(_SAMPLE) + file.readline(_CHUNK)).strip():
            raise UserError(f"{path} is empty; export it again")
        if sample.startswith(b"PAR1"):
            return ready, []
        encoding = encoding_of(path, sample[: len(sample) // 2 * 2] if file.peek(1) else sample)  # UTF-16 has pairs
        has_returns = any(b"\r" in chunk for chunk in chain([sample], iter(partial(file.read, _CHUNK), b"")))
    with open(ready, encoding=encoding) as text:
        lines = list(islice(iter(partial(text.readline, _CHUNK), ""), TITLE_LINES)) or [""]
        if _SECTION.search(head := "".join(lines)):
            lines = _report_table(path, head + text.read(_MAX_REPORT), merit)
        elif encoding == "utf_8" and not has_returns:
            return ready, lines
        with open(os.path.join(scratch, "text"), "w", encoding="utf-8", newline="") as copy:
            copy.writelines(chain(lines, iter(partial(text.read, _CHUNK), "")))
    return copy.name, lines


def _json(db: DuckDBPyConnection, file: str, merit: Merit) -> tuple[str, dict[str, str]]:
    objects = f"read_json_objects({file}, format = 'auto')"
    found = db.execute(f"SELECT DISTINCT json_structure(json) FROM {objects} ORDER BY 1").fetchall()
    shapes = [shape for (text,) in found if isinstance(shape := json.loads(text), dict)]
    if len(shapes) == 1 and shapes[0] and all(isinstance(value, list) for value in shapes[0].values()):
        lists = f"(SELECT json::MAP(VARCHAR, VARCHAR[]) AS lists FROM {objects})"
        if merit(list(shapes[0])) > 1:  # a list for each column, and not the apps of each user
            return lists, {name: f"unnest(lists[{literal(name)}])" for name in shapes[0]}
        return f"(SELECT unnest(map_entries(lists)) AS e FROM {lists})", {"user": "e.key", "app": "unnest(e.value)"}
    paths = [path for shape in shapes for path in _leaves(shape) if path[0]]
    columns = ", ".join(f"{literal(name)}: 'VARCHAR'" for name in dict.fromkeys(path[0] for path in paths))
    source = f"read_json({file}, format = 'auto', records = true, columns = {{{columns}}})"
    return source, {".".join(path): _json_cell(path) for path in paths}


def _leaves(shape: dict[str, Any]) -> Iterator[tuple[str, ...]]:
    for name, value in shape.items():
        yield from ((name, *path) for path in _leaves(value)) if isinstance(value, dict) else [(name,)]


def _json_cell(path: Sequence[str]) -> str:
    pointer = "".join("/" + step.replace("~", "~0").replace("/", "~1") for step in path[1:])
    return literal(path[0], '"') + (f" ->> {literal(pointer)}" if pointer else "")


def _parquet_cells(fields: Iterable[tuple[str, Any]], *parents: str) -> Iterator[tuple[str, str]]:
    for name, kind in fields:
        cell = ".".join(literal(step, '"') for step in (*parents, name))
        if kind.id == "struct":
            yield from _parquet_cells(kind.children, *parents, name)
        else:
            value = f"make_timestamp(epoch_us({cell}))::DATE" if kind.id.startswith("timestamp") else cell
            yield ".".join((*parents, name)), f"{value}::VARCHAR"


def _report_table(path: str, report: str, merit: Merit) -> list[str]:
    """Of a Firebase report's tables, the one that looks most like a log, with dates beside its `Nth day`."""
    if len(report) > _MAX_REPORT:
        raise UserError(f"{path} is a report of over 50 MB; keep one table of it, without the comments")
    tables = []
    for start, text in _SECTION.findall(report + "\n"):
        header = find_header((lines := re.findall(r".*\n", text))[:1], len)
        tables.append(((bool(columns_named(header.names, "date nth_day")), merit(header.names)), header, lines, start))
    _, header, lines, start = max(tables, key=lambda table: table[0])
    first, nth = dates_of(path, [start], ["year-first"]).get(start), columns_named(header.names, "nth_day")
    if not first or not nth:
        return lines
    days = ("".join(record.cells[nth[0] : nth[0] + 1]).strip() for record in records(lines[1:], header.separator))
    dates = (first + timedelta(int(day)) if day.isdecimal() and len(day) < 6 else day for day in days)
    return [f"{date}{header.separator}{line}" for date, line in zip(("Date", *dates), lines, strict=False)]
