"""What is learnt from the whole log, before any one user is asked about."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from crashguard.appq.usage.activity import Activity
from crashguard.appq.usage.arrays import Flags, Floats, Ints
from crashguard.appq.usage.reading.apps import Calls
from crashguard.appq.usage.reading.labels import name_key
from crashguard.appq.usage.recommend.filtering import MAX_APPS, Model, fit, prediction_shift
from crashguard.appq.usage.recommend.scores import Scores, Weights, as_evidence, breadth, score_pairs, standing
from crashguard.appq.usage.recommend.trust import Trust, judge
from crashguard.errors import UserError


class Recommender(NamedTuple):
    activity: Activity
    scores: Scores
    trust: Sequence[Trust] | None
    apps: Ints  # those in the model, in the order of its columns; the next three follow it
    users: Ints
    satisfaction: Floats  # the mean score among the app's users
    shift: Floats
    model: Model
    notes: Sequence[str]

    def values(self, users: Ints) -> Floats:
        """Equation 6's term for each app in the model: minus infinity for one that the user has."""
        values = self.model.predict(users) * (1 - self.shift).clip(0)
        return np.where(self.has(users), -np.inf, values)

    def has(self, users: Ints) -> Flags:
        rows = self.model.scores[users]
        return np.asarray(csr_array((np.ones(rows.nnz, bool), rows.indices, rows.indptr), rows.shape).toarray())


def learn(activity: Activity, weights: Weights, calls: Calls | None, gamma: float) -> Recommender:
    """A flagged app is left out of the model, so it is neither recommended nor a reason for another."""
    if len(activity.apps) < 2 or not activity.user.any():
        raise UserError("too little data to recommend from; the log needs several users and several apps")
    users, keys = np.bincount(activity.app), list(map(name_key, activity.apps))
    credit = standing(activity)
    use = np.bincount(activity.app, np.diff(activity.bounds) * credit[activity.user])
    trust = judge(calls, dict(zip(keys, use.tolist(), strict=True)), gamma) if calls else None
    if trust and not {name_key(verdict.app) for verdict in trust} & set(keys):
        raise UserError("--calls names none of the log's apps as a caller; export both with the same names")
    flagged = {name_key(verdict.app) for verdict in trust or () if verdict.flagged}
    trusted = np.flatnonzero([key not in flagged for key in keys])
    if not len(trusted):
        raise UserError("the trust filter flags every app in the log; check --calls, or raise --gamma")
    apps = np.sort(trusted[np.argsort(-users[trusted], kind="stable")[:MAX_APPS]])
    scores, kept = score_pairs(activity, weights), np.isin(activity.app, apps)
    cells = (activity.user[kept], np.searchsorted(apps, activity.app[kept]))

    def matrix(values: Floats) -> csr_array:
        return csr_array((values[kept], cells), shape=(len(credit), len(apps)))

    credit = np.minimum(credit, breadth(activity))
    model = fit(matrix(as_evidence(scores.enhanced)), credit)._replace(scores=matrix(scores.enhanced))
    static = model if np.array_equal(scores.enhanced, scores.static) else fit(matrix(scores.static), credit)
    satisfaction = (np.bincount(activity.app, scores.enhanced) / users)[apps]
    shift = prediction_shift(model, static)
    notes = [f"only the {MAX_APPS:,} most used of {len(trusted):,} apps are considered"] * (len(trusted) > MAX_APPS)
    if lacking := [part for part in weights._fields if part not in scores.parts]:
        notes.append(f"the usage scores do without {' and '.join(lacking)}, which the log does not give")
    return Recommender(activity, scores, trust, apps, users[apps], satisfaction, shift, model, notes)
