"""The one path from a revision to its assessment, for the hook, `check` and `history` alike."""

import heapq
import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from crashguard.assessment.result import UNREAD, Assessment, EarlierFix, RiskyLine
from crashguard.features.lines import Line
from crashguard.features.measure import Measurements, measure, pmd_inputs
from crashguard.findings.finder import Finder, Found
from crashguard.findings.rule import tiers
from crashguard.git.commits import SHALLOW_CURE, shallow_cuts
from crashguard.git.diff import Diff
from crashguard.git.objects import TREELESS, lacks_trees
from crashguard.git.repository import Repository
from crashguard.history.index import Index
from crashguard.history.past import History, Past
from crashguard.model.file import Model, summarise
from crashguard.model.reasons import explain
from crashguard.rules import rule_named, select_rules
from crashguard.settings import Settings
from crashguard.source.app import Apps
from crashguard.source.change import Change, ChangeReader, Revision, Skipped
from crashguard.source.paths import matches

if TYPE_CHECKING:
    from crashguard.features.pmd import Pmd

LINES_KEPT = 10
FIXES_KEPT = 5
_SAME_FUNCTION, _NEXT_LINE = 0.7, 0.5
SHALLOW = f"History metrics are missing: this clone is shallow; {SHALLOW_CURE}"
_NO_PMD = "PMD counts are missing: `pmd` is not on the PATH; install PMD 7, or set pmd = false"


class Scored(NamedTuple):
    """An assessment that is yet to be ranked."""

    assessment: Assessment
    reference: float | None  # what others are ranked against: the probability without PMD, if code was added
    complete: bool  # no file was absent from a partial clone


def why_no_history(repo: Repository, commit: str) -> str | None:
    if shallow_cuts(repo, commit):
        return SHALLOW
    return f"History metrics are missing: {TREELESS}" if lacks_trees(repo, commit) else None


def find_pmd() -> str | None:
    """Never a program that a checkout brings: Windows, and a PATH with `.`, look in the current folder too."""
    import shutil  # it loads every compression library

    if named := os.environ.get("CRASHGUARD_PMD"):
        return shutil.which(named)
    found = shutil.which("pmd")
    return found if found and os.path.isabs(found) else None


