from collections.abc import Iterator
from itertools import takewhile

from crashguard.code.flow import coroutines
from crashguard.code.flow.moments import BACKGROUND
from crashguard.code.flow.scope import Scope
from crashguard.code.flow.streams import downstream
from crashguard.code.flow.use import CALL, Use
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import Claim, Rule
from crashguard.rules.shared.surroundings import neighbours


def find(code: Code) -> Iterator[Claim]:
    for call in code.calls(coroutines.FLOWS, "callbackFlow"):
        inside = [use for use in neighbours(call) if any(call in scope.calls for scope in use.scope)]
        if inside and not any(map(_may_keep_open_or_close, inside)) and not _is_handled(call):
            yield call, "The block of `callbackFlow` ends without `awaitClose`, while its channel is open"
    for call in code.calls(f"{coroutines.FLOWS}.FlowCollector", "emit", "emitAll"):
        builder = next((scope for scope in call.scope if scope.kind == "lambda" and scope.name == "flow"), None)
        if builder and not call.explicit and (other := _context_left(call, builder)):
            yield call, f"`flow` emits from within `{other}`, which is not the context that collects it"


def _may_keep_open_or_close(use: Use) -> bool:
    if use.kind != CALL:
        return False
    if use.member is None:
        return not use.explicit
    is_handed_on = use.member.key and any(each.type_name.endswith("ProducerScope") for each in use.inputs)
    is_waiting = "suspend" in use.member.modifiers and use.name != "send"
    return bool(is_handed_on) or is_waiting or use.name in ("close", "cancel")


def _is_handled(builder: Use) -> bool:
    return any(step.name in ("catch", "retry", "retryWhen") for step in downstream(builder))


def _context_left(emit: Use, builder: Scope) -> str:
    """`withContext` is harmless if the flow runs on that dispatcher already."""
    if any(map(_is_handled, builder.calls)) or any(scope.catches for scope in emit.scope):
        return ""
    is_moved = any(step.name == "flowOn" for call in builder.calls for step in downstream(call))
    for scope in takewhile(lambda scope: scope is not builder, emit.scope):
        for call in scope.calls:
            known = coroutines.of_call(call)
            if known and call.name in ("launch", "async"):
                return call.name
            if known and call.name == "withContext" and known.thread == BACKGROUND and not is_moved:
                return call.name
    return ""


RULE = Rule(
    name="broken-flow",
    severity="warning",
    exception="IllegalStateException",
    about="A `flow` block emits from another coroutine or dispatcher, or a `callbackFlow` block lacks `awaitClose`.",
    cure="Use flowOn or channelFlow to change the context, and end a callbackFlow with awaitClose.",
    in_code=find,
)
