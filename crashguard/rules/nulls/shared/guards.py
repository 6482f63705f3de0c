"""What a condition or a catch protects, and whether that is still protected in another version of the code."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from crashguard.code.flow.definitions import Function
from crashguard.code.flow.use import CALL, FORCE, JUMP, Use
from crashguard.code.flow.value import Value
from crashguard.code.syntax.tree import line_of, lines_of
from crashguard.findings.changed_code import Code
from crashguard.rules.shared.dereferences import NULL_POINTER
from crashguard.rules.shared.lifecycle import ALIVE, FRAGMENTS, ILLEGAL_STATE
from crashguard.rules.shared.surroundings import is_guarded

_STATES = {**ALIVE, "isStateSaved": False, "isInitialized": True}
_SIZES = ("size", "length", "getCount", "isEmpty", "isNotEmpty", "isNullOrEmpty", "isBlank", "indices", "lastIndex")
_LOOKUPS = (
    *("get", "set", "remove", "removeAt", "getItem", "first", "last", "single", "removeFirst", "removeLast"),
    *("charAt", "substring", "subList", "parseInt", "parseLong", "toInt", "toLong"),
)
_ON_SCREEN = (*FRAGMENTS, "android.app.Dialog", "androidx.fragment.app.FragmentTransaction")
_MAX_PROTECTED = 20


class Guard(NamedTuple):
    line: int
    protected: list[Use]
    is_missing_at: Callable[[Use], bool]


def guards_of(function: Function, lines: set[int]) -> Iterator[Guard]:
    """Those that start on one of these lines."""
    for scope in function.scopes:
        if scope.kind == "if" and scope.value and (line := line_of(scope.at)) in lines:
            protected = [use for use in function.uses if scope in use.scope]
            if protected and protected[-1].kind == JUMP and protected[-1].scope is scope and (outer := scope.parent):
                end = protected[-1].order
                protected += [use for use in function.uses if use.order > end and outer in use.scope]
            yield from (Guard(line, protected, check) for check in _checks(scope.value))
        elif scope.catches:
            clauses = (line_of(s.at) for s in function.scopes if s.kind == "catch" and s.parent is scope.parent)
            for line in lines.intersection(lines_of(scope.at)).intersection(clauses):
                protected = [use for use in function.uses if scope in use.scope and use.kind == CALL]
                yield Guard(line, protected, partial(_is_uncaught, scope.catches))
    for jump in function.uses:  # as in `?: return`
        if jump.kind == JUMP and jump.line in lines and (left := next(jump.conditions(), None)) and jump.is_null(left):
            later = [use for use in function.uses if use.order > jump.order]
            yield Guard(jump.line, later, partial(_may_meet_null, _label(left)))


def laid_bare(guard: Guard, before: Code, after: Code) -> Use | None:
    """The first thing that it protected and that is now done without such a guard."""
    for old in [use for use in guard.protected if use.kind != JUMP and not guard.is_missing_at(use)][:_MAX_PROTECTED]:
        was, now = ([use for use in _twins(old, code) if guard.is_missing_at(use)] for code in (before, after))
        if len(now) > len(was):
            return now[-1]
    return None


def _twins(old: Use, code: Code) -> Iterator[Use]:
    """With the `!!` that Kotlin needs on its receiver once a null check is gone."""
    name = old.function and old.function.name
    for use in code.named(old.name, FORCE):
        if (use.function and use.function.name) == name:
            labels = [_label(value) for value in old.inputs]
            if [_label(value) for value in use.inputs] == (labels if use.name == old.name else labels[:1]):
                yield use


def _label(value: Value) -> str:
    """What stands for a value in both versions."""
    return value.origin.name if value.origin else value.name or value.form


def _checks(condition: Value) -> Iterator[Callable[[Use], bool]]:
    for value in condition.ingredients():
        subjects = [operand for operand in value.operands if operand.form not in ("literal", "-")]
        if value.form in ("==", "!=") and any(operand.null for operand in value.operands):
            yield from (partial(_may_meet_null, _label(subject)) for subject in subjects)
        elif value.form in ("<", "<=", ">", ">=", "==", "!=") and any(o.constant in (0, -1) for o in value.operands):
            yield from (partial(_is_untested, _label(each)) for each in subjects if each.type_name == "int")
        elif value.origin and value.origin.name in _SIZES and value.origin.inputs:
            yield partial(_is_untested, _label(value.origin.inputs[-1]))
        elif value.origin and value.origin.name in _STATES and value.type_name == "boolean":
            yield _is_in_any_state


def _may_meet_null(label: str, use: Use) -> bool:
    values = [value for value in use.inputs if _label(value) == label and use.is_null(value) is not False]
    is_passed = not use.file.is_kotlin and use.kind == CALL and any(value in use.arguments for value in values)
    return (is_passed or any(map(use.dereferences, values))) and not use.is_caught(NULL_POINTER)


def _is_untested(label: str, use: Use) -> bool:
    if use.name not in _LOOKUPS or label not in map(_label, use.inputs):
        return False
    return label not in map(_label, use.tested()) and not use.is_caught("java.lang.IndexOutOfBoundsException")


def _is_in_any_state(use: Use) -> bool:
    is_call = use.kind == CALL and not use.safe and use.name not in _STATES
    needs_screen = use.is_on_this or use.is_on(*_ON_SCREEN) or not _STATES.keys().isdisjoint(map(_label, use.inputs))
    return is_call and needs_screen and not is_guarded(use, _STATES) and not use.is_caught(ILLEGAL_STATE)


def _is_uncaught(exceptions: tuple[str, ...], use: Use) -> bool:
    """A catch that is only narrowed still counts."""
    return not any(scope.catches for scope in use.scope) and not use.is_caught(*exceptions)
