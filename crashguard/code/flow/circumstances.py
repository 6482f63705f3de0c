"""What holds at a use because of the code around it: its lambdas, the app's own wrappers, and its callers in the file.

A guard counts if every known way in has it. A hazard counts if any way in has it.
"""

from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any

from crashguard.code.flow import streams, timing
from crashguard.code.flow.scope import Scope
from crashguard.code.flow.state import NULL, TRUTH
from crashguard.code.flow.value import Value
from crashguard.code.syntax.tree import CONSTRUCTOR
from crashguard.symbols import Member

if TYPE_CHECKING:
    from crashguard.code.flow.use import Use

_MAX_DEPTH = 3
_MAX_WAYS = 8
_MAX_TESTS = 100
_CATCHING = ("runCatching", "mapCatching", "recoverCatching", "fromCallable", "fromAction", "fromRunnable")


def ways_in(use: Use, scope: Scope, depth: int) -> list[Use]:
    """The calls of a function; for a lambda that the app's own function receives, the places where that one runs it."""
    if depth >= _MAX_DEPTH:
        return []
    if scope.kind == "lambda":
        return [inner for call in scope.calls for inner in use.file.analysis.runs_of(call, scope.value)][:_MAX_WAYS]
    if scope.kind != "function" or not scope.member or "override" in scope.member.modifiers:
        return []
    return [call for call in use.file.callers(scope.member) if call.function is not scope.member][:_MAX_WAYS]


def takers(use: Use, scope: Scope) -> list[Use]:
    """The calls that are handed a lambda or object: at once, through a variable, or through a field of the file."""
    if scope.kind not in ("lambda", "object"):
        return []
    # Kotlin's `Runnable { }` is its lambda.
    calls = [call for call in scope.calls if not _only_wraps(call)]
    if calls:
        return [call for call in calls if call.kind != "write"] or _takers_of_field(use, calls[0].member)
    return _takers_of_field(use, scope.parent.member) if scope.parent and scope.parent.kind == "field" else []


def _reposts(use: Use, scope: Scope) -> list[Use]:
    """Where a runnable queues itself again."""
    is_runnable = scope.kind == "object" and use.file.program.is_a(scope.owner, "java.lang.Runnable")
    calls = use.file.uses_named("postDelayed") if is_runnable else ()
    return [call for call in calls if any(a.form == "this" and a.type_name == scope.owner for a in call.arguments)]


def _only_wraps(call: Use) -> bool:
    return call.name == CONSTRUCTOR and [each.type.name for each in call.parameters] == [call.result.type_name]


def _takers_of_field(use: Use, field: Member | None) -> list[Use]:
    if not field or use.file.program.file_of(field) is not use.file.names:
        return []
    return [
        call for read in use.file.callers(field)[:_MAX_WAYS] if read.kind != "write" for call in handed_to(read.result)
    ]


def handed_to(value: Value) -> list[Use]:
    return [use for use in value.uses if use.kind == "call" and any(each.key == value.key for each in use.arguments)]


def timing_of(use: Use, scope: Scope) -> timing.Timing | None:
    """When and where the platform runs a function, lambda or object that lies around the use."""
    if scope.timing is ...:
        scope.timing = None
        if scope.member:
            scope.timing = timing.of_callback(use.file.program, scope.member) or _as_runnable(use, scope.member)
        elif not scope.inline:
            calls = [*takers(use, scope), *_reposts(use, scope)]
            known = [each for call in calls if (each := timing.of_call(call))]
            scope.timing = max(known, key=lambda each: each.slow, default=None)
            if scope.timing and scope.timing.catches and any(_is_error_handler(scope, call) for call in calls):
                scope.timing = scope.timing._replace(catches=False)
    return scope.timing


def _is_error_handler(scope: Scope, call: Use) -> bool:
    return call.name in streams.ENDS and any(scope.value and each.key == scope.value.key for each in call.arguments[1:])


def _as_runnable(use: Use, function: Member) -> timing.Timing | None:
    """For `run` of a named class, by where the file hands its instances."""
    program = use.file.program
    if function.name != "run" or function.owner in program.local_classes:
        return None
    name = function.owner.rpartition(".")[2]
    texts = use.file.syntax.all_definitions if program.is_a(function.owner, "java.lang.Runnable") else ()
    uses = (each for i, (_, d) in enumerate(texts) if name in d.at.text() for each in use.file.function(i).uses)
    made = (each.result for each in uses if each.name == CONSTRUCTOR and each.result.type_name == function.owner)
    return next(filter(None, (timing.of_call(call) for value in made for call in handed_to(value))), None)


