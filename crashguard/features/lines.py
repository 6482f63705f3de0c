"""What the line model knows about each added line of Java or Kotlin."""

import re
from collections import Counter
from collections.abc import Iterator
from math import nan
from typing import NamedTuple

from crashguard.code.syntax.tokens import is_word
from crashguard.features import dereferences, hazards, tokens
from crashguard.features.surroundings import surroundings
from crashguard.findings import doubts
from crashguard.findings.rule import Finding
from crashguard.history.messages import Purpose
from crashguard.history.past import DAY, Past
from crashguard.source.app import App
from crashguard.source.change import Change, FileChange

NUMBERS = (
    *("kotlin", "new_file", "converted", "file_lines", "file_added", "change_added"),
    *("file_changes", "file_bug_fixes", "file_crash_fixes", "file_heat", "file_age"),
    *("hunk_added", "hunk_deleted", "moved", "familiar", "repeats", "length"),
    *("depth", "function_size", "function_place"),
    *("hunk_place", "calls", "dots", "new_names", "new_function"),
)
_MAX_LENGTH = 300
_NOT_WORD = re.compile(r"\W+")
_HALF_LIFE = 180 * DAY


class Line(NamedTuple):
    path: str
    row: int  # from 0
    function: int  # the first line of the one that holds it, or 0
    moved: bool  # the change removes the same code somewhere
    words: list[str]
    context: list[str]  # shared between the lines of one scope
    numbers: list[float]

    @property
    def can_throw(self) -> bool:
        return hazards.OPEN in self.words or "rule:any" in self.words


def describe(change: Change, app: App, past: Past | None, findings: list[Finding]) -> tuple[list[Line], list[str]]:
    """With a note for each file that a bug of ours leaves out."""
    files = change.code_files
    removed = {_NOT_WORD.sub("", file.before.lines[line]) for file in files for line in file.deleted_code}
    repeats = Counter(tokens.spelt(file.after.tokens[line]) for file in files for line in file.added_code)
    lines: list[Line] = []
    missing = []
    for file in files:
        try:
            lines += _of_file(change, app, file, past, removed, repeats)
        except doubts.BUGS as error:
            missing.append(doubts.note(["The line model"], doubts.about_failure(error, file.path)))
    said = {(finding.path, finding.line - 1): finding for finding in findings}
    for line in lines if said else ():
        if found := said.get((line.path, line.row)):
            line.words.extend(("rule:any", f"rule:{found.rule}", f"severity:{found.severity}"))
    return lines, missing


def heat(past: Past, path: str, now: int) -> float:
    """Earlier fixes to the file, fading with age. A crash fix counts three times."""
    fixes = (touch for touch in past.touches[path] if touch.purpose)
    return float(sum((2 * touch.purpose - 1) * 0.5 ** (max(0, now - touch.time) / _HALF_LIFE) for touch in fixes))


def _of_file(
    change: Change, app: App, file: FileChange, past: Past | None, removed: set[str], repeats: Counter[tuple[str, ...]]
) -> Iterator[Line]:
    if not file.added_code:
        return
    source, wanted, flow = file.after, set(file.added_code), app.flow(file.path)
    former = change.former_paths.get(file.path)
    converted = change.converts(file.path)
    about_file: list[float] = [file.kind == "kotlin", former is None, converted, source.line_count, len(wanted)]
    about_file += [repeats.total(), *_history(past, file.path, change.revision.time)]
    functions = [flow.function(index) for index, _, _ in flow.syntax.touched_by([h.new for h in file.hunks if h.new])]
    around = surroundings(flow, functions, source.lines, tokens.of_file(file.path))
    used, summary = dereferences.describe(source, functions, wanted), flow.names.summary
    risks = hazards.describe(functions, wanted)
    met: set[str] = set()
    for hunk in file.hunks:
        replaced = {token for line in hunk.old for token in file.before.tokens[line]} if file.before.is_code else set()
        for index in filter(wanted.__contains__, hunk.new):
            written, (context, depth, function, size) = tokens.spelt(source.tokens[index]), around[index]
            names = list(filter(is_word, written))
            length = len(source.lines[index].strip().removesuffix(source.comments.get(index, "").strip()).rstrip())
            moved = _NOT_WORD.sub("", source.lines[index]) in removed
            yield Line(
                file.path,
                index,
                function.start,
                moved,
                [
                    *tokens.of_text(written),
                    *tokens.of_neighbours(source.tokens, index),
                    *used.get(index, ()),
                    *risks[index],
                    *tokens.of_origins(summary.imports, summary.package, names),
                ],
                context,
                [
                    *(*about_file, len(hunk.new), len(hunk.old), moved),
                    sum(map(replaced.__contains__, names)) / len(names) if names else 0.0,
                    *(repeats[written], min(length, _MAX_LENGTH), depth, size),
                    (index - function.start) / len(function) if function else 0.0,
                    *(index - hunk.new.start, written.count("("), written.count(".") + written.count("?.")),
                    _count_unmet(names, file.before.text, met),
                    bool(function and hunk.new.start <= function.start),
                ],
            )


def _count_unmet(names: list[str], before: str, met: set[str]) -> int:
    """The names that the file uses for the first time. They are added to `met`."""
    fresh = set(names) - met
    met |= fresh
    return sum(name not in before for name in fresh)


def _history(past: Past | None, path: str, now: int) -> list[float]:
    if past is None:
        return [nan] * 5
    touches = past.touches[path]
    purposes = Counter(touch.purpose for touch in touches)
    age = max(0, now - touches[-1].time) / DAY if touches else 0.0
    return [len(touches), purposes[Purpose.BUG_FIX], purposes[Purpose.CRASH_FIX], heat(past, path, now), age]
