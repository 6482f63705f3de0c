"""A grade on a pull request, by the same means as crashguard's own report."""

from crashguard.appq.built.grading.report import Report, report_document
from crashguard.github.annotations import PER_LEVEL, Annotation
from crashguard.github.posts import MAX_BYTES, Posts
from crashguard.github.runner import append_to
from crashguard.report.document import as_markdown

_LINK_BYTES = 3000


def annotations_for(report: Report) -> list[Annotation]:
    crashes = report.graded.build.crashes or []
    notes = [
        Annotation(
            "error",
            path,
            line,
            f"appq: {crash.exception[:200]}",
            f"{crash.message[:300]} To reproduce it: {'; '.join(crash.steps)}.",
        )
        for number, path, line, changed in report.suspects
        if changed and (crash := crashes[number])
    ]
    return notes[:PER_LEVEL]


def posts_for(report: Report, failed: bool) -> Posts:
    graded, summary = report.graded, as_markdown(report_document(report))
    while (
        len(summary.encode(errors="replace")) > MAX_BYTES - _LINK_BYTES
    ):  # cut between blocks, where no code span is open
        summary = summary[: summary.rindex("\n\n", 0, -100)] + "\n\nThe rest is in the job's log."
    if links := {f"[{cause.commit[:9]}]({cause.url})": None for cause, *_ in report.causes.values()}:
        summary = summary.replace("\n\n", f"\n\nSuspect commits: {', '.join(list(links)[:PER_LEVEL])}\n\n", 1)
    is_stuck = graded.build.stuck and not report.gate.allow_stuck
    is_quiet = not (graded.build.crashes or report.checks.crashes or graded.build.problem or failed or is_stuck)
    conclusion = "failure" if failed else "success" if is_quiet else "neutral"
    return Posts(report.title[:255], summary, conclusion, [], not is_quiet, worth_a_label=False, name="appq")


def report_to_runner(report: Report, posts: Posts) -> None:
    for annotation in annotations_for(report):
        print(annotation.as_command())
    append_to("GITHUB_STEP_SUMMARY", posts.summary)
    append_to("GITHUB_OUTPUT", f"grade={report.graded.grade}")
