"""Recommendations as a document."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from crashguard.appq.usage.figures import LISTED, counted, label, shown, the_rest
from crashguard.appq.usage.recommend.advice import Advice, Recommendation
from crashguard.appq.usage.recommend.policy import Policy
from crashguard.appq.usage.recommend.trust import Trust
from crashguard.report.document import Block, Document, Heading, Paragraph, Plot, Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def advice_document(advice: Advice, user: str, gamma: float) -> Document:
    blocks = [*_picks(advice), *_policy(advice.policy), *_trust(advice, gamma), *_new_apps(advice), *_used(advice)]
    return Document(f"Recommendations for {user}", blocks)


def _picks(advice: Advice) -> Iterator[Block]:
    if not (picks := advice.recommendations):
        yield Paragraph("This user already has every app that could be recommended.")
        return
    rows = [(str(rank), pick.app, f"{pick.score:.3f}", pick.reason) for rank, pick in enumerate(picks, 1)]
    yield Table(("", "App", "Score", "Why"), rows)
    yield Paragraph(
        f"Prediction shift: usage moves the mean prediction {advice.prediction_shift:.4f} away from the one "
        "that ratings or installations alone give."
    )
    yield Plot("Scores", partial(_draw_scores, picks[:LISTED]))


def _policy(policy: Policy) -> Iterator[Block]:
    yield Heading(f"Plan for the next {counted(policy.horizon, 'offer')}")
    if not any(step.offer for step in policy.steps):
        yield Paragraph("No offer is likely enough to be worth the interruption.")
        return
    yield Paragraph(
        f"Each row assumes that the offers above it were refused. The expected reward is {policy.expected_reward:.2f}. "
        "The chances come from the scores, and have not been checked against real offers."
    )
    rows = [
        (str(number), offer or "nothing", f"{chance:.0%}" if offer else "-", then or ("nothing" if offer else "-"))
        for number, (offer, chance, then) in enumerate(policy.steps, 1)
    ]
    yield Table(("Step", "Offer", "Chance", "If accepted, offer next"), rows)


def _trust(advice: Advice, gamma: float) -> Iterator[Block]:
    yield Heading("Trust")
    if advice.trust is None:
        yield Paragraph("Not checked: --calls gives the calls between apps.")
        return
    flagged = [verdict for verdict in advice.trust if verdict.flagged]
    yield Paragraph(
        f"Left out: {len(flagged):,} of {len(advice.trust):,} calling apps, for calling others more than {gamma:g} "
        "standard deviations above the apps of their size."
    )
    rows = [
        (app, f"{calls:,.0f}", f"{partners:,}", f"{agreement:,.0f}", f"{deviations:.1f}")
        for app, calls, partners, agreement, deviations, _ in flagged[:LISTED]
    ]
    if rows:
        yield Table(("App", "Calls", "Partners", "Agreement", "Deviations"), rows)
    yield from the_rest(len(flagged) - LISTED, "other flagged app")
    if unchecked := [pick.app for pick in advice.recommendations if not pick.calls_checked]:
        yield Paragraph(f"Recommended with no calls on record: {', '.join(unchecked)}.")
    yield Plot("Calls between apps", partial(_draw_deviations, advice.trust, gamma))


def _new_apps(advice: Advice) -> Iterator[Block]:
    if advice.new_apps:
        yield Heading("Apps with no users yet")
        rows = [(app, grade, shown(score, ".3f")) for app, grade, score in advice.new_apps[:LISTED]]
        yield Table(("App", "Grade", "Score"), rows)
        yield from the_rest(len(advice.new_apps) - LISTED, "other new app")


def _used(advice: Advice) -> Iterator[Block]:
    yield Heading("This user's apps")
    rows = [[cell if isinstance(cell, str) else shown(cell, ".2f") for cell in row.values()] for row in advice.used]
    yield Table([name.replace("_", " ").capitalize() for name in advice.used[0]], rows[:LISTED])
    yield from the_rest(len(rows) - LISTED, "less used app")


def _draw_scores(picks: Sequence[Recommendation], axes: Axes) -> None:
    axes.barh(range(len(picks)), [pick.score for pick in picks], tick_label=[label(pick.app) for pick in picks])
    axes.invert_yaxis()
    axes.set(xlabel="predicted usage score")


def _draw_deviations(trust: Sequence[Trust], gamma: float, axes: Axes) -> None:
    axes.hist([verdict.deviations for verdict in trust], bins=40)
    axes.axvline(gamma, color="tab:red", label="flagged above this")
    axes.legend(frameon=False)
    axes.set(xlabel="standard deviations above apps of that size", ylabel="apps")
