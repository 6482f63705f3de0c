"""The usual shapes of the apps' last 100 days, each scaled to its peak (section 4.2)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sklearn.cluster import KMeans
from sklearn.model_selection import train_test_split

from crashguard.appq.usage.arrays import Floats, Ints, TooLittleData
from crashguard.appq.usage.lifecycle.history import History

_DAYS, _MIN_DAYS = 100, 14
_APPS_A_SHAPE, _MOST_TRIED = 3, 6
_CHANGE, _HUMP = 1.25, 1.5


class Shape(NamedTuple):
    name: str
    apps: int
    centre: Floats


class Shapes(NamedTuple):
    shapes: Sequence[Shape]  # the most common first
    unseen_distance: dict[str, float]  # by k, the mean distance of a held-out quarter of the apps from their centres
    of_app: Ints  # -1 for an app that is left out


def find_shapes(history: History, k: int, min_users: float) -> Shapes:
    recent = history.finest[:, -_DAYS:]
    recent = recent[:, ~np.isnan(recent).all(axis=0)]
    if recent.shape[1] < _MIN_DAYS:
        raise TooLittleData(f"the log covers fewer than {_MIN_DAYS} days")
    large = (history.size[:, -_DAYS:] >= min_users).any(axis=1)
    apps = np.flatnonzero(large & (recent.max(axis=1) > 0))
    curves = (recent[apps] / recent[apps].max(axis=1, keepdims=True)).astype(float)
    if len(np.unique(curves, axis=0)) < _APPS_A_SHAPE * k:
        raise TooLittleData(
            f"{k} shapes need {_APPS_A_SHAPE * k} apps with different curves and {min_users:g} users (--min-users)"
        )
    model = _clusters(curves, k)
    sizes = np.bincount(model.labels_, minlength=k)
    order = np.argsort(-sizes, kind="stable")
    of_app = np.full(len(history.apps), -1)
    of_app[apps] = np.argsort(order)[model.labels_]
    seen, unseen = train_test_split(curves, test_size=0.25, random_state=0)
    tried = range(1, min(_MOST_TRIED, len(np.unique(seen, axis=0))) + 1)
    distances = {str(number): _clusters(seen, number).transform(unseen).min(axis=1).mean() for number in tried}
    centres = model.cluster_centers_[order]
    shapes = [Shape(_describe(centre), int(size), centre) for centre, size in zip(centres, sizes[order], strict=True)]
    return Shapes(shapes, distances, of_app)


def _clusters(curves: Floats, k: int) -> KMeans:
    return KMeans(k, n_init=10, random_state=0).fit(curves)


def _describe(centre: Floats) -> str:
    early, *middle, late = (part.mean() for part in np.array_split(centre, 5))
    if max(middle) > _HUMP * max(early, late):
        return "rise and fall"
    return "rising" if late > _CHANGE * early else "falling" if early > _CHANGE * late else "level"
