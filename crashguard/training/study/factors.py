"""Which inputs matter. This describes all the commits, and so is no test."""

import warnings
from typing import NamedTuple

import numpy as np
from sklearn.metrics import log_loss

from crashguard.training.classifiers import pipeline
from crashguard.training.forest import Floats
from crashguard.training.scoring import as_matrix
from crashguard.training.study.comparison import Design
from crashguard.training.study.inputs import names_in, select
from crashguard.training.table import Table


class Factor(NamedTuple):
    name: str
    information_gain: float | None  # in bits
    odds_ratio: float  # for a rise of one standard deviation
    importance: float  # its share of the forest's


class Factors(NamedTuple):
    inputs: list[Factor]  # the most important first
    mcfadden_r2: float


def weigh(table: Table, columns: dict[str, Floats], design: Design) -> Factors:
    names, labels = names_in(design.groups, columns), table.inducing
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        chosen = select(as_matrix(columns, names), labels) if design.selection else dict.fromkeys(range(len(names)))
        inputs = as_matrix(columns, names := [names[column] for column in chosen])
        logistic = pipeline("logistic", "none").fit(inputs, labels, classify__sample_weight=table.weights)
        forest = pipeline("forest", "under").set_params(classify__min_samples_leaf=10).fit(inputs, labels)
    rate = np.full(len(labels), np.average(labels, weights=table.weights))
    fitted, flat = (log_loss(labels, p, sample_weight=table.weights) for p in (logistic.predict_proba(inputs), rate))
    odds, importances = np.exp(logistic[-1].coef_[0]).tolist(), forest[-1].feature_importances_.tolist()
    factors = map(Factor, names, chosen.values(), odds, importances, strict=False)
    return Factors(sorted(factors, key=lambda factor: -factor.importance), float(1 - fitted / flat))
