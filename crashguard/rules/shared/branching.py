"""On what it depends whether a use is reached."""

from collections.abc import Iterator
from itertools import islice, takewhile

from crashguard.code.flow.scope import Scope
from crashguard.code.flow.state import NULL, TRUTH
from crashguard.code.flow.use import JUMP, Use
from crashguard.code.flow.value import Value
from crashguard.rules.shared.surroundings import neighbours, running_scope

_MAX_TESTS = 20


def branches(use: Use) -> list[Scope]:
    """Those around it in its function, innermost first, with a `try` and the lambda of `?.let` or `forEach`."""
    return [scope for scope in takewhile(lambda each: not each.member, use.scope) if _is_branch(scope)]


def _is_branch(scope: Scope) -> bool:
    if scope.inline:
        return any(call.safe or (call.member and call.member.owner != "kotlin") for call in scope.calls)
    return scope.kind in ("if", "switch", "loop", "catch") or bool(scope.catches)


def returns_before(use: Use) -> list[Use]:
    """Those by which its function can end without it."""
    own, inside = running_scope(use), branches(use)
    jumps = (each for each in neighbours(use) if each.kind == JUMP and each.name == "return" and each.order < use.order)
    return [
        jump
        for jump in jumps
        if running_scope(jump) is own and not any(a.at is b.at and a is not b for a in branches(jump) for b in inside)
    ]


def deciding(use: Use) -> Iterator[Value]:
    """The conditions of its function that may keep it from running."""
    if use.tests is None:
        return
    around, facts = (
        [*branches(use), *(each for jump in returns_before(use) for each in branches(jump))],
        use.state.facts,
    )
    yield from (scope.value for scope in around if scope.value and scope.kind != "lambda")
    is_default = any(scope.value is None and scope.kind in ("if", "switch") for scope in around)
    for condition in islice(use.conditions(), _MAX_TESTS):
        parts = (condition, *condition.operands)
        if (
            is_default
            or any((kind, part.key) in facts for part in parts for kind in (TRUTH, NULL))
            or any(part.origin and part.origin.line == use.line for part in parts)
        ):
            yield condition


def asks_own_state(use: Use) -> bool:
    """Whether it depends on something that the app keeps, which may well stand for "it is set up"."""
    origins = (value.origin for condition in deciding(use) for value in condition.ingredients() if value.origin)
    return any(_is_state(origin) for origin in origins)


def _is_state(use: Use) -> bool:
    member = use.member
    if member and ("const" in member.modifiers or member.modifiers >= {"static", "final"}):
        return False
    if member is None or member.key:
        return True
    return use.is_on_this and use.name not in ("getIntent", "getArguments", "requireArguments")
