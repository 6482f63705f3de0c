"""What holds at a use because of the code around it: its lambdas, the app's own wrappers, and its callers in the file.

A guard counts if every known way in has it. A hazard counts if any way in has it.
"""

from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

from crashguard.code.flow import streams, timing
from crashguard.code.flow.conditions import MAX_VALUES
from crashguard.code.flow.scope import Scope
from crashguard.code.flow.state import ANY_VERSION, NULL, TRUTH
from crashguard.code.flow.value import Value
from crashguard.code.syntax.tree import CONSTRUCTOR
from crashguard.symbols import Member

if TYPE_CHECKING:
    from crashguard.code.flow.use import Use

_MAX_DEPTH = 3
_MAX_WAYS = 8
_CATCHING = ("runCatching", "mapCatching", "recoverCatching", "fromCallable", "fromAction", "fromRunnable")


def ways_in(use: Use, scope: Scope, depth: int) -> list[Use]:
    """The calls of a function; for a lambda that the app's own function receives, the places where that one runs it."""
    return list(_ways(use, scope, depth))


def _ways(use: Use, scope: Scope, depth: int) -> Iterator[Use]:
    if depth >= _MAX_DEPTH:
        return
    if scope.kind == "lambda":
        if "runs" not in scope.answers:
            runs = (inner for call in scope.calls for inner in use.file.analysis.runs_of(call, scope.value))
            scope.answers["runs"] = list(islice(runs, _MAX_WAYS))
        yield from scope.answers["runs"]
    elif scope.kind == "function" and (member := scope.member) and "override" not in member.modifiers:
        calls = (call for call in use.file.each_caller(member) if call.function is not member)
        yield from islice((call for call in calls if call.reaches(use)) if _is_default(use) else calls, _MAX_WAYS)


def _is_default(use: Use) -> bool:
    scope = use.scope
    while not scope.default and not scope.member and scope.parent:
        scope = scope.parent
    return bool(scope.default)


def _by_ways[T](question: Callable[..., T], use: Use, scope: Scope, depth: int, *about: object) -> T:
    """Asks about the ways into a scope, which are the same for all its uses but those in a default value."""
    if _is_default(use):
        return question(_ways(use, scope, depth), depth + 1, *about)
    key = (question, depth, *about)
    if key not in scope.answers:
        scope.answers[key] = question(_ways(use, scope, depth), depth + 1, *about)
    return scope.answers[key]  # type: ignore[no-any-return]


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
    indices = use.file.syntax.words.naming(name) if program.is_a(function.owner, "java.lang.Runnable") else ()
    uses = (each for index in indices for each in use.file.function(index).uses)
    made = (each.result for each in uses if each.name == CONSTRUCTOR and each.result.type_name == function.owner)
    return next(filter(None, (timing.of_call(call) for value in made for call in handed_to(value))), None)


def callback(use: Use, depth: int = 0) -> Scope | None:
    for scope in use.scope:
        if scope.kind in ("lambda", "object", "function"):
            if _is_later(use, scope, depth):
                return scope
            if scope.member and (found := _by_ways(_first_callback, use, scope, depth)):
                return found
    return None


def _first_callback(ways: Iterator[Use], depth: int) -> Scope | None:
    return next(filter(None, (callback(way, depth) for way in ways)), None)


def _is_later(use: Use, scope: Scope, depth: int) -> bool:
    if scope.inline or scope.kind not in ("lambda", "object", "function"):
        return False
    if known := timing_of(use, scope):
        return known.later
    return scope.kind == "lambda" and bool(_by_ways(_first_callback, use, scope, max(depth, _MAX_DEPTH - 1)))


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
            found = _by_ways(_all_starts, use, scope, depth)
            is_body = scope.member and scope.member.name in ("run", "call", "onClick", "accept", "onChanged")
            if found or not (scope.inline or (is_body and scope.parent and scope.parent.kind == "object")):
                return found
    return []


