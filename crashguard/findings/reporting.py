"""From a fault to a finding: whether it is new, which changed line gets it, and whether a comment silences it."""

import re
from collections import Counter
from collections.abc import Iterable, Set

from crashguard.findings.rule import Fault, Finding, Rule
from crashguard.source.change import FileChange
from crashguard.source.file import Source

_SILENCE = r"(?i)crashguard:\s*ignore\b[ \t:=(\[]*((?:[a-z]+(?:-[a-z]+)+[, ]*)*)"


def new_faults(
    after: list[Fault], before: Iterable[Fault], files: dict[str, FileChange], converted: Set[str]
) -> list[Fault]:
    """Where there are more of a fault than before, those on added lines are the new ones.

    A conversion to Kotlin changes the evidence and so the wording, so in those files all of a rule's faults are alike.
    """

    def key(fault: Fault) -> str:
        return "" if fault.places[0][0] in converted else fault.key

    added = {path: set(files[path].added) for path in {fault.places[0][0] for fault in after} if path in files}
    old, new = Counter(map(key, before)), []
    for fault in sorted(after, key=lambda fault: fault.places[0][1] in added.get(fault.places[0][0], ())):
        old[key(fault)] -= 1
        if old[key(fault)] < 0:
            new.append(fault)
    return new


def report(rule: Rule, fault: Fault, files: dict[str, FileChange]) -> Finding | None:
    candidates = [(*_nearest_changed_line(files[path], line), path) for path, line in fault.places if path in files]
    if not candidates:
        return None
    _, line, path = min(candidates, key=lambda candidate: candidate[0])
    file, (home, at) = files[path], fault.places[0]
    if any(is_silenced(rule, files[p].after, row) for p, row in ((path, line), (home, at)) if p in files):
        return None
    code = (file.after if file.after.text else file.before).lines[line].strip()[:200]
    where = "" if not fault.throws_there or (home, at) == (path, line) else "line " if home == path else f"{home}:"
    message = f"{fault.detail}{where and f' ({where}{at + 1})'}: expect {rule.exception}. {rule.cure}"
    return Finding(rule.name, fault.severity or rule.severity, path, line + 1, message, code)


def _nearest_changed_line(file: FileChange, line: int) -> tuple[int, int]:
    """How far away it is, and the line. A deletion counts as the line that now stands in its place."""
    if not file.after.text:
        return 0, min(line, max(0, file.before.line_count - 1))
    last = file.after.line_count - 1
    nearest = [min(max(line, hunk.new.start), max(hunk.new.start, hunk.new.stop - 1), last) for hunk in file.hunks]
    found = min(nearest, key=lambda candidate: abs(candidate - line), default=min(line, last))
    return abs(found - line), found


def is_silenced(rule: Rule, source: Source, line: int) -> bool:
    """By a comment on the line, or alone on the line above."""
    if "crashguard" not in "".join(source.lines[max(0, line - 1) : line + 1]).lower():
        return False
    above = source.comments.get(line - 1, "") if line and not source.holds_code(line - 1) else ""
    for comment in re.finditer(_SILENCE, f"{above}\n{source.comments.get(line, '')}"):
        names = re.findall(r"[a-z-]+", comment[1].lower())
        if not names or rule.name in names:
            return True
    return False
