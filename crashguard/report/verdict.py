"""What a report says first: the findings, and only then the risk, in words that never promise safety."""

from collections.abc import Sequence
from typing import NamedTuple

from crashguard.assessment.result import Assessment
from crashguard.settings import Settings

_LEVEL_WORDS = {"low": "usual", "medium": "medium", "high": "high"}  # seven commits in ten are `low`


class Verdict(NamedTuple):
    """An assessment, and what else its reader gets."""

    assessment: Assessment
    commits: Sequence[Assessment] = ()  # of a range, one by one
    shows_risk: bool = True

    @property
    def headline(self) -> str:
        assessment = self.assessment
        errors, places = _places(assessment, "error"), _places(assessment, "warning")
        warnings = len(places - errors)
        if errors:
            return f"{count(len(errors), 'line')} will crash when reached" + bool(warnings) * f", and {warnings:,} may"
        if warnings:
            return f"{count(warnings, 'line')} may crash"
        if not assessment.metrics.nf:
            return f"no app code {'could be read' if assessment.unread else 'to assess'}"
        found = "no findings in what could be read" if assessment.unread else "no findings"
        return f"{found}{', but' if assessment.level == 'high' else ';'} {self.risk}" if self.shows_risk else found

    @property
    def risk(self) -> str:
        assessment = self.assessment
        level = f"{_LEVEL_WORDS[assessment.level]} crash risk"
        if assessment.commits > 1:
            level += f" for {assessment.commits:,} commits"
        if assessment.is_only_large:
            return f"{level} from size alone ({count(assessment.metrics.la, 'line')} added)"
        if assessment.commits > 1:
            return level
        return f"{level} ({assessment.probability:.1%})" + (assessment.level != "low") * f", {standing(assessment)}"

    @property
    def adds_risk(self) -> bool:
        """Whether the level is told after the findings. Errors set it themselves."""
        assessment = self.assessment
        return self.shows_risk and bool(assessment.findings) and not assessment.errors and assessment.level != "low"

    @property
    def riskiest_commits(self) -> list[Assessment]:
        with_code = [commit for commit in self.commits if commit.lines_to_read or commit.findings]
        return sorted(with_code, key=lambda commit: -commit.probability) if self.shows_risk else []

    @property
    def is_quiet(self) -> bool:
        return not self.assessment.findings and (self.assessment.level == "low" or not self.shows_risk)


def shows_risk(assessment: Assessment, settings: Settings) -> bool:
    """Whoever wants findings alone must still learn why a gate on the level stopped them."""
    return not settings.findings_only or (assessment.trips(settings.fail_on) and not assessment.trips("error"))


def standing(assessment: Assessment) -> str:
    peers = "this app's recent commits" if assessment.ranked_against == "this app" else "commits in other apps"
    return f"above {min(assessment.rank, 0.99):.0%} of {peers}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _places(assessment: Assessment, severity: str) -> set[tuple[str, int]]:
    return {(finding.path, finding.line) for finding in assessment.findings if finding.severity == severity}
