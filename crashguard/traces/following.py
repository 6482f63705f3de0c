"""One line through history: back to the commit that wrote it, and on to where it is today."""

from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from itertools import batched
from typing import NamedTuple

from crashguard.git.diff import FileDiff, Span, list_diffs, read_only
from crashguard.history.lines import checks_in, gist_of, key_of, names_of
from crashguard.history.rewrite import Rewrite, reverse
from crashguard.project.layout import CODE_SUFFIXES
from crashguard.traces.lineage import Edit, Lineage, Step
from crashguard.traces.outline import Lines, Mark, function_rows, mark_of, rows_of, statement

_MAX_HOPS, _MAX_COMPARED, _ALIKE = 12, 300, 0.5
_STRETCH = 16  # commits
_SMALL_COMMIT = 30  # files, in any of which a moved line is looked for


class Spot(NamedTuple):
    path: str
    lines: Lines
    row: int

    @property
    def mark(self) -> Mark:
        return mark_of(self.lines, self.row)

    @property
    def statement(self) -> range:
        return statement(self.lines, self.row)


class Hop(NamedTuple):
    step: Step
    rewrites: bool  # rather than moves, reformats or converts the line
    start: Spot
    end: Spot | None  # going back, None if the line is new; going on, None if nothing stands in its place


class FunctionEdit(NamedTuple):
    step: Step
    removed: list[bytes]
    added: list[bytes]

    def checks_gained(self, names: set[str]) -> int:
        return checks_in(self.added, names) - checks_in(self.removed, names)

    @property
    def names(self) -> set[str]:
        return names_of(self.removed) ^ names_of(self.added)


def hops(lineage: Lineage, spot: Spot, among: int, forward: bool = False) -> Iterator[Hop]:
    """The commits that changed the line, the nearest first. Going back, it ends with the one that wrote it."""
    for _ in range(_MAX_HOPS):
        steps = lineage.steps(lineage.family(spot.path), among)
        if not (hop := _next_hop(lineage, spot, steps if forward else steps[::-1], forward)):
            return
        yield hop
        if not hop.end:
            return
        passed = 1 << hop.step.number
        spot, among = hop.end, among & (-passed << 1 if forward else lineage.ancestors(hop.step.commit) ^ passed)


def _next_hop(lineage: Lineage, spot: Spot, steps: Sequence[Step], forward: bool) -> Hop | None:
    mark = spot.mark
    known: tuple[Lines, list[int]] = (), []  # one commit's far side is usually the next one's near side
    for step, before, after in _likely_edits(lineage, spot, steps, forward):
        near, far = (before, after) if forward else (after, before)
        rows = known[1] if near is known[0] else rows_of(near, mark)
        known = far, rows_of(far, mark)
        if len(rows) > len(known[1]):
            return _hop(lineage, step, Spot(step.former if forward else step.path, near, same_row(spot, rows)), forward)
    return None


def _likely_edits(lineage: Lineage, spot: Spot, steps: Sequence[Step], forward: bool) -> Iterator[Edit]:
    """Beyond the nearest commits, a stretch is passed over if the line is still there at its far end."""
    yield from lineage.edits(steps[:_STRETCH])
    stretches, times = list(batched(steps[_STRETCH:], _STRETCH, strict=False)), len(rows_of(spot.lines, spot.mark))
    ends = [(last.commit, last.path) if forward else (f"{last.commit}^", last.former) for *_, last in stretches]
    for stretch, blob in zip(stretches, lineage.blobs(ends), strict=True):
        if len(rows_of(lineage.lines(blob), spot.mark)) < times:
            yield from lineage.edits(stretch)
        elif forward:  # that says nothing of other branches
            passed = lineage.ancestors(stretch[-1].commit)
            yield from lineage.edits([step for step in stretch if not passed >> step.number & 1])


def same_row(spot: Spot, rows: list[int]) -> int:
    """Among those with its mark in another version."""
    return rows[min(rows_of(spot.lines, spot.mark).index(spot.row), len(rows) - 1)]


def _hop(lineage: Lineage, step: Step, start: Spot, forward: bool) -> Hop:
    files = reverse(_diff(lineage, step)) if forward else _diff(lineage, step)
    rewrite, path, row = Rewrite(files), start.path, start.row
    if path not in rewrite.files or rewrite.files[path].unreadable:
        return Hop(step, True, start, None)
    has_words = any(map(str.isalpha, key_of(start.mark.text.encode())))
    if place := rewrite.unchanged(path, row) or (rewrite.counterpart(path, row) if has_words else None):
        blob = next(file.old_blob for file in files if file.old_path == place.path and file.old_blob)
        return Hop(step, False, start, Spot(place.path, lineage.lines(blob), place.line))
    is_converted = bool(step.former) and step.former[-3:] != step.path[-3:]
    if not (forward or is_converted):
        return Hop(step, True, start, None)
    # The likest line on the other side. A conversion too free for git to follow has no hunks.
    revision, other = (step.commit, step.path) if forward else (f"{step.commit}^", step.former)
    lines, hunk = lineage.lines(lineage.blobs([(revision, other)])[0]), rewrite.hunk_before(path, row)
    rows = function_rows(lines, start.mark.function) if is_converted else hunk.old if hunk else ()
    form = gist_of if is_converted else key_of
    texts = {form(lines[row].encode()): row for row in reversed(rows[:_MAX_COMPARED])}
    likest = get_close_matches(form(start.mark.text.encode()), list(filter(None, texts)), 1, _ALIKE)
    return Hop(step, not (is_converted and likest), start, Spot(other, lines, texts[likest[0]]) if likest else None)


def _diff(lineage: Lineage, step: Step) -> list[FileDiff]:
    spans = [Span(None, step.commit)]
    listings = list_diffs(lineage.repo, spans)
    own = tuple({path.rpartition("/")[2] for path in (step.path, step.former) if path})
    return read_only(lineage.repo, spans, CODE_SUFFIXES if len(listings[0]) <= _SMALL_COMMIT else own, listings)[0]


def function_edit(edit: Edit, function: str) -> FunctionEdit | None:
    """What a commit does to a function that it neither adds nor converts, layout and comments aside."""
    before, after = ([side[row].encode() for row in function_rows(side, function)] for side in edit[1:])
    if not before or not after or before == after or edit.step.former[-3:] != edit.step.path[-3:]:
        return None
    if "".join(map(key_of, before)) == "".join(map(key_of, after)):
        return None
    old, new = (Counter(map(key_of, side)) for side in (before, after))
    removed, added = (
        [x for x in side if key_of(x) in keys] for side, keys in ((before, old - new), (after, new - old))
    )
    return FunctionEdit(edit.step, removed, added)
