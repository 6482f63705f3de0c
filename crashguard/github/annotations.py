"""Notes on the head's lines."""

from typing import NamedTuple

from crashguard.report.text import printable
from crashguard.report.verdict import Verdict

PER_LEVEL = 10  # GitHub drops a step's further workflow annotations without a word
MAX_IN_CHECK_RUN = 200
_RISKY_LINES = 3


class Annotation(NamedTuple):
    level: str  # error, warning or notice
    path: str
    line: int
    title: str
    message: str

    def as_command(self) -> str:
        file, title = (_escape(text).replace(":", "%3A").replace(",", "%2C") for text in (self.path, self.title))
        return f"::{self.level} file={file},line={self.line},title={title}::{_escape(printable(self.message))}"

    def as_check_data(self) -> dict[str, str | int]:
        return {
            "path": self.path.encode(errors="replace").decode(),
            "start_line": self.line,
            "end_line": self.line,
            "annotation_level": "failure" if self.level == "error" else self.level,
            "title": self.title,
            "message": printable(self.message[:2000]),
        }


def _escape(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A").replace("##[", "## [")


def split_annotations(verdict: Verdict) -> tuple[list[Annotation], list[Annotation]]:
    """The most important, for workflow commands, which work with any token; and the rest, for the check run."""
    assessment = verdict.assessment
    every = [Annotation(f.severity, f.path, f.line, f"crashguard: {f.rule}", f.message) for f in assessment.findings]
    if assessment.level == "high" and verdict.shows_risk:
        advice = "One of the lines in this pull request that most resemble code that has needed crash fixes."
        risky = assessment.lines_to_read[:_RISKY_LINES]
        every += [Annotation("notice", line.path, line.line, "crashguard: read this line", advice) for line in risky]
    by_level = [[note for note in every if note.level == level] for level in ("error", "warning", "notice")]
    return [n for notes in by_level for n in notes[:PER_LEVEL]], [n for notes in by_level for n in notes[PER_LEVEL:]]
