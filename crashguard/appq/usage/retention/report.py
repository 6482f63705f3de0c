"""Retention as a document and as JSON."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from crashguard.appq.usage.figures import (
    LISTED,
    as_data,
    counted,
    date_axis,
    legend,
    no_fits,
    plain_ticks,
    shown,
    the_rest,
)
from crashguard.appq.usage.retention.models import MIN_USERS
from crashguard.appq.usage.retention.study import App, Cohort, HeatMap, Retention, Version
from crashguard.report.document import Block, Document, Heading, Paragraph, Plot, Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MILESTONES = (1, 3, 7, 14, 30, 60, 90, 180, 365)
_COMPARED_DAYS = (1, 7, 30)
_COHORT_HEADER = ("New users", *(f"Day {day}" for day in _COMPARED_DAYS), "a", "x_a")
_PLOTTED, _APPS_WITH_VERSIONS = 8, 5


def retention_data(result: Retention, notes: Sequence[str]) -> Any:
    def cohort(found: Cohort) -> dict[str, Any]:
        curve = {"returned": found.returned, "eligible": found.eligible, "share": found.share}
        return {"users": found.eligible[0], **found.fits._asdict(), "curve": curve}

    def version(found: Version) -> dict[str, Any]:
        return {"version": found.name, "first_seen": found.first_seen, "cost": found.cost, **cohort(found.newcomers)}

    apps = [
        {"app": app.name, **cohort(app.cohort), "versions": list(map(version, app.versions))} for app in result.apps
    ]
    span = {"first_day": result.first_day, "last_day": result.last_day}
    return as_data({**span, **cohort(result.overall), "apps": apps, "heat_map": result.heat_map, "notes": notes})


def retention_document(result: Retention) -> Document:
    subject = result.apps[0].name if len(result.apps) == 1 else counted(len(result.apps), "app")
    blocks = list(_overall(result))
    if len(result.apps) > 1:
        blocks += _by_app(result.apps)
    versioned = [app for app in result.apps if app.versions]
    for app in versioned[:_APPS_WITH_VERSIONS]:
        blocks += _by_version(app)
    blocks += the_rest(len(versioned) - _APPS_WITH_VERSIONS, "other versioned app")
    return Document(f"Retention of {subject}, {result.first_day} to {result.last_day}", blocks)


def _overall(result: Retention) -> Iterator[Block]:
    returned, eligible, share, (exponential, dependent, _) = result.overall
    assert exponential and dependent
    each = " A person counts once for each app." if len(result.apps) > 1 else ""
    yield Paragraph(
        f"{counted(eligible[0], 'user')}. Day 0 is a user's first day in the log, "
        f"and day t counts only those who have had t days.{each}"
    )
    days = [day for day in _MILESTONES if day < len(share) and eligible[day]]
    rows = [(str(day), f"{share[day]:.1%}", f"{returned[day]:,}", f"{eligible[day]:,}") for day in days]
    yield Table(("Day", "Returned", "Users", "Out of"), rows)
    fits = [
        (title, f"{names[0]} = {fit[0]:.4g} +/- {fit[2]:.2g}", f"{names[1]} = {fit[1]:.4g} +/- {fit[3]:.2g}", error)
        for title, fit in (("Exponential", exponential), ("Time-dependent", dependent))
        for names, error in [(fit._fields, f"{100 * fit.rmse:.2f} points")]
    ]
    yield Table(("Model", "Parameter and standard error", "", "Misses the curve by"), fits)
    yield Plot("Return curve", partial(_draw_fits, result.overall), (5.2, 3.8))
    yield Plot("First use by last use", partial(_draw_heat_map, result.heat_map), (5.2, 3.8))


def _by_app(apps: Sequence[App]) -> Iterator[Block]:
    yield Heading("By app")
    yield Table(("App", *_COHORT_HEADER), [(app.name, *_cells(app.cohort)) for app in apps[:LISTED]])
    yield from no_fits({app.name: app.cohort.fits.no_fit for app in apps[:LISTED]})
    yield from the_rest(len(apps) - LISTED, "smaller app")
    yield Plot("The largest apps", partial(_draw_cohorts, [(app.name, app.cohort) for app in apps]), (8, 3.8))


def _by_version(app: App) -> Iterator[Block]:
    yield Heading(f"{app.name} by version")
    for name, _, _, cost in app.versions:
        if cost and cost.beyond_chance:
            yield Paragraph(
                f"{name} cost about {cost.users_lost:,.0f} users: of the {cost.users:,} who met it, "
                f"{cost.returned:.0%} came back within a week, against {cost.expected:.0%} on the other versions."
            )
    latest = app.versions[-LISTED:]
    rows = [
        (
            name,
            first_seen,
            *_cells(cohort),
            f"{cost.users_lost:+,.0f} +/- {cost.users_lost_error:,.0f}" if cost else "-",
        )
        for name, first_seen, cohort, cost in latest
    ]
    yield Table(("Version", "First seen", *_COHORT_HEADER, "Users lost"), rows)
    cohorts = [(version.name, version.newcomers) for version in latest]
    yield from no_fits({name: cohort.fits.no_fit for name, cohort in cohorts})
    yield from the_rest(len(app.versions) - LISTED, "older version")
    yield Plot("New users of the latest versions", partial(_draw_cohorts, cohorts[-_PLOTTED:]), (8, 3.8))


def _cells(cohort: Cohort) -> list[str]:
    shares = (shown(cohort.share[day] if day < len(cohort.share) else None, ".1%") for day in _COMPARED_DAYS)
    fit = cohort.fits.time_dependent
    return [f"{cohort.eligible[0]:,}", *shares, *((f"{fit.a:.2f}", f"{fit.x_a:.3f}") if fit else ("-", "-"))]


def _draw_fits(cohort: Cohort, axes: Axes) -> None:
    days = np.flatnonzero(cohort.eligible)[1:]
    axes.plot(days, 100 * cohort.share[days], ".", color="0.35")
    for fit in (cohort.fits.exponential, cohort.fits.time_dependent):
        assert fit
        axes.plot(days, 100 * fit.share(days))
    axes.legend(["measured", "exponential", "time-dependent"], frameon=False)
    _label(axes)


def _draw_cohorts(cohorts: Sequence[tuple[str, Cohort]], axes: Axes) -> None:
    for _, cohort in cohorts[:_PLOTTED]:
        days = np.flatnonzero(cohort.eligible >= min(MIN_USERS, cohort.eligible[0]))[1:]  # the tail is noise
        axes.plot(days, 100 * cohort.share[days])
    legend(axes, [name for name, _ in cohorts[:_PLOTTED]])
    _label(axes)


def _label(axes: Axes) -> None:
    axes.set(xlabel="days after the first use", ylabel="% of users active", ylim=(0, None))


def _draw_heat_map(heat_map: HeatMap, axes: Axes) -> None:
    edges = np.datetime64(heat_map.start) + np.arange(len(heat_map.users) + 1) * np.timedelta64(heat_map.step_days, "D")
    mesh = axes.pcolormesh(edges, edges, np.where(heat_map.users, heat_map.users, np.nan), norm="log", rasterized=True)
    date_axis(axes.xaxis)
    date_axis(axes.yaxis)
    axes.set(xlabel="last use", ylabel="first use")
    plain_ticks(axes.figure.colorbar(mesh, label="users").ax.yaxis)
