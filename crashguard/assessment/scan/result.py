"""What crashguard says about a whole app."""

from typing import NamedTuple

from crashguard.findings.rule import Finding
from crashguard.source.change import Skipped


class Scan(NamedTuple):
    commit: str | None  # None for the working tree
    files: int  # of the app, within the paths asked for
    findings: list[Finding]  # errors first
    hints: list[Finding]
    skipped: list[Skipped]
    missing: list[str]  # the rules that could not run, and the cure
    unread: list[str]  # the app's files that could hold an error unseen

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "error"]

    def trips(self, gate: str) -> bool:
        return gate != "never" and bool(self.errors or self.unread)
