"""Each app's audience day by day, from events or from totals."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from crashguard.appq.usage.activity import Activity
from crashguard.appq.usage.arrays import Floats, Ints
from crashguard.appq.usage.figures import counted
from crashguard.appq.usage.reading.totals import Totals
from crashguard.errors import UserError

WINDOWS = {"daily": 1, "weekly": 7, "monthly": 30}
_MONTH = WINDOWS["monthly"]
_SERIES = {"count": "daily", "weekly": "weekly", "monthly": "monthly"}  # by the column's role
_SAYS_ACTIVE = re.compile(r"(?i)\b[dwm]au\b|active|player|^\d+ days?$")
_SAYS_NEW = re.compile(r"(?i)download|install|new")
_STEPS_TO_TELL, _FALLS_IF_CUMULATIVE = 30, 0.02


class History(NamedTuple):
    """Each series has a row for each app and a column for each day from the first date, NaN where it is unknown."""

    apps: Sequence[str]
    dates: Ints  # the days on which something was measured
    series: Mapping[str, Floats]  # of daily, weekly, monthly, users and new_users, those that the data gives
    size: Floats  # the monthly actives, or the nearest thing to them
    counts: str  # events, active, new or cumulative
    notes: Sequence[str]

    @property
    def start(self) -> int:
        return int(self.dates[0])

    @property
    def end(self) -> int:
        return int(self.dates[-1])

    @property
    def is_dated(self) -> bool:
        return self.start > 0

    @property
    def finest(self) -> Floats:
        return next(self.series[name] for name in WINDOWS if name in self.series)


def from_events(activity: Activity) -> History:
    start, end = int(activity.days.min()), int(activity.days.max())
    apps, width = len(activity.apps), end - start + 2
    row, day = activity.for_each_day(activity.app * width), activity.days - start
    following = np.roll(day, -1)
    following[activity.bounds[1:] - 1] = width - 1

    def count(cells: Ints) -> Floats:
        return np.bincount(cells, minlength=apps * width).reshape(apps, width)[:, :-1].astype(np.float32)

    # A visit makes its user active until the window ends or the next visit takes over.
    visits = count(row + day)
    series = {
        name: (visits - count(row + np.minimum(following, day + window))).cumsum(axis=1)
        for name, window in WINDOWS.items()
    }
    new = count(activity.app * width + activity.first - start)
    series |= {"users": new.cumsum(axis=1), "new_users": new}
    return History(activity.apps, np.arange(start, end + 1), series, series["monthly"], "events", [])


def from_totals(totals: Totals, counts: str | None) -> History:
    counts = counts or _what_is_counted(totals)
    main = totals.values.get("count", next(iter(totals.values.values())))
    dates = totals.dates[~np.isnan(main).all(axis=0)]
    days, width = totals.dates - dates[0], int(dates[-1] - dates[0]) + 1
    period = int(np.median(np.diff(dates))) if len(dates) > 1 else 1
    period = min(period, _MONTH) if period <= _MONTH + 1 else period
    if counts == "active":
        series = {_SERIES[role]: _held(days, rows, width) for role, rows in totals.values.items()}
        finest = next(series[name] for name in WINDOWS if name in series)
        size = series["monthly"] if "monthly" in series else _sums(finest, _MONTH, period) / np.float32(_MONTH)
    else:
        daily = _held(days, main / period, width) if counts == "new" else _gains(days, main, width)
        series = {name: _sums(daily, window, period) for name, window in WINDOWS.items()}
        series |= {"users": _held(days, main, width)} if counts == "cumulative" else {}
        size = series["monthly"]
    notes = list(_notes(main[:, np.isin(totals.dates, dates)], width if period == 1 else len(dates), counts))
    return History(totals.apps, dates, series, size, counts, notes)


def _notes(totals: Floats, expected_dates: int, counts: str) -> Iterator[str]:
    if counts != "active":
        read = "the totals are read as cumulative, and a fall in one as no gain; " if counts == "cumulative" else ""
        yield f"{read}new downloads stand in for active users; --totals says what the numbers are"
    known = ~np.isnan(totals)
    spans = known.shape[1] - known.argmax(axis=1) - known[:, ::-1].argmax(axis=1)
    holes = int(((spans > known.sum(axis=1)) & known.any(axis=1)).sum())
    absent = expected_dates - known.shape[1]
    gaps = {f"{counted(absent, 'day')} for all apps": absent, f"some dates for {counted(holes, 'app')}": holes}
    if found := " and ".join(gap for gap, count in gaps.items() if count > 0):
        yield f"gaps are filled from the totals beside them: {found}; a day with no users needs a 0"
    if stopped := int((~known[:, -1]).sum()):
        yield f"no total on the last date for {counted(stopped, 'app')}, which is read as unknown and not as 0"


def _what_is_counted(totals: Totals) -> str:
    if _SAYS_ACTIVE.search(totals.title) or "count" not in totals.values:
        return "active"
    steps = np.concatenate([np.diff(row[~np.isnan(row)]) for row in totals.values["count"]])
    rises, falls = int((steps > 0).sum()), int((steps < 0).sum())
    if falls > _FALLS_IF_CUMULATIVE * rises or not rises:
        return "new" if _SAYS_NEW.search(totals.title) else "active"
    if rises < _STEPS_TO_TELL:
        raise UserError("the totals only rise, so they may be cumulative; pass --totals cumulative, new or active")
    return "cumulative"


def _held(days: Ints, totals: Floats, width: int) -> Floats:
    """A total stands until the next, so that no day knows a later one. None stands after an app's last."""
    series = np.full((len(totals), width), np.nan, np.float32)
    for row, values in zip(series, totals, strict=True):
        if (known := np.flatnonzero(~np.isnan(values) & (days >= 0) & (days < width))).size:
            at = days[known]
            row[at[0] : at[-1] + 1] = np.repeat(values[known], np.diff(at, append=at[-1] + 1))
    return series


def _gains(days: Ints, totals: Floats, width: int) -> Floats:
    """The rise between two totals is spread evenly. An app that enters the table late had none until then."""
    series = np.full((len(totals), width), np.nan, np.float32)
    for row, values in zip(series, totals, strict=True):
        if (known := np.flatnonzero(~np.isnan(values))).size:
            at, values = days[known], values[known]
            dips = np.flatnonzero((values[1:-1] < values[:-2]) & (values[2:] >= values[:-2])) + 1
            values[dips] = values[dips - 1]  # or the recovery would count as a gain
            row[: at[0] + 1] = 0 if at[0] else np.nan
            row[at[0] + 1 : at[-1] + 1] = np.repeat(np.diff(values).clip(0) / np.diff(at), np.diff(at))
    return series


def _sums(daily: Floats, window: int, period: int) -> Floats:
    """Of the days that end on each day. A total for a whole period says all that is known of a shorter window."""
    if window <= period:
        return daily * np.float32(window)
    sums = np.full_like(daily, np.nan)
    if daily.shape[1] >= window:
        for row, days in zip(sums, daily, strict=True):
            row[window - 1 :] = np.convolve(days, np.ones(window), "valid")
    return sums


def last_days(series: Floats, apps: Ints, stop: int, days: int) -> Floats:
    """The columns that end with `stop`, NaN before the first."""
    known = series[apps, max(stop + 1 - days, 0) : stop + 1]
    return np.pad(known, ((0, 0), (days - known.shape[1], 0)), constant_values=np.nan)
