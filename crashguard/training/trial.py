"""Whether adapting the model pays: it is tried on later commits, with only the labels known at each cut-off."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray

from crashguard.training.adapt import Recipe, adapt
from crashguard.training.folds import Fold, walk_forward
from crashguard.training.forest import Floats
from crashguard.training.scoring import probabilities
from crashguard.training.table import Table

FEWEST_FIXES = 30
FEWEST_TESTED = 10  # crash-inducing commits
CONFIDENCE = 0.9
_FEWEST_KNOWN = 5
_FOLDS, _FIRST = 4, 0.4
_DRAWS = 400
RECIPE = Recipe(0.003, 20)  # chosen on training apps, each with a model that had not seen it


class Stretch(NamedTuple):
    """One app's commits after one cut-off."""

    app: int
    cut_off: float
    known: int  # crash-inducing commits that could be learnt from
    inducing: NDArray[np.bool_]
    weights: Floats
    scores: dict[str, Floats]  # by contender: "shipped", "adapted" and "lines_added"

    def auc(self, contender: str, weights: Floats | None = None) -> float:
        weights = self.weights if weights is None else weights
        _, rank = np.unique(self.scores[contender], return_inverse=True)
        bad, good = (np.bincount(rank, weights * side) for side in (self.inducing, ~self.inducing))
        return float(bad @ (good.cumsum() - good / 2) / (bad.sum() * good.sum()))


class Trial(NamedTuple):
    stretches: list[Stretch]

    @property
    def tested(self) -> int:
        return sum(int(stretch.inducing.sum()) for stretch in self.stretches)

    def of_app(self, app: int) -> Trial:
        return Trial([stretch for stretch in self.stretches if stretch.app == app])

    def auc(self, contender: str) -> float:
        """Each crash-inducing commit is compared with the clean ones of its own app and time."""
        return sum(stretch.auc(contender) * int(stretch.inducing.sum()) for stretch in self.stretches) / self.tested

    def confidence(self) -> float:
        """The share of Bayesian bootstrap draws of the tested commits in which the adapted model is ahead."""
        chance, gains = np.random.default_rng(0), np.zeros(_DRAWS)
        for stretch in self.stretches:
            draws = stretch.weights * chance.exponential(size=(_DRAWS, len(stretch.weights)))
            gains += stretch.inducing.sum() * np.array(
                [stretch.auc("adapted", w) - stretch.auc("shipped", w) for w in draws]
            )
        return float(np.mean(gains > 0))


def run_trial(model: dict[str, Any], table: Table) -> Trial:
    shipped = probabilities(model, table)
    jobs = (delayed(_try)(model, table, fold, shipped) for fold in walk_forward(table, _FOLDS, _FIRST))
    return Trial([stretch for stretches in Parallel(-1, require="sharedmem")(jobs) for stretch in stretches])


def _try(model: dict[str, Any], table: Table, fold: Fold, shipped: Floats) -> list[Stretch]:
    known = table.known_at(fold.cut_off)
    if (count := int((known.inducing & fold.seen).sum())) < _FEWEST_KNOWN:
        return []
    adapted = probabilities(adapt(model, known, fold.seen, RECIPE), table)
    scores = {"shipped": shipped, "adapted": adapted, "lines_added": table.columns["code.added"]}
    return [
        Stretch(
            app, fold.cut_off, count, table.inducing[rows], table.weights[rows], {k: v[rows] for k, v in scores.items()}
        )
        for app, rows in _by_app(table, fold.tested)
    ]


def _by_app(table: Table, tested: NDArray[np.bool_]) -> Iterator[tuple[int, NDArray[np.bool_]]]:
    for app in np.unique(table.app[tested]):
        rows = tested & (table.app == app)
        if 0 < table.inducing[rows].sum() < rows.sum():
            yield int(app), rows


def objection(trial: Trial, home: int | None) -> str | None:
    """Why the adapted model must not be used. `home` is the app whose hook would use it."""
    if trial.tested < FEWEST_TESTED:
        return f"only {trial.tested} later commits are known to have caused a crash, and a test needs {FEWEST_TESTED}"
    adapted = trial.auc("adapted")
    if adapted <= trial.auc("shipped"):
        return "it does not beat the shipped one"
    if adapted <= trial.auc("lines_added"):
        return "it does not beat counting the added lines"
    if (confidence := trial.confidence()) < CONFIDENCE:
        return f"its lead could be chance: it holds in {confidence:.0%} of resamples, and {CONFIDENCE:.0%} are needed"
    if home is not None and (own := trial.of_app(home)).tested and own.auc("adapted") < own.auc("shipped"):
        return "it wins over all the repositories, but not on this one"
    return None
