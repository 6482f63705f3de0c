"""A user's file, opened in a private DuckDB that has no network and installs nothing."""

import json
import os
import re
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from gzip import BadGzipFile
from pathlib import Path
from tempfile import TemporaryDirectory
from types import MappingProxyType
from typing import Any, NamedTuple

import duckdb

from crashguard.appq.usage.reading.columns import BEFORE_SIGN_IN, Roles, candidates
from crashguard.appq.usage.reading.formats import open_file
from crashguard.errors import UserError
from crashguard.tables.header import Header, columns_named, only_column

_MEGABYTES, _MEGABYTES_A_THREAD, _THREADS = 400, 50, 4  # past these, DuckDB spills to the scratch folder
_DATE_LIKE = re.compile(r"\d{4}-\d\d$|\d{1,4}[-/. ]\w{1,9}[-/. ,]+\d{1,4}\b|[A-Za-z]{3,9}[ -](\d\d?, )?\d{4}$")
_UNREADABLE = (duckdb.InvalidInputException, duckdb.IOException, duckdb.ConversionException, duckdb.BinderException)


class Options(NamedTuple):
    """What the user said about the files."""

    columns: Mapping[str, str] = MappingProxyType({})  # by role
    dates: str | None = None
    decimal: str | None = None
    id_case: str | None = None
    until: int | None = None


class Table(NamedTuple):
    path: str
    db: duckdb.DuckDBPyConnection  # with the macros of cells.sql
    header: Header
    columns: dict[str, int]  # by role
    options: Options
    notes: list[str]  # how it was read, where there was a choice
    source: str = "file"

    def title(self, role: str) -> str:
        return self.header.names[self.columns[role]]

    def cell(self, role: str) -> str:
        return f"c{self.columns[role]}" if role in self.columns else "NULL::VARCHAR"

    def rows(self, query: str) -> list[tuple[Any, ...]]:
        return self.db.execute(query).fetchall()

    def arrays(self, query: str) -> list[Any]:
        return list(self.db.execute(query).fetchnumpy().values())

    def spellings(self, role: str, query: str) -> list[str]:
        """The texts that the query gives, for Python to say what each means."""
        self.db.execute(f'CREATE TYPE "{role} spelling" AS ENUM ({query})')
        return list(self.rows(f'SELECT enum_range(NULL::"{role} spelling")')[0][0])

    def lookup(self, role: str, text: str, meanings: Iterable[int | None]) -> str:
        """SQL for what a text means, given the meaning of each of the spellings."""
        return f'({json.dumps([*meanings])}::INTEGER[])[enum_code(try_cast({text} AS "{role} spelling"))::INTEGER + 1]'

    def require(self, role: str, cure: str) -> None:
        if role not in self.columns:
            column = f"column named {name!r}" if (name := self.options.columns.get(role)) else f"{role} column"
            names = ", ".join(name[:30] for name in self.header.names[:12])
            raise UserError(f"{self.path} has no {column} (its header is: {names}); {cure}")


@contextmanager
def open_table(path: str, roles: Roles, options: Options) -> Iterator[Table]:
    def merit(row: Sequence[str]) -> int:
        return len(candidates(row[:500], roles, options.columns)) + (2 if date_columns(row) else 0)

    with TemporaryDirectory(prefix="appq-") as scratch, closing(_connect(scratch)) as db:
        try:
            table = Table(path, db, open_file(db, path, scratch, merit), {}, options, [])
            for role, columns in candidates(table.header.names, roles, options.columns).items():
                _choose(table, role, columns)
            for role in options.columns:
                table.require(role, "check the option")
            yield table
        except EOFError, zlib.error, BadGzipFile:
            raise UserError(f"{path} is a damaged gzip file; export it again") from None
        except UnicodeDecodeError:
            raise UserError(f"{path} mixes text encodings, or is cut short; save it as UTF-8") from None
        except duckdb.OutOfMemoryException:
            raise UserError(f"{path} is too large for the memory and the temporary folder; export less") from None
        except _UNREADABLE as error:
            cause = re.sub(r"^[\w ]+ Error: | in file \".*\"", "", str(error).partition("\n")[0])
            raise UserError(f"cannot read {path}: {cause[:200].rstrip('. ')}; mend it or export it again") from None


def date_columns(header: Sequence[str]) -> list[int]:
    """Those of a table with a column for each date."""
    found = [column for column, name in enumerate(header) if _DATE_LIKE.match(name)]
    return found if len(found) >= 3 and 2 * len(found) > len(header) else []


def _connect(scratch: str) -> duckdb.DuckDBPyConnection:
    threads = min(_THREADS, int(os.environ.get("OMP_NUM_THREADS", "").partition(",")[0] or 0) or os.cpu_count() or 1)
    memory, spill = f"{_MEGABYTES + threads * _MEGABYTES_A_THREAD}MB", os.path.join(scratch, "spill")
    db = duckdb.connect(config={"threads": threads, "memory_limit": memory, "temp_directory": spill})
    return db.execute(Path(__file__).with_name("cells.sql").read_text("utf-8"))


def _choose(table: Table, role: str, columns: Sequence[int]) -> None:
    names = table.header.names
    best = only_column(table.path, names, columns)
    anonymous = [column for column in columns_named(names, BEFORE_SIGN_IN) if column in columns[1:]]
    if role == "user" and anonymous and table.rows(f"FROM file WHERE is_nobody(c{best}) LIMIT 1"):
        figures = (f"[count(*) FILTER (is_nobody(c{n})), count(DISTINCT hash(c{n})), {n}]" for n in (best, *anonymous))
        [((gaps, people, _), *rest)] = table.rows(f"SELECT {', '.join(figures)} FROM file")
        # Of the ids that most rows have, one that stays the same at sign-in has the fewest values. Far fewer is no id.
        best = min([[gaps, 0, best], *(other for other in rest if 2 * other[1] >= people)])[2]
    table.columns[role] = best
    if others := [names[column] for column in columns if column != best]:
        table.notes.append(f"{table.path}: the {role} is taken from the column {names[best]!r}, not {others[0]!r}")
