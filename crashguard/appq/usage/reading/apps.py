"""What is known of apps apart from their use: their calls to other apps, and their grades."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from crashguard.appq.usage.arrays import Floats, Ints
from crashguard.appq.usage.reading.columns import GRADES
from crashguard.appq.usage.reading.fields import NAME, OPTIONAL_NAME, Field, number_field, scan
from crashguard.appq.usage.reading.labels import name_key, refuse_total_row
from crashguard.appq.usage.reading.table import Options, Table, open_table
from crashguard.errors import UserError

GRADE_NAMES = ("low", "average", "high", "unrated")
_GRADE = Field(f"CASE WHEN lower(trim($)) IN {GRADE_NAMES} THEN lower(trim($)) END", "low, average, high or unrated")


class Calls(NamedTuple):
    callers: Sequence[str]
    total: Floats
    partners: Ints


def read_calls(table: Table) -> Calls:
    """Without a column of counts, each row is one call. A call with no callee is an implicit intent's."""
    for role in ("caller", "callee"):
        table.require(role, "call its columns caller, callee and calls, or pass --call-columns")
    calls = number_field(table, "calls", is_count=True) if "calls" in table.columns else Field("1")
    if "calls" not in table.columns:
        table.notes.append(f"{table.path} has no column of counts, so each row is one call; see --call-columns")
    calls = calls._replace(required=True, output="sum($)::DOUBLE")
    rows, names = scan(table, {"caller": NAME, "callee": OPTIONAL_NAME, "calls": calls})
    refuse_total_row(table, callers := names["caller"])
    links = np.unique(np.stack((rows["caller"], rows["callee"]))[:, rows["calls"] > 0], axis=1)
    total = np.bincount(rows["caller"], rows["calls"]).astype(float)
    return Calls(callers, total, np.bincount(links[0], minlength=len(callers)))


def read_grades(paths: Sequence[str]) -> dict[str, str]:
    grades: dict[str, tuple[str, str]] = {}
    for path in paths:
        with open_table(path, GRADES, Options()) as table:
            for role in GRADES:
                table.require(role, "give the output of `appq grade --format json`, or a table of package and grade")
            rows, names = scan(table, {"app": NAME, "grade": _GRADE._replace(required=True)})
        for app, grade in zip((names["app"][code] for code in rows["app"]), rows["grade"], strict=True):
            if grades.setdefault(name_key(app), (app, grade))[1] != grade:
                raise UserError(f"{path} gives {app} a second grade; keep that of the latest version")
    return dict(grades.values())
