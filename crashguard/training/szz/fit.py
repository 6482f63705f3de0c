"""Fitting the weights to fixes whose causes are known. `benchmarks/szz.py` is the command."""

from collections.abc import Collection, Iterable, Mapping

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from crashguard.training.szz.signs import SIGNS, Signs

_SHRINKAGE = 1.0


def fitted(fixes: Iterable[tuple[Mapping[str, Signs], Collection[str]]]) -> dict[str, float]:
    """A conditional logit, from each fix's suspects and causes: it makes it likely that a cause is the one chosen."""
    usable = [(suspects, causes) for suspects, causes in fixes if any(name in causes for name in suspects)]
    signs = np.array([[row.get(sign, 0) for sign in SIGNS] for suspects, _ in usable for row in suspects.values()])
    is_cause = np.array([name in causes for suspects, causes in usable for name in suspects])
    fix = np.repeat(range(len(usable)), [len(suspects) for suspects, _ in usable])

    def loss(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        odds = np.exp(signs @ weights)
        every, right = np.bincount(fix, odds), np.bincount(fix, odds * is_cause)
        slope = signs.T @ (odds / every[fix] - odds * is_cause / right[fix]) + _SHRINKAGE * weights
        return float(np.log(every / right).sum() + _SHRINKAGE * weights @ weights / 2), slope

    best = minimize(loss, np.zeros(len(SIGNS)), jac=True, method="L-BFGS-B").x
    return {sign: round(float(weight), 2) for sign, weight in zip(SIGNS, best, strict=True)}
