"""The exponential and the time-dependent model of a return curve (equations 2 and 3), fitted from day 1."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from crashguard.appq.usage.arrays import Floats, Ints
from crashguard.appq.usage.fitting import jacobian, least_squares
from crashguard.appq.usage.retention.curve import Curve

MIN_USERS, MIN_DAYS = 30, 3


class Exponential(NamedTuple):
    A: float
    x_0: float
    A_error: float
    x_0_error: float
    rmse: float

    def share(self, days: Ints) -> Floats:
        return _exponential(np.array([[np.log(self.A), self.x_0]]), days).ravel()


class TimeDependent(NamedTuple):
    a: float
    x_a: float
    a_error: float
    x_a_error: float
    rmse: float

    def share(self, days: Ints) -> Floats:
        return _time_dependent(np.array([[np.log(self.x_a / (1 - self.a)), 1 - self.a]]), days).ravel()


class Fits(NamedTuple):
    exponential: Exponential | None
    time_dependent: TimeDependent | None
    no_fit: str | None


class _Model(NamedTuple):
    """It is fitted in coordinates where the search is well behaved; `named` turns those into the paper's."""

    share: Callable[[Floats, Ints], Floats]
    named: Callable[[Floats], Floats]
    start: Callable[[Floats], Floats]  # the first coordinate, from the share on the first days
    second_start: float
    limits: Floats


def _exponential(place: Floats, days: Ints) -> Floats:
    return np.asarray(np.exp(place[:, :1] - place[:, 1:] * days))


def _time_dependent(place: Floats, days: Ints) -> Floats:
    return np.asarray(np.exp(-np.exp(place[:, :1]) * days ** place[:, 1:]))


_EXPONENTIAL = _Model(
    _exponential,
    lambda place: np.stack((np.exp(place[:, 0]), place[:, 1]), axis=1),
    np.log,
    0.05,
    np.array([(-20, 5), (0, 10)], float),
)
_TIME_DEPENDENT = _Model(
    _time_dependent,
    lambda place: np.stack((1 - place[:, 1], np.exp(place[:, 0]) * place[:, 1]), axis=1),
    lambda share: np.log(-np.log(share)),
    0.4,
    np.array([(-25, 5), (1e-3, 5)]),
)


def why_no_fit(curve: Curve) -> str | None:
    if len(curve.eligible) <= MIN_DAYS or curve.eligible[MIN_DAYS] < MIN_USERS:
        return f"fewer than {MIN_USERS} users have had {MIN_DAYS} days to return"
    if np.count_nonzero(curve.returned[1:]) < MIN_DAYS:
        return f"users returned on fewer than {MIN_DAYS} different days after their first"
    return None


def fit_curves(curves: Sequence[Curve]) -> list[Fits]:
    """The curves have one length."""
    reasons = list(map(why_no_fit, curves))
    usable = [curve for curve, reason in zip(curves, reasons, strict=True) if not reason]
    exponentials, time_dependents = (
        iter(_fit(model, usable) if usable else []) for model in (_EXPONENTIAL, _TIME_DEPENDENT)
    )
    return [
        Fits(None, None, reason)
        if reason
        else Fits(Exponential(*next(exponentials)), TimeDependent(*next(time_dependents)), None)
        for reason in reasons
    ]


def _fit(model: _Model, curves: Sequence[Curve]) -> list[list[float]]:
    """Least squares, with each day weighted by the users who have had it."""
    shares = np.nan_to_num([curve.share[1:] for curve in curves])
    users = np.array([curve.eligible[1:] for curve in curves])
    days, weights = np.arange(1, shares.shape[1] + 1), np.sqrt(users / users.sum(axis=1, keepdims=True))

    def residuals(place: Floats, rows: Ints) -> Floats:
        return np.asarray((model.share(place, days) - shares[rows]) * weights[rows])

    early = shares[:, :MIN_DAYS].mean(axis=1).clip(0.01, 0.99)
    start = np.stack((model.start(early), np.full(len(curves), model.second_start)), axis=1)
    places = least_squares(residuals, start, model.limits, steps=100, tolerance=1e-10)
    errors = [_errors(model, curve, place[None], days) for curve, place in zip(curves, places, strict=True)]
    rmse = np.linalg.norm(residuals(places, np.arange(len(curves))), axis=1)
    return list(np.column_stack((model.named(places), errors, rmse)).tolist())


def _errors(model: _Model, curve: Curve, place: Floats, days: Ints) -> Floats:
    """Standard errors, from how far each group of users pulls the fit: one user's days are not independent."""
    [slopes] = jacobian(lambda moved: model.share(moved, days), place)
    surprises = (curve.returned_by_group - curve.eligible_by_group * np.nan_to_num(curve.share))[:, 1:]
    pulls = surprises @ slopes @ np.linalg.pinv(slopes.T * curve.eligible[1:] @ slopes)
    [renaming], groups = jacobian(model.named, place), len(pulls)
    return np.asarray(np.sqrt(((pulls @ renaming.T) ** 2).sum(axis=0) * groups / max(groups - 1, 1)))
