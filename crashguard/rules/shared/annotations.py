"""The arguments of annotations, by name."""

from collections.abc import Sequence

from crashguard.code.flow.file import FileFlow
from crashguard.code.flow.value import Value
from crashguard.code.syntax.tree import ClassTree, Definition

Arguments = dict[str, list[Value]]  # an array is its elements, and any other value a list of one


def arguments(flow: FileFlow, owner: str, declared: Definition | ClassTree, name: str, *order: str) -> Arguments | None:
    """None without such an annotation. `order` names the positional ones, of which the last takes the rest."""
    for call, value in flow.annotations(owner, declared, name):
        return _by_name(call.labels, value.operands, order)
    return None


def nested(value: Value, *order: str) -> Arguments:
    """Those of an annotation that is an argument of another."""
    return _by_name(value.origin.labels, value.origin.arguments, order) if value.origin else {}


def _by_name(labels: Sequence[str], values: Sequence[Value], order: Sequence[str]) -> Arguments:
    found: Arguments = {}
    for position, value in enumerate(values):
        label = (labels[position] if labels else "") or (order[min(position, len(order) - 1)] if order else "value")
        found.setdefault(label, []).extend(_elements(value))
    return found


def _elements(value: Value) -> Sequence[Value]:
    if value.form == "*":
        return _elements(value.operands[0])
    if value.origin and value.origin.name in ("arrayOf", "emptyArray"):
        return value.origin.arguments
    return value.operands if value.form == "array" else [value]


def constant(given: Arguments, name: str, default: object) -> object:
    """None if it is given, and cannot be worked out."""
    return given[name][0].constant if given.get(name) else default
