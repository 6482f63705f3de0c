"""Running the rules on a change."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from crashguard.findings import doubts
from crashguard.findings.changed_code import Code, select, users_of
from crashguard.findings.context import Context
from crashguard.findings.handlers import lowered_if_handled
from crashguard.findings.reporting import is_silenced, new_faults, report
from crashguard.findings.rule import ERROR, HINT, SEVERITIES, Fault, Finding, Place, Rule
from crashguard.git.objects import ABSENT
from crashguard.history.past import Past
from crashguard.project.files import UnreadableError
from crashguard.source.app import Apps
from crashguard.source.change import Change, FileChange, Skipped
from crashguard.source.keep_rules import changed_keep_rules
from crashguard.source.paths import matches

Faults = dict[str, list[Fault]]  # by the name of their rule
_QUOTED = r"`[^`]*`"  # names in the code, whose change does not make a fault a new one


class Found(NamedTuple):
    findings: list[Finding]  # and hints
    missing: list[str]  # the rules that could not run, and why


class Finder:
    def __init__(self, apps: Apps, rules: Sequence[Rule], ignore_paths: tuple[str, ...] = ()) -> None:
        self._apps, self._rules, self._ignore_paths = apps, rules, ignore_paths
        self._hindered: dict[str, set[str]] = {}
        self.met_absent_blob = False
        self.unparsed: list[Skipped] = []  # of the last change

    def find(self, change: Change, past: Past | None) -> Found:
        generated = {file.path for file in change.generated}
        keep_rules = changed_keep_rules(self._apps.tree.reader, change.diff)
        change = change._replace(files=change.files + change.generated + keep_rules)
        files = {file.path: file for file in change.files}
        self._apps.of(change)  # collects the last change's garbage, which a context made before would outlive
        context, self._hindered, self.unparsed = Context(self._apps, change, past), {}, []
        after = self._faults(context, self._rules) if files else {}
        hindered, self._hindered = self._hindered, {}
        suspects = [rule for rule in self._rules if after.get(rule.name)]
        before = self._faults(context.earlier, suspects) if suspects else {}
        converted = {each for path in files if change.converts(path) for each in (path, change.former_paths[path])}
        findings = []
        for rule in suspects:
            for fault in new_faults(after[rule.name], before.get(rule.name, ()), files, converted):
                finding = report(rule, fault, files)
                if finding is None or (finding.path in generated and finding.severity != ERROR):
                    continue
                if finding.severity == HINT and finding.path in converted:  # each `!!` spells out an old assumption
                    continue
                if not any(matches(path, self._ignore_paths) for path in (finding.path, fault.places[0][0])):
                    findings.append(finding)
        missing = [doubts.note(names, doubt) for doubt, names in sorted(hindered.items())]
        return Found(distinct(findings), missing)

    def _faults(self, context: Context, rules: Sequence[Rule]) -> Faults:
        """Of one side. It goes file by file, so that a large change need not be held in memory at once."""
        faults: Faults = {rule.name: [] for rule in rules}
        about_code = [rule for rule in rules if rule.in_code]
        raised = {rule.name: context.raising_target_sdk_to(rule.target_sdk) for rule in about_code if rule.target_sdk}
        as_before = [rule for rule in about_code if not raised.get(rule.name)]
        for file in context.change.code_files if as_before else ():
            for code in self._guarded(context, as_before, _code(context, file), file.path):
                for rule in as_before:
                    faults[rule.name] += self._guarded(context, [rule], _in_code(rule, code, ()), file.path)
            if context.after and (why := file.unread):  # while its tree is at hand
                self.unparsed.append(Skipped(file.path, why))
        for rule in rules:
            if cause := raised.get(rule.name):  # old code starts to throw, wherever it is
                for path in context.app.users(rule.calls):
                    faults[rule.name] += self._guarded(context, [rule], _in_file(rule, context, path, cause))
            if rule.breaks and rule.in_code and context.change.revision.span.base:
                faults[rule.name] = _with_causes(
                    faults[rule.name], self._guarded(context, [rule], _broken(rule, context))
                )
            if rule.in_app:
                faults[rule.name] += self._guarded(context, [rule], _in_app(rule, context))
        return faults

    def _guarded[T](self, context: Context, rules: Sequence[Rule], found: Iterable[T], path: str = "") -> list[T]:
        """An unreadable file, or a bug of ours, costs only the question that meets it, and the report says so."""
        results: list[T] = []
        names = [rules[0].name] if len(rules) == 1 else ["the rules about code"]
        try:
            results.extend(found)
        except UnreadableError as error:
            context.app.passed_over.append(error)
        except doubts.BUGS as error:
            self._hindered.setdefault(doubts.about_failure(error, path), set()).update(names)
        while context.app.passed_over:
            unread = context.app.passed_over.pop()
            self.met_absent_blob |= unread.reason == ABSENT
            self._hindered.setdefault(doubts.about_file(unread), set()).update(names)
        while context.unknown_levels:
            which, doubt = context.unknown_levels.pop()
            # Naming them all makes it one note for a whole history.
            self._hindered.setdefault(doubt, set()).update(rule.name for rule in self._rules if rule.needs(which))
        return results


def distinct(findings: Iterable[Finding]) -> list[Finding]:
    """The gravest first. One warning or hint a line is enough to have it read; errors each need their own cure."""
    kept: dict[tuple[int, str, int, str], Finding] = {}
    for finding in findings:
        kind = finding.rule if finding.severity == ERROR else ""
        kept.setdefault((SEVERITIES.index(finding.severity), finding.path, finding.line, kind), finding)
    taken = {(finding.path, finding.line) for finding in kept.values() if finding.severity != HINT}
    return [f for _, f in sorted(kept.items()) if f.severity != HINT or (f.path, f.line) not in taken]


def _code(context: Context, file: FileChange) -> Iterator[Code]:
    path, source = context.side(file)
    if source.text and source.is_code:
        code = Code(context, path, select(context, file))
        if code.functions or code.classes:
            yield code


def _in_file(rule: Rule, context: Context, path: str, cause: tuple[Place, ...]) -> Iterator[Fault]:
    yield from _in_code(rule, Code(context, path), cause)


def _broken(rule: Rule, context: Context) -> Iterator[Fault]:
    for name, cause in context.latest.broken_by(rule):
        for code, lines in users_of(context, name):
            yield from (fault for fault in _in_code(rule, code, (cause,)) if fault.places[0][1] in lines)


def _with_causes(touched: list[Fault], broken: list[Fault]) -> list[Fault]:
    """A user of a changed member may itself be changed, or use several, and its fault still counts once."""
    by_place = {(fault.key, fault.places[0]): fault for fault in broken}
    return [*(fault for fault in touched if (fault.key, fault.places[0]) not in by_place), *by_place.values()]


def _in_code(rule: Rule, code: Code, cause: tuple[Place, ...]) -> Iterator[Fault]:
    for at, detail, *severity in rule.in_code(code) if rule.in_code else ():
        line = at if isinstance(at, int) else at.line
        if not is_silenced(rule, code.context.app.source(code.path), line) and _applies(rule, code.context, code.path):
            fault = Fault(re.sub(_QUOTED, "", detail), detail, ((code.path, line), *cause), True, *severity)
            yield fault if isinstance(at, int) else lowered_if_handled(code.context, rule, at, fault)


def _in_app(rule: Rule, context: Context) -> Iterator[Fault]:
    yield from _applying(rule, context, rule.in_app(context) if rule.in_app else ())


def _applying(rule: Rule, context: Context, faults: Iterable[Fault]) -> Iterator[Fault]:
    return (fault for fault in faults if _applies(rule, context, fault.places[0][0]))


def _applies(rule: Rule, context: Context, path: str) -> bool:
    """Where the level was unknown before the change, the fault counts as old."""
    if not rule.target_sdk:
        return True
    if context.after:
        return context.level(path, "targetSdk") >= rule.target_sdk
    return not context.targets_below(path, rule.target_sdk)
