"""Every analysis of the lifecycle that the data allows, and the reason for each that it does not."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from crashguard.appq.usage.arrays import Ints, TooLittleData, iso
from crashguard.appq.usage.lifecycle.adoption import Adoption, study_adoption
from crashguard.appq.usage.lifecycle.features import Evidence, missing_groups
from crashguard.appq.usage.lifecycle.history import History
from crashguard.appq.usage.lifecycle.pairwise import Pairwise, pairwise
from crashguard.appq.usage.lifecycle.shapes import Shapes, find_shapes
from crashguard.appq.usage.lifecycle.sirs import Sirs, fit_sirs
from crashguard.appq.usage.lifecycle.snapshots import snapshots
from crashguard.appq.usage.lifecycle.social import Reach, reach, users_on
from crashguard.appq.usage.lifecycle.survival import Survival, backtest, forecast
from crashguard.errors import UserError


class Settings(NamedTuple):
    horizon: int = 364
    min_users: float = 30
    shapes: int = 2
    adoption_day: int | None = None


class Social(NamedTuple):
    people: int
    reaches: Sequence[Reach]  # by app
    adoption: Adoption


class Lifecycle(NamedTuple):
    history: History
    horizon: int
    order: Ints  # of the apps, the largest first
    shapes: Shapes | None
    sirs: Sirs | None
    social: Social | None
    survival: Survival | None
    chances: Mapping[int, float]  # of keeping half the users, by app
    pairwise: Pairwise | None
    missing_groups: Mapping[str, str]
    not_run: Mapping[str, str]


def study(evidence: Evidence, settings: Settings) -> Lifecycle:
    history, not_run = evidence.history, {}
    back = snapshots(evidence, settings.horizon, settings.min_users)

    def attempt[T](name: str, analysis: Callable[[], T], needs_dates: bool = True) -> T | None:
        try:
            if needs_dates and not history.is_dated:
                raise TooLittleData("the log has no date column; --date-column names one")
            return analysis()
        except TooLittleData as reason:
            not_run[name] = str(reason)
            return None

    shapes = attempt("shapes", lambda: find_shapes(history, settings.shapes, settings.min_users))
    sirs = attempt("sirs", lambda: fit_sirs(history, np.arange(len(history.apps)), history.end))
    social = attempt("social", lambda: _social(evidence, settings.adoption_day), needs_dates=False)
    survival = attempt("survival", lambda: backtest(back, settings.horizon))
    chances = attempt("forecast", lambda: forecast(back)) if survival and survival.beats_chance else None
    pairs = attempt("pairwise", lambda: pairwise(back, settings.horizon))
    order = np.lexsort((-np.nan_to_num(history.finest).sum(axis=1), -np.nan_to_num(history.size[:, -1])))
    missing = missing_groups(evidence)
    return Lifecycle(
        history, settings.horizon, order, shapes, sirs, social, survival, chances or {}, pairs, missing, not_run
    )


def _social(evidence: Evidence, day: int | None) -> Social:
    history, activity, friends, attributes = evidence
    if activity is None or friends is None:
        raise TooLittleData("it needs a log of users, and --friends")
    first = activity.first
    earliest, latest = int(first.min()), int(first.max())
    if day is not None and not earliest <= day < latest:
        raise UserError(
            f"--adoption-from needs first uses before and after it; they span {iso(earliest)} to {iso(latest)}"
        )
    if day is None and earliest < latest:
        day = min(int(np.median(first)), int(first[first < latest].max()))
    reaches = [reach(friends, users) for users in users_on(activity, np.arange(len(history.apps)), history.end)]
    return Social(friends.shape[0], reaches, study_adoption(activity, friends, attributes, day))
