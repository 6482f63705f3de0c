"""The one scan that reads a table's rows. A row is used, is blank, is nobody's, or stops the run with its place."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

import duckdb

from crashguard.appq.usage.arrays import EPOCH
from crashguard.appq.usage.reading.formats import MAX_REJECTS
from crashguard.appq.usage.reading.labels import drop_nobodies, id_codes, labels
from crashguard.appq.usage.reading.table import Table
from crashguard.errors import UserError
from crashguard.tables.dates import FIRST_YEAR, LAST_YEAR, ORDERS, dates_of

_SAMPLE_ROWS, _MAX_SPELLINGS = 20_000, 20_000
_STOP = "unreadable cell"
_NO_ROW = re.compile(r'[\s,;|"\x1a]*|\s*```\w*\s*|\s*#.*', re.DOTALL)
_FAULTS = {
    "MISSING COLUMNS": "has fewer fields than the header; complete it or remove it",
    "TOO MANY COLUMNS": "has more fields than the header; put quotes around a value that holds the separator",
    "UNQUOTED VALUE": "has a quote that is not closed, or not doubled; mend it",
    "INVALID ENCODING": "is not in the encoding of the lines above it; save the file as UTF-8",
}


class Field(NamedTuple):
    value: str = "$"  # SQL that is NULL where the cell cannot be read, with $ for the cell
    expected: str = ""
    required: bool = False
    output: str = "$"  # what is kept of the value: rows are grouped by all that is no aggregate
    kind: Literal["value", "id", "name", "name or nothing"] = "value"


ID, NAME = Field(kind="id"), Field("filled($)", required=True, kind="name")
OPTIONAL_NAME = Field(kind="name or nothing")


def scan(table: Table, fields: Mapping[str, Field]) -> tuple[dict[str, Any], dict[str, Sequence[str]]]:
    """An array for each role. Ids and names come as codes, and the names of the codes beside them."""
    filled = f"{table.source} WHERE coalesce({', '.join(f'filled({table.cell(role)})' for role in fields)}) NOTNULL"
    _collect(table, fields, filled)
    for role in (ids := [role for role in fields if fields[role] == ID]):
        drop_nobodies(table, role, filled)
    arrays, names = {role: id_codes(table, role) for role in ids}, {}
    for role in (role for role in table.db.table("collected").columns if role not in ids):
        if (kind := fields.get(role, Field()).kind) == "value":
            [arrays[role]] = table.arrays(f'SELECT "{role}" FROM collected')
        else:
            arrays[role], names[role] = labels(table, role, required=kind == "name")
    [(limit,)] = table.rows("SELECT current_setting('memory_limit')")
    table.db.execute(f"SET memory_limit = '120MB'; SET memory_limit = '{limit}'")  # to disk, to leave room for numpy
    return arrays, names


def _collect(table: Table, fields: Mapping[str, Field], rows: str) -> None:
    """Makes the table `collected`. Only a scan that fails is repeated with the rows' numbers, which are slow."""
    values, outputs, faults = [], [], []
    for role, field in fields.items():
        cell = table.cell(role)
        value, is_needed = field.value.replace("$", cell), "true" if field.required else f"NOT is_nothing({cell})"
        values.append(f"""coalesce({value}, CASE WHEN {is_needed} THEN error('{_STOP}') END) AS "{role}\"""")
        outputs.append(field.output.replace("$", f'"{role}"') + f' AS "{role}"')
        faults.append(f"WHEN {value} IS NULL AND {is_needed} THEN ['{role}', filled({cell})]")
    until = f'WHERE "date" <= {table.options.until}' if table.options.until and "date" in fields else ""
    groups = f"SELECT {', '.join(outputs)} FROM (SELECT {', '.join(values)} FROM {rows}) {until} GROUP BY ALL"
    try:
        [(count,)] = table.rows(f"CREATE TABLE collected AS {groups}")
    except duckdb.InvalidInputException as error:
        if _STOP not in str(error):
            raise
        numbered = f"SELECT CASE {' '.join(faults)} END AS fault, row_number() OVER () FROM {rows}"
        [((role, text), row)] = table.rows(f"FROM ({numbered}) WHERE fault NOTNULL LIMIT 1")
        place = "a row" if table.source == "unpivoted" else f"data row {row}"
        what = repr(text[:60]) if text else "nothing"
        cure = f"write {fields[role].expected}" if text else "fill it in or remove the row"
        raise UserError(f"{table.path}: {place} has {what} in the column {table.title(role)!r}; {cure}") from None
    if table.header.separator:
        _check_lines(table)
    if not count:
        fault = "no rows up to that date; check --until" if until else "a header and no rows; export it again"
        raise UserError(f"{table.path} has {fault}")


