"""Where a crash happened, in the release that it came from, and the finding that explains it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from crashguard.findings.rule import SEVERITIES, Rule
from crashguard.project.layout import never_ships
from crashguard.traces.following import Spot
from crashguard.traces.inspecting import Fit, Inspector
from crashguard.traces.lineage import Lineage
from crashguard.traces.outline import function_rows, statement, words_in
from crashguard.traces.resolving import Located, Resolver
from crashguard.traces.stack import Trace
from crashguard.traces.values import origins

_CALLERS = 3
_LAYOUT = re.compile(r":layout/(\w+)")


class Scene(NamedTuple):
    trace: Trace
    commit: str
    frames: list[Located]
    spot: Spot | None  # the crashing line or, failing that, the first of its function
    is_exact: bool
    callers: list[tuple[Spot, str]]  # each with its function
    origins: list[tuple[Spot, str]]  # each with the name of its value
    fits: list[Fit]  # the likeliest first

    @property
    def names(self) -> set[str]:
        """Those in the crashing statement."""
        words = words_in(self.spot.lines, statement(self.spot.lines, self.spot.row)) if self.spot else set()
        return {word for word in words if len(word) > 1} - {"val", "var", "return", "null", "this", "if", "new"}


def scene_of(trace: Trace, commit: str, resolver: Resolver, inspector: Inspector, rules: Sequence[Rule]) -> Scene:
    frames = resolver.resolve(trace, commit)
    usable = [frame for frame in frames if frame.lines]
    usable = [frame for frame in usable if not never_ships(frame.path)] or usable
    if not usable:
        return Scene(trace, commit, frames, None, False, [], [], [])

    def spot(path: str, row: int) -> Spot:
        return Spot(path, resolver.source(commit, path).lines, row)

    def rows_of(frame: Located) -> range:
        return frame.lines if frame.row is None else statement(*spot(frame.path, frame.row)[1:])

    top, *callers = usable[: _CALLERS + 1]
    fits: list[Fit] = []
    for frame in (top, *(caller for caller in callers if caller.row is not None)):
        if not fits:
            found = inspector.findings(inspector.code(commit, frame.path, [rows_of(frame).start]), rules)
            here = [fit for fit in found if fit.finding.line - 1 in rows_of(frame) and _agrees(fit, frame, top)]
            fits = sorted(here, key=lambda fit: (fit.finding.line - 1 != frame.row, _rank(fit)))
    if not fits and (layouts := _layouts(trace, resolver, commit)):
        fits = sorted(inspector.across(inspector.context(commit, layouts), rules), key=_rank)
    first = fits[0] if fits and fits[0].finding.path == top.path and fits[0].finding.line - 1 in top.lines else None
    row = top.row if top.row is not None else first.finding.line - 1 if first else None
    sources = []
    if row is not None:
        code, rows = inspector.code(commit, top.path, [row]), statement(*spot(top.path, row)[1:])
        found_origins = origins(code, trace, rows, top.calls, first.use if first else None)
        sources = inspector.guarded("the search for a value's origin", found_origins, code.context)
    return Scene(
        *(trace, commit, frames, spot(top.path, _first_row(top, resolver, commit) if row is None else row)),
        row is not None,
        [(spot(each.path, each.row), each.frame.function) for each in callers if each.row is not None],
        [(spot(each.path, each.row), each.name) for each in sources],
        fits,
    )


def _first_row(frame: Located, resolver: Resolver, commit: str) -> int:
    lines = resolver.source(commit, frame.path).lines
    return next((row for row in frame.lines if not lines[row].lstrip().startswith(("@", "/", "*"))), frame.lines.start)


def _agrees(fit: Fit, frame: Located, top: Located) -> bool:
    """A caller's finding explains the crash only if it is about the call: a null that is used there would end there."""
    return frame is top or not fit.use or fit.rule.kind != "nulls" or "argument" in fit.rule.name


def _rank(fit: Fit) -> int:
    return SEVERITIES.index(fit.finding.severity)


def _layouts(trace: Trace, resolver: Resolver, commit: str) -> list[str]:
    names = {name for cause in trace.causes for name in _LAYOUT.findall(cause.message)}
    return sorted(
        path for name in names for path in resolver.tree.at(commit).by_stem.get(name, ()) if "/layout" in path
    )


class Watch:
    """Whether the fault of one finding is there at other commits."""

    def __init__(self, fit: Fit, spot: Spot, lineage: Lineage, inspector: Inspector) -> None:
        self._fit, self._lineage, self._inspector = fit, lineage, inspector
        self._spots, self._answers = [spot], dict[str, bool]()

    def add(self, spot: Spot) -> None:
        """Its line, as another commit has it."""
        self._spots.append(spot)

    def holds(self, commit: str) -> bool:
        if commit not in self._answers:
            self._answers[commit] = any(self._holds(commit, spot) for spot in {s.mark: s for s in self._spots}.values())
        return self._answers[commit]

    def _holds(self, commit: str, spot: Spot) -> bool:
        if not (version := self._lineage.version(spot.path, commit)):
            return False
        path, lines, mark, inspector = version[0], self._lineage.lines(version[1]), spot.mark, self._inspector
        if path.endswith(".xml"):
            rows, found = list(range(len(lines))), inspector.across(inspector.context(commit, [path]), [self._fit.rule])
        elif rows := function_rows(lines, mark.function) or [r for r, x in enumerate(lines) if x.strip() == mark.text]:
            found = inspector.findings(inspector.code(commit, path, rows), [self._fit.rule])
        else:
            return False
        return any(fit.finding.line - 1 in rows and self._is_same(fit, mark.text) for fit in found)

    def _is_same(self, fit: Fit, text: str) -> bool:
        """One that has become a hint has got a handler."""
        wording = [re.sub(r"\d+|\.java|\.kt", "", each.finding.message) for each in (fit, self._fit)]
        is_handled = _rank(fit) > _rank(self._fit) and fit.finding.severity == "hint"
        return not is_handled and (fit.finding.code == text[:200] or wording[0] == wording[1])
