"""Which of two apps of one size will be the larger after half a horizon (section 5.2)?"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.stats import rankdata

from crashguard.appq.usage.arrays import Flags, Floats, Ints, TooLittleData, iso
from crashguard.appq.usage.lifecycle.snapshots import STEPS, Snapshot, Snapshots, forest

_MIN_PAIRS, _TRAINING_PAIRS, _TEST_PAIRS, _DRAWS = 20, 1500, 5000, 400_000


class Gap(NamedTuple):
    deciles: int  # at least this far apart at the end
    pairs: int
    larger_wins: float  # the accuracy of backing the app that starts larger
    accuracy: dict[str, float]  # by feature group


class Pairwise(NamedTuple):
    trained_from: str
    tested_from: str
    tested_to: str
    training_pairs: int
    gaps: Sequence[Gap]


class _Pairs(NamedTuple):
    winner: Ints  # places among the snapshot's apps
    loser: Ints
    gap: Ints


def pairwise(back: Snapshots, horizon: int) -> Pairwise:
    """Half of the apps train it on the earlier window, and the other half test it on the later one."""
    early, middle, late = back(STEPS), back(STEPS // 2), back(0)
    if early is None or middle is None or late is None:
        raise TooLittleData(f"it needs {horizon + 30} days of history, to train and then to test; see --horizon")
    trains = np.random.default_rng(0).permutation(len(late.size)) % 2 == 0
    training, test = _pairs(early, middle, trains, _TRAINING_PAIRS), _pairs(middle, late, ~trains, _TEST_PAIRS)
    wins, right = np.repeat([True, False], len(training.gap)), {}
    for group, columns in early.features().groups.items():
        model = forest(len(wins)).fit(_both_ways(early.features().rows[:, columns], training), wins)
        votes = model.predict_proba(_both_ways(middle.features().rows[:, columns], test))[:, 1]
        right[group] = _credit(*np.split(votes, 2))
    by_size = _credit(*(middle.size[middle.apps[apps]] for apps in (test.winner, test.loser)))
    gaps = [
        Gap(
            deciles,
            int(far.sum()),
            float(by_size[far].mean()),
            {group: float(right[group][far].mean()) for group in right},
        )
        for deciles in range(1, 10)
        if (far := test.gap >= deciles).sum() >= _MIN_PAIRS
    ]
    return Pairwise(iso(early.day), iso(middle.day), iso(late.day), len(training.gap), gaps)


def _pairs(then: Snapshot, later: Snapshot, allowed: Flags, most: int) -> _Pairs:
    known = np.flatnonzero(~np.isnan(later.size[then.apps]))
    before, after = (_deciles(snapshot.size[then.apps[known]]) for snapshot in (then, later))
    random, pool = np.random.default_rng(0), np.flatnonzero(allowed[then.apps[known]])
    winner, loser = random.choice(pool, (2, _DRAWS if len(pool) else 0))
    parted = (before[winner] == before[loser]) & (after[winner] > after[loser])
    winner, loser = random.permutation(np.unique([winner[parted], loser[parted]], axis=1), axis=1)[:, :most]
    if len(winner) < _MIN_PAIRS:
        raise TooLittleData(
            f"it needs {_MIN_PAIRS} pairs of apps that start in one decile and end apart, in each half of the apps, "
            f"and has {len(winner)}; see --min-users"
        )
    return _Pairs(known[winner], known[loser], after[winner] - after[loser])


def _deciles(sizes: Floats) -> Ints:
    return np.asarray((rankdata(sizes) - 1) * 10 // max(len(sizes), 1), int)


def _both_ways(rows: Floats, pairs: _Pairs) -> Floats:
    """The paper joins the two apps' features. Their difference lets one split of a tree compare them."""
    difference = rows[pairs.winner] - rows[pairs.loser]
    return np.concatenate((difference, -difference))


def _credit(for_winner: Floats, for_loser: Floats) -> Floats:
    """A tie is half right."""
    return np.asarray((np.sign(for_winner - for_loser) + 1) / 2, float)
