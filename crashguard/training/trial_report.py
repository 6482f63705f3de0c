"""What `crashguard train` says."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from itertools import groupby
from typing import NamedTuple

from crashguard.findings.lessons import Lesson
from crashguard.history.messages import Purpose
from crashguard.model.lessons import lesson_data
from crashguard.report.document import Block, Document, Heading, Paragraph, Table
from crashguard.report.lessons import lessons_table
from crashguard.report.verdict import count
from crashguard.training.dataset import Dataset, Plan
from crashguard.training.lessons.teaching import Taught
from crashguard.training.trial import Trial

_CONTENDERS = ("shipped", "adapted", "lines_added")


class Outcome(NamedTuple):
    names: list[str]
    plans: list[Plan]
    datasets: list[Dataset]  # none if there are too few fixes to adapt the risk model
    trial: Trial
    reason: str | None  # why that was not adapted
    taught: Taught | None  # None if no one app was to be taught
    lessons: Sequence[Lesson]  # with a maintainer's own
    path: str
    is_written: bool
    is_in_use: bool
    has_earlier_forest: bool


def day_of(time: float) -> str:
    return f"{datetime.fromtimestamp(min(max(time, 0), 2**34), UTC):%Y-%m-%d}"


def counts_of(datasets: list[Dataset]) -> dict[str, int]:
    return {
        "commits": round(sum(dataset.weights.sum() for dataset in datasets)),
        "measured": sum(len(dataset.commits) for dataset in datasets),
        "crash_fixes": sum(len(dataset.crash_labels) for dataset in datasets),
        "inducing": sum(int((dataset.fixed_at < float("inf")).sum()) for dataset in datasets),
    }


def describe(datasets: list[Dataset]) -> str:
    return (
        "{crash_fixes:,} crash fixes point to {inducing:,} of about {commits:,} commits that add code; "
        "{measured:,} were measured. The latest commits are left out, as their crashes have not been fixed yet."
    ).format_map(counts_of(datasets))


def _figures(trial: Trial) -> dict[str, object]:
    return {"tested": trial.tested, "auc": {c: round(trial.auc(c), 6) if trial.tested else None for c in _CONTENDERS}}


def _by_cut_off(trial: Trial) -> list[Trial]:
    return [Trial(list(group)) for _, group in groupby(trial.stretches, lambda stretch: stretch.cut_off)]


def trial_data(outcome: Outcome) -> dict[str, object]:
    trial, taught = outcome.trial, outcome.taught
    folds = [{"cut_off": day_of(part.stretches[0].cut_off), **_figures(part)} for part in _by_cut_off(trial)]
    counts = counts_of(outcome.datasets) if outcome.datasets else _unmeasured(outcome.plans)
    return {
        "model": outcome.path if outcome.is_written else None,
        "adapted": not outcome.reason,
        "reason": outcome.reason,
        **counts,
        **_figures(trial),
        "folds": folds,
        "lessons": list(map(lesson_data, outcome.lessons)),
        "lessons_dropped": taught and taught.dropped,
    }


def _unmeasured(plans: list[Plan]) -> dict[str, int]:
    crashes = [label for plan in plans for label in plan.labels if label.fix.purpose == Purpose.CRASH_FIX]
    commits = round(sum(sum(plan.sample.values()) for plan in plans))
    return {"commits": commits, "measured": 0, "crash_fixes": len(crashes), "inducing": 0}


def trial_document(outcome: Outcome) -> Document:
    blocks = [Heading("Lessons"), *_of_lessons(outcome), Heading("The risk model"), *_of_forest(outcome)]
    return Document(f"Training on {', '.join(outcome.names)}", [*blocks, Paragraph(_ending(outcome))])


def _of_lessons(outcome: Outcome) -> Iterator[Block]:
    if not (taught := outcome.taught):
        yield Paragraph("Lessons belong to one app. To learn them, run `train` inside its repository.")
    elif not taught.kept and not taught.dropped:
        yield Paragraph("No crash fix adds a check or a catch for a function or field that the app still has.")
    else:
        text = f"The crash fixes teach {count(len(taught.kept) + taught.dropped, 'lesson')}."
        dropped = f" {taught.dropped:,} would have spoken too often on other commits, and went."
        yield Paragraph(text + dropped * bool(taught.dropped))
    if outcome.lessons:
        yield lessons_table(outcome.lessons)


def _of_forest(outcome: Outcome) -> Iterator[Block]:
    trial = outcome.trial
    if outcome.datasets:
        yield Paragraph(describe(outcome.datasets))
    if trial.tested:
        parts = [(day_of(p.stretches[0].cut_off), str(p.stretches[0].known), p) for p in _by_cut_off(trial)]
        rows = [
            (day, known, str(part.tested), *(f"{part.auc(contender):.3f}" for contender in _CONTENDERS))
            for day, known, part in (*parts, ("All", "", trial))
        ]
        yield Paragraph(
            "AUC on the commits after each cut-off, with only the crashes that were known by then to learn from:"
        )
        yield Table(("Cut-off", "Known", "Tested on", "Shipped", "Adapted", "Lines added"), rows)


def _ending(outcome: Outcome) -> str:
    path, reason = outcome.path, outcome.reason
    if not outcome.is_written:
        text = f"No model was written: {reason}."
    elif reason:
        text = f"The risk model was not adapted: {reason}. The lessons are in {path}."
    else:
        text = f"The adapted model wins, and is in {path}{', with the lessons' if outcome.lessons else ''}."
    if outcome.has_earlier_forest:
        cure = "delete all that follows `learnt` in it" if outcome.is_written else "delete it"
        text += f" {path} has a risk model from an earlier run; to go back to the shipped one, {cure}."
    if outcome.is_written and outcome.is_in_use:
        return f"{text} The hook uses that file from now on; commit it for your team and the pull-request bot."
    return f"{text} To use it, name it as `model` in an app's .crashguard.toml." if outcome.is_written else text
