"""CSV, JSON and Parquet, each as the view `file`, whose columns c0, c1 and so on are text."""

import glob
import gzip
import json
import os
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any

from duckdb import DuckDBPyConnection

from crashguard.appq.usage.reading import firebase
from crashguard.errors import UserError
from crashguard.tables import encoding_of
from crashguard.tables.header import TITLE_LINES, Header, Merit, find_header

MAX_BYTES, MAX_REJECTS = 20_000_000_000, 10_000
_CHUNK, _SAMPLE = 1 << 21, 1 << 18
_JSON = re.compile(r'\s*(\[\s*)?\{\s*["}]')


def literal(text: str, quote: str = "'") -> str:
    return quote + text.replace(quote, quote * 2) + quote


def open_file(db: DuckDBPyConnection, path: str, scratch: str, merit: Merit) -> Header:
    """Only the header of a CSV file has a separator."""
    try:
        ready, lines = _scannable(path, scratch, merit)
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise UserError(f"{path} is a damaged gzip file; export it again") from None
    except UnicodeError:
        raise UserError(f"{path} mixes text encodings, or is cut short; save it as UTF-8") from None
    file = literal(glob.escape(os.fsencode(ready).decode(errors="replace"))) + ", hive_partitioning = false"
    if not lines:
        source = f"read_parquet({file})"
        cells = dict(_parquet_cells(db, source))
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


def _scannable(path: str, scratch: str, merit: Merit) -> tuple[str, list[str]]:
    """Parquet, or UTF-8 with Unix line ends and its first lines: the file itself where it is so, or else a copy."""

    def check_size(size: int) -> None:
        if size > MAX_BYTES:
            raise UserError(f"{path} holds more than 20 GB; export fewer columns, or a sample of the users")

    def copy(chunks: Iterable[bytes], name: str) -> str:
        with open(os.path.join(scratch, name), "wb") as target:
            for chunk in chunks:
                target.write(chunk)
                check_size(target.tell())
        return target.name

    if not os.path.exists(ready := os.path.abspath(os.path.expanduser(path))) or os.path.isdir(ready):
        raise UserError(f"cannot read {path}: there is no such file; check the name")
    check_size(os.path.getsize(ready))
    with open(ready, "rb") as file:
        if (is_packed := file.peek(2).startswith(b"\x1f\x8b")) or not os.path.isfile(ready):  # a pipe is read once
            ready = copy(iter(partial((gzip.GzipFile(fileobj=file) if is_packed else file).read, _CHUNK), b""), "bytes")
    with open(ready, "rb") as file:
        if not (sample := file.read(_SAMPLE) + file.readline(_CHUNK)).strip():
            raise UserError(f"{path} is empty; export it again")
        if sample.startswith(b"PAR1"):
            return ready, []
        encoding = encoding_of(path, sample[: len(sample) // 2 * 2] if file.peek(1) else sample)  # UTF-16 has pairs
        file.seek(0)
        if encoding != "utf_8" or any(b"\r" in chunk for chunk in iter(partial(file.read, _CHUNK), b"")):
            with open(ready, encoding=encoding) as text:
                ready = copy(map(str.encode, iter(partial(text.read, _CHUNK), "")), "text")
    with open(ready, encoding="utf-8", errors="replace") as text:
        lines = list(islice(iter(partial(text.readline, _CHUNK), ""), TITLE_LINES)) or [""]
        if firebase.is_report(lines):
            lines = firebase.best_section(path, "".join(lines) + text.read(firebase.MAX_CHARACTERS), merit)
            ready = copy(map(str.encode, lines), "section")
    return ready, lines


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


def _parquet_cells(db: DuckDBPyConnection, source: str, *parents: str) -> Iterator[tuple[str, str]]:
    prefix = "".join(literal(parent, '"') + "." for parent in parents)
    fields = f"unnest({prefix[:-1]})" if parents else "*"
    for name, kind, *_ in db.execute(f"DESCRIBE SELECT {fields} FROM {source}").fetchall():
        cell, is_list = prefix + literal(name, '"'), kind.endswith("]")
        if kind.startswith("STRUCT") and not is_list:
            yield from _parquet_cells(db, source, *parents, name)
        else:
            is_time = kind.startswith("TIMESTAMP") and not is_list
            yield (
                ".".join((*parents, name)),
                f"{f'make_timestamp(epoch_us({cell}))::DATE' if is_time else cell}::VARCHAR",
            )