def _check_lines(table: Table) -> None:
    latest = "scan_id = (SELECT max(scan_id) FROM reject_errors)"
    rejected = table.rows(f"SELECT line, error_type, csv_line FROM reject_errors WHERE {latest} ORDER BY line")
    for line, fault, text in rejected:
        if not _NO_ROW.fullmatch(text):
            raise UserError(f"{table.path}: line {line} {_FAULTS.get(fault, 'is not a row of the table; remove it')}")
    if len(rejected) >= MAX_REJECTS:
        raise UserError(f"{table.path} has thousands of lines with only spaces or separators; remove them")


def app_field(table: Table) -> Field:
    if "app" not in table.columns:
        table.notes.append(f"{table.path} has no app column, so it is read as one app; --app-column names one")
    return NAME if "app" in table.columns else NAME._replace(value="'the app'")


def date_field(table: Table) -> Field:
    """SQL reads ISO dates and numbers. Each other spelling is read once, in Python."""
    cells = f"SELECT filled({table.cell('date')}) AS t FROM {table.source}"
    kinds = "bool_or(t NOTNULL AND any_day(t) IS NULL), bool_or(try_cast(t AS DOUBLE) NOTNULL)"
    [(is_spelt, is_numeric)] = table.rows(f"SELECT {kinds} FROM ({cells} LIMIT {_SAMPLE_ROWS})")
    readers = ["numeric_day(try_cast($ AS DOUBLE))" if is_numeric else "iso_day($)", "any_day($)"]  # the likely first
    if is_spelt:
        texts = f"FROM (SELECT DISTINCT without_clock(t) AS t FROM ({cells})) WHERE t NOTNULL AND any_day(t) IS NULL"
        spellings = table.spellings("date", f"{texts} ORDER BY t LIMIT {_MAX_SPELLINGS}")
        readers.insert(0, table.lookup("date", "without_clock($)", map(days_of(table, spellings).get, spellings)))
    expected = f"every date alike, such as 2024-01-31, in the years {FIRST_YEAR} to {LAST_YEAR}"
    return Field(f"coalesce({', '.join(readers)})", expected, required=True)


def days_of(table: Table, texts: Sequence[str]) -> dict[str, int]:
    dates = dates_of(table.path, texts, [table.options.dates] if table.options.dates else list(ORDERS), months=True)
    return {text: (day - EPOCH).days for text, day in dates.items()}


def number_field(table: Table, role: str, is_count: bool = False) -> Field:
    mark = table.options.decimal or _decimal_mark(table, role, is_count)
    readers = ["CASE WHEN regexp_full_match($, '\\d{1,15}') THEN $::DOUBLE END", f"with_{mark}($)"]
    readers += ["seconds($)"] * (role == "duration")
    return Field(f"coalesce({', '.join(readers)})", f"a number, 0 or more, with a decimal {mark} if any")


def _decimal_mark(table: Table, role: str, is_count: bool) -> str:
    """A whole column shares one."""
    cells = f"(SELECT {table.cell(role)} AS t FROM {table.source}) WHERE contains(t, '.') OR contains(t, ',')"
    marks = f"SELECT t, with_point(t) NOTNULL AS point, with_comma(t) NOTNULL AS comma FROM {cells}"
    votes = "count(*) FILTER (point > comma), count(*) FILTER (comma > point), min(t) FILTER (point AND comma)"
    [(points, commas, either)] = table.rows(f"SELECT {votes} FROM ({marks})")
    if points or commas or either is None:
        return "comma" if commas > points else "point"
    if table.header.separator == "," if "," in either else table.header.separator != ";" and not is_count:
        return "point"
    fault = f"{either!r} in the column {table.title(role)!r} could have decimals or thousands"
    raise UserError(f"{table.path}: {fault}; pass --decimal point or --decimal comma")
