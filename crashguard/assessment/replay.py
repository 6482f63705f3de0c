"""Assessing every commit of a history, on all cores."""

from collections.abc import Iterator
from contextlib import closing
from typing import NamedTuple

from crashguard.assessment.assessor import SHALLOW, Assessor
from crashguard.assessment.ranking import Ranker
from crashguard.assessment.result import Assessment
from crashguard.assessment.scoring import score_many
from crashguard.cache import with_cache
from crashguard.git import commits
from crashguard.git.repository import Repository
from crashguard.history.index import Index, Progress
from crashguard.model.file import load_model
from crashguard.settings import Settings
from crashguard.source.change import Revision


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
            for revision, scored in zip(selection.revisions, score_many(assessor, selection.revisions), strict=True):
                ranker.remember(scored)
                yield ranker.rank(scored.assessment, revision.span.base)
                advance(1)
        ranker.save()
