"""The one scan that reads a table's rows. A row is used, is blank, is nobody's, or stops the run with its place."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple, NoReturn

import duckdb

from crashguard.appq.usage.arrays import EPOCH
from crashguard.appq.usage.reading.formats import MAX_REJECTS, literal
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
    value: str  # SQL that is NULL where the cell cannot be read, with $ for the cell
    expected: str = ""
    required: bool = True


NAME, OPTIONAL_NAME, USER = Field("filled($)"), Field("$", required=False), Field("$", "an id", required=False)


def date_field(table: Table) -> Field:
    """SQL reads ISO dates and numbers. Each other spelling is read once, in Python."""
    cells = f"SELECT filled({table.cell('date')}) AS t FROM {table.source}"
    odd = "t NOTNULL AND coalesce(iso_day(t), numeric_day(try_cast(t AS DOUBLE))) IS NULL"
    kinds = f"bool_or({odd}), bool_or(try_cast(t AS DOUBLE) NOTNULL)"
    [(is_spelt, is_numeric)] = table.rows(f"SELECT {kinds} FROM ({cells} LIMIT {_SAMPLE_ROWS})")
    # The kind in the first rows is tried first. Without the CASE, DuckDB would work out parts of the others for all.
    rest = "CASE WHEN $ NOTNULL THEN coalesce(iso_day(trim($)), numeric_day(try_cast($ AS DOUBLE))) END"
    readers = ["numeric_day(try_cast($ AS DOUBLE))" if is_numeric else "iso_day($)", rest]
    if is_spelt:
        distinct = f"SELECT DISTINCT without_clock(t) AS t FROM ({cells})"
        texts = table.rows(f"FROM ({distinct}) WHERE {odd} LIMIT {_MAX_SPELLINGS}")
        if days := days_of(table, sorted(text for (text,) in texts)):
            table.db.execute(f"CREATE TYPE spelling AS ENUM ({', '.join(map(literal, days))})")
            readers.insert(0, f"{list(days.values())}[enum_code(try_cast(without_clock($) AS spelling))::INTEGER + 1]")
    expected = f"every date alike, such as 2024-01-31, in the years {FIRST_YEAR} to {LAST_YEAR}"
    return Field(f"coalesce({', '.join(readers)})", expected)


def days_of(table: Table, texts: Sequence[str]) -> dict[str, int]:
    dates = dates_of(table.path, texts, [table.options.dates] if table.options.dates else list(ORDERS), months=True)
    return {text: (day - EPOCH).days for text, day in dates.items()}


def number_field(table: Table, role: str, required: bool = False, is_count: bool = False) -> Field:
    mark = table.options.decimal or _decimal_mark(table, role, is_count)
    readers = ["CASE WHEN regexp_full_match($, '\\d{1,15}') THEN $::DOUBLE END", f"with_{mark}($)"]
    readers += ["seconds($)"] * (role == "duration")
    return Field(f"coalesce({', '.join(readers)})", f"a number, 0 or more, with a decimal {mark} if any", required)


def _decimal_mark(table: Table, role: str, is_count: bool) -> str:
    """A whole column shares one."""
    cells = f"(SELECT {table.cell(role)} AS t FROM {table.source}) WHERE contains(t, '.') OR contains(t, ',')"
    marks = f"SELECT t, with_point(t) NOTNULL AS point, with_comma(t) NOTNULL AS comma FROM {cells}"
    [(points, commas, either)] = table.rows(
        f"SELECT count(*) FILTER (point > comma), count(*) FILTER (comma > point), min(t) FILTER (point AND comma)"
        f" FROM ({marks})"
    )
    if points or commas or either is None:
        return "comma" if commas > points else "point"
    if table.header.separator == "," if "," in either else table.header.separator != ";" and not is_count:
        return "point"
    raise UserError(
        f"{table.path}: {either!r} in the column {table.title(role)!r} could have decimals or thousands; "
        "pass --decimal point or --decimal comma"
    )


def collect(table: Table, fields: Mapping[str, Field], outputs: Sequence[str]) -> None:
    """Makes the table `collected`, grouped by the `outputs` that are no aggregates. They know a field by its role."""
    values = {role: field.value.replace("$", table.cell(role)) for role, field in fields.items()}
    needed = {role: "true" if fields[role].required else f"NOT is_nothing({table.cell(role)})" for role in fields}
    filled = f"{table.source} WHERE coalesce({', '.join(f'filled({table.cell(role)})' for role in fields)}) NOTNULL"
    checked = (f"""coalesce({values[r]}, CASE WHEN {needed[r]} THEN error('{_STOP}') END) AS "{r}\"""" for r in fields)
    until = table.options.until if "date" in fields else None
    rows = f"(SELECT {', '.join(checked)} FROM {filled})" + (f' WHERE "date" <= {until}' if until else "")
    try:
        table.db.execute(f"CREATE TABLE collected AS SELECT {', '.join(outputs)} FROM {rows} GROUP BY ALL")
    except duckdb.InvalidInputException as error:
        if _STOP not in str(error):
            raise
        faults = (f"WHEN {values[r]} IS NULL AND {needed[r]} THEN ['{r}', filled({table.cell(r)})]" for r in fields)
        _name_the_cell(table, fields, f"SELECT CASE {' '.join(faults)} END AS fault FROM {filled}")
    if table.header.separator:
        _check_lines(table)
    for role in (role for role, field in fields.items() if field == USER):
        _check_ids(table, role, filled)
    if not table.rows("FROM collected LIMIT 1"):
        fault = "no rows up to that date; check --until" if until else "a header and no rows; export it again"
        raise UserError(f"{table.path} has {fault}")


