"""PMD's counts for a batch of commits."""

from collections.abc import Sequence
from contextlib import closing

from crashguard.assessment.assessor import find_pmd
from crashguard.cache import with_cache
from crashguard.errors import UserError
from crashguard.features.measure import pmd_inputs
from crashguard.features.pmd import Pmd
from crashguard.git.commits import Commit
from crashguard.git.repository import Repository
from crashguard.settings import load_settings
from crashguard.source.change import ChangeReader, Revision

Counts = dict[str, dict[str, float]]  # by commit: the model's inputs, and a count for every other rule that is broken
_SECONDS = 120


def count_pmd(repo: Repository, commits: Sequence[Commit]) -> Counts:
    if (program := find_pmd()) is None:
        raise UserError("`pmd` is not on the PATH; install PMD 7, or pass --no-pmd")

    def count(folder: str) -> Counts:
        reader = ChangeReader(repo, load_settings(repo).exclude)
        with closing(reader), closing(Pmd(program, folder, _SECONDS)) as pmd:
            pmd.start(changes := list(reader.changes(list(map(Revision.of, commits)))))
            found = {commit.hash: pmd.result(change).warnings for commit, change in zip(commits, changes, strict=True)}
        return {
            commit: pmd_inputs(*warnings) | {f"pmd.{rule}": number for rule, number in warnings.total.items()}
            for commit, warnings in found.items()
            if warnings
        }

    return with_cache(repo, count)


def with_zeros(counts: Counts) -> Counts:
    """Where PMD ran, a rule that it does not name was kept, and is not missing."""
    zeros = dict.fromkeys(sorted({name for row in counts.values() for name in row}), 0.0)
    return {commit: zeros | row for commit, row in counts.items()}
