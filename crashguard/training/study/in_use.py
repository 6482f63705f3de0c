"""How the model that the hook uses has done on these apps."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from crashguard.assessment.ranking import HIGH, MEDIUM, MIN_SAMPLE, SAMPLE_SIZE
from crashguard.history.past import YEAR
from crashguard.model.file import Model
from crashguard.training.dataset import Dataset
from crashguard.training.fixes import title_of
from crashguard.training.forest import Floats
from crashguard.training.study.scores import auc_of, has_both
from crashguard.training.table import Table
from crashguard.training.trial_report import day_of

_FEWEST_RECENT = 10
_HOT_SPOTS = 15


class Gate(NamedTuple):
    fail_on: str
    stopped: float  # of all commits
    caught: float  # of the crash-inducing ones
    stops_per_catch: float | None


class HotSpot(NamedTuple):
    app: str
    path: str
    crash_fixes: int
    last_fix: str  # its title


def gates(datasets: Sequence[Dataset], table: Table, risks: Floats, model: Model) -> list[Gate]:
    error = np.concatenate([_has_error(dataset) for dataset in datasets])
    rank = np.concatenate([_ranks(risks[rows], table.weights[rows], model) for rows in _apps(table)])
    stops = {"error": error, "high": error | (rank >= HIGH), "medium": error | (rank >= MEDIUM)}
    found = []
    for gate, stopped in stops.items():
        cost, caught = float(table.weights @ stopped), int((table.inducing & stopped).sum())
        share = caught / max(1, int(table.inducing.sum()))
        found.append(Gate(gate, cost / float(table.weights.sum()), share, cost / caught if caught else None))
    return found


def _apps(table: Table) -> Iterator[np.ndarray]:
    return (table.app == app for app in np.unique(table.app))


def _has_error(dataset: Dataset) -> np.ndarray:
    errors = [found.commit for found in dataset.findings if found.finding.severity == "error"]
    return np.isin(np.arange(len(dataset.commits)), errors)


def _ranks(risks: Floats, weights: Floats, model: Model) -> Floats:
    """As the hook ranks a change, with the measured commits before it standing in for the hook's own sample."""
    ranks = np.searchsorted(model.quantiles, risks) / len(model.quantiles)
    for number in range(MIN_SAMPLE, len(risks)):
        earlier = slice(max(0, number - SAMPLE_SIZE), number)
        ranks[number] = np.average(risks[earlier] < risks[number], weights=weights[earlier])
    return ranks


def hot_spots(datasets: Sequence[Dataset]) -> list[HotSpot]:
    """Files are told apart by their name, which outlives a move and a conversion to Kotlin."""
    counts: Counter[tuple[str, str]] = Counter()
    latest: dict[tuple[str, str], tuple[str, str]] = {}
    for dataset in datasets:
        for label in dataset.crash_labels:
            for name, path in {r.path.rpartition("/")[2].partition(".")[0]: r.path for r in label.repairs}.items():
                counts[dataset.name, name] += 1
                latest[dataset.name, name] = path, title_of(label.fix.commit)
    return [HotSpot(key[0], latest[key][0], count, latest[key][1]) for key, count in counts.most_common(_HOT_SPOTS)]


def staleness(datasets: Sequence[Dataset], table: Table, risks: Floats, model: Model) -> Iterator[str]:
    behind = max(dataset.plan.until for dataset in datasets) - model.trained_until
    if model.trained_until and behind > YEAR:
        yield (
            f"the model is stale: it knows commits up to {day_of(model.trained_until)}, and this history goes on for "
            f"{12 * behind / YEAR:.0f} months more; run `crashguard train`"
        )
    recent = table.time >= np.quantile(table.time, 2 / 3)
    if has_both(table.inducing[recent], _FEWEST_RECENT):
        ours, baseline = (auc_of(table, recent, scores[recent]) for scores in (risks, table.columns["code.added"]))
        if ours < baseline:
            yield (
                f"the model may be stale: on the latest third of the commits, counting lines does better "
                f"(AUC {baseline:.3f} against {ours:.3f}); run `crashguard train`"
            )
