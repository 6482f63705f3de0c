from collections.abc import Iterator

from crashguard.code.flow.use import CALL, Use
from crashguard.code.flow.value import Value
from crashguard.code.syntax.tree import CONSTRUCTOR
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import Rule
from crashguard.symbols import ARRAY

_CONTAINERS = ("java.lang.Iterable", "kotlin.sequences.Sequence", ARRAY)
_TAKERS = ("first", "last", "single", "getFirst", "getLast")
_SAME_SIZE = ("map", "sorted", "sortedBy", "sortedByDescending", "sortedWith", "reversed", "toList", "toMutableList")
_NEVER_EMPTY = ("split", "lines", "listOf", "mutableListOf", "arrayListOf", "arrayOf", "setOf", "asList", "of")
_NEVER_EMPTY_TOO = ("singletonList", "values", "getStackTrace", "getValue", "get", "plus", "ifEmpty", "getGroupValues")
_EXCEPTIONS = ("java.util.NoSuchElementException", "java.lang.IndexOutOfBoundsException")
_MAX_DEPTH = 2


def find(code: Code) -> Iterator[tuple[Use, str]]:
    at_zero = (use for use in code.calls("java.util.List", "get") if use.arguments and use.arguments[0].constant == 0)
    for use in (*code.calls(_CONTAINERS, *_TAKERS), *at_zero):
        container = use.receiver
        is_search = use.name != "get" and bool(use.arguments)
        if not container or not (is_search or _may_be_empty(container, 0)):
            continue
        if not _is_looked_at(use, container) and not use.is_caught(*_EXCEPTIONS):
            yield use, f"`{use.name}` may find no element"


def _may_be_empty(container: Value, depth: int) -> bool:
    """Whether it is the answer to a search or a query. What a field or parameter holds is its owner's to know."""
    made = container.origin
    if not made or made.kind != CALL or not made.member or made.name in _NEVER_EMPTY + _NEVER_EMPTY_TOO:
        return False
    if made.name == CONSTRUCTOR:
        return depth > 0 and not made.arguments
    if not made.member.key:
        return _may_be_empty(made.receiver, depth) if made.name in _SAME_SIZE and made.receiver else True
    if "abstract" in made.member.modifiers:
        return bool(made.arguments)
    result = made.file.analysis.result_of(made.member) if depth < _MAX_DEPTH else None
    return result is not None and any(_may_be_empty(each, depth + 1) for each in result.alternatives())


def _is_looked_at(use: Use, container: Value) -> bool:
    """Whether a condition has asked about its content, or that of what it was made from."""
    keys = {container.key}
    while container.origin and container.origin.receiver and container.origin.is_on(*_CONTAINERS):
        container = container.origin.receiver
        keys.add(container.key)
    if any(each.name == "add" and each.order < use.order for each in container.uses):
        return True
    asked = (
        value.origin.inputs if value.origin else value.operands if value.form == "in" else () for value in use.tested()
    )
    return any(each.key in keys for inputs in asked for each in inputs)


RULE = Rule(
    name="unchecked-first",
    severity="warning",
    exception="NoSuchElementException or IndexOutOfBoundsException",
    about="The first, last or only element is taken from a search or a list that may have none.",
    cure="Use the OrNull form, or check that there is one.",
    in_code=find,
)
