"""Table 2's feature groups, as they stood on one day."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.stats import entropy

from crashguard.appq.usage.activity import MISSING, Activity, Labels
from crashguard.appq.usage.arrays import Floats, Ints
from crashguard.appq.usage.lifecycle.history import History
from crashguard.appq.usage.lifecycle.sirs import PARAMETERS, WEEKS, fit_sirs
from crashguard.appq.usage.lifecycle.social import Reach, reach, users_on
from crashguard.appq.usage.lifecycle.temporal import temporal_features
from crashguard.appq.usage.retention.curve import return_curve
from crashguard.appq.usage.retention.models import fit_curves

Features = dict[str, Floats]

_RETURN_DAYS = (1, 2, 3, 4, 5, 6, 7, 14, 21, 30)
_PREDICTED_WEEKS = (4, 13, 26, 52)
_COMMONEST_VALUES = 12


class Evidence(NamedTuple):
    history: History
    activity: Activity | None
    friends: csr_array | None
    attributes: Mapping[str, Labels]


def missing_groups(evidence: Evidence) -> dict[str, str]:
    if evidence.activity is None:
        return dict.fromkeys(("demographic", "retention", "social"), "totals do not tell users apart")
    missing = {}
    if not evidence.attributes:
        missing["demographic attributes"] = "no column of country, gender, age or language, and no --people"
    if evidence.friends is None:
        missing["social"] = "no --friends"
    return missing


def feature_groups(evidence: Evidence, apps: Ints, day: int) -> dict[str, Features]:
    history, activity, friends, attributes = evidence
    groups = {"temporal": temporal_features(history, apps, day)}
    if activity is not None:
        groups["demographic"] = _demographic(activity, attributes, apps, day)
        groups["retention"] = _retention(activity, apps, day)
        if friends is not None:
            reaches = np.array([reach(friends, users) for users in users_on(activity, apps, day)])
            groups["social"] = dict(zip(Reach._fields, reaches.T, strict=True))
    return groups | {"sirs": _sirs(history, apps, day)}


def _demographic(activity: Activity, attributes: Mapping[str, Labels], apps: Ints, day: int) -> Features:
    """Being active in any of the log's apps stands for being active on the platform."""
    ago = day - activity.days
    recent = (ago >= 0) & (ago < 30)
    days_seen = np.zeros(int(activity.user.max()) + 1, np.uint32)
    np.bitwise_or.at(days_seen, activity.for_each_day(activity.user)[recent], (1 << ago[recent]).astype(np.uint32))
    traits = {
        "days active of 7": Labels(np.bitwise_count(days_seen & 127).astype(np.int32), list("01234567")),
        "active this month": Labels((days_seen > 0).astype(np.int32), ["no", "yes"]),
    }
    audiences, features = list(users_on(activity, apps, day)), {}
    for trait, (codes, names) in (traits | {name: _commonest(values) for name, values in attributes.items()}).items():
        counts = np.array([np.bincount(codes[users] - MISSING, minlength=len(names) + 1)[1:] for users in audiences])
        known = counts.sum(axis=1, keepdims=True)
        shares = counts / np.where(known, known, np.nan)
        features[f"entropy of {trait}"] = entropy(shares, base=2, axis=1)
        for kind, values in (("users", counts), ("share", shares)):
            features |= {f"{kind} with {trait} {name}": column for name, column in zip(names, values.T, strict=True)}
    return features


def _commonest(values: Labels) -> Labels:
    """The rarer values count as one."""
    counts = np.bincount(values.codes - MISSING, minlength=len(values.names) + 1)[1:]
    order = np.argsort(-counts, kind="stable")
    codes = np.append(np.argsort(order).clip(max=_COMMONEST_VALUES), MISSING)[values.codes]
    return Labels(codes, [*(values.names[code] for code in order[:_COMMONEST_VALUES].tolist()), "(other)"])


def _retention(activity: Activity, apps: Ints, day: int) -> Features:
    owns = (activity.of_app(int(app)) for app in apps)
    curves = [return_curve(own, own.first <= day, day, _RETURN_DAYS[-1]) for own in owns]
    returned, shares = np.array([curve.returned for curve in curves]), np.array([curve.share for curve in curves])
    fits = [(*one[:2], *other[:2]) if one and other else [np.nan] * 4 for one, other, _ in fit_curves(curves)]
    features = dict(zip(("A", "x_0", "a", "x_a"), np.array(fits).T, strict=True))
    for t in _RETURN_DAYS:
        features |= {f"users back on day {t}": returned[:, t], f"share back on day {t}": shares[:, t]}
    return features


def _sirs(history: History, apps: Ints, day: int) -> Features:
    fit = fit_sirs(history, apps, day)
    now = fit.observed[:, -4:].mean(axis=1)
    ahead = fit.curve[:, WEEKS - 1 :] / np.where(now > 0, now, np.nan)[:, None]
    predictions = {f"SIRS prediction for week {week}": ahead[:, week] for week in _PREDICTED_WEEKS}
    return {**dict(zip(PARAMETERS, fit.parameters.T, strict=True)), "SIRS error": fit.error, **predictions}
