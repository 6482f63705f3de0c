"""What the flow says of a fix: the use that it makes safe, where that use's value comes from, and who calls it.

Only the fix's own file is read. Resolving the rest of the app would take longer than all the rest of SZZ.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice

from crashguard.code.flow.analysis import Analysis
from crashguard.code.flow.definitions import Function
from crashguard.code.flow.file import FileFlow
from crashguard.code.flow.use import CAST, FORCE, Use
from crashguard.code.names.summary import Summary, summarise
from crashguard.code.syntax.tree import FileTree
from crashguard.findings import doubts
from crashguard.source.change import FileChange
from crashguard.source.file import Source
from crashguard.source.paths import stem_of
from crashguard.traces.values import origins_of
from crashguard.training.szz.evidence import Role

_GUARDING = frozenset(["if", "when", "?", "?.", "?:", "&&", "||", "try", "runCatching", "orEmpty"])
_MOST = 4  # lines of each role


class _OneFile:
    def __init__(self, path: str, source: Source) -> None:
        self._path, self._syntax, self._summary = path, source.syntax, summarise(source.syntax, source.text)

    def code_named(self, stem: str) -> Sequence[str]:
        return [self._path] if stem == stem_of(self._path) else []

    def kotlin_in(self, package: str, near: str) -> Sequence[str]:
        return [self._path] if self._path.endswith(".kt") else []

    def summary(self, path: str) -> Summary:
        return self._summary

    def syntax(self, path: str) -> FileTree:
        return self._syntax

    def layout_views(self, name: str) -> Sequence[Mapping[str, str]]:
        return []


def lines_behind(file: FileChange, repaired: set[int]) -> list[tuple[int, Role]]:
    """In the file as the fix found it. `repaired` are the lines that it rewrites or guards."""
    with suppress(*doubts.BUGS):  # the diff's own clues remain
        return list(_lines_behind(file, repaired)) if file.is_code and file.before.is_code else []
    return []


def _lines_behind(file: FileChange, repaired: set[int]) -> Iterator[tuple[int, Role]]:
    flow, functions = _functions(file.old_path, file.before, [hunk.old for hunk in file.hunks])
    uses = [use for function in functions for use in function.uses]
    unsafe = list(_made_safe(file, uses))[:_MOST]
    values = [use.receiver for use in unsafe if use.receiver]
    values = values or [value for use in uses if use.line in repaired for value in use.inputs]
    origins = (origin.row for value in values for origin in origins_of(value))
    members = (member for function in functions if (member := function.scope.member) and member.parameters is not None)
    calls = (call.line for member in members if "override" not in member.modifiers for call in flow.each_caller(member))
    yield from ((use.line, Role.UNSAFE) for use in unsafe)
    for rows, role in ((origins, Role.ORIGIN), (calls, Role.CALL)):
        yield from ((row, role) for row in islice(_distinct(rows, repaired), _MOST))


def _distinct(rows: Iterable[int], besides: set[int]) -> Iterator[int]:
    """Lazily, since each may cost another function's flow."""
    seen = set(besides)
    for row in rows:
        if row not in seen:
            seen.add(row)
            yield row


def _functions(path: str, source: Source, places: list[range]) -> tuple[FileFlow, list[Function]]:
    flow = Analysis(_OneFile(path, source)).file(path)
    return flow, [flow.function(index) for index, _, _ in source.syntax.touched_by(places)]


def _made_safe(file: FileChange, uses: list[Use]) -> Iterator[Use]:
    """For each value, the nearest use that could throw before the fix, and is still made but cannot after it."""
    if all(_GUARDING.isdisjoint(file.after.tokens[line]) for line in file.added):
        return
    _, functions = _functions(file.path, file.after, [hunk.new for hunk in file.hunks])
    later = [use for function in functions for use in function.uses]
    exposed, still = list(filter(_is_exposed, uses)), _count(filter(_is_exposed, later))
    cured = (_count(exposed) - still) & (_count(later) - still + _count(use for use in uses if use.kind == FORCE))
    first: dict[str, Use] = {}
    for use in sorted(exposed, key=lambda use: min(abs(use.line - hunk.old.start) for hunk in file.hunks)):
        if use.receiver and _name(use) in cured:
            first.setdefault(use.receiver.key, use)
    yield from first.values()


def _is_exposed(use: Use) -> bool:
    if not use.receiver or use.is_on_this or any(scope.catches for scope in use.scope):
        return False
    return use.kind == CAST or use.dereferences(use.receiver)


def _name(use: Use) -> tuple[str, str]:
    value = use.receiver
    return use.name, (value.origin.name if value.origin else value.name) if value else ""


def _count(uses: Iterable[Use]) -> Counter[tuple[str, str]]:
    return Counter(map(_name, uses))