def _all_starts(ways: Iterator[Use], depth: int) -> list[tuple[Scope, timing.Timing]]:
    return list(dict.fromkeys(start for way in ways for start in starts(way, depth) if start[1].thread))


def versions(use: Use, depth: int = 0) -> range:
    lowest, highest = use.state.lowest, use.state.highest
    for scope in use.scope:
        if scope.kind in ("lambda", "function") and (allowed := _by_ways(_widest, use, scope, depth)):
            lowest, highest = max(lowest, allowed[0]), min(highest, allowed[1])
    return range(lowest, lowest if use.state.dead else highest + 1)


def _widest(ways: Iterator[Use], depth: int) -> tuple[int, int] | None:
    found = None
    for way in ways:
        each = versions(way, depth)
        lowest, highest = found or (each.start, each.stop - 1)
        if (found := (min(lowest, each.start), max(highest, each.stop - 1))) == (0, ANY_VERSION):
            break
    return found


def is_caught(use: Use, exceptions: tuple[str, ...], depth: int = 0) -> bool:
    is_a = use.file.program.is_a
    for scope in use.scope:
        if scope.catches and any(is_a(exception, *scope.catches) for exception in exceptions):
            return True
        if scope.kind in ("lambda", "function"):
            if any(call.name in _CATCHING for call in scope.calls):
                return True
            if _by_ways(_all_catch, use, scope, depth, exceptions):
                return True
            if scope.member or _is_later(use, scope, depth):
                return False
    return False


def _all_catch(ways: Iterator[Use], depth: int, exceptions: tuple[str, ...]) -> bool:
    first = next(ways, None)
    return first is not None and all(is_caught(way, exceptions, depth) for way in chain([first], ways))


def fact(use: Use, kind: str, key: str, depth: int = 0) -> Any:
    """What is known of a value here, or was known outside the lambdas that run at once, or is known by every caller."""
    facts = use.state.facts
    if (kind, key) in facts or "@" not in key:  # without an epoch, it has this key everywhere
        return facts.get((kind, key))
    for scope in use.scope:
        if scope.parent and scope.parent.epoch != scope.epoch:
            if _is_later(use, scope, depth) or any(_is_later(use, s, depth) for s in use.scope if s.parent is scope):
                return None
            key = key.replace(scope.epoch, scope.parent.epoch)
            if (known := facts.get((kind, key))) is not None:
                return None if known is True and kind == NULL else known  # a listener may run once the field is set
        elif scope.member and scope.epoch in key:
            known = _by_ways(_agreed, use, scope, depth, kind, key, scope.epoch)
            if known is not None:
                return known
    return None


def _agreed(ways: Iterator[Use], depth: int, kind: str, key: str, epoch: str) -> Any:
    agreed = None
    for way in ways:
        known = fact(way, kind, key.replace(epoch, way.scope.epoch), depth)
        if known is None or (known is True and kind == NULL) or agreed not in (None, known):
            return None
        agreed = known
    return agreed


def tested(use: Use, depth: int = 0) -> Iterator[Value]:
    yield from use.file.conditions.before(use)
    for scope in use.scope:
        if scope.member:
            yield from _by_ways(_all_tested, use, scope, depth)


def _all_tested(ways: Iterator[Use], depth: int) -> list[Value]:
    found: dict[Value, None] = {}
    for way in ways:
        found.update(dict.fromkeys(tested(way, depth)))
    return list(found)[: 2 * MAX_VALUES]


def guards(use: Use, matters: Callable[[Use], bool]) -> Iterator[tuple[Use, bool]]:
    for value in tested(use):
        if value.origin and matters(value.origin):
            key = value.key.replace(value.origin.scope.epoch, use.scope.epoch)
            if (truth := fact(use, TRUTH, key)) is not None:
                yield value.origin, truth
            elif (null := fact(use, NULL, key)) is not None:
                yield value.origin, not null
