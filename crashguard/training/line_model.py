"""Fitting the line model: a logistic regression on a line's tokens and numbers."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from crashguard.features.lines import NUMBERS
from crashguard.features.tokens import CONTEXT_PREFIXES
from crashguard.history.messages import Purpose
from crashguard.model.trees import pack, unpack
from crashguard.training.forest import Floats
from crashguard.training.table import Table

_CLEAN_SHARE = 0.4  # of the lines that no fix touched; there are two hundred for each that crashed
_BUG_WEIGHT = 0.1  # a line that another kind of fix repaired, beside one that crashed
_CONTEXT_SCALE = 0.4  # a whole function shares these tokens, so each line is weaker evidence about them
_STRENGTH = 0.02
_MIN_WEIGHT = 0.003


class LineModel(NamedTuple):
    bias: float
    token_weights: Floats
    number_weights: Floats
    typical: Floats

    @classmethod
    def from_data(cls, data: dict[str, Any], vocabulary: list[str]) -> LineModel:
        weights = token_weights_of(data)
        numbers = [data["numbers"].get(name, {"weight": 0, "typical": 0}) for name in NUMBERS]
        weight, typical = (np.array([number[key] for number in numbers], float) for key in ("weight", "typical"))
        return cls(data["bias"], np.array([weights.get(token, 0.0) for token in vocabulary]), weight, typical)

    def odds(self, table: Table) -> Floats:
        return np.asarray(
            table.line_tokens @ self.token_weights + np.log1p(table.line_numbers) @ self.number_weights + self.bias
        )

    def scores(self, table: Table) -> Floats:
        return np.asarray(expit(self.odds(table)))

    def expecting(self, crashes: float, table: Table, commits: NDArray[np.bool_]) -> LineModel:
        """Sampling and weighting move the odds; this brings the expected number of crashing lines back."""
        owner = table.line_commit
        expected = (self.scores(table) * table.weights[owner])[commits[owner]].sum()
        return self._replace(bias=self.bias + float(np.log(crashes / expected)))

    def to_data(self, vocabulary: list[str], others: dict[str, float] | None = None) -> dict[str, Any]:
        """`others` are weights for tokens outside the vocabulary."""
        weights = (others or {}) | dict(zip(vocabulary, self.token_weights.tolist(), strict=True))
        kept = sorted(token for token, weight in weights.items() if abs(weight) >= _MIN_WEIGHT)
        numbers = zip(NUMBERS, self.number_weights.tolist(), self.typical.tolist(), strict=True)
        return {
            "bias": self.bias,
            "numbers": {name: {"weight": weight, "typical": typical} for name, weight, typical in numbers},
            "tokens": "\n".join(kept or [""]),
            "weights": pack("f", [weights[token] for token in kept] or [0]),
        }


def token_weights_of(data: dict[str, Any]) -> dict[str, float]:
    return dict(zip(data["tokens"].split("\n"), unpack("f", data["weights"]), strict=True))


def fit_line_model(table: Table, commits: NDArray[np.bool_]) -> LineModel:
    """It learns from the lines of the chosen commits only."""
    nothing = LineModel(0, np.zeros(len(table.vocabulary)), np.zeros(len(NUMBERS)), np.zeros(len(NUMBERS)))
    model = refit(nothing, table, commits, _STRENGTH)
    repaired = table.line_blamed[commits[table.line_commit]] == Purpose.CRASH_FIX
    return model.expecting(float(repaired.sum()), table, commits)


def refit(start: LineModel, table: Table, commits: NDArray[np.bool_], strength: float) -> LineModel:
    """A ridge regression that is drawn towards the weights of `start`. scikit-learn's can only be drawn to zero."""
    rows, weights = _weighted_sample(table, commits)
    numbers = np.log1p(table.line_numbers[rows])
    typical, spread = numbers.mean(0), numbers.std(0) + 1e-3
    numbers = (numbers - typical) / spread
    scale = np.array([_CONTEXT_SCALE if token.startswith(CONTEXT_PREFIXES) else 1 for token in table.vocabulary])
    tokens, offset, truth = table.line_tokens[rows].astype(float), start.odds(table)[rows], table.line_blamed[rows] > 0
    parts = [1, 1 + len(NUMBERS)]

    def loss(change: Floats) -> tuple[float, Floats]:
        bias, by_number, by_token = np.split(change, parts)
        odds = offset + bias + numbers @ by_number.astype(np.float32) + tokens @ (by_token * scale)
        errors = weights * (expit(odds) - truth)
        slope = np.concatenate([[errors.sum()], errors.astype(np.float32) @ numbers, errors @ tokens * scale])
        slope[1:] += change[1:] / strength
        return weights @ (np.logaddexp(0, odds) - truth * odds) + change[1:] @ change[1:] / strength / 2, slope

    # In units of the loss's curvature, a rare token and the bias take equally long steps.
    rate = (weights @ truth + 0.5) / (weights.sum() + 1)
    seen = np.concatenate([np.full(parts[1], weights.sum()), weights @ tokens * scale**2])
    unit = 1 / np.sqrt(rate * seen + 1 / strength)
    first = np.zeros(len(unit))
    first[0] = np.log(rate / np.average(expit(offset), weights=weights))

    def scaled_loss(steps: Floats) -> tuple[float, Floats]:
        value, slope = loss(steps * unit)
        return value, slope * unit

    best = minimize(scaled_loss, first / unit, jac=True, method="L-BFGS-B", options={"ftol": 1e-6, "maxiter": 300})
    bias, by_number, by_token = np.split(best.x * unit, parts)
    return LineModel(
        start.bias + float(bias[0] - typical @ (by_number / spread)),
        start.token_weights + by_token * scale,
        start.number_weights + by_number / spread,
        typical,
    )


def _weighted_sample(table: Table, commits: NDArray[np.bool_]) -> tuple[NDArray[np.int64], Floats]:
    blamed, owner = table.line_blamed, table.line_commit
    drawn = np.random.default_rng(0).random(len(owner)) < _CLEAN_SHARE
    rows = np.flatnonzero(commits[owner] & ((blamed > 0) | drawn))
    weights = table.weights[owner[rows]]  # or the lines of crash-inducing commits would pass for all lines
    weights /= weights.mean()
    for purpose, weight in ((Purpose.CRASH_FIX, 1.0), (Purpose.BUG_FIX, _BUG_WEIGHT)):
        # A fix that rewrites twenty lines says less about each than one that rewrites two.
        these = blamed[rows] == purpose
        weights[these] = 1.5 * weight / np.sqrt(np.bincount(owner, blamed == purpose)[owner[rows[these]]])
    return rows, weights
