"""One thing that the code does, with all that holds when it does. This is what rules ask their questions of."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import TYPE_CHECKING, Any

from crashguard.code.flow import circumstances
from crashguard.code.flow.scope import Scope
from crashguard.code.flow.state import NULL, TRUTH, State
from crashguard.code.flow.value import CLASS, Value
from crashguard.code.syntax.tree import CONSTRUCTOR, line_of
from crashguard.symbols import Member, Parameter, Type

if TYPE_CHECKING:
    from ast_grep_py import SgNode

    from crashguard.code.flow.file import FileFlow

CALL, READ, WRITE, REFERENCE = "call", "read", "write", "reference"
FORCE, CAST, ITERATE, JUMP = "!!", "cast", "iterate", "jump"
Tests = tuple[Value, "Tests"] | None
_FLUENT = ("Builder", ".Intent", "Transaction", ".Editor")
_LOCKING = ("synchronized", "withLock")
_orders = count()


class Use:
    """`name` is the member's own: Kotlin's `view.visibility = x` is a call of `setVisibility`, as Java's is.

    The receiver of `!!`, a cast or a loop is the value that it works on. A jump is named by its keyword.
    """

    __slots__ = (
        *("arguments", "at", "explicit", "file", "kind", "labels", "member", "name", "order", "parameters"),
        *("receiver", "result", "rivals", "safe", "scope", "state", "tests", "written_types"),
    )

    def __init__(
        self,
        file: FileFlow,
        scope: Scope,
        state: State,
        tests: Tests,
        kind: str,
        at: SgNode,
        name: str,
        member: Member | None,
        receiver: Value | None,
        arguments: tuple[Value, ...],
    ) -> None:
        self.file, self.scope, self.state, self.tests, self.order = file, scope, state, tests, next(_orders)
        self.kind, self.at, self.name, self.member = kind, at, name, member  # no member: it is not resolved
        self.receiver, self.arguments = receiver, arguments
        self.safe = self.explicit = False  # with `?.`; with its receiver written out
        self.labels: Sequence[str] = ()
        self.parameters: Sequence[Parameter] = ()  # the one that takes each argument
        self.rivals: Sequence[Member] = ()  # overloads that may be meant instead
        self.written_types: Sequence[Type] = ()
        self.result: Value

    @property
    def line(self) -> int:
        return line_of(self.at)

    @property
    def inputs(self) -> tuple[Value, ...]:
        return (self.receiver, *self.arguments) if self.receiver else self.arguments

    @property
    def title(self) -> str:
        """What a message calls it."""
        return self.result.type_name.rpartition(".")[2] if self.name == CONSTRUCTOR else self.name

    @property
    def type_arguments(self) -> list[Type]:
        """Those that a call spells out."""
        return [self.file.names.qualify(written, self.scope.owner) for written in self.written_types]

    def argument(self, name: str) -> Value | None:
        """By its parameter's name, which only Kotlin's functions and the app's own have."""
        names = [parameter.name for parameter in self.parameters] or self.labels
        return self.arguments[names.index(name)] if name in names else None

    def is_on(self, *owners: str) -> bool:
        """Whether it is a member or an extension of one of these classes, or a function of one of these packages."""
        program, member = self.file.program, self.member
        if member and (member.owner in owners or program.is_a(member.owner, *owners)):
            return True
        if member and member.key and (member.receiver or not self._overrides(owners)):
            return False  # the app's own, which only shares a name
        subject = self.result if self.name == CONSTRUCTOR else self.receiver
        return bool(subject and subject.type and program.is_a(subject.type.name, *owners))

    def _overrides(self, owners: tuple[str, ...]) -> bool:
        return any(self.file.program.members(owner, self.name) for owner in owners)

    @property
    def is_on_this(self) -> bool:
        """Whether the receiver is `this` of the class or of one around it."""
        return self.receiver is not None and self.receiver.form == "this"

    @property
    def returns_receiver(self) -> bool:
        member, receiver = self.member, self.receiver
        if not member or not member.type or not receiver or receiver.form == CLASS or self.kind != CALL:
            return False
        return member.type.name.endswith(_FLUENT) and self.file.program.is_a(member.owner, member.type.name)

    @property
    def meaning(self) -> Value | None:
        """The value that the field or property which it reads was given, if that is the app's and final."""
        member = self.member
        if member and member.key and self.kind == READ and "final" in member.modifiers:
            return self.file.analysis.result_of(member)
        return None

    def dereferences(self, value: Value) -> bool:
        """Whether it throws if the value is null, and nothing has shown that it is not."""
        if not self.receiver or self.receiver.key != value.key or self.safe or self.kind in (CAST, JUMP):
            return False
        member = self.member
        if member is None and self.file.is_kotlin and self.kind not in (FORCE, ITERATE):
            return False  # it may be a library's extension that takes null
        if member and ("static" in member.modifiers or member.receiver):
            return False
        return self.is_null(value) is not False

    def is_null(self, value: Value) -> bool | None:
        """None where the code does not show it."""
        found = circumstances.fact(self, NULL, value.key)
        return value.null if found is None else bool(found)

    def truth(self, value: Value) -> bool | None:
        found: Any = circumstances.fact(self, TRUTH, value.key)
        return found  # type: ignore[no-any-return]

    def conditions(self) -> Iterator[Value]:
        """Those that the function has tested before it, latest first, whatever their outcome."""
        tests = self.tests
        while tests:
            condition, tests = tests
            yield condition

    def tested(self) -> Iterator[Value]:
        """Every value that went into `conditions`, or into those of the function's callers in the file."""
        return circumstances.tested(self)

    def guards(self, matters: Callable[[Use], bool] = bool) -> Iterator[tuple[Use, bool]]:
        """The calls and reads that are known to have been true, or not null, or the opposite, when it runs."""
        return circumstances.guards(self, matters)

    @property
    def versions(self) -> range:
        """The values of SDK_INT with which it can run, as far as the code restricts them."""
        return circumstances.versions(self)

    def is_caught(self, *exceptions: str) -> bool:
        """Whether one of these, by qualified name, would be caught on every way to it from within the file."""
        return circumstances.is_caught(self, exceptions)

    @property
    def threads(self) -> set[str]:
        """`timing.MAIN` and `timing.BACKGROUND`, each if a way to it is known to be on that thread."""
        return circumstances.threads(self)

    @property
    def callback(self) -> Scope | None:
        """The nearest code on a way to it that runs later, and is not tied to the life of a screen."""
        return circumstances.callback(self)

    @property
    def function(self) -> Member | None:
        """The nearest one around it; for a field's initial value, the field."""
        scope = self.scope
        while not scope.member and scope.parent:
            scope = scope.parent
        return scope.member

    def is_in(self, *supertypes: str, anonymous: bool = False) -> bool:
        """Whether a named class around it is one of these, or if asked an anonymous one."""
        is_a, kinds = self.file.program.is_a, ("class", "object") if anonymous else ("class",)
        return any(scope.kind in kinds and is_a(scope.owner, *supertypes) for scope in self.scope)

    @property
    def is_locked(self) -> bool:
        """Whether its own function holds a lock around it."""
        for scope in self.scope:
            if scope.kind == "synchronized" or (scope.kind == "lambda" and scope.name in _LOCKING):
                return True
            if member := scope.member:
                return "synchronized" in member.modifiers or any(a.name == "Synchronized" for a in member.annotations)
            if scope.kind == "lambda" and not scope.inline:
                break
        return False

    def reaches(self, inner: Use) -> bool:
        """Of a call and a use in its function: not so for the default value of a parameter that the call gives."""
        return all(not scope.default or self.argument(scope.default) is None for scope in inner.scope)
