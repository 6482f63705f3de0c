"""One value on its way through the app's functions: where it would throw if it were null, and who supplies it."""

from collections.abc import Callable

from crashguard.code.flow.use import CALL, Use
from crashguard.code.flow.value import PARAMETER, Value
from crashguard.findings.changed_code import Code, users_of
from crashguard.rules.shared.bodies import parameter_of
from crashguard.rules.shared.dereferences import NULL_POINTER, throws_on
from crashguard.rules.shared.null_tests import is_vouched_for

_MAX_DEPTH = 2


def first_throw(value: Value, depth: int = 0) -> Use | None:
    """For a function of another file, it is the call."""
    for use in value.uses:
        if use.state.dead:
            continue
        found = use if throws_on(use, value) else _within(use, value, depth)
        if found:
            return None if use.is_caught(NULL_POINTER) or is_vouched_for(use, value) else found
    return None


def _within(call: Use, value: Value, depth: int) -> Use | None:
    if depth >= _MAX_DEPTH or call.kind != CALL or call.is_null(value) is False:
        return None
    parameter = parameter_of(call, value)
    inner = (
        first_throw(parameter, depth + 1) if parameter and not (parameter.type and parameter.type.nullable) else None
    )
    if inner is None or inner.scope.nearest("if", "switch", "catch", "lambda", "object"):
        return None
    return inner if inner.file is call.file else call


def is_anyones(value: Value, user: Use) -> bool:
    """Whether it is the parameter of a function that is offered to the rest of the app, and so gets all sorts."""
    function = user.function
    if value.form != PARAMETER or not function or not function.modifiers.isdisjoint(("private", "override")):
        return False
    return all(call.function is function for call in user.file.each_caller(function))


def may_be_given(code: Code, value: Value, user: Use, is_risky: Callable[[Value, Use], object]) -> bool:
    """Whether it is a parameter for which a caller passes such a value, or which has none yet. It searches the app."""
    function = user.function
    if value.form != PARAMETER or not function or "override" in function.modifiers:
        return False
    if "private" in function.modifiers:
        calls = user.file.callers(function)
    else:
        named = (call for users, _ in users_of(code.context, function.name) for call in users.named(function.name))
        calls = [call for call in named if call.member and call.member.owner == function.owner]
    given = [(each, call) for call in calls if call.function is not function and (each := call.argument(value.name))]
    return any(is_risky(*each) for each in given) if given else is_anyones(value, user)
