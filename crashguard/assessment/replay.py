"""Assessing every commit of a history, on all cores."""

from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import closing
from functools import partial
from typing import NamedTuple

from crashguard.assessment.assessor import SHALLOW, Assessor, Scored
from crashguard.assessment.ranking import Ranker
from crashguard.assessment.result import Assessment
from crashguard.assessment.workers import worker_count, workers
from crashguard.cache import with_cache
from crashguard.git import commits
from crashguard.git.repository import Repository
from crashguard.history.index import Index, Progress
from crashguard.model.file import load_model
from crashguard.settings import Settings
from crashguard.source.change import Revision

_BATCH = 150  # neighbouring commits share files, which are then parsed once
_BATCH_FILES = 2000
_worker: Assessor


class Selection(NamedTuple):
    head: str | None
    revisions: list[Revision]  # parents first
    cut_off: set[str]  # commits whose parents a shallow clone lacks


def select_history(repo: Repository, target: str | None) -> Selection:
    if target is None and commits.find_commit(repo, "HEAD") is None:
        return Selection(None, [], set())
    start, head = commits.resolve_range(repo, target or "HEAD")
    cuts = commits.shallow_cuts(repo, head)
    listed = commits.list_commits(repo, [head, *([f"^{start}"] if start else [])], "--no-merges")
    return Selection(head, [Revision.of(commit) for commit in listed if commit.hash not in cuts], cuts)


def replay(repo: Repository, settings: Settings, selection: Selection, progress: Progress) -> Iterator[Assessment]:
    model, no_history = load_model(repo, settings), SHALLOW if selection.cut_off else None

    def prepare(folder: str) -> str:
        with closing(Index(repo, folder, settings.exclude)) as index:
            index.verify()
            if selection.head and not no_history:
                index.update(selection.head, progress)
        return folder

    with closing(Assessor(repo, settings, model, with_cache(repo, prepare), no_history)) as assessor:
        ranker = Ranker(assessor)
        with progress("Assessing commits", len(selection.revisions)) as advance:
            for revision, scored in zip(selection.revisions, _score(assessor, selection.revisions), strict=True):
                ranker.remember(scored)
                yield ranker.rank(scored.assessment, revision.span.base)
                advance(1)
        ranker.save()


def _batches(revisions: Sequence[Revision], file_counts: dict[str, int]) -> Iterator[list[Revision]]:
    """A run of huge commits is split up, so that results keep coming and memory stays bounded."""
    batch: list[Revision] = []
    files = 0
    for revision in revisions:
        batch.append(revision)
        files += file_counts.get(revision.span.head or "", 0)
        if len(batch) == _BATCH or files >= _BATCH_FILES:
            yield batch
            batch, files = [], 0
    yield from filter(None, [batch])


def _score(assessor: Assessor, revisions: Sequence[Revision]) -> Iterator[Scored]:
    batches = list(_batches(revisions, assessor.index.file_counts() if len(revisions) > 1 else {}))
    if (count := worker_count(len(batches))) < 2:
        yield from (scored for batch in batches for scored in assessor.score_all(batch))
        return
    prepare = partial(_start_worker, assessor.repo, assessor.settings, assessor.folder, assessor.no_history)
    pending: deque[Future[list[Scored]]] = deque()
    with workers(count, prepare) as pool:
        for batch in batches:
            pending.append(pool.submit(_score_batch, batch))
            if len(pending) > 3 * count:
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()


def _start_worker(repo: Repository, settings: Settings, folder: str, no_history: str | None) -> None:
    global _worker
    _worker = Assessor(repo, settings, load_model(repo, settings), folder, no_history)


def _score_batch(revisions: Sequence[Revision]) -> list[Scored]:
    return list(_worker.score_all(revisions))
