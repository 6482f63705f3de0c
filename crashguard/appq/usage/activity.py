"""Who used which app on which days."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from crashguard.appq.usage.arrays import Floats, Ints

MISSING = -1


class Labels(NamedTuple):
    codes: Ints  # for each row, a place in `names` or MISSING
    names: Sequence[str]


class Sightings(NamedTuple):
    """The day on which a pair was first seen with a value, such as a version, in the order of pairs."""

    pair: Ints
    day: Ints
    value: Labels


class Activity(NamedTuple):
    """A pair is a user of an app. Pairs are in the order of their apps, and each one's days are in order."""

    apps: Sequence[str]
    app: Ints
    user: Ints
    bounds: Ints  # the days of pair i are days[bounds[i] : bounds[i + 1]]
    days: Ints
    sightings: Mapping[str, Sightings]
    measures: Mapping[str, Floats]  # such as each pair's total duration; NaN where the log has none

    @property
    def first(self) -> Ints:
        return self.days[self.bounds[:-1]]

    @property
    def last(self) -> Ints:
        return self.days[self.bounds[1:] - 1]

    def for_each_day(self, of_pair: Ints) -> Ints:
        return np.repeat(of_pair, np.diff(self.bounds))

    def of_app(self, app: int) -> Activity:
        """Shares this one's arrays, and leaves out the measures."""
        start, stop = _between(self.app, app, app + 1)
        sightings = {}
        for role, (pair, day, value) in self.sightings.items():
            rows = slice(*_between(pair, start, stop))
            sightings[role] = Sightings(pair[rows] - start, day[rows], Labels(value.codes[rows], value.names))
        bounds = self.bounds[start : stop + 1]
        days = self.days[bounds[0] : bounds[-1]]
        pairs = slice(start, stop)
        return Activity(self.apps, self.app[pairs], self.user[pairs], bounds - bounds[0], days, sightings, {})

    def of_pairs(self, pairs: Ints) -> Activity:
        """Their days alone."""
        lengths = self.bounds[pairs + 1] - self.bounds[pairs]
        bounds = np.concatenate(([0], np.cumsum(lengths)))
        days = self.days[np.repeat(self.bounds[pairs] - bounds[:-1], lengths) + np.arange(bounds[-1])]
        return Activity(self.apps, self.app[pairs], self.user[pairs], bounds, days, {}, {})


def _between(ordered: Ints, low: int, high: int) -> list[int]:
    """The limits have the array's type, or numpy would copy the array to theirs."""
    return list(np.searchsorted(ordered, np.array([low, high], ordered.dtype)).tolist())
