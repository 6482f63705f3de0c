"""What a job can report with no token: annotations, a summary and outputs."""

import os

from crashguard.github.annotations import split_annotations
from crashguard.github.review import Review
from crashguard.report.markdown import within

_SUMMARY_BYTES = 1_000_000
_SUMMARY_FINDINGS = 1000


def report_to_runner(review: Review) -> None:
    whole = review.verdict.assessment
    shown, rest = split_annotations(review.verdict)
    for annotation in shown:
        print(annotation.as_command())
    if rest:
        print(
            f"::notice title=crashguard::{len(rest)} more findings were left out of these annotations; see the summary."
        )
    print(f"crashguard: {review.verdict.headline}", flush=True)
    append_to("GITHUB_STEP_SUMMARY", within(_SUMMARY_BYTES, review.verdict, _SUMMARY_FINDINGS, review.address))
    append_to(
        "GITHUB_OUTPUT", f"probability={whole.probability:.6f}\nlevel={whole.level}\nfindings={len(whole.findings)}"
    )


def append_to(variable: str, text: str) -> None:
    if path := os.environ.get(variable):
        with open(path, "a", encoding="utf-8", newline="\n") as file:
            file.write(f"{text}\n")
