"""The part of the lifecycle's document that needs friendships."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from crashguard.appq.usage.arrays import Ints, iso
from crashguard.appq.usage.figures import LISTED, plain_ticks, shown
from crashguard.appq.usage.lifecycle.adoption import LIKENESSES, NEIGHBOURHOODS
from crashguard.appq.usage.lifecycle.social import Reach
from crashguard.appq.usage.lifecycle.study import Social
from crashguard.report.document import Block, Heading, Paragraph, Plot, Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def social_blocks(social: Social, names: Sequence[str], apps: Ints) -> Iterator[Block]:
    yield Heading("Popularity and sociality")
    yield Paragraph(
        f"Popularity is the share of all {social.people:,} people who have used the app. "
        "Sociality is that share among the people with at least one friend who has."
    )
    rows = [
        (names[app], f"{reach.popularity:.1%}", shown(reach.sociality, ".1%"), shown(reach.lift, ".2f"))
        for app, reach in ((app, social.reaches[app]) for app in apps[:LISTED])
    ]
    yield Table(("App", "Popularity", "Sociality", "Ratio"), rows)
    if plotted := [reach for reach in social.reaches if reach.sociality > 0]:
        yield Plot("Apps above the line cluster among friends", partial(_draw_reaches, plotted))

    yield Heading("Adoption")
    day, neighbourhoods, likenesses = social.adoption
    yield Paragraph(
        "The log does not say who came first, so these are the shares who use an app, by their friends who use it."
        if day is None
        else f"Of the people who had not used an app by {iso(day)}, the share who did later, by their friends who had."
    )
    yield _rates("Friends who use the app", NEIGHBOURHOODS, neighbourhoods[apps])
    if likenesses:
        yield Paragraph("With exactly one such friend. Typical means having the commonest value among the app's users.")
    for attribute, counts in likenesses.items():
        yield _rates(f"By {attribute}", LIKENESSES, counts[apps])


def _rates(title: str, kinds: Mapping[str, str], counts: Ints) -> Table:
    rows = [
        (kind, f"{people:,}", f"{adopted:,}", shown(adopted / people if people else None, ".2%"))
        for kind, (people, adopted) in zip(kinds.values(), counts.sum(axis=0), strict=True)
    ]
    return Table((title, "Cases", "Adopted", "Share"), rows)


def _draw_reaches(reaches: Sequence[Reach], axes: Axes) -> None:
    popularity, sociality = np.array(reaches)[:, :2].T
    axes.loglog(popularity, sociality, ".", alpha=0.6, rasterized=len(reaches) > 1000)
    axes.plot(*[(popularity.min(), popularity.max())] * 2, color="0.5", linewidth=1)
    axes.set(xlabel="popularity", ylabel="sociality")
    plain_ticks(axes.xaxis, axes.yaxis)
