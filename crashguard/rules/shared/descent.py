"""What a call of one of the app's functions in another file goes on to do, on the same thread."""

from collections.abc import Callable, Iterable, Iterator

from crashguard.code.flow.circumstances import starts, timing_of
from crashguard.code.flow.moments import MAIN, SAME
from crashguard.code.flow.scope import Scope
from crashguard.code.flow.use import CALL, Use
from crashguard.code.names.file_names import FileNames
from crashguard.code.names.program import Program
from crashguard.findings.changed_code import Code
from crashguard.findings.context import remembered
from crashguard.rules.shared.bodies import body_of
from crashguard.rules.shared.lifecycle import ACTIVITY, FRAGMENTS
from crashguard.rules.shared.surroundings import running_scope
from crashguard.symbols import Member

_SCREENS = (ACTIVITY, *FRAGMENTS, "androidx.lifecycle.ViewModel")
_MAX_DEPTH = 3
_MAX_FIELDS = 12
_MAX_LINES = 80
_PARAMETERS = Member._fields.index("parameters")


@remembered
def _calls_elsewhere(code: Code) -> dict[Scope, list[Use]]:
    """Those of functions in other files, from code that names its thread or belongs to a screen."""
    found: dict[Scope, list[Use]] = {}
    for use in code.uses:
        member = use.member
        if use.kind == CALL and member and member.key and code.program.file_of(member) is not code.flow.names:
            found.setdefault(running_scope(use), []).append(use)
    return {runner: calls for runner, calls in found.items() if _named_thread(calls[0]) or calls[0].is_in(*_SCREENS)}


def _named_thread(use: Use) -> str:
    """As far as it can be told without the callers of its function."""
    timings = (timing_of(use, scope) for scope in use.scope if _is_called(scope.kind, scope.inline))
    return next((known.thread for known in timings if known and known.thread != SAME), "")


class Descent:
    """Only the files that import one of `packages` are read, and with `by_fields` those that hold an object of one."""

    def __init__(self, is_sought: Callable[[Use], bool], packages: tuple[str, ...], by_fields: bool = False) -> None:
        self._is_sought, self._packages, self._by_fields = is_sought, packages, by_fields
        self._found: dict[int, Use | None] = {}
        self._promising: dict[str, bool] = {}

    def from_thread(self, code: Code, thread: str) -> Iterator[tuple[Use, Use]]:
        """Each call that is made on the thread, with what it reaches. Its callers are looked at last."""
        for calls in _calls_elsewhere(code).values():
            if _named_thread(calls[0]) in (thread, ""):
                promising = (call for call in calls if call.member and self._may_reach(code.program, call.member))
                for call in promising:
                    if thread not in call.threads:
                        break
                    if reached := self.reached_by(call):
                        yield call, reached

    def on_main_thread(self, code: Code, direct: Iterable[Use], exception: str) -> Iterator[tuple[Use, Use, Scope]]:
        """For each function its first such call, with what that reaches, and the code that decides the thread."""
        calls, seen = [*((use, use) for use in direct), *self.from_thread(code, MAIN)], set()
        for call, inner in sorted(calls, key=lambda pair: pair[0].order):
            start = next((scope for scope, known in starts(call) if known.thread == MAIN), None)
            if start and call.function not in seen and not call.is_caught(exception):
                seen.add(call.function)
                yield call, inner, start

    def reached_by(self, call: Use, depth: int = 1) -> Use | None:
        member = call.member
        if not member or not member.key or call.kind != CALL or "abstract" in member.modifiers or depth > _MAX_DEPTH:
            return None
        if member.key not in self._found:
            self._found[member.key] = None
            uses = [use for use in self._uses_of(call, member) if not use.state.dead and _is_in_place(use)]
            found = next(filter(self._is_sought, uses), None)
            deeper = (self.reached_by(use, depth + 1) for use in uses if not _may_be_diverted(use))
            self._found[member.key] = found or next(filter(None, deeper), None)
        return self._found[member.key]

    def _uses_of(self, call: Use, member: Member) -> list[Use]:
        program = call.file.program
        definition = program.definition(member) if self._may_reach(program, member) else None
        body = body_of(call.file.analysis, member) if definition and len(definition.lines) <= _MAX_LINES else None
        return body.uses if body else []

    def _may_reach(self, program: Program, member: Member) -> bool:
        home, owner = program.file_of(member), member.owner
        if not home or "abstract" in member.modifiers:
            return False
        key = f"{home.path} {owner}"
        if key not in self._promising:
            holds_data = self._by_fields and not program.is_a(owner, ACTIVITY, *FRAGMENTS, "android.view.View")
            homes = _homes_of_fields(program, home, owner) if holds_data else ()
            self._promising[key] = self._imports(home) or any(map(self._imports, homes))
        return self._promising[key]

    def _imports(self, home: FileNames) -> bool:
        return any(name.startswith(self._packages) for names in home.summary.imports.values() for name in names)


def _homes_of_fields(program: Program, home: FileNames, owner: str) -> Iterator[FileNames]:
    rows = home.summary.members(owner[len(home.prefix) :])
    members = (each for name in rows if rows[name][0][_PARAMETERS] is None for each in program.declared(owner, name))
    types = [member.type.name for member in members if member.parameters is None and member.type]
    own = [name for name in dict.fromkeys(types) if "." in name and not name.startswith(("java", "kotlin", "android"))]
    return filter(None, (program.home_of(name, home.path) for name in own[:_MAX_FIELDS]))


def _is_called(kind: str, is_inline: bool) -> bool:
    return kind in ("lambda", "object", "function") and not is_inline


def _is_in_place(use: Use) -> bool:
    inner = [scope for scope in use.scope if _is_called(scope.kind, scope.inline)][:-1]
    return all((known := timing_of(use, scope)) and known.thread == SAME for scope in inner)


def _may_be_diverted(use: Use) -> bool:
    """By a catch, or by a test that may be of the thread or of a cache."""
    return use.tests is not None or any(scope.catches or scope.name == "runCatching" for scope in use.scope)
