"""Where a result that may be null is first used as if it were not."""

from collections.abc import Iterable, Iterator

from crashguard.code.flow.state import State
from crashguard.code.flow.use import CALL, CAST, FORCE, ITERATE, JUMP, WRITE, Use
from crashguard.code.flow.value import EITHER, Value
from crashguard.findings.changed_code import Code
from crashguard.findings.context import remembered
from crashguard.rules.shared.null_arguments import needed_places
from crashguard.rules.shared.null_tests import is_vouched_for
from crashguard.symbols import PRIMITIVES, Member, Type

NULL_POINTER = "java.lang.NullPointerException"
ASSERTS = {
    "requireNonNull": NULL_POINTER,
    "requireNotNull": "java.lang.IllegalArgumentException",
    "checkNotNull": "java.lang.IllegalStateException",
}
_TAKE_NULL = ("toString", "hashCode", "equals")  # Kotlin has extensions of these names for nullable types
_MAX_STEPS = 30


def dereferenced(code: Code, sources: Iterable[Use]) -> Iterator[tuple[Use, Use]]:
    """Those of these calls and reads whose null would throw, each with the first use at which it does."""
    found = []
    for source in dict.fromkeys(sources):
        for use, value in _arrivals(code).get(source, ()):
            if throws_on(use, value) and any(root.origin is source for root, _ in roots(value, use.state)):
                if not use.is_caught(ASSERTS.get(use.name, NULL_POINTER)) and not is_vouched_for(use, value):
                    found.append((source, use))
                break
    return iter(sorted(found, key=lambda pair: pair[1].order))


def throws_on(use: Use, value: Value) -> bool:
    """Whether the use throws if this input of it is null, and nothing has shown that it is not."""
    return any(each.key == value.key for each in needed(use)) and use.is_null(value) is not False


def needed(use: Use) -> Iterator[Value]:
    """The inputs with which it throws if they are null, whatever the code has checked."""
    if use.receiver and use.receiver.null is not False and not use.safe and _needs_receiver(use):
        yield use.receiver
    if any(argument.null is not False for argument in use.arguments):
        yield from (each for each in _needed_arguments(use) if each.null is not False and not _is_proven(use, each))


def _is_proven(use: Use, argument: Value) -> bool:
    """Kotlin's compiler lets what Kotlin declares nullable pass only after a test, which the flow may have missed."""
    if not use.file.is_kotlin or not (argument.type and argument.type.nullable) or use.name in ASSERTS:
        return False
    member = argument.origin.member if argument.origin else None
    is_declared = member is None or member.owner.startswith("kotlin") or _is_kotlins(use, member)
    return is_declared and not (use.kind == CALL and needed_places(use))


def _needs_receiver(use: Use) -> bool:
    member = use.member
    if use.kind == CAST:
        return _refuses_null(use.result.type, use.file.is_kotlin)
    if use.file.is_kotlin and use.name in _TAKE_NULL:
        return False
    if member is None:  # in Kotlin, it may be a library's extension that takes null
        return not use.file.is_kotlin or use.kind in (FORCE, ITERATE, "need")
    if member.receiver:
        return _refuses_null(member.receiver, is_checked=True)
    return "static" not in member.modifiers


def _needed_arguments(use: Use) -> Iterator[Value]:
    member, arguments = use.member, use.arguments
    if use.kind == JUMP:
        function = next((scope for scope in use.scope if scope.member or scope.kind == "lambda"), use.scope).member
        if use.name == "throw" or (function and _refuses_null(function.type, use.file.is_kotlin)):
            yield arguments[0]
    elif use.kind == WRITE:
        if member and _refuses_null(member.type, _is_kotlins(use, member)):
            yield arguments[0]
    elif use.kind == CALL:
        if not (member and member.key):
            places = (0,) if use.name in ASSERTS else needed_places(use)
            yield from (arguments[place] for place in places)
        # Kotlin checks what it passes to any parameter that is declared not null, and what Java passes to its own.
        is_checked = bool(member) and (use.file.is_kotlin or _is_kotlins(use, member))
        for parameter, argument in zip(use.parameters if not use.rivals else (), arguments, strict=False):
            if _refuses_null(parameter.type, is_checked):
                yield argument


def _is_kotlins(use: Use, member: Member | None) -> bool:
    home = member and use.file.program.file_of(member)
    return bool(home and home.is_kotlin)


def _refuses_null(known: Type | None, is_checked: bool) -> bool:
    if known is None or known.nullable:
        return False
    # A name without a dot is a type variable, as that of `let` is.
    return known.name in PRIMITIVES or (is_checked and known.nullable is False and "." in known.name)


@remembered
def _arrivals(code: Code) -> dict[Use, list[tuple[Use, Value]]]:
    """For each call and read, the uses that its result reaches as an input, in order."""
    found: dict[Use, list[tuple[Use, Value]]] = {}
    for use in code.uses:
        for value in use.inputs:
            if value.null is not False and (value.origin or value.operands):
                for root, _ in roots(value, None):
                    if root.origin:
                        found.setdefault(root.origin, []).append((use, value))
    return found


def roots(value: Value, state: State | None) -> Iterator[tuple[Value, State | None]]:
    """The values whose null would arrive as this one, each with what held on its way if that is one of several."""
    pending: list[tuple[Value, State | None]] = [(value, None)]
    for _ in range(_MAX_STEPS):
        if not pending:
            return
        value, way = pending.pop()
        if value.null is False or (state and state.is_null(value) is False):
            continue
        if value.form == EITHER:
            ways = zip(value.operands, value.ways, strict=False)
            pending += [(each, its) for each, its in ways if its.is_null(each) is not False]
        elif value.form == "?:":
            pending.append((value.operands[1], way))
        elif value.form == "?.":
            pending += [(each, way) for each in value.operands]
        else:
            yield value, way
            if value.form == "as?":
                pending.append((value.operands[0], way))
            elif value.origin and value.origin.safe and value.origin.receiver:
                pending.append((value.origin.receiver, way))
