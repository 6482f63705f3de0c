"""What `appq grade` says."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from crashguard.appq.built.drawing import draw
from crashguard.appq.built.exploration import Screen, as_data, crash_data
from crashguard.appq.built.exploration_report import count, crash_blocks, graph_blocks, summary
from crashguard.appq.built.grading.changed_lines import Suspect
from crashguard.appq.built.grading.grade import Build, Graded, new_crashes
from crashguard.appq.built.views.graph import assembly
from crashguard.report.document import Block, Document, Drawing, Heading, Listing, Paragraph, Table

_NAMED = ("permissions", "activities", "ad_libraries")
_LISTED, _LAYOUTS_DRAWN = 15, 40


class Report(NamedTuple):
    graded: Graded
    baseline: Graded | None
    suspects: list[Suspect]

    @property
    def title(self) -> str:
        app = self.graded.build.app
        return f"appq: {app.package} {app.version[:40]} is {self.graded.grade}"


def _figures(build: Build) -> dict[str, int | None]:
    app, exploration = build.app, build.exploration
    return {
        "crashes": None if build.crashes is None else len(build.crashes),
        "screens": len(exploration.screens) if exploration else None,
        "layouts": len(build.layouts.views),
        **{name: len(getattr(app, name)) for name in _NAMED},
        "images": app.images,
        "media": app.media,
        "size": app.size,
    }


def _differences(now: Build, before: Build) -> dict[str, dict[str, list[str]]]:
    sides = {name: (set(getattr(now.app, name)), set(getattr(before.app, name))) for name in _NAMED}
    return {name: {"added": sorted(new - old), "removed": sorted(old - new)} for name, (new, old) in sides.items()}


def report_data(report: Report) -> dict[str, object]:
    graded, baseline, build = report.graded, report.baseline, report.graded.build
    new = new_crashes(build, baseline.build if baseline else None)
    crashes = [
        crash_data(crash)
        | {"new": crash in new if baseline and baseline.build.crashes is not None else None}
        | {
            "changed_lines": [
                {"path": s.path, "line": s.line} for s in report.suspects if s.crash == number and s.changed
            ]
        }
        for number, crash in enumerate(build.crashes or ())
    ]
    exploration = build.exploration and as_data(build.exploration, pictures=False)
    model = {"description": graded.model.description, "graph": graded.model.graph, "category": graded.category or None}
    return {
        "package": build.app.package,
        "grade": graded.grade,
        "reason": graded.reason,
        "explored": bool(build.exploration) and not build.problem,
        "problem": build.problem,
        "crashes": None if build.crashes is None else crashes,
        "figures": _figures(build),
        "app": build.app._asdict(),
        "exploration": exploration and {key: exploration[key] for key in ("screens", "switches", "actions", "ending")},
        "model": model | graded.accuracy._asdict() | {"votes": graded.votes},
        "baseline": baseline
        and {"version": baseline.build.app.version, "grade": baseline.grade, "problem": baseline.build.problem}
        | {"figures": _figures(baseline.build), **_differences(build, baseline.build)},
    }


def report_document(report: Report) -> Document:
    build = report.graded.build
    unrun = "The app was not run, so nothing is known about crashes. Its view graph comes from its layouts."
    why = f"It is {report.graded.grade} because {report.graded.reason}."
    blocks = [Paragraph(f"{summary(build.exploration) if build.exploration else unrun} {why}")]
    return Document(
        report.title,
        [
            *blocks,
            *crash_blocks(build.crashes or (), _notes(report)),
            *_evidence(report),
            *_model(report.graded),
            *_graph(build),
        ],
    )


def _notes(report: Report) -> dict[int, list[str]]:
    build, notes = report.graded.build, defaultdict(list)
    if report.baseline and report.baseline.build.crashes is not None:
        new = new_crashes(build, report.baseline.build)
        for number, crash in enumerate(build.crashes or ()):
            notes[number].append("It was not seen in the baseline." if crash in new else "The baseline has it too.")
    for number, path, line, changed in {suspect.crash: suspect for suspect in reversed(report.suspects)}.values():
        notes[number].append(
            f"The stack runs through {path}:{line}, {'a changed line' if changed else 'in a changed file'}."
        )
    return notes


def _evidence(report: Report) -> Iterator[Block]:
    sides = [side for side in (report.graded, report.baseline) if side]
    figures = [_figures(side.build) for side in sides]
    rows = [("Grade", *(side.grade for side in sides))] if report.baseline else []
    for name in figures[0]:
        cells = (
            "unknown" if (n := f[name]) is None else f"{n / 1e6:.1f} MB" if name == "size" else f"{n:,}"
            for f in figures
        )
        rows.append((name.replace("_", " ").capitalize(), *cells))
    yield Heading("Evidence")
    yield Table(("Feature", "This build", "Baseline")[: len(sides) + 1], rows)
    if libraries := report.graded.build.app.ad_libraries:
        yield Paragraph(f"Ad libraries: {', '.join(libraries)}.")
    if report.baseline:
        yield from _changes(report.graded.build, report.baseline.build)


def _changes(now: Build, before: Build) -> Iterator[Block]:
    yield Heading(f"Since {before.app.version or 'the baseline'}")
    if before.problem:
        yield Paragraph(f"The baseline could not be explored: {before.problem}.")
    gone = new_crashes(before, now) if now.crashes is not None else []
    lines = [f"not seen again: {crash.exception} {' '.join(map(str, crash.frames[:1]))}" for crash in gone]
    for kind, changes in _differences(now, before).items():
        for verb, names in changes.items():
            lines += [f"{verb} {kind.replace('_', ' ')}: {name}" for name in names[:_LISTED]]
            lines += [f"and {len(names) - _LISTED} more"] * (len(names) > _LISTED)
    yield Listing(lines) if lines else Paragraph("No permission, activity or ad library has come or gone.")


def _model(graded: Graded) -> Iterator[Block]:
    apps, right, _, largest, _ = graded.accuracy
    among = f"{count(apps, 'app')}" + f" of the category {graded.category}" * bool(graded.category)
    votes = ", ".join(f"{name} {vote}" for name, vote in graded.votes.items())
    yield Heading("The model")
    yield Paragraph(
        f"It was {graded.model.description}. Cross-validated on {among}, it names the right grade for {right:.0%}; "
        f"always naming the commonest grade would for {largest:.0%}." + f" Votes: {votes}." * bool(votes)
    )


def _graph(build: Build) -> Iterator[Block]:
    if build.exploration and build.exploration.screens:
        yield from graph_blocks(build.exploration)
    elif views := build.layouts.views:
        names = [*filter(None, assembly(build.layouts)), *sorted(views, key=lambda name: -views[name].widgets)]
        screens = {name: Screen(name, views[name], b"") for name in list(dict.fromkeys(names))[:_LAYOUTS_DRAWN]}
        yield Drawing("The main layouts, and what they include", partial(draw, screens, build.layouts.switches, ()))
