"""Android crash rules. Each runs on both sides of a change, so that only what the change causes is reported."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib import import_module
from typing import NamedTuple

from crashguard.errors import UserError
from crashguard.findings import doubts
from crashguard.findings.code import Region, Spot
from crashguard.findings.context import Context
from crashguard.findings.rule import Fault, Finding, Rule
from crashguard.git.objects import ABSENT
from crashguard.history.past import Past
from crashguard.project.files import UnreadableError
from crashguard.source.change import Change, ChangeReader, FileChange
from crashguard.source.file import Source
from crashguard.source.paths import matches
from crashguard.source.tree import Tree

_SILENCE = r"(?i)crashguard:\s*ignore\b[ \t:=(\[]*((?:[a-z]+(?:-[a-z]+)+[, ]*)*)"


@cache
def all_rules() -> dict[str, Rule]:
    folder = os.path.join(os.path.dirname(__file__), "rules")
    modules = sorted(name[:-3] for name in os.listdir(folder) if name.endswith(".py") and name != "__init__.py")
    rules: list[Rule] = [import_module(f"crashguard.findings.rules.{name}").RULE for name in modules]
    return {rule.name: rule for rule in rules}


def rule_named(name: str) -> Rule:
    if rule := all_rules().get(name.lower().replace("_", "-")):
        return rule
    raise UserError(f"there is no rule {name!r}; `crashguard explain` lists them")


def select_rules(ignored: Iterable[str]) -> list[Rule]:
    names = {rule_named(name).name for name in ignored}
    return [rule for name, rule in all_rules().items() if name not in names]


class Found(NamedTuple):
    findings: list[Finding]
    missing: list[str]  # the rules that could not run, and why


class FindingsReader:
    def __init__(self, reader: ChangeReader, ignore_rules: tuple[str, ...] = (), ignore_paths: tuple[str, ...] = ()):
        self._tree, self._rules, self._ignore_paths = Tree(reader), select_rules(ignore_rules), ignore_paths
        self.met_absent_blob = False

    def find(self, change: Change, past: Past | None) -> Found:
        generated = {file.path for file in change.generated}
        change = change._replace(files=change.files + change.generated)
        context = Context(self._tree, change, past)
        after, before = _Side(context), _Side(context.earlier)
        files = {file.path: file for file in change.files}
        findings: dict[tuple[str, str, int, str], Finding] = {}
        hindered: dict[str, set[str]] = {}
        for rule in self._rules if files else ():
            try:
                faults = _new(list(after.faults(rule)), before.faults(rule), files)
            except UnreadableError as error:
                context.app.passed_over.append(error)
                faults = []
            for doubt, names in self._doubts(rule, context):
                hindered.setdefault(doubt, set()).update(names)
            for fault in faults:
                finding = _report(rule, fault, files)
                if finding and finding.path in generated and rule.severity != "error":
                    continue
                if finding and not any(
                    matches(path, self._ignore_paths) for path in (finding.path, fault.places[0][0])
                ):
                    # One warning a line is enough to have it read; errors each need their own cure.
                    kind = rule.name if rule.severity == "error" else ""
                    findings.setdefault((rule.severity, finding.path, finding.line, kind), finding)
        self._tree.advance(change)
        missing = [doubts.note(names, doubt) for doubt, names in sorted(hindered.items())]
        return Found([findings[key] for key in sorted(findings)], missing)

    def _doubts(self, rule: Rule, context: Context) -> Iterator[tuple[str, list[str]]]:
        """What the rule that has just run could not know, and the rules to name for it."""
        while context.app.passed_over:
            error = context.app.passed_over.pop()
            self.met_absent_blob |= error.reason == ABSENT
            yield doubts.about_file(error), [rule.name]
        while context.unknown_levels:
            which, doubt = context.unknown_levels.pop()
            # Naming them all makes it one note for a whole history.
            yield doubt, [other.name for other in self._rules if other.needs(which)]


class _Side:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._regions: list[Region] | None = None

    def faults(self, rule: Rule) -> Iterator[Fault]:
        context = self._context
        for fault in self._unconditional_faults(rule):
            path = fault.places[0][0]
            if not rule.target_sdk or (
                context.level(path, "targetSdk") >= rule.target_sdk
                if context.after
                else not context.targets_below(path, rule.target_sdk)
            ):
                yield fault

    def _unconditional_faults(self, rule: Rule) -> Iterator[Fault]:
        context = self._context
        if rule.in_app:
            yield from rule.in_app(context)
        if rule.in_code is None:
            return
        cause = context.raising_target_sdk_to(rule.target_sdk) if rule.target_sdk else ()
        if cause:  # old code starts to throw, wherever it is
            sources = context.app.sources(context.app.users(rule.triggers))
            regions = [region for path, s in sources for region in _regions(context, path, s, [range(s.line_count)])]
        else:
            regions = self._changed_regions()
        for region in regions:
            if any(map(region.text.__contains__, rule.triggers)):
                for spot, detail in self._spots(rule.in_code(region)):
                    if not _is_silenced(rule, region.source, spot.line):
                        where = f" ({region.path}:{spot.line + 1})" if cause else ""
                        yield Fault(detail, detail + where, ((region.path, spot.line), *cause))

    def _spots(self, spots: Iterable[tuple[Spot, str]]) -> Iterator[tuple[Spot, str]]:
        """A file that cannot be read costs only the function that asks for it."""
        try:
            yield from spots
        except UnreadableError as error:
            self._context.app.passed_over.append(error)

    def _changed_regions(self) -> list[Region]:
        if self._regions is None:
            context, self._regions = self._context, []
            for file in context.change.code_files:
                places = [hunk.new if context.after else hunk.old for hunk in file.hunks]
                self._regions += _regions(context, *context.side(file), places)
        return self._regions


def _regions(context: Context, path: str, source: Source, places: list[range]) -> Iterator[Region]:
    """The functions that hold the places, and the stretches of the places between them."""
    if source.parse_problem or not source.text:
        return
    done = 0
    for place in places:
        start, end = source.offsets[place.start], source.offsets[place.stop]
        for function in source.functions_at([place]):
            if function.start >= done:
                if max(start, done) < function.start:
                    yield Region(context, path, source, max(start, done), function.start)
                yield Region(context, path, source, function.start, done := function.end)
        if max(start, done) < end:
            yield Region(context, path, source, max(start, done), end)


def _new(after: list[Fault], before: Iterable[Fault], files: dict[str, FileChange]) -> list[Fault]:
    """Where there are more of a fault than before, those on added lines are the new ones."""
    if not after:
        return []
    added = {(path, line) for path, file in files.items() for line in file.added}
    old, new = Counter(fault.key for fault in before), []
    for fault in sorted(after, key=lambda fault: not added.isdisjoint(fault.places[:1])):
        old[fault.key] -= 1
        if old[fault.key] < 0:
            new.append(fault)
    return new


def _report(rule: Rule, fault: Fault, files: dict[str, FileChange]) -> Finding | None:
    candidates = [(*_nearest_changed_line(files[path], line), path) for path, line in fault.places if path in files]
    if not candidates:
        return None
    _, line, path = min(candidates, key=lambda candidate: candidate[0])
    file = files[path]
    if any(_is_silenced(rule, files[p].after, at) for p, at in ((path, line), *fault.places[:1]) if p in files):
        return None
    code = (file.after if file.after.text else file.before).lines[line].strip()[:200]
    message = f"{fault.detail}: expect {rule.exception}. {rule.cure}"
    return Finding(rule.name, rule.severity, path, line + 1, message, code)


def _nearest_changed_line(file: FileChange, line: int) -> tuple[int, int]:
    """How far away it is, and the line. A deletion counts as the line that now stands in its place."""
    if not file.after.text:
        return 0, min(line, max(0, file.before.line_count - 1))
    last = file.after.line_count - 1
    nearest = [min(max(line, hunk.new.start), max(hunk.new.start, hunk.new.stop - 1), last) for hunk in file.hunks]
    found = min(nearest, key=lambda candidate: abs(candidate - line), default=min(line, last))
    return abs(found - line), found


def _is_silenced(rule: Rule, source: Source, line: int) -> bool:
    """By a comment on the line, or alone on the line above."""
    for index in (line, line - 1):
        with suppress(IndexError):
            text, code = source.lines[index], source.code_lines[index]
            if index < 0 or (index < line and code.strip()):
                continue
            for comment in re.finditer(_SILENCE, text):
                names = re.findall(r"[a-z-]+", comment[1].lower())
                if code[comment.start()] == " " and (not names or rule.name in names):
                    return True
    return False
