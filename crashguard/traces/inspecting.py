"""Running the rules, and the flow behind them, on a few functions of one commit."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from crashguard.code.flow.use import Use
from crashguard.findings import doubts
from crashguard.findings.changed_code import Code
from crashguard.findings.context import Context
from crashguard.findings.handlers import lowered_if_handled
from crashguard.findings.reporting import report
from crashguard.findings.rule import Fault, Finding, Rule
from crashguard.git.diff import Diff, FileDiff, Span
from crashguard.project.files import UnreadableError
from crashguard.source.app import Apps
from crashguard.source.change import Change, FileChange, Revision
from crashguard.source.paths import file_kind
from crashguard.traces.stack import Trace

_VAGUE = re.compile(r"\b(?:the|an|another)\b")
_KINDS_OF = {"NumberFormatException": "IllegalArgumentException", "TypeCastException": "NullPointerException"}
_KINDS_OF |= {"NPE": "NullPointerException"}


class Fit(NamedTuple):
    finding: Finding
    rule: Rule
    use: Use | None  # the one that throws


def rules_for(trace: Trace, rules: Sequence[Rule]) -> list[Rule]:
    """Those whose fault can end in one of its exceptions; the ones that name it come first."""
    thrown = [re.split(r"[.$]", cause.exception)[-1] for cause in trace.causes if cause.exception]
    thrown += [_KINDS_OF[name] for name in thrown if name in _KINDS_OF]
    if any("must not be null" in cause.message or "non-null is null" in cause.message for cause in trace.causes):
        thrown.append("NullPointerException")  # as Kotlin has called it since 1.4
    # Android wraps whatever a component throws.
    thrown = [name for place, name in enumerate(thrown) if not place or name != "RuntimeException"]

    def names_it(rule: Rule) -> bool:
        return any(name.endswith(tuple(re.findall(r"[A-Z]\w+(?:Exception|Error)", rule.exception))) for name in thrown)

    fitting = [rule for rule in rules if not thrown or names_it(rule) or _VAGUE.search(rule.exception)]
    return sorted(fitting, key=lambda rule: not names_it(rule))


class Inspector:
    def __init__(self, apps: Apps) -> None:
        self._apps, self.reader = apps, apps.tree.reader
        self._last: tuple[str, Diff] | None = None
        self.missing: set[str] = set()
        self.consulted: set[str] = set()  # every file that an answer has depended on

    def context(self, commit: str, paths: Sequence[str]) -> Context:
        """As if these files were new, in an app that is as it stands at the commit."""
        if not self._last or self._last[0] != commit:
            self._last = commit, Diff([], [])  # while that stays the same, so does what has been worked out
        files, blobs = [], self._apps.tree.at(commit).blobs
        for path in filter(blobs.__contains__, paths):
            kind = file_kind(path) or ("kotlin" if path.endswith(".kt") else "java")
            added = self.reader.one_side(FileDiff(path, path, None, blobs[path]), added=True)
            files.append(FileChange(added, self.reader.source(None, kind), self.reader.source(blobs[path], kind)))
        revision = Revision(Span(commit, commit), "", 0, None)
        return Context(self._apps, Change(revision, files, [], {}, self._last[1], [], []), None)

    def code(self, commit: str, path: str, rows: Sequence[int]) -> Code:
        """The functions that hold these lines."""
        context = self.context(commit, [path])
        touched = context.app.source(path).syntax.touched_by([range(row, row + 1) for row in rows])
        return Code(context, path, {(owner, name) for _, owner, d in touched for name in (d.member.name, "")})

    def findings(self, code: Code, rules: Sequence[Rule]) -> list[Fit]:
        return self.across(code.context, rules, code)

    def across(self, context: Context, rules: Sequence[Rule], code: Code | None = None) -> list[Fit]:
        answers = (self.guarded(rule.name, partial(_fits, rule, context, code), context) for rule in rules)
        return [fit for fits in answers for fit in fits or ()]

    def guarded[T](self, name: str, ask: Callable[[], T], context: Context) -> T | None:
        try:
            return ask()
        except UnreadableError as error:
            self.missing.add(doubts.note({name}, doubts.about_file(error)))
        except doubts.BUGS as error:
            self.missing.add(doubts.note({name}, doubts.about_failure(error, "")))
        finally:
            self.consulted |= {*context.app.consulted, *context.app.summarised, *self.reader.build_files}
        return None


def _fits(rule: Rule, context: Context, code: Code | None) -> list[Fit]:
    faults: list[tuple[Fault, Use | None]] = [(fault, None) for fault in (rule.in_app(context) if rule.in_app else ())]
    for at, detail, *severity in rule.in_code(code) if rule.in_code and code else ():
        use, row = (None, at) if isinstance(at, int) else (at, at.line)
        fault = Fault(detail, detail, ((code.path if code else "", row),), True, *severity)
        faults.append((lowered_if_handled(context, rule, use, fault) if use else fault, use))
    files = {file.path: file for file in context.change.files}
    faults = [each for each in faults if not context.targets_below(each[0].places[0][0], rule.target_sdk)]
    return [Fit(finding, rule, use) for fault, use in faults if (finding := report(rule, fault, files))]
