"""Scoring many commits, on all cores."""

from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from functools import partial

from crashguard.assessment.assessor import Assessor, Scored
from crashguard.assessment.workers import worker_count, workers
from crashguard.git.repository import Repository
from crashguard.model.file import load_model
from crashguard.settings import Settings
from crashguard.source.change import Revision

_BATCH = 150  # neighbouring commits share files, which are then parsed once
_BATCH_FILES = 2000
_worker: Assessor


def score_many(
    assessor: Assessor, revisions: Sequence[Revision], with_pmd: bool = True, batch_size: int = _BATCH
) -> Iterator[Scored]:
    """In their order. The index must hold their bases."""
    batches = list(_batches(revisions, assessor.index.file_counts() if len(revisions) > 1 else {}, batch_size))
    if (count := worker_count(len(batches))) < 2:
        yield from (scored for batch in batches for scored in assessor.score_all(batch, with_pmd))
        return
    prepare = partial(_start_worker, assessor.repo, assessor.settings, assessor.folder, assessor.no_history)
    pending: deque[Future[list[Scored]]] = deque()
    with workers(count, prepare) as pool:
        for batch in batches:
            pending.append(pool.submit(_score_batch, batch, with_pmd))
            if len(pending) > 3 * count:
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()


def _batches(revisions: Sequence[Revision], file_counts: dict[str, int], size: int) -> Iterator[list[Revision]]:
    """A run of huge commits is split up, so that results keep coming and memory stays bounded."""
    batch: list[Revision] = []
    files = 0
    for revision in revisions:
        batch.append(revision)
        files += file_counts.get(revision.span.head or "", 0)
        if len(batch) == size or files >= _BATCH_FILES:
            yield batch
            batch, files = [], 0
    yield from filter(None, [batch])


def _start_worker(repo: Repository, settings: Settings, folder: str, no_history: str | None) -> None:
    global _worker
    _worker = Assessor(repo, settings, load_model(repo, settings), folder, no_history)


def _score_batch(revisions: Sequence[Revision], with_pmd: bool) -> list[Scored]:
    return list(_worker.score_all(revisions, with_pmd))
