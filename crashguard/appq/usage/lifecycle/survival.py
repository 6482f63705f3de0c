"""Will an app keep over half of its users (section 5.1)? Trained on outcomes that were known when the test began."""

import warnings
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_recall_fscore_support, roc_auc_score

from crashguard.appq.usage.arrays import Flags, Floats, Ints, TooLittleData, iso
from crashguard.appq.usage.lifecycle.snapshots import ALL, STEPS, Snapshot, Snapshots, forest

_TRAINING_SNAPSHOTS = 8
_MIN_OF_EACH = 5
_TOP_FEATURES = 3
_RESAMPLES = 200


class Score(NamedTuple):
    group: str
    auc: float
    accuracy: float
    precision: Sequence[float]  # for the apps that fell, then those that kept their users
    recall: Sequence[float]
    top_features: Sequence[str]


class Survival(NamedTuple):
    trained_on: Sequence[str]
    training_cases: int
    tested_from: str
    tested_to: str
    tested_apps: int
    unknown_outcomes: int  # apps with no total on the last day
    kept_share: float
    majority_accuracy: float
    size_auc: float  # of sorting the apps by their users
    auc: float
    auc_interval: Sequence[float]
    accuracy: float
    groups: Sequence[Score]

    @property
    def beats_chance(self) -> bool:
        return self.auc_interval[0] > 0.5


class _Cases(NamedTuple):
    snapshot: Snapshot
    known: Flags  # among the snapshot's apps
    kept: Flags  # among the known

    @property
    def rows(self) -> Floats:
        return self.snapshot.features().rows[self.known]


def backtest(back: Snapshots, horizon: int) -> Survival:
    test, last = _cases(back, STEPS), back(0)
    if test is None or last is None or back(2 * STEPS) is None:
        raise TooLittleData(f"it needs {2 * horizon + 30} days of history, to train and then to test; see --horizon")
    _need_both_outcomes([test], "in the test")
    training = _training(back, 2 * STEPS)
    matrix, scores, chances = test.snapshot.features(), [], {}
    for group, columns in matrix.groups.items():
        predict, importances = _fit(training, columns)
        chances[group] = chance = predict(test.rows)
        precision, recall, *_ = precision_recall_fscore_support(test.kept, chance > 0.5, zero_division=np.nan)
        top = [matrix.names[columns][column] for column in np.argsort(-importances)[:_TOP_FEATURES]]
        accuracy = float(((chance > 0.5) == test.kept).mean())
        scores.append(Score(group, roc_auc_score(test.kept, chance), accuracy, precision, recall, top))
    kept = float(test.kept.mean())
    return Survival(
        trained_on=sorted(iso(cases.snapshot.day) for cases in training),
        training_cases=sum(len(cases.kept) for cases in training),
        tested_from=iso(test.snapshot.day),
        tested_to=iso(last.day),
        tested_apps=len(test.kept),
        unknown_outcomes=int((~test.known).sum()),
        kept_share=kept,
        majority_accuracy=max(kept, 1 - kept),
        size_auc=roc_auc_score(test.kept, test.snapshot.size[test.snapshot.apps[test.known]]),
        auc=scores[0].auc,
        auc_interval=_interval(test.kept, chances[ALL]),
        accuracy=scores[0].accuracy,
        groups=scores,
    )


def forecast(back: Snapshots) -> dict[int, float]:
    """For today's apps, from the latest outcomes."""
    now = back(0)
    if now is None or not len(now.apps):
        return {}
    predict, _ = _fit(_training(back, STEPS), slice(None))
    return dict(zip(now.apps.tolist(), predict(now.features().rows).tolist(), strict=True))


def _cases(back: Snapshots, steps: int) -> _Cases | None:
    then, later = back(steps), back(steps - STEPS)
    if then is None or later is None:
        return None
    known = ~np.isnan(later.size[then.apps])
    return _Cases(then, known, (later.size > then.size / 2)[then.apps[known]])


def _training(back: Snapshots, latest: int) -> list[_Cases]:
    found = (_cases(back, steps) for steps in range(latest, latest + _TRAINING_SNAPSHOTS))
    training = [cases for cases in found if cases and len(cases.kept)]
    _need_both_outcomes(training, "to train on")
    return training


def _need_both_outcomes(found: Sequence[_Cases], purpose: str) -> None:
    kept, fell = sum(int(cases.kept.sum()) for cases in found), sum(int((~cases.kept).sum()) for cases in found)
    if min(kept, fell) < _MIN_OF_EACH:
        raise TooLittleData(
            f"it needs {_MIN_OF_EACH} apps that kept half their users and {_MIN_OF_EACH} that did not {purpose}, "
            f"and has {kept} and {fell}; see --min-users"
        )


def _fit(training: Sequence[_Cases], columns: slice) -> tuple[Callable[[Floats], Floats], Floats]:
    """The outcomes weigh the same within each snapshot, or the forest would learn which years were good for all.

    A logistic curve on its out-of-bag votes then brings back the true balance.
    """
    rows = np.concatenate([cases.rows[:, columns] for cases in training])
    kept = np.concatenate([cases.kept for cases in training])
    shares = [np.where(cases.kept, cases.kept.mean(), 1 - cases.kept.mean()) for cases in training]
    model = forest(len(rows), out_of_bag=True)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Some inputs do not have OOB scores")  # a rare outcome is in every bag
        model.fit(rows, kept, extratreesclassifier__sample_weight=0.5 / np.concatenate(shares))
    votes = model[-1].oob_decision_function_
    judged = votes.sum(axis=1) > 0
    curve = LogisticRegression(C=100).fit(votes[judged, 1:], kept[judged]) if np.ptp(kept[judged] * 1) else None

    def predict(unseen: Floats) -> Floats:
        votes = model.predict_proba(unseen[:, columns])
        return np.asarray((curve.predict_proba(votes[:, 1:]) if curve else votes)[:, 1])

    return predict, model[-1].feature_importances_


def _interval(kept: Flags, chance: Floats) -> list[float]:
    """95%, by resampling the apps of each outcome."""
    random = np.random.default_rng(0)

    def draw() -> Ints:
        return np.concatenate([random.choice(apps, len(apps)) for apps in map(np.flatnonzero, (kept, ~kept))])

    aucs = [roc_auc_score(kept[apps], chance[apps]) for apps in (draw() for _ in range(_RESAMPLES))]
    return list(np.quantile(aucs, (0.025, 0.975)))
