"""The apps' ratings and downloads."""

import math
import re

import pandas as pd

from crashguard.errors import UserError
from crashguard.tables import read_rows

_COLUMNS = {"rating": ("calculatedrating", 5), "downloads": ("downloadsperyear", math.inf)}
_PLAIN_NUMBER = re.compile(r"\d+(?:\.\d+)?(?:[eE][+-]?\d+)?").fullmatch


def read_labels(path: str) -> pd.DataFrame:
    """`rating` and `downloads` a year, by package. An app without reviews has the rating 0, and so is unpopular."""
    labels: dict[str, dict[str, float]] = {}
    for row in read_rows(path, ("package", *(column for column, _ in _COLUMNS.values()))):
        if row["package"] in labels:
            raise UserError(f"{path} has two rows for {row['package']}; remove one")
        labels[row["package"]] = {target: _number(path, row, *column) for target, column in _COLUMNS.items()}
    if not labels:
        raise UserError(f"{path} has no rows; add one for each app")
    return pd.DataFrame.from_dict(labels, orient="index")


def _number(path: str, row: dict[str, str], column: str, highest: float) -> float:
    if not _PLAIN_NUMBER(row[column]) or float(row[column]) > highest:
        cure = f"write a number from 0{f' to {highest}' * (highest < math.inf)}, with a decimal point and no other mark"
        raise UserError(f"{path} has {row[column]!r} as {column} of {row['package']}; {cure}")
    return float(row[column])


def studied(labels: pd.DataFrame, target: str) -> pd.Series[float]:
    """The apps that the paper keeps: for downloads, those within 1.5 interquartile ranges of the quartiles."""
    values = labels[target]
    if target == "rating":
        return values
    low, high = values.quantile([0.25, 0.75])
    return values[values.between(low - 1.5 * (high - low), high + 1.5 * (high - low))]
