"""What `appq grade` says."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from crashguard.appq.built.apk.checks import Checks
from crashguard.appq.built.apk.checks_report import checks_data, crash_sections, headline, other_sections
from crashguard.appq.built.coverage import coverage_data
from crashguard.appq.built.crashes import Crash, crash_data
from crashguard.appq.built.drawing import draw, link
from crashguard.appq.built.exploration import Screen, as_data
from crashguard.appq.built.exploration_report import (
    count,
    coverage_blocks,
    crash_blocks,
    findings,
    graph_blocks,
    summary,
)
from crashguard.appq.built.grading.causes import Cause
from crashguard.appq.built.grading.changed_lines import Suspect
from crashguard.appq.built.grading.grade import Build, Gate, Graded, failures, new_crashes
from crashguard.appq.built.views.graph import assembly
from crashguard.report.document import Block, Document, Drawing, Heading, Listing, Paragraph, Table

_NAMED = {"permissions": "permission", "activities": "activity", "ad_libraries": "ad library"}
_LISTED, _LAYOUTS_DRAWN = 15, 40


class Report(NamedTuple):
    graded: Graded
    baseline: Graded | None
    suspects: list[Suspect]
    gate: Gate = Gate()
    causes: Mapping[int, Sequence[Cause]] = {}  # by the position of a crash
    touched: Sequence[str] = ()  # the activities that the change reaches
    checks: Checks = Checks()

    @property
    def failures(self) -> list[str]:
        static = self.checks.failures(self.gate.fail_on, self.gate.is_release)
        return static + failures(self.graded, self.baseline, self.gate)

    @property
    def new(self) -> list[Crash] | None:
        """None unless a baseline was watched."""
        before = self.baseline.build if self.baseline else None
        return new_crashes(self.graded.build, before) if before and before.crashes is not None else None

    @property
    def title(self) -> str:
        build = self.graded.build
        parts = findings(build.exploration, self.new, build.stuck) if build.exploration else ["not run"]
        parts = headline(self.checks, says_none=not build.exploration) + parts
        if self.baseline:
            changes = _differences(build, self.baseline.build).items()
            counts = [
                f"{count(len(names), _NAMED[kind], kind.replace('_', ' '))} {verb}"
                for kind, sides in changes
                for verb, names in sides.items()
                if names
            ]
            parts += counts
        return f"appq: {build.app.package} {build.app.version[:40]}: {', '.join(parts)}"


def _figures(build: Build) -> dict[str, int | None]:
    app, exploration = build.app, build.exploration
    return {
        "crashes": None if build.crashes is None else len(build.crashes),
        "screens": len(exploration.screens) if exploration else None,
        "activities_reached": len(build.coverage.reached) if build.coverage and build.coverage.reached else None,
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
    new = report.new
    crashes = [
        crash_data(crash)
        | {"new": None if new is None else crash in new}
        | {"suspects": [cause._asdict() for cause in report.causes.get(number, ())]}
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
        "headline": report.title,
        "failures": report.failures,
        "coverage": build.coverage and coverage_data(build.coverage) | {"touched": list(report.touched)},
        "grade": graded.grade,
        "reason": graded.reason,
        "explored": bool(build.exploration) and not build.problem,
        "problem": build.problem,
        "crashes": None if build.crashes is None else crashes,
        **checks_data(report.checks),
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
    unrun = (
        "The app was not run, so only the crashes that its files show are known. Its view graph comes from its layouts."
    )
    return Document(
        report.title,
        [
            *(Paragraph(f"Failed: {reason}.") for reason in report.failures),
            Paragraph(summary(build.exploration) if build.exploration else unrun),
            *crash_sections(report.checks),
            *(crash_blocks(build.exploration, _notes(report), report.new) if build.exploration else ()),
            *(coverage_blocks(build.exploration, report.touched) if build.exploration else ()),
            *(_changes(build, report.baseline.build) if report.baseline else ()),
            *other_sections(report.checks),
            *_evidence(report),
            *_model(report.graded),
            *_graph(build),
        ],
    )


def _notes(report: Report) -> dict[int, list[Block]]:
    build, notes, new = report.graded.build, defaultdict[int, list[str]](list), report.new
    if new is not None:
        for number, crash in enumerate(build.crashes or ()):
            notes[number].append("It was not seen in the baseline." if crash in new else "The baseline has it too.")
    for number, path, line, changed in {suspect.crash: suspect for suspect in reversed(report.suspects)}.values():
        notes[number].append(
            f"The stack runs through {path}:{line}, {'a changed line' if changed else 'in a changed file'}."
        )
    for number, (cause, *_) in report.causes.items():
        notes[number].append(f'The suspect is {cause.commit[:9]} ("{cause.subject[:100]}"): it {cause.reason}.')
    blocks: dict[int, list[Block]] = {number: [Paragraph(" ".join(sentences))] for number, sentences in notes.items()}
    for number, (cause, *_) in report.causes.items():
        blocks[number] += [Drawing("", partial(link, cause.url, "Open the commit"))] if cause.url else []
    return blocks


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
    yield Heading(f"Grade: {graded.grade}")
    yield Paragraph(
        f"It is {graded.grade} because {graded.reason}. The model was {graded.model.description}. "
        f"Cross-validated on {among}, it names the right grade for {right:.0%}; "
        f"always naming the commonest grade would for {largest:.0%}." + f" Votes: {votes}." * bool(votes)
    )


def _graph(build: Build) -> Iterator[Block]:
    if build.exploration and build.exploration.screens:
        yield from graph_blocks(build.exploration)
    elif views := build.layouts.views:
        names = [*filter(None, assembly(build.layouts)), *sorted(views, key=lambda name: -views[name].widgets)]
        screens = {name: Screen(name, views[name], b"") for name in list(dict.fromkeys(names))[:_LAYOUTS_DRAWN]}
        yield Drawing("The main layouts, and what they include", partial(draw, screens, build.layouts.switches, ()))
