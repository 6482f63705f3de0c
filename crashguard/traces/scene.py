"""Where a crash happened, in the release that it came from, and the finding that explains it."""

import re
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from crashguard.code.flow.use import Use
from crashguard.findings.rule import HINT, SEVERITIES, Rule
from crashguard.project.layout import never_ships
from crashguard.traces.following import Spot
from crashguard.traces.inspecting import Fit, Inspector
from crashguard.traces.lineage import Lineage
from crashguard.traces.outline import function_rows, words_in
from crashguard.traces.resolving import Located, Resolver
from crashguard.traces.sightings import spellings
from crashguard.traces.stack import Trace
from crashguard.traces.values import Blame, blame

_CALLERS = 3
_LAYOUT = re.compile(r":layout/(\w+)")


class Scene(NamedTuple):
    trace: Trace
    commit: str
    frames: list[Located]
    callers: Sequence[Spot] = ()
    fits: Sequence[Fit] = ()  # the likeliest first
    spot: Spot | None = None  # the crashing line or, failing that, the first of its function
    is_exact: bool = False
    origins: Sequence[tuple[Spot, str]] = ()  # each with the name of its value
    null: Use | None = None

    @property
    def names(self) -> set[str]:
        """Those in the crashing statement."""
        words = words_in(self.spot.lines, self.spot.statement) if self.spot else set()
        return {word for word in words if len(word) > 1} - {"val", "var", "return", "null", "this", "if", "new"}

    @property
    def subjects(self) -> set[str]:
        """Those of them whose values are in doubt."""
        titles = [*(name for _, name in self.origins), self.null.title if self.null else ""]
        return self.names & {spelt for title in titles for spelt in spellings(title)}


def scene_of(trace: Trace, commit: str, resolver: Resolver, inspector: Inspector, rules: Sequence[Rule]) -> Scene:
    frames = resolver.resolve(trace, commit)
    usable = [frame for frame in frames if frame.lines or frame.fits is False]
    usable = [frame for frame in usable if not never_ships(frame.path)] or usable
    if not usable or not usable[0].lines:
        return Scene(trace, commit, frames)

    def spot(path: str, row: int) -> Spot:
        return Spot(path, resolver.source(commit, path).lines, row)

    def fits_at(frame: Located) -> list[Fit]:
        rows = frame.lines if frame.row is None else spot(frame.path, frame.row).statement
        wanted = [rule for rule in rules if frame is top or _may_throw_deeper(rule)]
        found = inspector.findings(inspector.code(commit, frame.path, rows), wanted)
        here = [fit for fit in found if fit.finding.line - 1 in rows]
        if frame.row is None and len({fit.finding.line for fit in here}) > 1:  # one of many guesses explains nothing
            here = [fit for fit in here if fit.finding.severity != HINT]
        return sorted(here, key=lambda fit: (fit.finding.line - 1 != frame.row, _rank(fit)))

    top = usable[0]
    callers = [(frame, spot(frame.path, frame.row)) for frame in usable[1 : _CALLERS + 1] if frame.row is not None]
    own = fits = fits_at(top)
    if not fits and (layouts := _layouts(trace, resolver, commit)):
        fits = sorted(inspector.across(inspector.context(commit, layouts), rules), key=_rank)
    fits = fits or next(filter(None, (fits_at(frame) for frame, _ in callers)), [])
    scene = Scene(trace, commit, frames, [caller for _, caller in callers], fits)
    if (row := top.row if top.row is not None or not own else own[0].finding.line - 1) is None:
        lines = resolver.source(commit, top.path).lines
        bare = (row for row in top.lines if not lines[row].lstrip().startswith(("@", "/", "*")))
        return scene._replace(spot=spot(top.path, next(bare, top.lines.start)))
    line, code = spot(top.path, row), inspector.code(commit, top.path, [row])
    ask = partial(blame, code, trace, line.statement, top.calls, own[0].use if own else None)
    null, origins = inspector.guarded("the search for a value's origin", ask, code.context) or Blame()
    return scene._replace(spot=line, is_exact=True, null=null, origins=[(spot(*o[:2]), o.name) for o in origins])


def _may_throw_deeper(rule: Rule) -> bool:
    """Than the line of its finding. A null that is used there ends the trace there."""
    return rule.kind != "nulls" or "argument" in rule.name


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
        self.is_sure = fit.finding.severity != HINT  # a hint comes and goes with what other code believes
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
        is_handled = self.is_sure and fit.finding.severity == HINT
        return not is_handled and (fit.finding.code == text[:200] or wording[0] == wording[1])
