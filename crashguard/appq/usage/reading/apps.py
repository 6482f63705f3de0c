"""What is known of apps apart from their use: their calls to other apps, and their grades."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from crashguard.appq.usage.arrays import Floats, Ints
from crashguard.appq.usage.reading.columns import GRADES
from crashguard.appq.usage.reading.fields import NAME, OPTIONAL_NAME, Field, collect, number_field
from crashguard.appq.usage.reading.labels import labels, name_key, refuse_total_row
from crashguard.appq.usage.reading.table import Options, Table, open_table
from crashguard.errors import UserError

GRADE_NAMES = ("low", "average", "high", "unrated")


class Calls(NamedTuple):
    callers: Sequence[str]
    total: Floats
    partners: Ints


def read_calls(table: Table) -> Calls:
    """Without a column of counts, each row is one call. A call with no callee is an implicit intent's."""
    for role in ("caller", "callee"):
        table.require(role, "call its columns caller, callee and calls, or pass --call-columns")
    fields = {"caller": NAME, "callee": OPTIONAL_NAME}
    if "calls" in table.columns:
        fields["calls"] = number_field(table, "calls", required=True, is_count=True)
    else:
        table.notes.append(f"{table.path} has no column of counts, so each row is one call; see --call-columns")
    collect(table, fields, ["caller", "callee", "sum(calls) AS total" if "calls" in fields else "count(*) AS total"])
    callers, callees = labels(table, "caller", required=True), labels(table, "callee")
    refuse_total_row(table, callers.names)
    [calls] = table.arrays("SELECT total::DOUBLE FROM collected")
    links = np.unique(np.stack((callers.codes, callees.codes))[:, calls > 0], axis=1)
    size = len(callers.names)
    total = np.bincount(callers.codes, calls, size).astype(float)
    return Calls(callers.names, total, np.bincount(links[0], minlength=size))


def read_grades(paths: Sequence[str]) -> dict[str, str]:
    grades: dict[str, tuple[str, str]] = {}
    for path in paths:
        with open_table(path, GRADES, Options()) as table:
            for app, grade in _grades(table):
                if grades.setdefault(name_key(app), (app, grade))[1] != grade:
                    raise UserError(f"{path} gives {app} a second grade; keep that of the latest version")
    return dict(grades.values())


def _grades(table: Table) -> list[tuple[str, str]]:
    for role in ("app", "grade"):
        table.require(role, "give the output of `appq grade --format json`, or a table of package and grade")
    grade = Field(f"CASE WHEN lower(trim($)) IN {GRADE_NAMES} THEN lower(trim($)) END", "low, average, high or unrated")
    collect(table, {"app": NAME, "grade": grade}, ["trim(app) AS name", "grade"])
    return table.rows("FROM collected ORDER BY ALL")
