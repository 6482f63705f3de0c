"""The part of the lifecycle's document that says how well the forests did."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from crashguard.appq.usage.figures import by_reason, legend
from crashguard.appq.usage.lifecycle.pairwise import Pairwise
from crashguard.appq.usage.lifecycle.study import Lifecycle
from crashguard.appq.usage.lifecycle.survival import Survival
from crashguard.report.document import Block, Heading, Paragraph, Plot, Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def prediction_blocks(result: Lifecycle) -> Iterator[Block]:
    if result.survival:
        yield Heading(f"Keeping half the users for {result.horizon} days")
        yield from _survival(result.survival)
    if result.pairwise:
        yield Heading("Which of two apps of one size does better")
        yield from _pairwise(result.pairwise)
    if result.survival or result.pairwise:
        for why, groups in by_reason(result.missing_groups):
            yield Paragraph(f"Features not used: {groups}. Reason: {why}.")


def _survival(test: Survival) -> Iterator[Block]:
    unknown = f" Another {test.unknown_outcomes:,} have no total at the end." if test.unknown_outcomes else ""
    low, high = test.auc_interval
    yield Paragraph(
        f"Trained on {test.training_cases:,} cases that had ended by {test.tested_from}, and tested on "
        f"{test.tested_apps:,} apps from then to {test.tested_to}, of which {test.kept_share:.0%} kept half.{unknown} "
        f"AUC {test.auc:.2f} (95% interval {low:.2f} to {high:.2f})."
        + (" It did not beat chance, so no app is given a forecast." if not test.beats_chance else "")
    )
    rows = [(score.group, f"{score.auc:.2f}", f"{score.accuracy:.1%}", score.top_features[0]) for score in test.groups]
    baselines = [
        ("baseline: majority class", "0.50", f"{test.majority_accuracy:.1%}", ""),
        ("baseline: larger lasts", f"{test.size_auc:.2f}", "-", ""),
    ]
    yield Table(("Features", "AUC", "Accuracy", "Leans most on"), rows + baselines)


def _pairwise(test: Pairwise) -> Iterator[Block]:
    yield Paragraph(
        f"Trained on {test.training_pairs:,} pairs from half of the apps, {test.trained_from} to {test.tested_from}, "
        f"and tested on the other half from then to {test.tested_to}. Guessing is right for 50%."
    )
    rows = [
        (f"{gap.deciles} or more", f"{gap.pairs:,}", *(f"{x:.0%}" for x in (*gap.accuracy.values(), gap.larger_wins)))
        for gap in test.gaps
    ]
    yield Table(("Deciles apart", "Pairs", *test.gaps[0].accuracy, "larger wins"), rows)
    yield Plot("Accuracy on pairs", partial(_draw_gaps, test))


def _draw_gaps(test: Pairwise, axes: Axes) -> None:
    accuracies = [[*gap.accuracy.values(), gap.larger_wins] for gap in test.gaps]
    axes.plot([str(gap.deciles) for gap in test.gaps], accuracies, "o-")
    legend(axes, [*test.gaps[0].accuracy, "larger wins"])
    axes.set(xlabel="deciles apart at the end, at least", ylabel="accuracy")
