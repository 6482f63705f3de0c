"""The paper's three sets of features. In the third, six selectors each name 25, and those named thrice are kept."""

from typing import Any

import numpy as np
from lightgbm import LGBMClassifier
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.feature_selection import RFE, chi2, f_regression, r_regression
from sklearn.linear_model import Lasso, LogisticRegression, Ridge
from sklearn.preprocessing import minmax_scale, scale
from sklearn.svm import SVC, SVR

Array = NDArray[Any]

SIZE_ONLY = ["size"]
HANDPICKED = [
    *("size", "decoupling_level", "antipatterns"),
    *(f"class.{name}.p{p}" for name in ("cbo", "wmc", "rfc") for p in (10, 50, 90)),
    *(f"method.{name}.p{p}" for name in ("wmc", "fan_in", "fan_out", "readability") for p in (10, 50, 90)),
    *("smell.god_component", "smell.long_statement", "smell.long_method", "ads"),
]
# What the authors' vote on all their rows chose for classification.
PUBLISHED = {
    "rating": [
        *("ads", "class.inner_classes.p50", "genre.TRAVEL_AND_LOCAL", "method.parameters.p20", "method.parameters.p99")
    ],
    "downloads": [
        *("genre.TOOLS", "method.loc.min", "class.public_fields.p90", "class.static_methods.p95", "Photos/Media/Files")
    ],
}
_NAMED_BY_EACH, _VOTES_NEEDED = 25, 3
_DROPPED_AT_A_STEP = 0.25


def vote(inputs: Array, target: Array) -> Array:
    """The chosen columns; the most voted, should none have three. A target of booleans is one to classify."""
    varying = np.flatnonzero(np.ptp(inputs, axis=0))
    rank = _for_classes if target.dtype == bool else _for_numbers
    named = [np.argsort(-scores, kind="stable")[:_NAMED_BY_EACH] for scores in rank(scale(inputs[:, varying]), target)]
    votes = np.bincount(np.concatenate(named), minlength=len(varying))
    return varying[votes >= min(_VOTES_NEEDED, int(votes.max()))]


def _for_classes(inputs: Array, target: Array) -> list[Array]:
    boosting = LGBMClassifier(n_estimators=50, colsample_bytree=0.2, max_bin=31, n_jobs=1, random_state=0, verbose=-1)
    return [
        np.abs(r_regression(inputs, target)),
        chi2(minmax_scale(inputs), target)[0],
        _eliminate(SVC(kernel="linear", C=0.01), inputs, target),
        np.abs(LogisticRegression(max_iter=1000).fit(inputs, target).coef_[0]),
        RandomForestClassifier(50, random_state=0).fit(inputs, target).feature_importances_,
        boosting.fit(inputs, target).feature_importances_,
    ]


def _for_numbers(inputs: Array, target: Array) -> list[Array]:
    target = scale(target)
    return [
        np.abs(r_regression(inputs, target)),
        f_regression(inputs, target)[0],
        _eliminate(SVR(kernel="linear", C=0.01), inputs, target),
        np.abs(Lasso(0.05).fit(inputs, target).coef_),
        np.abs(Ridge().fit(inputs, target).coef_),
        RandomForestRegressor(50, max_features="sqrt", random_state=0).fit(inputs, target).feature_importances_,
    ]


def _eliminate(machine: Any, inputs: Array, target: Array) -> Array:
    kept = min(_NAMED_BY_EACH, inputs.shape[1])
    return np.asarray(-RFE(machine, n_features_to_select=kept, step=_DROPPED_AT_A_STEP).fit(inputs, target).ranking_)
