"""How much each user likes each app they have: from its use (equation 4), and from their rating."""

from typing import NamedTuple

import numpy as np

from crashguard.appq.usage.activity import Activity
from crashguard.appq.usage.arrays import Floats, Ints
from crashguard.errors import UserError

HALF_LIFE_DAYS = 30
_HEAVY_USE = 0.95  # the quantile that scores 1
_MODEST_USE = 0.25  # the quantile above which a score teaches the model nothing more
_STARS = 5
_ESTABLISHED_DAYS = 30


class Weights(NamedTuple):
    frequency: float = 0.4
    recency: float = 0.2
    duration: float = 0.4


class Scores(NamedTuple):
    """From 0 to 1, for each pair."""

    parts: dict[str, Floats]  # those that the log has, NaN where a pair lacks one
    usage: Floats
    enhanced: Floats  # usage and rating
    static: Floats  # the rating alone, as a store has it


def score_pairs(activity: Activity, weights: Weights) -> Scores:
    parts = _parts(activity)
    usage = np.ones(len(activity.user))
    if parts:
        known = np.array([~np.isnan(part) * getattr(weights, name) for name, part in parts.items()])
        if not known.any():
            raise UserError(f"the log gives only {' and '.join(parts)}, whose weight is 0; change --weights")
        usage = (np.nan_to_num(list(parts.values())) * known).sum(axis=0) / known.sum(axis=0).clip(1e-12)
    stars = activity.measures.get("rating")
    if stars is None or np.isnan(stars).all():
        return Scores(parts, usage, usage, np.ones(len(usage)))
    rating = stars / max(_STARS, float(np.nanmax(stars)))
    static = np.where(np.isnan(rating), np.nanmean(rating), rating)
    return Scores(parts | {"rating": rating}, usage, usage * static, static)


def standing(activity: Activity) -> Floats:
    """How much each user counts. A profile made yesterday costs nothing to fake, so it counts for little."""
    users = int(activity.user.max()) + 1
    first, last = np.full(users, activity.days.max()), np.zeros(users, activity.days.dtype)
    np.minimum.at(first, activity.user, activity.first)
    np.maximum.at(last, activity.user, activity.last)
    return _established(last - first + 1)


def breadth(activity: Activity) -> Floats:
    """Likewise by each user's second longest use: only someone who stayed with two apps shows that they go together."""
    spans, apps = activity.last - activity.first + 1, np.bincount(activity.user)
    longest_first = spans[np.lexsort((-spans, activity.user))]
    return _established(longest_first[np.cumsum(apps) - apps + (apps > 1)])


def _established(days: Ints) -> Floats:
    return np.asarray((days / min(float(np.median(days)), _ESTABLISHED_DAYS)).clip(max=1))


def as_evidence(scores: Floats) -> Floats:
    """What others learn from them. Heavy use and five stars can be faked, so they say no more than modest use does."""
    positive = scores[scores > 0]
    return np.minimum(scores, np.quantile(positive, _MODEST_USE)) if positive.size else scores


def _parts(activity: Activity) -> dict[str, Floats]:
    parts, is_dated = {}, activity.days.max() > 0
    if "launches" in activity.measures:
        parts["frequency"] = _scaled(activity.measures["launches"])
    elif is_dated:
        parts["frequency"] = _scaled(np.diff(activity.bounds).astype(float))
    if is_dated:
        parts["recency"] = 0.5 ** ((activity.days.max() - activity.last) / HALF_LIFE_DAYS)
    if "duration" in activity.measures:
        parts["duration"] = _scaled(activity.measures["duration"])
    return {name: part for name, part in parts.items() if not np.isnan(part).all()}


def _scaled(amounts: Floats) -> Floats:
    """Against the whole log, or a profile that opened each app once would score 1. The unit does not matter."""
    if not (positive := amounts[amounts > 0]).size:
        return np.full(len(amounts), np.nan)
    return np.asarray(np.sqrt(amounts / np.quantile(positive, _HEAVY_USE)).clip(max=1))
