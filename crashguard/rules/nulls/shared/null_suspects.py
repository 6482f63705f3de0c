"""The places that throw on null, each with where its value comes from."""

from collections.abc import Iterator
from typing import NamedTuple

from crashguard.code.flow.definitions import Function
from crashguard.code.flow.state import State
from crashguard.code.flow.use import CALL, CAST, FORCE, Use
from crashguard.code.flow.value import Value
from crashguard.findings.changed_code import Code
from crashguard.findings.context import remembered
from crashguard.rules.shared.dereferences import ASSERTS, NULL_POINTER, needed, roots
from crashguard.rules.shared.null_tests import is_vouched_for


class Suspect(NamedTuple):
    function: Function
    use: Use
    value: Value  # the input that it needs
    root: Value  # whose null would arrive as that input
    way: State | None  # what held on the root's way, if that is one of several

    def throws(self) -> bool:
        """It may read the function's callers, so ask it last."""
        use, value = self.use, self.value
        return use.is_null(value) is not False and not use.is_caught(NULL_POINTER) and not is_vouched_for(use, value)

    def calls_since(self, order: int) -> Iterator[Use]:
        return (use for use in self.function.uses if order < use.order < self.use.order and use.kind == CALL)


@remembered
def suspects(code: Code) -> list[Suspect]:
    return [each for function in code.functions for each in suspects_in(function)]


def suspects_in(function: Function) -> Iterator[Suspect]:
    for use in function.uses:
        for value in needed(use) if not use.state.dead else ():
            if use.state.is_null(value) is not False and not _is_proven(use, value):
                yield from (Suspect(function, use, value, *each) for each in roots(value, use.state))


def _is_proven(use: Use, value: Value) -> bool:
    """Kotlin compiles a plain use of a nullable only where it has seen that the value is there."""
    if not use.file.is_kotlin or is_forced(use):
        return False
    return any(
        each.form in ("?.", "as?") or (each.origin and each.origin.safe) or (each.type and each.type.nullable)
        for each in value.alternatives()
    )


def name_of(value: Value) -> str:
    """For a message."""
    if use := value.origin:
        return f"`{use.name}()`" if use.kind == CALL else f"`{use.name}`"
    return f"`{value.name}`" if value.name else "`the value`"


def is_forced(use: Use) -> bool:
    return use.kind in (FORCE, CAST) or use.name in ASSERTS


def source_of(value: Value | None) -> str:
    return value.origin.name if value and value.origin else ""