class Assessor:
    """`no_history` says why the ancestors are not all known, so that nothing is concluded from them."""

    def __init__(
        self, repo: Repository, settings: Settings, model: Model, folder: str, no_history: str | None = None
    ) -> None:
        self.repo, self.settings, self.model, self.folder, self.no_history = repo, settings, model, folder, no_history
        self.index = Index(repo, folder, settings.exclude)
        self.history = History(self.index)
        self.reader = ChangeReader(repo, settings.exclude, settings.levels, folder)
        self.apps = Apps(self.reader)
        self._ignored = [rule_named(name).name for name in settings.ignore_rules]
        self._pmd_program = find_pmd() if settings.pmd else None

    @cached_property
    def _findings(self) -> Finder:
        """The hook is still loading the rules while it reads the change."""
        return Finder(self.apps, select_rules(self._ignored, self.model.lessons), self.settings.ignore_paths)

    def close(self) -> None:
        self.reader.close()
        self.index.close()

    def start_pmd(self, revisions: Sequence[Revision], diffs: Sequence[Diff]) -> Pmd | None:
        if not self._pmd_program or not any(file.path.endswith(".java") for diff in diffs for file in diff.compared):
            return None
        from crashguard.features.pmd import Pmd

        pmd = Pmd(self._pmd_program, self.folder, self.settings.pmd_timeout)
        pmd.start(map(self.reader.change, revisions, diffs, strict=False))
        return pmd

    def score_all(self, revisions: Sequence[Revision], with_pmd: bool = True) -> Iterator[Scored]:
        """The index must hold the revisions' bases."""
        diffs = self.reader.diffs(revisions)
        pmd = self.start_pmd(revisions, diffs) if with_pmd else None
        try:
            for revision, diff in zip(revisions, diffs, strict=True):
                yield self.score(self.reader.change(revision, diff), pmd)
        finally:
            self.reader.summaries.save()
            if pmd:
                pmd.close()

    def past_of(self, change: Change) -> Past | None:
        return None if self.no_history else self.history.past_of(change)

    def find(self, change: Change, past: Past | None) -> Found:
        return self._findings.find(change, past)

    def score(self, change: Change, pmd: Pmd | None, found: Found | None = None) -> Scored:
        """A merge brings what it has `found`."""
        past = self.past_of(change)
        said, doubts = found or self.find(change, past)
        findings, hints = tiers(said)
        measured = measure(change, self.apps.of(change), past, said)
        line_scores = self.model.score_lines(measured.lines)
        inputs = measured.inputs | summarise(line_scores)
        plain = prediction = self.model.predict(inputs, with_pmd=False)
        warnings, problem = pmd.result(change) if pmd else (None, None)
        if warnings:
            inputs |= pmd_inputs(warnings.total, warnings.added)
            prediction = self.model.predict(inputs, with_pmd=True)
        if self.settings.pmd and not self._pmd_program and any(file.kind == "java" for file in change.files):
            problem = _NO_PMD
        message = change.revision.message
        read = change.files + change.generated
        unparsed = [Skipped(file.path, why) for file in read if (why := file.unread)]
        unread = change.unread + [skip.path for skip in unparsed]
        unread = [path for path in unread if not matches(path, self.settings.ignore_paths)]
        gated = UNREAD.format(unread[0]) if unread and self.settings.fail_on != "never" else None
        assessment = Assessment(
            commit=change.revision.span.head,
            subject=message and message.partition("\n")[0],
            probability=prediction.probability if change.files else 0.0,
            metrics=measured.metrics,
            change_types=measured.change_types,
            complexity=measured.complexity,
            pmd=warnings.total if warnings else None,
            pmd_added=warnings.added if warnings else None,
            reasons=explain(prediction, inputs) if change.files else [],
            lines=_riskiest(change, measured, line_scores),
            findings=findings,
            hints=hints,
            earlier_fixes=_earlier_fixes(change, past),
            skipped=change.skipped + unparsed,
            missing=[note for note in (self.no_history, problem, *doubts, *measured.missing, gated) if note],
            unread=unread,
        )
        complete = change.diff.complete and not self._findings.met_absent_blob
        return Scored(assessment, plain.probability if measured.lines and change.diff.complete else None, complete)


def _riskiest(change: Change, measured: Measurements, scores: list[float]) -> list[RiskyLine]:
    files = {file.path: file for file in change.files}
    places = _spread(measured.lines, scores)
    if len(places) < 5:  # what cannot throw, such as brackets, imports and XML, only fills the list
        scored = {place[:2] for place in places}
        by_kind = sorted(change.files, key=lambda file: not file.is_code)
        rest = [(f.path, line, 0.0) for f in by_kind for line in f.added[:10] if (f.path, line) not in scored]
        places += rest[: 5 - len(places)]
    return [RiskyLine(path, i + 1, score, files[path].after.lines[i].strip()[:200]) for path, i, score in places]


def _spread(lines: list[Line], scores: list[float]) -> list[tuple[str, int, float]]:
    """The best lines that can throw. One close to a better one counts for less, as a reader is already there."""
    able = ((position, score) for position, score in enumerate(scores) if lines[position].can_throw)
    left = dict(heapq.nlargest(20 * LINES_KEPT, able, key=lambda pair: pair[1]))
    chosen: list[tuple[str, int, float]] = []
    while left and len(chosen) < LINES_KEPT:
        best = lines[position := max(left, key=left.__getitem__)]
        chosen.append((best.path, best.row, left.pop(position)))
        for other in left:
            if lines[other].function == best.function and lines[other].path == best.path:
                left[other] *= _SAME_FUNCTION * (_NEXT_LINE if abs(other - position) == 1 else 1)
    return chosen


def _earlier_fixes(change: Change, past: Past | None) -> list[EarlierFix]:
    if past is None:
        return []
    fixes = sorted((touch, file.path) for file in change.code_files for touch in past.crash_fixes(file.path))
    latest = {touch.commit: EarlierFix(touch.commit, path, touch.subject) for touch, path in reversed(fixes)}
    return list(latest.values())[:FIXES_KEPT]
