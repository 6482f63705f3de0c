"""What crashguard says about a change."""

from typing import NamedTuple

from crashguard.features.complexity import Complexity
from crashguard.features.kamei import Metrics
from crashguard.findings.rule import Finding
from crashguard.model.reasons import Reason, is_mostly_size
from crashguard.source.change import Skipped

LEVELS = ("low", "medium", "high")
UNREAD = "{} could not be read, so it does not pass `fail_on`; correct it, or name it in `ignore_paths`"


class RiskyLine(NamedTuple):
    path: str
    line: int  # from 1
    score: float
    code: str


class EarlierFix(NamedTuple):
    commit: str
    path: str
    subject: str


class Assessment(NamedTuple):
    commit: str | None
    subject: str | None
    probability: float
    metrics: Metrics
    change_types: dict[str, int]
    complexity: Complexity
    pmd: dict[str, int] | None
    pmd_added: dict[str, int] | None
    reasons: list[Reason]
    lines: list[RiskyLine]
    findings: list[Finding]
    hints: list[Finding]
    earlier_fixes: list[EarlierFix]
    skipped: list[Skipped]
    missing: list[str]  # what could not be measured, and the cure
    unread: list[str]  # the app's files that could hold an error unseen
    level: str = "low"
    rank: float = 0.0  # the share of commits that are less risky
    ranked_against: str = "training apps"
    commits: int = 1  # of a range, those that change code

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "error"]

    @property
    def lines_to_read(self) -> list[RiskyLine]:
        """The riskiest lines that no finding already points at."""
        reported = {(finding.path, finding.line) for finding in self.findings}
        return [line for line in self.lines if line.score and (line.path, line.line) not in reported]

    @property
    def is_only_large(self) -> bool:
        """Whether it ranks high for how much it changes, and for little else."""
        return self.level == "high" and not self.errors and is_mostly_size(self.reasons)

    def trips(self, gate: str) -> bool:
        if gate != "never" and (self.errors or self.unread):
            return True
        return gate in LEVELS and LEVELS.index(self.level) >= LEVELS.index(gate)
