"""The constructs around a piece of code, which govern when and how it runs."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

from crashguard.code.flow.value import Value
from crashguard.symbols import Member

if TYPE_CHECKING:
    from types import EllipsisType

    from ast_grep_py import SgNode

    from crashguard.code.flow.moments import Timing
    from crashguard.code.flow.use import Use


class Scope:
    """The file; a class or anonymous `object`; a function, field or lambda; if, switch, try, catch or loop.

    Java also has "synchronized", and an annotated "statement".
    """

    member: Member | None = None
    parameters: tuple[Value, ...] = ()
    catches: tuple[str, ...] = ()
    suppressed = False  # it has @SuppressLint("NewApi")
    inline = False  # a lambda that runs before its call returns
    is_finally = False  # of a "catch": both run after any part of their `try`
    default = ""  # of an "if": the parameter whose default value it is
    result: Value | None = None  # what a lambda returns
    timing: Timing | EllipsisType | None = ...  # until `circumstances.timing_of` is asked

    def __init__(self, kind: str, at: SgNode, parent: Scope | None, value: Value | None = None) -> None:
        self.kind, self.at, self.parent = kind, at, parent
        self.value = value  # the lambda or object itself, `this` of a class, a branch's condition, a loop's iterable
        self.owner: str = parent.owner if parent else ""  # the nearest class
        # Code that may run later has its own keys for what it reaches from `this`, which may have changed by then.
        self.epoch: str = parent.epoch if parent else "@0@"
        self.neighbours: list[Use] = parent.neighbours if parent else []  # all the uses of the outermost function

    @cached_property
    def answers(self) -> dict[object, Any]:
        """What `circumstances` has found out about the ways into it."""
        return {}

    def __iter__(self) -> Iterator[Scope]:
        """Itself and those around it, innermost first."""
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.parent

    def nearest(self, *kinds: str) -> Scope | None:
        scope: Scope | None = self
        while scope and scope.kind not in kinds:
            scope = scope.parent
        return scope

    @property
    def calls(self) -> list[Use]:
        """Those that are handed this lambda or object, at once or through a variable."""
        value = self.value if self.kind in ("lambda", "object") else None
        return [use for use in value.uses if any(a.key == value.key for a in use.arguments)] if value else []

    @property
    def name(self) -> str:
        """The declared name; for a lambda or an anonymous object, that of the call which receives it."""
        if self.member:
            return (
                self.member.owner.rpartition(".")[2] if self.member.name in ("<init>", "<block>") else self.member.name
            )
        if self.kind == "class":
            return self.owner.rpartition(".")[2]
        return next((call.title for call in self.calls), "")
