"""The plots of the study's report."""

from typing import TYPE_CHECKING

import numpy as np
from sklearn.metrics import precision_recall_curve, roc_curve

from crashguard.training.forest import Floats
from crashguard.training.study.run import Study
from crashguard.training.table import Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_BINS, _PERIODS = 10, 24


def risk_over_time(study: Study, axes: Axes) -> None:
    table = study.table
    periods = _equal_parts(table, table.time, _PERIODS)
    days = np.array([np.median(table.time[rows]) for rows in periods]).astype("datetime64[s]")
    axes.plot(days, _means(table, study.risks, periods), "o-", label="predicted")
    axes.plot(days, _means(table, table.inducing, periods), "o-", label="caused a crash fix")
    axes.set(ylabel="Share of commits", ylim=0)
    axes.legend()


def hot_spots(study: Study, axes: Axes) -> None:
    spots = study.hot_spots[::-1]
    names = [spot.path.rpartition("/")[2][:40].encode(errors="replace").decode() for spot in spots]
    axes.barh(range(len(spots)), [spot.crash_fixes for spot in spots], tick_label=names)
    axes.set(xlabel="Crash fixes")


def roc(table: Table, curves: dict[str, Floats], axes: Axes) -> None:
    for name, risks in curves.items():
        rows = ~np.isnan(risks)
        axes.plot(*roc_curve(table.inducing[rows], risks[rows], sample_weight=table.weights[rows])[:2], label=name)
    axes.plot([0, 1], [0, 1], "--", color="grey")
    axes.set(xlabel="Share of clean commits flagged", ylabel="Share of crash-inducing commits flagged")
    axes.legend(fontsize="small")


def precision_recall(table: Table, curves: dict[str, Floats], axes: Axes) -> None:
    for name, risks in curves.items():
        rows = ~np.isnan(risks)
        precision, recall, _ = precision_recall_curve(
            table.inducing[rows], risks[rows], sample_weight=table.weights[rows]
        )
        axes.plot(recall[recall > 0.01], precision[recall > 0.01], label=name)
    axes.axhline(float(np.average(table.inducing, weights=table.weights)), linestyle="--", color="grey")
    axes.set(xlabel="Recall", ylabel="Precision", ylim=0)
    axes.legend(fontsize="small")


def calibration(table: Table, risks: Floats, axes: Axes) -> None:
    bins = _equal_parts(table, risks, _BINS)
    predicted = _means(table, risks, bins)
    axes.plot([0, max(predicted)], [0, max(predicted)], "--", color="grey", label="perfect")
    axes.plot(predicted, _means(table, table.inducing, bins), "o-", label="each tenth of the commits")
    axes.set(xlabel="Predicted probability", ylabel="Share that caused a crash fix")
    axes.legend()


def gates(study: Study, axes: Axes) -> None:
    places = np.arange(len(study.gates))
    axes.bar(places - 0.2, [gate.caught for gate in study.gates], 0.4, label="crash-inducing commits caught")
    axes.bar(places + 0.2, [gate.stopped for gate in study.gates], 0.4, label="all commits stopped")
    axes.set_xticks(places, [gate.fail_on for gate in study.gates])
    axes.set(xlabel="fail_on", ylabel="Share", ylim=(0, 1))
    axes.legend()


def _equal_parts(table: Table, values: np.ndarray, count: int) -> list[np.ndarray]:
    order = np.argsort(values, kind="stable")
    ends = table.weights[order].cumsum()
    return [
        rows for rows in np.split(order, np.searchsorted(ends, ends[-1] * np.arange(1, count) / count)) if len(rows)
    ]


def _means(table: Table, values: np.ndarray, parts: list[np.ndarray]) -> list[float]:
    return [float(np.average(values[rows], weights=table.weights[rows])) for rows in parts]
