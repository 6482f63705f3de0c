"""The operators of a Flow or an Rx stream."""

from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.code.flow.value import Value

FLOW, RX = "kotlinx.coroutines.flow", ("io.reactivex.", "rx.")
_RECOVERING = ("catch", "retry", "onError", "onException", "materialize", "compose", "lift", "stateIn", "shareIn")
_MAX_CHAIN = 25


def is_stream(value: Value) -> bool:
    return value.type_name.startswith((f"{FLOW}.Flow", *RX))


def upstream(stream: Value) -> Iterator[Use]:
    """The calls that made it, the last first."""
    made = stream.origin
    for _ in range(_MAX_CHAIN):
        if made is None:
            return
        yield made
        made = made.receiver.origin if made.receiver and (is_stream(made.receiver) or not made.member) else None


def recovers(operator: Use) -> bool:
    """An operator that is not known may do so."""
    if operator.member and operator.member.key:
        return bool(operator.member.receiver and operator.receiver and is_stream(operator.receiver))
    return operator.name.startswith(_RECOVERING)
