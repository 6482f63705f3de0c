"""Totals by app and date, with a row for each date or a column for each."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from crashguard.appq.usage.arrays import Floats, Ints, check_cells, iso
from crashguard.appq.usage.reading.activity import check_last_day
from crashguard.appq.usage.reading.columns import PARTS
from crashguard.appq.usage.reading.fields import NAME, OPTIONAL_NAME, Field, collect, date_field, days_of, number_field
from crashguard.appq.usage.reading.labels import SUMS, app_labels, labels, name_key, refuse_total_row
from crashguard.appq.usage.reading.table import Table, date_columns
from crashguard.errors import UserError
from crashguard.tables.header import columns_named


class Totals(NamedTuple):
    apps: Sequence[str]
    dates: Ints
    values: Mapping[str, Floats]  # by role; a row for each app and a column for each date, NaN where there is none
    title: str  # of the column of counts


def read_totals(table: Table) -> Totals:
    if date_columns(table.header.names):
        table, date = _as_rows(table), Field("$::INTEGER")
    else:
        table.require("count", "pass --user-column or --count-column, or head a column with each date, as 2024-01-31")
        table.require("date", "name it with --date-column")
        is_dateless = "true" if table.columns["date"] == 0 else f"is_nothing({table.cell('date')})"
        is_footer = f"regexp_full_match(lower(c0), '{SUMS.pattern}') AND {is_dateless}"
        date = date_field(table := table._replace(source=f"(FROM file WHERE ({is_footer}) IS NOT true)"))
    counts = [role for role in ("count", "weekly", "monthly") if role in table.columns]
    fields = {role: field for role, field in (("app", NAME), ("date", date)) if role in table.columns}
    fields |= {role: number_field(table, role, is_count=True) for role in counts}
    rest = set(range(len(table.header.names))) - {table.columns[role] for role in fields}
    parts = {f"part {column}": column for column in columns_named(table.header.names, PARTS) if column in rest}
    others = ", ".join(["0", *(f"c{column}" for column in sorted(rest - set(parts.values())))])
    table = table._replace(columns=table.columns | parts | {"others": table.columns["count"]})
    fields |= dict.fromkeys(parts, OPTIONAL_NAME) | {"others": Field(f"hash({others})")}
    collect(table, fields, [f'"{role}"' for role in fields])

    apps = app_labels(table)
    refuse_total_row(table, apps.names)
    rows = table.db.execute(f'SELECT "date", others, {", ".join(counts)} FROM collected').df()
    check_last_day(table, days := rows.pop("date").to_numpy())
    dates = np.unique(days)
    check_cells(table.path, len(apps.names), int(dates[-1] - dates[0]) + 1)
    rows["cell"] = apps.codes * np.int64(len(dates)) + np.searchsorted(dates, days)
    rows = _with_parts(table, rows, list(parts)).dropna(how="all", subset=counts)
    if np.isnan(rows["count"]).all():
        raise UserError(f"{table.path} has no numbers in the column {table.title('count')!r}; check --count-column")
    is_alone = np.bincount(rows.cell)[rows.cell] == 1
    alone, rows = rows[is_alone], rows[~is_alone].drop_duplicates()
    if (twice := rows.cell[rows.duplicated(["cell", *parts])]).size:
        app, column = divmod(int(twice.min()), len(dates))
        cure = "keep one, or add them up" if "app" in table.columns else "if they are two apps', pass --app-column"
        raise UserError(f"{table.path} has two totals for {apps.names[app]} on {iso(dates[column])}; {cure}")
    sums = rows[rows["level"] == rows.groupby("cell")["level"].transform("min")].groupby("cell").sum(min_count=1)
    values: dict[str, Floats] = {role: np.full((len(apps.names), len(dates)), np.nan) for role in counts}
    for role, matrix in values.items():
        matrix.put(np.concatenate((alone.cell, sums.index)), np.concatenate((alone[role], sums[role])))
    if same := [role for role in counts[1:] if table.columns[role] == table.columns["count"]]:
        values[same[0]] = values.pop("count")
    return Totals(apps.names, dates, values, table.title("count"))


def _with_parts(table: Table, rows: pd.DataFrame, parts: Sequence[str]) -> pd.DataFrame:
    """Only a day's lowest level counts: its own total, which has no user twice, or else its finest rows."""
    sums = named = np.zeros(len(rows), np.int8)
    for part in parts:
        codes, names = labels(table, part, required=True)
        rows[part] = codes
        is_sum = np.array([*(bool(SUMS.fullmatch(name_key(name))) for name in names), False])[codes]
        sums, named = sums + is_sum, named + (codes >= 0)
    if parts:
        over = " and ".join(repr(table.title(part)) for part in parts)
        table.notes.append(f"{table.path}: a day with no total of its own has its rows added up over {over}")
    return rows.assign(level=np.where((sums > 0) & (sums == named), -1, sums))


def _as_rows(table: Table) -> Table:
    names, columns = table.header.names, date_columns(table.header.names)
    days = days_of(table, [names[column] for column in columns])
    if unread := [names[column] for column in columns if names[column] not in days]:
        raise UserError(f"{table.path}: the heading {unread[0]!r} is not a date like the others; correct it")
    kept = sorted(set(range(len(names))) - set(columns))
    roles = {"date": len(kept), "count": len(kept) + 1}
    if "app" in table.columns or not columns_named(names[:1], PARTS):
        if columns[0] != 1:
            table.require("app", "name it with --app-column")
        roles["app"] = kept.index(table.columns.get("app", 0))
    cells = [f"c{column}" for column in kept]
    cells += [f"{[days.get(name, 0) for name in names]}[place[2:]::INTEGER + 1]::VARCHAR", "total"]
    rows = f"UNPIVOT file ON {', '.join(f'c{column}' for column in columns)} INTO NAME place VALUE total"
    table.db.execute(f"CREATE TABLE unpivoted AS SELECT {', '.join(cells)} FROM ({rows})")
    source = f"unpivoted AS u({', '.join(f'c{column}' for column in range(len(cells)))})"
    header = table.header._replace(names=[*(names[column] or "app" for column in kept), "date", "totals"])
    return table._replace(header=header, columns=roles, source=source)
