"""Fitting one predictor: a ridge logistic regression on the app and its code, and a forest on the app alone."""

from math import log

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedGroupKFold

from crashguard.appq.forecast.model import FURTHEST, GENRE, Predictor, Term
from crashguard.training.forest import export_trees

_OF_THE_APP = (
    *("size", "ads", "platform_classes", "content_types", "activities", "services", "receivers", "providers"),
    *("native_files", "translations", "layouts", "menus", "images"),
)
_KOTLIN = "kotlin_size"  # too rare among the rated apps to learn from, and far out of range in a Kotlin app
_PENALTIES = {"C": np.logspace(-3.5, -1, 6)}
_INNER_FOLDS, _TREES = 5, 150


def fit_predictor(apps: pd.DataFrame) -> Predictor:
    """`apps` has the metrics, `popular`, `repository`, and `genre` if the predictor is to use it."""
    inputs = apps.drop(columns=["popular", "repository", _KOTLIN])
    if "genre" in inputs:
        inputs = pd.get_dummies(inputs, prefix=GENRE, prefix_sep="", columns=["genre"], dtype=float)
    # Of each metric of classes and methods the mean is enough: a few hundred apps cannot carry a thousand inputs.
    names = [name for name in inputs.columns if name.count(".") < 2 or name.endswith(".mean")]
    logs = inputs[names].loc[:, lambda table: table.nunique() > 1].apply(np.log1p)
    bias, terms = _regression(logs, apps)
    of_the_app = [name for name in logs.columns if name in _OF_THE_APP or name.startswith(("permission", GENRE))]
    forest = RandomForestClassifier(_TREES, min_samples_leaf=3, random_state=0)
    return Predictor(bias, terms, of_the_app, export_trees(forest.fit(logs[of_the_app].to_numpy(), apps["popular"])))


def _regression(logs: pd.DataFrame, apps: pd.DataFrame) -> tuple[float, dict[str, Term]]:
    # Scaled to unit variance, a genre that one app has would weigh more than a common one.
    is_genre = logs.columns.str.startswith(GENRE)
    centre, spread = logs.mean().mask(is_genre, 0), logs.std(ddof=0).mask(is_genre, log(2) / FURTHEST)
    scores = ((logs - centre) / spread).clip(-FURTHEST, FURTHEST).fillna(0).to_numpy()
    folds = StratifiedGroupKFold(_INNER_FOLDS, shuffle=True, random_state=0)
    search = GridSearchCV(LogisticRegression(max_iter=1000), _PENALTIES, scoring="neg_log_loss", cv=folds)
    fitted = search.fit(scores, apps["popular"].to_numpy(), groups=apps["repository"].to_numpy()).best_estimator_
    terms = map(Term, centre.tolist(), spread.tolist(), fitted.coef_[0].tolist(), strict=False)
    return float(fitted.intercept_[0]), dict(zip(logs.columns, terms, strict=True))