def _name_the_cell(table: Table, fields: Mapping[str, Field], faults: str) -> NoReturn:
    [((role, text), row)] = table.rows(
        f"FROM (SELECT *, row_number() OVER () FROM ({faults})) WHERE fault NOTNULL LIMIT 1"
    )
    place = f"{table.path}: a row" if "unpivoted" in table.source else f"{table.path}: data row {row}"
    if text is None:
        raise UserError(f"{place} has nothing in the column {table.title(role)!r}; fill it in or remove the row")
    raise UserError(f"{place} has {text[:60]!r} in the column {table.title(role)!r}; write {fields[role].expected}")


def _check_lines(table: Table) -> None:
    latest = "scan_id = (SELECT max(scan_id) FROM reject_errors)"
    rejected = table.rows(f"SELECT line, error_type, csv_line FROM reject_errors WHERE {latest} ORDER BY line")
    for line, fault, text in rejected:
        if not _NO_ROW.fullmatch(text):
            raise UserError(f"{table.path}: line {line} {_FAULTS.get(fault, 'is not a row of the table; remove it')}")
    if len(rejected) >= MAX_REJECTS:
        raise UserError(f"{table.path} has thousands of lines with only spaces or separators; remove them")


def _check_ids(table: Table, role: str, rows: str) -> None:
    column = f"the column {table.title(role)!r}"
    figures = f'min("{role}") FILTER (is_rounded("{role}")), count(*) FILTER (is_nobody("{role}")), count(*)'
    [(rounded, nobodies, groups)] = table.rows(f"SELECT {figures} FROM collected")
    if rounded:
        cure = "export it again, and open it in no spreadsheet or with that column as text"
        raise UserError(f"{table.path}: a spreadsheet has rounded the ids in {column}, such as {rounded!r}; {cure}")
    if nobodies == groups > 0:
        raise UserError(f"{table.path} has no ids in {column}; name the column that has them")
    if nobodies:
        [(lost, total)] = table.rows(f"SELECT count(*) FILTER (is_nobody({table.cell(role)})), count(*) FROM {rows}")
        table.notes.append(f"{table.path}: {lost:,} of {total:,} rows have no id in {column}, and are left out")
        table.db.execute(f'CREATE OR REPLACE TABLE collected AS FROM collected WHERE NOT is_nobody("{role}")')
