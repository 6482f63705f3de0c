"""A log's retention: as a whole, by app and by version."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from crashguard.appq.usage.activity import Activity
from crashguard.appq.usage.arrays import Floats, Ints, iso
from crashguard.appq.usage.figures import counted
from crashguard.appq.usage.retention.curve import Curve, return_curve
from crashguard.appq.usage.retention.models import MIN_USERS, Fits, fit_curves, why_no_fit
from crashguard.appq.usage.retention.versions import Cost, releases
from crashguard.errors import UserError

_HEAT_MAP_STEPS = 60
_APPS_AT_ONCE = 200
_CROWDED_START = 3  # times the new users of a usual day


class Cohort(NamedTuple):
    returned: Ints
    eligible: Ints
    share: Floats
    fits: Fits


class Version(NamedTuple):
    name: str
    first_seen: str
    newcomers: Cohort
    cost: Cost | None


class App(NamedTuple):
    name: str
    cohort: Cohort
    versions: Sequence[Version]


class HeatMap(NamedTuple):
    start: str
    step_days: int
    users: Ints  # a row for each step of the first use, and a column for each of the last


class Retention(NamedTuple):
    first_day: str
    last_day: str
    overall: Cohort
    apps: Sequence[App]  # the largest first
    heat_map: HeatMap
    notes: Sequence[str]


def study(activity: Activity, days: int, since: int | None = None, only: int | None = None) -> Retention:
    """`only` keeps one app, whose users have still had until the end of the whole log to return."""
    start, end = int(activity.days.min()), int(activity.days.max())
    notes = list(_doubts(activity, start, end, since))
    since, days = max(since or start, start), min(days, end - start)
    apps = range(len(activity.apps)) if only is None else [only]
    studied = activity if only is None else activity.of_app(only)
    chosen = studied.first >= since
    curve = return_curve(studied, chosen, end, days)
    if reason := why_no_fit(curve):
        raise UserError(f"too little data for a fit: {reason}; export more users or more days")
    [overall] = _cohorts([curve])
    batches = (apps[at : at + _APPS_AT_ONCE] for at in range(0, len(apps), _APPS_AT_ONCE))
    by_app = [app for batch in batches for app in _apps(activity, batch, since, end, days)]
    by_app.sort(key=lambda app: -app.cohort.eligible[0])
    heat_map = _heat_map(studied.first[chosen], studied.last[chosen], since, end)
    return Retention(iso(start), iso(end), overall, by_app, heat_map, notes)


def _apps(activity: Activity, apps: Sequence[int], since: int, end: int, days: int) -> Iterator[App]:
    owns = list(map(activity.of_app, apps))
    found = [list(releases(own, since, end)) if "version" in own.sightings else [] for own in owns]
    audiences = (
        audience
        for own, its_releases in zip(owns, found, strict=True)
        for audience in (own, *(own.of_pairs(release.newcomers) for release in its_releases))
    )
    cohorts = iter(_cohorts([return_curve(users, users.first >= since, end, days) for users in audiences]))
    for app, its_releases in zip(apps, found, strict=True):
        whole = next(cohorts)
        versions = [Version(name, first_seen, next(cohorts), cost) for name, first_seen, _, cost in its_releases]
        yield App(activity.apps[app], whole, versions)


def _cohorts(curves: Sequence[Curve]) -> list[Cohort]:
    fitted = zip(curves, fit_curves(curves), strict=True)
    return [Cohort(curve.returned, curve.eligible, curve.share, fits) for curve, fits in fitted]


def _heat_map(first: Ints, last: Ints, start: int, end: int) -> HeatMap:
    step = (end - start) // _HEAT_MAP_STEPS + 1
    size = (end - start) // step + 1
    cells = np.bincount((first - start) // step * size + (last - start) // step, minlength=size * size)
    return HeatMap(iso(start), step, cells.reshape(size, size))


def _doubts(activity: Activity, start: int, end: int, since: int | None) -> Iterator[str]:
    active = np.zeros(end - start + 1, np.int64)
    np.add.at(active, activity.days - start, 1)
    gaps = np.diff(np.flatnonzero(active))
    if len(gaps) > 1 and gaps.min() > 1:
        raise UserError(f"the log's dates are {gaps.min()} or more days apart; export a row for each day of use")
    if np.median(active) >= MIN_USERS and (empty := np.flatnonzero(active == 0)).size:
        yield (
            f"nobody was active on {counted(len(empty), 'day')}, the first being {iso(start + int(empty[0]))}; "
            "if the export has a gap there, the curve is too low"
        )
    newcomers = np.bincount(activity.first - start)
    usual = np.median(newcomers)
    if since is None and newcomers[0] >= MIN_USERS and newcomers[0] > _CROWDED_START * usual > 0:
        yield (
            f"{newcomers[0]:,} users first appear on the log's first day, against {usual:,.0f} on a usual day; "
            f"unless that was the launch they are not new, so pass --since {iso(min(start + 30, (start + end) // 2))}"
        )
