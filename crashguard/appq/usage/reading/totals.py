"""Totals by app and date, with a row for each date or a column for each."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from crashguard.appq.usage.arrays import Floats, Ints, check_cells, iso
from crashguard.appq.usage.reading.activity import check_last_day
from crashguard.appq.usage.reading.columns import PARTS
from crashguard.appq.usage.reading.fields import Field, app_field, date_field, days_of, number_field, scan
from crashguard.appq.usage.reading.labels import name_key, refuse_total_row
from crashguard.appq.usage.reading.table import Table, date_columns
from crashguard.errors import UserError
from crashguard.tables.header import columns_named

_SUMS = r"\W*((grand |sub)?totals?|sum|overall|worldwide|all( [a-z ]+s)?)\W*"


class Totals(NamedTuple):
    apps: Sequence[str]
    dates: Ints
    values: Mapping[str, Floats]  # by role; a row for each app and a column for each date, NaN where there is none
    title: str  # of the column of counts


def read_totals(table: Table) -> Totals:
    dated = date_columns(table.header.names)
    table = _unpivoted(table, dated) if dated else _without_footer(table)
    counts = [role for role in ("count", "weekly", "monthly") if role in table.columns]
    fields = {"app": app_field(table), "date": Field("$::INTEGER") if dated else date_field(table)}
    fields |= {role: number_field(table, role, True)._replace(output="coalesce($, 'NaN')") for role in counts}
    rest = set(range(len(table.header.names))) - {*dated, *map(table.columns.get, fields)}
    parts = {f"part {column}": column for column in columns_named(table.header.names, PARTS) if column in rest}
    table.columns.update(parts)
    others = Field(f"hash(0{''.join(f', c{column}' for column in rest - set(parts.values()))})")  # to tell a repeat
    columns, names = scan(table, fields | dict.fromkeys(parts, Field(kind="name")) | {"others": others})
    refuse_total_row(table, apps := names["app"])
    check_last_day(table, columns["date"])
    dates = np.unique(columns["date"])
    check_cells(table.path, len(apps), int(dates[-1] - dates[0]) + 1)
    columns["cell"] = columns.pop("app") * np.int64(len(dates)) + np.searchsorted(dates, columns.pop("date"))
    rows = pd.DataFrame(columns, copy=False).dropna(how="all", subset=counts)
    if rows["count"].isna().all():
        raise UserError(f"{table.path} has no numbers in the column {table.title('count')!r}; check --count-column")
    if np.bincount(rows.cell).max() > 1:
        rows = rows.drop_duplicates()
        if (twice := rows.cell[rows.duplicated(["cell", *parts])]).size:
            app, column = divmod(int(twice.min()), len(dates))
            cure = "keep one, or add them up" if "app" in table.columns else "if they are two apps', pass --app-column"
            raise UserError(f"{table.path} has two totals for {apps[app]} on {iso(dates[column])}; {cure}")
        rows = _added_up(table, rows, {part: names[part] for part in parts})
    values: dict[str, Floats] = {role: np.full((len(apps), len(dates)), np.nan) for role in counts}
    for role, matrix in values.items():
        matrix.put(rows.cell, rows[role])
    if same := [role for role in counts[1:] if table.columns[role] == table.columns["count"]]:
        values[same[0]] = values.pop("count")
    return Totals(apps, dates, values, table.title("count"))


def _added_up(table: Table, rows: pd.DataFrame, parts: Mapping[str, Sequence[str]]) -> pd.DataFrame:
    """Only a day's lowest level counts: its own total, which has no user twice, or else its finest rows."""
    if over := " and ".join(repr(table.title(part)) for part in parts):
        table.notes.append(f"{table.path}: a day with no total of its own has its rows added up over {over}")
    totals = {part: [n for n, name in enumerate(parts[part]) if re.fullmatch(_SUMS, name_key(name))] for part in parts}
    sums, named = rows[[*parts]].isin(totals).sum(axis=1), rows[[*parts]].ge(0).sum(axis=1)
    level = sums.mask((sums > 0) & (sums == named), -1)
    return rows[level == level.groupby(rows.cell).transform("min")].groupby("cell", as_index=False).sum(min_count=1)


def _without_footer(table: Table) -> Table:
    table.require("count", "pass --user-column or --count-column, or head a column with each date, as 2024-01-31")
    table.require("date", "name it with --date-column")
    is_dateless = "true" if table.columns["date"] == 0 else f"is_nothing({table.cell('date')})"
    is_footer = f"regexp_full_match(lower(c0), '{_SUMS}') AND {is_dateless}"
    return table._replace(source=f"(FROM file WHERE ({is_footer}) IS NOT true)")


def _unpivoted(table: Table, dated: Sequence[int]) -> Table:
    """The days and the totals become two more columns."""
    names = [name or "app" for name in table.header.names]
    days = days_of(table, [names[column] for column in dated])
    if unread := [names[column] for column in dated if names[column] not in days]:
        raise UserError(f"{table.path}: the heading {unread[0]!r} is not a date like the others; correct it")
    roles = {"date": len(names), "count": len(names) + 1}
    if "app" in table.columns or not columns_named(names[:1], PARTS):
        if dated[0] != 1:
            table.require("app", "name it with --app-column")
        roles["app"] = table.columns.get("app", 0)
    on = ", ".join(f'c{column} AS "{days[names[column]]}"' for column in dated)
    # Stored first, since scanning thousands of columns while grouping takes too much memory.
    [(threads,)] = table.rows("SELECT current_setting('threads')")
    table.db.execute(
        "SET threads = 1"
    )  # each holds two thousand whole rows, and with years of columns two are too many
    table.db.execute(f"CREATE TABLE unpivoted AS UNPIVOT file ON {on} INTO NAME c{len(names)} VALUE c{len(names) + 1}")
    table.db.execute(f"SET threads = {threads}")
    header = table.header._replace(names=[*names, "date", "totals"])
    return table._replace(header=header, columns=roles, source="unpivoted")
