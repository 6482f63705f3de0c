"""Where one value would throw if it were null, also within the app's functions that it is handed to."""

from crashguard.code.flow.definitions import Function
from crashguard.code.flow.use import CALL, Use
from crashguard.code.flow.value import Value
from crashguard.rules.shared.dereferences import NULL_POINTER, throws_on

_MAX_DEPTH = 2


def first_throw(value: Value, depth: int = 0) -> Use | None:
    """For a function of another file, it is the call."""
    for use in value.uses:
        if use.state.dead:
            continue
        found = use if throws_on(use, value) else _within(use, value, depth)
        if found:
            return None if use.is_caught(NULL_POINTER) else found
    return None


def _within(call: Use, value: Value, depth: int) -> Use | None:
    if depth >= _MAX_DEPTH or call.kind != CALL or call.rivals or not (call.member and call.member.key):
        return None
    taker = next((p for p, given in zip(call.parameters, call.arguments, strict=False) if given.key == value.key), None)
    if taker is None or taker.variadic or taker.type.nullable or call.is_null(value) is False:
        return None
    function = called(call)
    parameter = (
        next((each for each in function.scope.parameters if each.name == taker.name), None) if function else None
    )
    inner = first_throw(parameter, depth + 1) if parameter else None
    if inner is None or inner.scope.nearest("if", "switch", "catch", "lambda", "object"):
        return None
    return inner if inner.file is call.file else call


def called(call: Use) -> Function | None:
    """The flow of the app's function that a call names."""
    member, program = call.member, call.file.program
    home, definition = (program.file_of(member), program.definition(member)) if member else (None, None)
    if not home or not definition or not definition.body:
        return None
    flow = call.file.analysis.file(home.path)
    return next(
        (flow.function(i) for i, (_, each) in enumerate(flow.syntax.all_definitions) if each is definition), None
    )
