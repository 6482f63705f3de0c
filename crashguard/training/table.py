"""Several apps' datasets as one set of matrices."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from crashguard.training.dataset import Dataset, stack_tokens

MIN_APPS = 4  # a token from fewer apps is one app's own word, and could be somebody's name


class Table(NamedTuple):
    app: NDArray[np.int64]
    time: NDArray[np.int64]
    columns: dict[str, NDArray[np.float32]]  # the inputs by name; NaN where missing
    fixed_at: NDArray[np.float64]
    weights: NDArray[np.float64]
    vocabulary: list[str]
    line_commit: NDArray[np.int64]
    line_tokens: sparse.csr_matrix
    line_numbers: NDArray[np.float32]
    line_blamed: NDArray[np.int8]
    line_fixed_at: NDArray[np.float64]

    @property
    def inducing(self) -> NDArray[np.bool_]:
        return np.isfinite(self.fixed_at)

    def known_at(self, time: float) -> Table:
        """Without what later fixes revealed."""
        return self._replace(
            fixed_at=np.where(self.fixed_at <= time, self.fixed_at, np.inf),
            line_blamed=np.where(self.line_fixed_at <= time, self.line_blamed, np.int8(0)),
        )

    def by_commit(self, line_values: NDArray[Any]) -> list[NDArray[Any]]:
        return np.split(line_values, np.searchsorted(self.line_commit, np.arange(1, len(self.app))))


def combine(datasets: Sequence[Dataset], min_apps: int = MIN_APPS) -> Table:
    spread = Counter(token for dataset in datasets for token in dataset.vocabulary)
    vocabulary = sorted(token for token, apps in spread.items() if apps >= min(min_apps, len(datasets)))
    rows = [row for dataset in datasets for row in dataset.inputs]
    names = dict.fromkeys(name for row in rows for name in row)
    firsts = np.cumsum([0, *(len(dataset.commits) for dataset in datasets)])
    return Table(
        np.repeat(np.arange(len(datasets)), np.diff(firsts)),
        np.array([commit.time for dataset in datasets for commit in dataset.commits], np.int64),
        {name: np.array([row.get(name, np.nan) for row in rows], np.float32) for name in names},
        np.concatenate([dataset.fixed_at for dataset in datasets]),
        np.concatenate([dataset.weights for dataset in datasets]),
        vocabulary,
        np.concatenate([dataset.line_commit + first for dataset, first in zip(datasets, firsts, strict=False)]),
        stack_tokens([(dataset.vocabulary, dataset.line_tokens) for dataset in datasets], vocabulary),
        np.vstack([dataset.line_numbers for dataset in datasets]),
        np.concatenate([dataset.line_blamed for dataset in datasets]),
        np.concatenate([dataset.line_fixed_at for dataset in datasets]),
    )
