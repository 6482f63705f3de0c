"""What each release of one app cost: users who met it and did not come back, beyond what other releases lost."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from crashguard.appq.usage.activity import Activity
from crashguard.appq.usage.arrays import Flags, Ints, iso, run_starts

WEEK = 7
_TENURES = 2 ** np.arange(10)  # days since the first use; a newcomer is compared with newcomers
_MIN_OTHERS = 30
_BEYOND_CHANCE = 3  # standard errors, since an app has many releases
_DAY_BITS = 16


class Cost(NamedTuple):
    users: int  # those who met the version a week or more ago, and whose like met other versions
    returned: float
    expected: float
    users_lost: float
    users_lost_error: float
    beyond_chance: bool


class Release(NamedTuple):
    version: str
    first_seen: str
    newcomers: Ints  # the pairs whose first use was of this version
    cost: Cost | None


def releases(activity: Activity, since: int, end: int) -> Iterator[Release]:
    """In the order of their first sight."""
    pair, day, (codes, names) = activity.sightings["version"]
    if not len(pair):
        return
    used, version = np.unique(codes, return_inverse=True)
    titles = [names[code] for code in used.tolist()]
    first_seen = np.full(len(used), end)
    np.minimum.at(first_seen, version, day)
    order = sorted(range(len(used)), key=lambda place: (first_seen[place], _numbers(titles[place])))
    tenure = day - activity.first[pair]

    arrivals = np.flatnonzero(tenure == 0)
    arrivals = arrivals[np.lexsort((np.argsort(order)[version[arrivals]], pair[arrivals]))]
    arrivals = arrivals[run_starts(pair[arrivals])]  # whoever updates on the first day counts for the older version

    judged = (day >= since) & (day + WEEK <= end)
    cell = (version * (len(_TENURES) + 1) + np.searchsorted(_TENURES, tenure, "right"))[judged]
    met, back = (
        np.bincount(cells, minlength=len(used) * (len(_TENURES) + 1)).reshape(len(used), -1)
        for cells in (cell, cell[_came_back(activity, pair[judged], day[judged])])
    )
    costs = _costs(met, back, np.ones(len(used), bool))
    # Once more without the costly releases, beside which every other would seem to gain users.
    costs = _costs(met, back, np.array([not (cost and cost.beyond_chance) for cost in costs]))
    for place in order:
        newcomers = pair[arrivals[version[arrivals] == place]]
        yield Release(titles[place], iso(first_seen[place]), newcomers, costs[place])


def _numbers(version: str) -> list[int]:
    return [int(digits) for digits in re.findall(r"[0-9]{1,18}", version)]


def _came_back(activity: Activity, pair: Ints, day: Ints) -> Flags:
    visits = activity.for_each_day(np.arange(len(activity.user), dtype=np.int64) << _DAY_BITS)
    visits |= activity.days
    met = pair.astype(np.int64) << _DAY_BITS | day
    gap = visits.take(np.searchsorted(visits, met, "right"), mode="clip") - met
    return np.asarray((gap > 0) & (gap <= WEEK))


def _costs(met: Ints, back: Ints, usual: Flags) -> list[Cost | None]:
    others_met, others_back = (counts[usual].sum(axis=0) - counts * usual[:, None] for counts in (met, back))
    return list(map(_cost, met, back, others_met, others_back, strict=False))


def _cost(met: Ints, back: Ints, others_met: Ints, others_back: Ints) -> Cost | None:
    """Each argument has a count for each length of tenure."""
    comparable = others_met >= _MIN_OTHERS
    met, back, others_met, others_back = (counts[comparable] for counts in (met, back, others_met, others_back))
    if (users := int(met.sum())) < _MIN_OTHERS:
        return None
    expected = float(met @ (others_back / others_met))
    pooled = (back + others_back) / (met + others_met)
    error = float(np.sqrt((met * (1 + met / others_met) * pooled * (1 - pooled)).sum()))
    lost = expected - int(back.sum())
    return Cost(users, int(back.sum()) / users, expected / users, lost, error, lost > _BEYOND_CHANCE * error)
