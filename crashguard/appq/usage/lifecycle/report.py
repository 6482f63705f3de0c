"""A lifecycle as a document."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from crashguard.appq.usage.arrays import Ints, iso
from crashguard.appq.usage.figures import LISTED, by_reason, counted, date_axis, no_fits, shown, the_rest
from crashguard.appq.usage.lifecycle.history import WINDOWS, History
from crashguard.appq.usage.lifecycle.report_predictions import prediction_blocks
from crashguard.appq.usage.lifecycle.report_social import social_blocks
from crashguard.appq.usage.lifecycle.shapes import Shapes
from crashguard.appq.usage.lifecycle.sirs import PARAMETERS, WEEKS, Sirs, why_no_sirs
from crashguard.appq.usage.lifecycle.study import Lifecycle
from crashguard.report.document import Block, Document, Heading, Paragraph, Plot, Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_PLOTTED, _HALF_PAGE = 4, (5.2, 3.2)
_DOWNLOADS = "New downloads in the last day, 7 days and 30 days, standing in for active users."
_MEANINGS = {
    "events": "Different users in the last day, 7 days and 30 days.",
    "active": "The table's last totals. Weekly and monthly actives cannot be worked out from daily ones.",
    "new": _DOWNLOADS,
    "cumulative": _DOWNLOADS,
}


def lifecycle_document(result: Lifecycle, apps: Ints) -> Document:
    history = result.history
    blocks = list(_actives(result, apps)) if history.is_dated else []
    if result.shapes:
        blocks += _shapes(result.shapes)
    if result.sirs:
        blocks += _sirs(result.sirs, history, apps)
    if result.social:
        blocks += social_blocks(result.social, history.apps, apps)
    blocks += prediction_blocks(result)
    if result.not_run:
        blocks += [Heading("Not run"), *(Paragraph(f"{names}: {why}.") for why, names in by_reason(result.not_run))]
    subject = history.apps[apps[0]] if len(apps) == 1 else counted(len(apps), "app")
    span = f", {iso(history.start)} to {iso(history.end)}" if history.is_dated else ""
    return Document(f"Lifecycle of {subject}{span}", blocks)


def _actives(result: Lifecycle, apps: Ints) -> Iterator[Block]:
    history, shapes, listed = result.history, result.shapes, apps[:LISTED].tolist()
    columns = {"App": [history.apps[app] for app in listed]}
    for name in (name for name in WINDOWS if name in history.series):
        columns[name.title()] = [shown(history.series[name][app, -1], ",.0f") for app in listed]
    if shapes:
        names = [*_shape_names(shapes), "-"]
        columns["Nearest shape"] = [names[shapes.of_app[app]] for app in listed]
    if result.chances:
        columns[f"Keeps half in {result.horizon} days"] = [shown(result.chances.get(app), ".0%") for app in listed]
    yield Paragraph(_MEANINGS[history.counts])
    yield Table(list(columns), list(zip(*columns.values(), strict=True)))
    yield from the_rest(len(apps) - LISTED, "smaller app")
    for app in listed[:_PLOTTED]:
        yield Plot(history.apps[app], partial(_draw_actives, history, app), _HALF_PAGE)


def _shape_names(shapes: Shapes) -> list[str]:
    return [f"{number}: {shape.name}" for number, shape in enumerate(shapes.shapes)]


def _shapes(shapes: Shapes) -> Iterator[Block]:
    yield Heading(f"Shapes of the last {len(shapes.shapes[0].centre)} days")
    rows = [
        (name, f"{shape.apps:,}", f"{shape.centre[:7].mean():.0%}", f"{shape.centre[-7:].mean():.0%}")
        for name, shape in zip(_shape_names(shapes), shapes.shapes, strict=True)
    ]
    yield Table(("Shape", "Apps", "First week, of the peak", "Last week"), rows)

    def centres(axes: Axes) -> None:
        axes.plot(np.transpose([shape.centre for shape in shapes.shapes]))
        axes.legend(_shape_names(shapes), frameon=False)
        axes.set(xlabel="day", ylabel="share of the peak", ylim=(0, 1))

    def distances(axes: Axes) -> None:
        axes.plot(list(shapes.unseen_distance), list(shapes.unseen_distance.values()), "o-")
        axes.update_datalim([(0, 0)])
        axes.set(xlabel="number of shapes", ylabel="mean distance of unseen apps")

    yield Plot("Cluster centres", centres, _HALF_PAGE)
    yield Plot("What more shapes would gain", distances, _HALF_PAGE)


def _sirs(fit: Sirs, history: History, apps: Ints) -> Iterator[Block]:
    yield Heading("SIRS model of the last 52 weeks")
    fitted = [app for app in apps.tolist() if not why_no_sirs(fit, app)]
    yield Paragraph(
        f"It fits {len(fitted):,} of {counted(len(apps), 'app')}. S_0 is the possible audience; the weekly rates are "
        "of adopting alone (alpha) and through others (beta), lapsing (gamma) and being drawn back (epsilon). "
        "Many sets of rates give nearly one curve, so read the curve before the rates."
    )
    rows = [
        (
            history.apps[app],
            f"{size:,.0f}",
            *(f"{rate:.2g}" for rate in rates),
            f"{fit.error[app]:.0%}",
            f"{ahead:,.0f}",
        )
        for app in fitted[:LISTED]
        for (size, *rates), ahead in [(fit.parameters[app], fit.curve[app, -1])]
    ]
    if rows:
        yield Table(("App", *PARAMETERS, "Misses by", "Curve in a year"), rows)
    yield from no_fits({history.apps[app]: why_no_sirs(fit, app) for app in apps[:LISTED]})
    for app in fitted[:_PLOTTED]:
        yield Plot(history.apps[app], partial(_draw_sirs, fit, app), _HALF_PAGE)


def _draw_actives(history: History, app: int, axes: Axes) -> None:
    days = np.arange(history.start, history.end + 1).astype("datetime64[D]")
    for name in reversed(WINDOWS):
        if name in history.series:
            axes.plot(days, history.series[name][app], label=name, linewidth=1)
    axes.legend(frameon=False)
    axes.set(ylabel="active users" if history.counts in ("events", "active") else "new downloads", ylim=(0, None))
    date_axis(axes.xaxis)


def _draw_sirs(fit: Sirs, app: int, axes: Axes) -> None:
    weeks = np.arange(1 - WEEKS, WEEKS + 1)
    axes.plot(weeks[:WEEKS], fit.observed[app], ".", color="0.35", label="measured")
    axes.plot(weeks, fit.curve[app], label="SIRS")
    axes.legend(frameon=False)
    axes.set(xlabel="weeks after the end of the log", ylabel="on a mean day", ylim=(0, None))
