"""The experiments of Opu et al.: each learner on each set of features, judged on apps that it did not see."""

import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn import metrics
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Lasso, Ridge
from sklearn.model_selection import KFold, LeaveOneOut, StratifiedKFold
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor

from crashguard.training.classifiers import pipeline
from popularity import selection
from popularity.selection import Array

CLASSIFIERS = ("mlp", "logistic", "tree", "forest", "boosting")
RESAMPLERS = ("none", "smote", "under", "over")
REGRESSORS: dict[str, Callable[[], Any]] = {
    "mlp": lambda: MLPRegressor(random_state=0),
    "lasso": Lasso,
    "ridge": Ridge,
    "tree": lambda: DecisionTreeRegressor(random_state=0),
    "forest": lambda: RandomForestRegressor(random_state=0),
    "boosting": lambda: GradientBoostingRegressor(random_state=0),
}
FEATURE_SETS = ("size", "handpicked", "published", "vote-all-rows", "vote-in-folds")


class Fold(NamedTuple):
    train: Array
    test: Array
    columns: Array


class Experiment(NamedTuple):
    inputs: Array
    target: Array
    folds: list[Fold]


def prepare(features: pd.DataFrame, target: pd.Series[Any], feature_set: str, folds: int | None) -> Experiment:
    """Leave-one-out if `folds` is None. Each fold's features are chosen here, once for all learners."""
    inputs, values = features.loc[target.index].to_numpy(float), target.to_numpy()
    splitter = StratifiedKFold if values.dtype == bool else KFold
    splits = list((splitter(folds, shuffle=True, random_state=0) if folds else LeaveOneOut()).split(inputs, values))

    def voted(rows: Array) -> Array:
        filled = SimpleImputer(strategy="median", keep_empty_features=True).fit_transform(inputs[rows])
        return selection.vote(filled, values[rows])

    if feature_set == "vote-in-folds":
        return Experiment(inputs, values, [Fold(train, test, voted(train)) for train, test in splits])
    if feature_set == "vote-all-rows":
        columns = voted(np.arange(len(values)))
    else:
        fixed = {"size": selection.SIZE_ONLY, "handpicked": selection.HANDPICKED}
        names = fixed.get(feature_set) or selection.PUBLISHED[str(target.name)]
        columns = np.array([features.columns.get_loc(name) for name in names])
    return Experiment(inputs, values, [Fold(train, test, columns) for train, test in splits])


def _held_out(experiment: Experiment, make: Callable[[], Any], predict: Callable[[Any, Array], Array]) -> Array:
    inputs, target, folds = experiment
    predictions = np.empty(len(target))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # the paper names no settings, so the defaults stand
        for train, test, columns in folds:
            fitted = make().fit(inputs[np.ix_(train, columns)], target[train])
            predictions[test] = predict(fitted, inputs[np.ix_(test, columns)])
    return predictions


def classify(experiment: Experiment, classifier: str, resampler: str) -> dict[str, float]:
    chances = _held_out(experiment, lambda: pipeline(classifier, resampler), lambda m, x: m.predict_proba(x)[:, 1])
    truth, verdicts = experiment.target, chances > 0.5
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(truth, verdicts, zero_division=0)
    return {
        "macro F1": f1.mean(),
        "MCC": metrics.matthews_corrcoef(truth, verdicts),
        "AUC": metrics.roc_auc_score(truth, chances),
        **dict(zip(("unpopular precision", "popular precision"), precision, strict=True)),
        **dict(zip(("unpopular recall", "popular recall"), recall, strict=True)),
    }


def regress(experiment: Experiment, regressor: str, bounds: tuple[float, float]) -> dict[str, float]:
    def make() -> Any:
        fill = SimpleImputer(strategy="median", keep_empty_features=True)
        return make_pipeline(fill, StandardScaler(), REGRESSORS[regressor]())

    truth, predictions = experiment.target, _held_out(experiment, make, lambda m, x: m.predict(x)).clip(*bounds)
    return {
        "RMSE": metrics.root_mean_squared_error(truth, predictions),
        "MAE": metrics.mean_absolute_error(truth, predictions),
        "R²": metrics.r2_score(truth, predictions),
    }
