"""The apps as they stood at even steps back from the end of the log, and the forest that learns from them."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from crashguard.appq.usage.arrays import Floats, Ints
from crashguard.appq.usage.lifecycle.features import Evidence, feature_groups
from crashguard.appq.usage.lifecycle.history import WINDOWS

STEPS = 4  # in a horizon
ALL = "all"
_TREES, _ROWS_A_TREE = 150, 5000
_ROWS_A_LEAF_ROW, _SMALLEST_LEAF, _LARGEST_LEAF = 300, 2, 30


class Snapshot(NamedTuple):
    day: int
    apps: Ints  # those that were large enough then
    size: Floats  # of every app
    features: Callable[[], Matrix]


class Matrix(NamedTuple):
    rows: Floats
    names: Sequence[str]
    groups: Mapping[str, slice]  # of columns; ALL is among them


Snapshots = Callable[[int], Snapshot | None]


def snapshots(evidence: Evidence, horizon: int, min_users: float) -> Snapshots:
    """A snapshot falls on a measured day, so that no later total has been spread into it."""
    history, step = evidence.history, horizon / STEPS

    @cache
    def steps_back(steps: int) -> Snapshot | None:
        wanted = history.end - steps * step
        day = int(history.dates[np.abs(history.dates - wanted).argmin()])
        if abs(day - wanted) > step / 3 or day - history.start < WINDOWS["monthly"]:
            return None
        size = history.size[:, day - history.start]
        apps = np.flatnonzero(size >= min_users)
        return Snapshot(day, apps, size, cache(lambda: _matrix(evidence, apps, day)))

    return steps_back


def _matrix(evidence: Evidence, apps: Ints, day: int) -> Matrix:
    features: dict[str, Floats] = {}
    groups = {ALL: slice(None)}
    for name, group in feature_groups(evidence, apps, day).items():
        groups[name] = slice(len(features), len(features) + len(group))
        features |= group
    return Matrix(np.array(list(features.values()), np.float32).T, list(features), groups)


def forest(rows: int, out_of_bag: bool = False) -> Any:
    """Random thresholds cling less to the training years than a random forest's best ones."""
    trees = ExtraTreesClassifier(
        _TREES,
        min_samples_leaf=int(np.clip(rows // _ROWS_A_LEAF_ROW, _SMALLEST_LEAF, _LARGEST_LEAF)),
        bootstrap=True,
        max_samples=min(rows // 2, _ROWS_A_TREE),
        oob_score=out_of_bag,
        random_state=0,
    )
    return make_pipeline(SimpleImputer(strategy="median", keep_empty_features=True), StandardScaler(), trees)