def callback(use: Use, depth: int = 0) -> Scope | None:
    for scope in use.scope:
        if scope.kind in ("lambda", "object", "function"):
            if _is_later(use, scope, depth):
                return scope
            if scope.member and (found := next(filter(None, _callbacks(use, scope, depth)), None)):
                return found
    return None


def _callbacks(use: Use, scope: Scope, depth: int) -> Iterator[Scope | None]:
    return (callback(way, depth + 1) for way in ways_in(use, scope, depth))


def _is_later(use: Use, scope: Scope, depth: int) -> bool:
    if scope.inline or scope.kind not in ("lambda", "object", "function"):
        return False
    if known := timing_of(use, scope):
        return known.later
    return scope.kind == "lambda" and any(_callbacks(use, scope, max(depth, _MAX_DEPTH - 1)))


def threads(use: Use) -> set[str]:
    return {known.thread for _, known in starts(use)} - {""}


def starts(use: Use, depth: int = 0) -> list[tuple[Scope, timing.Timing]]:
    """For each way to it, the function or lambda that decides its thread."""
    for scope in use.scope:
        if scope.kind in ("lambda", "object", "function"):
            if known := timing_of(use, scope):
                if known.thread == timing.SAME:
                    continue
                return [(scope, known)]
            ways = ways_in(use, scope, depth)
            found = [start for way in ways for start in starts(way, depth + 1) if start[1].thread]
            is_body = scope.member and scope.member.name in ("run", "call", "onClick", "accept", "onChanged")
            if found or not (scope.inline or (is_body and scope.parent and scope.parent.kind == "object")):
                return found
    return []


def versions(use: Use, depth: int = 0) -> range:
    lowest, highest = use.state.lowest, use.state.highest
    for scope in use.scope:
        if ways := [versions(way, depth + 1) for way in ways_in(use, scope, depth)]:
            lowest, highest = (
                max(lowest, min(way.start for way in ways)),
                min(highest, max(way.stop for way in ways) - 1),
            )
    return range(lowest, lowest if use.state.dead else highest + 1)


def is_caught(use: Use, exceptions: tuple[str, ...], depth: int = 0) -> bool:
    is_a = use.file.program.is_a
    for scope in use.scope:
        if scope.catches and any(is_a(exception, *scope.catches) for exception in exceptions):
            return True
        if scope.kind in ("lambda", "function"):
            if any(call.name in _CATCHING for call in scope.calls):
                return True
            if (ways := ways_in(use, scope, depth)) and all(is_caught(way, exceptions, depth + 1) for way in ways):
                return True
            if scope.member or _is_later(use, scope, depth):
                return False
    return False


def fact(use: Use, kind: str, key: str, depth: int = 0) -> Any:
    """What is known of a value here, or was known outside the lambdas that run at once, or is known by every caller."""
    facts = use.state.facts
    for scope in use.scope:
        if (kind, key) in facts:
            return facts[kind, key]
        if scope.parent and scope.parent.epoch != scope.epoch:
            if _is_later(use, scope, depth) or any(_is_later(use, s, depth) for s in use.scope if s.parent is scope):
                return None
            key = key.replace(scope.epoch, scope.parent.epoch)
            if facts.get((kind, key)) is True and kind == NULL:
                return None  # a listener may well run once the field is set
        elif scope.member and scope.epoch in key and (ways := ways_in(use, scope, depth)):
            known = {fact(way, kind, key.replace(scope.epoch, way.scope.epoch), depth + 1) for way in ways}
            if len(known) == 1 and (known != {True} or kind != NULL) and known != {None}:
                return known.pop()
    return None


def _around(use: Use, depth: int = 0) -> Iterator[Use]:
    """The use, and the calls that lead to its function."""
    yield use
    for scope in use.scope:
        for way in ways_in(use, scope, depth) if scope.member else ():
            yield from _around(way, depth + 1)


def tested(use: Use) -> Iterator[Value]:
    conditions = (condition for each in _around(use) for condition in islice(each.conditions(), _MAX_TESTS))
    for condition in conditions:
        for value in condition.ingredients():
            yield value
            if helper := use.file.analysis.expand(value):
                yield from helper.ingredients()


def guards(use: Use) -> Iterator[tuple[Use, bool]]:
    for value in tested(use):
        if value.origin:
            key = value.key.replace(value.origin.scope.epoch, use.scope.epoch)
            if (truth := fact(use, TRUTH, key)) is not None:
                yield value.origin, truth
            elif (null := fact(use, NULL, key)) is not None:
                yield value.origin, not null
