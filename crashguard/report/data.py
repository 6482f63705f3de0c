"""JSON and CSV."""

import csv
import io
import json
from collections.abc import Iterable

from crashguard.assessment.result import Assessment
from crashguard.assessment.scan.result import Scan
from crashguard.features.change_types import TYPES
from crashguard.features.kamei import Metrics
from crashguard.report.text import printable

CSV_COLUMNS = (
    "commit",
    "probability",
    "level",
    "rank",
    *Metrics._fields,
    *TYPES,
    "pmd",
    "errors",
    "warnings",
    "subject",
)
_FIRST = ("commit", "probability", "level")


def as_json(assessment: Assessment) -> str:
    return json.dumps(dict.fromkeys(_FIRST) | _plain(assessment))


def scan_as_json(scan: Scan) -> str:
    return json.dumps(_plain(scan))


def _plain(record: object) -> dict[str, object]:
    return {name: _value(value) for name, value in record._asdict().items()}  # type: ignore[attr-defined]


def _value(value: object) -> object:
    if isinstance(value, tuple):
        return _plain(value)
    if isinstance(value, list):
        return list(map(_value, value))
    return round(value, 6) if isinstance(value, float) else value


def as_csv(assessment: Assessment) -> str:
    """What is missing is an empty cell."""
    subject, errors = assessment.subject or "", len(assessment.errors)
    return csv_row(
        (
            *(assessment.commit, assessment.probability, assessment.level, assessment.rank),
            *(*assessment.metrics, *assessment.change_types.values()),
            None if assessment.pmd is None else sum(assessment.pmd.values()),
            *(errors, len(assessment.findings) - errors),
            as_cell(subject),
        )
    )


def as_cell(text: str) -> str:
    """So that a spreadsheet does not take it for a formula, nor a terminal for a command."""
    text = printable(text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def csv_row(cells: Iterable[object]) -> str:
    row = io.StringIO()
    csv.writer(row).writerow(map(_value, cells))
    return row.getvalue().removesuffix("\r\n")
