"""Levels: where a probability stands among the app's own recent commits."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import suppress

from crashguard.assessment.assessor import Assessor, Scored
from crashguard.assessment.result import Assessment
from crashguard.cache import fingerprint
from crashguard.git.commits import list_commits
from crashguard.git.diff import FileDiff, list_diffs
from crashguard.history.index import Progress, is_sampled, no_progress
from crashguard.source.change import Change, Revision

SAMPLE_SIZE = 200
MIN_SAMPLE = 40  # a younger repository is ranked against the training apps
HIGH, MEDIUM = 0.9, 0.7
_BATCH = 50
_STAGED = "staged "
_INSERT = "INSERT OR IGNORE INTO scores VALUES (?, ?, ?)"


class Ranker:
    """The sample is fixed by the ancestors' hashes, so stored scores save time and never change a result."""

    def __init__(self, assessor: Assessor) -> None:
        self._assessor, self._index = assessor, assessor.index
        settings = assessor.settings
        self._scorer = fingerprint(
            assessor.model.checksum,
            settings.ignore_rules,
            settings.ignore_paths,
            settings.levels,
            assessor.history.aliases,
        )
        self._scores: dict[str, float | None] = {}
        self._unsaved: dict[str, Scored] = {}

    def rank(self, assessment: Assessment, base: str | None, progress: Progress = no_progress) -> Assessment:
        if not assessment.metrics.nf and not assessment.errors:
            return assessment
        own = self.references(base, progress)
        references = own or self._assessor.model.quantiles
        rank = sum(reference < assessment.probability for reference in references) / len(references)
        rank **= assessment.commits  # the chance that none of as many commits of the sample is riskier
        level = "high" if rank >= HIGH or assessment.errors else "medium" if rank >= MEDIUM else "low"
        return assessment._replace(level=level, rank=rank, ranked_against="this app" if own else "training apps")

    def references(self, base: str | None, progress: Progress = no_progress) -> list[float]:
        """The probabilities of the sample among `base` and its ancestors; none if there are too few."""
        sample = [] if self._assessor.no_history else self._assessor.history.sample(base, SAMPLE_SIZE)
        if len(sample) < MIN_SAMPLE:
            return []
        if unknown := [commit for commit in sample if commit not in self._scores]:
            query = (
                f"SELECT hash, probability FROM scores WHERE scorer = ? AND hash IN ({','.join('?' * len(unknown))})"
            )
            self._scores.update(self._index.database.execute(query, (self._scorer, *unknown)))
            self._score([commit for commit in reversed(unknown) if commit not in self._scores], progress)
        references = [score for commit in sample if (score := self._scores[commit]) is not None]
        return references if len(references) >= MIN_SAMPLE else []

    def remember(self, scored: Scored) -> None:
        commit = scored.assessment.commit
        if commit and is_sampled(commit) and not self._assessor.no_history:
            self._scores[commit] = scored.reference
            self._unsaved[commit] = scored

    def remember_staged(self, change: Change, scored: Scored) -> None:
        """The commit that is made of it has the same score, so the next hook need not work that out."""
        if scored.complete and scored.reference is not None and not self._assessor.no_history:
            run, scorer = self._index.database.execute, _STAGED + self._scorer
            with suppress(sqlite3.OperationalError), self._index.database:
                run("DELETE FROM scores WHERE scorer = ?", (scorer,))
                run(_INSERT, (scorer, _identity(change.revision, change.diff.listed), scored.reference))

    def _recall_staged(self, revision: Revision) -> bool:
        run, commit = self._index.database.execute, str(revision.span.head)
        identity = _identity(revision, list_diffs(self._assessor.repo, [revision.span])[0])
        query = "SELECT probability FROM scores WHERE scorer = ? AND hash = ?"
        for (score,) in run(query, (_STAGED + self._scorer, identity)).fetchall():
            self._scores[commit] = score
            with suppress(sqlite3.OperationalError), self._index.database:
                run(_INSERT, (self._scorer, commit, score))
        return commit in self._scores

    def save(self) -> None:
        rows = [(self._scorer, commit, scored.reference) for commit, scored in self._unsaved.items()]
        with suppress(sqlite3.OperationalError), self._index.database:
            if not all(scored.complete for scored in self._unsaved.values()):
                self._index.mark_incomplete()
            self._index.database.executemany(_INSERT, rows)
        self._unsaved.clear()

    def _score(self, commits: Sequence[str], progress: Progress) -> None:
        if not commits:
            return
        revisions = list(map(Revision.of, list_commits(self._assessor.repo, commits, "--no-walk")[::-1]))
        if len(revisions) == 1 and self._recall_staged(revisions[0]):
            return
        with progress("Scoring recent commits", len(revisions)) as advance:
            for number, scored in enumerate(self._scored(revisions), 1):
                self.remember(scored)
                advance(1)
                if number % _BATCH == 0 or number == len(revisions):
                    self.save()

    def _scored(self, revisions: Sequence[Revision]) -> Iterator[Scored]:
        if len(revisions) <= 2 * _BATCH:
            return self._assessor.score_all(revisions, with_pmd=False)
        from crashguard.assessment.scoring import score_many  # the hook need not load what starts workers

        return score_many(self._assessor, revisions, with_pmd=False, batch_size=_BATCH)


def _identity(revision: Revision, files: list[FileDiff]) -> str:
    """All that a staged change has in common with its commit."""
    return ascii((revision.span.base, revision.author, revision.time, [(file.path, file.new_blob) for file in files]))
