"""What is to be posted about a review."""

from typing import NamedTuple

from crashguard.github.annotations import MAX_IN_CHECK_RUN, split_annotations
from crashguard.github.review import Review
from crashguard.report.markdown import headline, within

MAX_BYTES = 65_000  # a comment and a check run's summary end at 65,535
_FINDINGS = 10


class Posts(NamedTuple):
    title: str
    summary: str
    conclusion: str
    annotations: list[dict[str, str | int]]
    worth_a_comment: bool
    worth_a_label: bool
    name: str = "crashguard"  # of the check run

    @property
    def marker(self) -> str:
        return f"<!-- {self.name} -->"

    @property
    def comment(self) -> str:
        return f"{self.marker}\n{self.summary}"


def posts_for(review: Review) -> Posts:
    verdict = review.verdict
    return Posts(
        title=headline(verdict),
        summary=within(MAX_BYTES, verdict, _FINDINGS, review.address),
        conclusion="failure" if review.failed else "success" if verdict.is_quiet else "neutral",
        annotations=[note.as_check_data() for note in split_annotations(verdict)[1][:MAX_IN_CHECK_RUN]],
        worth_a_comment=not verdict.is_quiet,
        worth_a_label=verdict.assessment.level == "high",
    )
