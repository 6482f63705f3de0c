"""Assessing a merge: its parents' work was assessed when it was committed, so only what goes beyond them counts."""

from collections.abc import Sequence

from crashguard.assessment.assessor import Assessor
from crashguard.findings.finder import Found
from crashguard.findings.rule import Finding
from crashguard.git.diff import Diff, Span
from crashguard.git.merges import resolution
from crashguard.source.change import MERGED, Revision, Skipped
from crashguard.source.paths import file_kind


class Merge:
    """`revision` is based on the first parent."""

    def __init__(self, assessor: Assessor, revision: Revision, others: Sequence[str]) -> None:
        self._assessor, self._revision, self._others = assessor, revision, others
        self._spans = [revision.span, *(Span(parent, revision.span.head) for parent in others)]
        self._diffs = {span: self._read(span) for span in self._spans}
        self._missing: list[str] = []
        self.found = Found(self._new_to_every_parent(), list(dict.fromkeys(self._missing)))
        self.diff = resolution(list(self._diffs.values()), {finding.path for finding in self.found.findings})
        own = {file.path for file in self.diff.compared}
        self.merged_in = [
            Skipped(file.path, MERGED)
            for file in self._diffs[revision.span].compared
            if file.path not in own and file_kind(file.path)
        ]

    def _read(self, span: Span) -> Diff:
        return self._assessor.reader.diffs([self._revision._replace(span=span)])[0]

    def _find(self, span: Span, diff: Diff) -> list[Finding]:
        """Only the first parent's history is sure to be indexed."""
        change = self._assessor.reader.change(self._revision._replace(span=span), diff)
        found = self._assessor.find(change, self._assessor.past_of(change._replace(revision=self._revision)))
        self._missing += found.missing
        return found.findings

    def _new_to_every_parent(self) -> list[Finding]:
        """Whole diffs are searched, since taking one side's manifest as it is can break the other side's code."""
        found = {}
        for span, diff in sorted(self._diffs.items(), key=lambda item: len(item[1].compared)):
            found[span] = self._find(span, diff)
            if not found[span]:  # the usual case, known from the smallest diff
                return []
        findings = found[self._revision.span]
        for parent, span in zip(self._others, self._spans[1:], strict=True):
            places = set(map(_place, found[span]))
            # A fault between two files is reported in the one that changed, which differs from parent to parent.
            faults = set(map(_fault, found[span])) & {_fault(f) for f in findings if _place(f) not in places}
            if faults:
                faults -= set(map(_fault, self._brought_by(parent, findings)))
            findings = [finding for finding in findings if _place(finding) in places or _fault(finding) in faults]
        return findings

    def _brought_by(self, parent: str, suspects: list[Finding]) -> list[Finding]:
        """Without a common ancestor to tell, it may have brought any of them."""
        fork = self._assessor.repo.ask("merge-base", parent, str(self._revision.span.base))
        return self._find(span := Span(fork, parent), self._read(span)) if fork else suspects


def _place(finding: Finding) -> tuple[str, str, int]:
    return finding.rule, finding.path, finding.line


def _fault(finding: Finding) -> tuple[str, str]:
    return finding.rule, finding.message
