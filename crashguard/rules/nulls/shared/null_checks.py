"""Where a function compares values with null, in any spelling."""

from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from crashguard.code.flow.definitions import Function
from crashguard.code.flow.scope import Scope
from crashguard.code.flow.state import NULL, TRUTH, State
from crashguard.code.flow.use import JUMP, Use
from crashguard.code.flow.value import Value
from crashguard.code.syntax.tree import line_of
from crashguard.findings.changed_code import Code
from crashguard.findings.context import remembered
from crashguard.rules.nulls.shared.null_suspects import Suspect
from crashguard.rules.shared.null_tests import CHECKING, checked_by


class Check(NamedTuple):
    value: Value
    condition: Value
    before: State
    following: Use  # the first thing that the function does after it
    line: int


def checks_in(code: Code, function: Function) -> dict[str, list[Check]]:
    """In order, by the key of the value."""
    known = _known(code)
    if id(function) not in known:
        found: dict[str, list[Check]] = {}
        for check in _checks(function):
            found.setdefault(check.value.key, []).append(check)
        known[id(function)] = function, found
    return known[id(function)][1]


def checks_around(code: Code, suspect: Suspect) -> list[Check]:
    """Of its value, without those in another listener or another case."""
    checks = checks_in(code, suspect.function).get(suspect.root.key, ())
    return [check for check in checks if all(scope in suspect.use.scope for scope in _fences(check))]


def is_contradicted(code: Code, suspect: Suspect) -> bool:
    """Whether the function has checked the value before, which says more than where it comes from."""
    return not suspect.way and any(each.following.order <= suspect.use.order for each in checks_around(code, suspect))


def _fences(check: Check) -> Iterator[Scope]:
    scopes = (scope for scope in check.following.scope if scope.value is not check.condition)
    return (scope for scope in scopes if scope.kind in ("switch", "function"))


@remembered
def _known(code: Code) -> dict[int, tuple[Function, dict[str, list[Check]]]]:
    return {}


def _checks(function: Function) -> Iterator[Check]:
    last: Use | None = None
    for use in function.uses:
        conditions = []
        if use.tests is not (last and last.tests):
            newest = last and next(last.conditions(), None)
            conditions = list(takewhile(lambda each: each is not newest, use.conditions()))[::-1]  # noqa: B023
        if use.kind == JUMP and use.arguments and use.arguments[0].type_name == "boolean":
            conditions.append(use.arguments[0])
        before = last.state if last else State({})
        for condition in conditions:
            for value in checked_by(condition):
                line = line_of(use.scope.at) if use.scope.value is condition else use.line
                yield Check(value, condition, before, use, last.line if last and value.origin is last else line)
        if use.receiver and (use.name in CHECKING or (use.safe and use.file.is_kotlin and use.kind != "reference")):
            yield Check(use.receiver, use.receiver, before, use, use.line)
        last = use


def is_guarded_since(use: Use, before: State, besides: Value | None = None) -> bool:
    """Whether a later condition has a known outcome here, which may stand for a value being there."""
    facts = use.state.facts
    if any(key[0] == TRUTH and before.facts.get(key) != fact for key, fact in facts.items()):
        return True
    conditions = (condition for condition in use.conditions() if condition is not besides)
    keys = ((NULL, value.key) for condition in conditions for value in checked_by(condition))
    return any(key in facts and before.facts.get(key) != facts[key] for key in keys)
