"""The loops around a use, and whether one goes on after it."""

from collections.abc import Iterator

from crashguard.code.flow.scope import Scope
from crashguard.code.flow.use import JUMP, Use
from crashguard.code.flow.value import Value
from crashguard.code.syntax.tree import Jump
from crashguard.rules.shared.accesses import nodes_around
from crashguard.rules.shared.surroundings import neighbours

_EACH = ("forEach", "forEachIndexed", "onEach", "map", "mapNotNull", "mapIndexed", "filter", "flatMap")


def loops_around(use: Use) -> Iterator[tuple[Scope, Value]]:
    """Each with what it goes through, as far out as the code runs at once."""
    for scope in use.scope:
        each = next((call for call in scope.calls if call.name in _EACH), None)
        if scope.member or (scope.kind == "lambda" and not scope.inline and not (each and each.name == "forEach")):
            return
        if (
            iterated := each.receiver
            if each
            else (scope.value or _behind_iterator(use, scope))
            if scope.kind == "loop"
            else None
        ):
            yield scope, iterated


def _behind_iterator(use: Use, loop: Scope) -> Value | None:
    for test in (condition.origin for condition in use.conditions()):
        made = (
            test.receiver.origin if test and test.name == "hasNext" and test.scope is loop and test.receiver else None
        )
        if made and made.name in ("iterator", "listIterator"):
            return made.receiver
    return None


def leaves(use: Use, loop: Scope) -> bool:
    """Whether the loop surely ends before it takes another element."""
    around = [scope for scope in use.scope if loop in scope]
    later = (each for each in neighbours(use) if each.kind == JUMP and each.order > use.order and each.scope in around)
    jumps = [each for each in later if each.name in ("break", "return", "throw")]
    if loop.kind == "loop" or not jumps:
        return bool(jumps)
    own = [node.at for node in nodes_around(use) if isinstance(node, Jump) and node.label == loop.name]
    return any(jump.name == "throw" or (use.file.is_kotlin and all(jump.at is not at for at in own)) for jump in jumps)
