"""Adapting a model to an app's own history. The result is an ordinary model file.

A few hundred crashes cannot replace what forty apps have taught, so the line model is drawn towards the weights that
it had, and the forest keeps all its trees and gains some.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq
from scipy.special import expit, logit

from crashguard.model.trees import Trees
from crashguard.training.forest import export_trees, fit_forest
from crashguard.training.line_model import LineModel, refit, token_weights_of
from crashguard.training.scoring import as_matrix, probabilities, with_line_scores
from crashguard.training.table import Table

_OWN_LEAF = 20
_SEVERAL = 3
_PARTS = re.compile(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}")


class Recipe(NamedTuple):
    strength: float  # how far the line model may move
    trees: int


def adapt(model: dict[str, Any], table: Table, commits: NDArray[np.bool_], recipe: Recipe) -> dict[str, Any]:
    start = LineModel.from_data(model["lines"], table.vocabulary)
    scores, owner = start.scores(table), table.line_commit
    # The forest has learnt what totals of line scores mean, so their scale stays.
    lines = refit(start, table, commits, recipe.strength).expecting(
        float((scores * table.weights[owner])[commits[owner]].sum()), table, commits
    )
    forests = model["forests"]
    if recipe.trees:
        names = forests["without_pmd"]["inputs"]
        inputs = as_matrix(with_line_scores(table, scores), names)[commits]
        own = fit_forest(names, inputs, table.inducing[commits], table.weights[commits], recipe.trees, _OWN_LEAF)
        forests = {which: _with_trees(forest, export_trees(own), names) for which, forest in forests.items()}
    return model | {"lines": lines.to_data(table.vocabulary, token_weights_of(model["lines"])), "forests": forests}


def _with_trees(forest: dict[str, Any], own: Trees, names: list[str]) -> dict[str, Any]:
    trees, position = Trees.from_data(forest["trees"]), [forest["inputs"].index(name) for name in names]
    own = own._replace(roots=[len(trees.value) + r for r in own.roots], feature=[position[f] for f in own.feature])
    return forest | {"trees": Trees._make([*old, *new] for old, new in zip(trees, own, strict=True)).to_data()}


def recalibrate(model: dict[str, Any], table: Table) -> dict[str, Any]:
    """So that it expects as many crash-inducing commits as the app has had. Their order stays."""
    odds, observed = logit(probabilities(model, table)), table.weights @ table.inducing
    shift = brentq(
        lambda shift: table.weights @ expit(odds + shift) - min(observed, 0.9 * table.weights.sum()), -30, 30
    )
    forests = {
        which: forest | {"calibration": (old := forest["calibration"]) | {"intercept": old["intercept"] + shift}}
        for which, forest in model["forests"].items()
    }
    return model | {"forests": forests, "quantiles": expit(logit(model["quantiles"]) + shift).round(6).tolist()}


def name_test(model: dict[str, Any], authors: Iterable[str], classes: Iterable[str] = ()) -> Callable[[str], bool]:
    """Code can hold the names of its authors, and a model must not.

    Words that the model has are ordinary ones. So are those in several classes' names: bots are named after the app.
    """
    names = {part.lower() for author in authors for part in _PARTS.findall(author)}
    names -= {part.lower() for token in token_weights_of(model["lines"]) for part in _PARTS.findall(token)}
    names -= {part for part, n in Counter(map(str.lower, _PARTS.findall(" ".join(classes)))).items() if n >= _SEVERAL}
    return lambda text: not names.isdisjoint(map(str.lower, _PARTS.findall(text)))


def without_names(table: Table, model: dict[str, Any], authors: Iterable[str]) -> Table:
    names_person = name_test(model, authors)
    kept = [column for column, token in enumerate(table.vocabulary) if not names_person(token)]
    return table._replace(vocabulary=[table.vocabulary[c] for c in kept], line_tokens=table.line_tokens[:, kept])
