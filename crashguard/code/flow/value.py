"""What is known about the result of an expression."""

import operator
from collections.abc import Callable, Iterator
from itertools import count
from typing import TYPE_CHECKING, Any

from crashguard.symbols import Constant, Type

if TYPE_CHECKING:
    from crashguard.code.flow.state import State
    from crashguard.code.flow.use import Use

CLASS, PACKAGE, LITERAL, EITHER = "class name", "package", "class literal", "either"
RESOURCE, PARAMETER, FUNCTION, ELEMENT = "resource", "parameter", "function", "element"
_FOLDS: dict[str, Callable[[Any, Any], Any]] = {
    "|": operator.or_,
    "&": operator.and_,
    "^": operator.xor,
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "<<": lambda a, b: a << b % 64,
}
_MAX_SEEN = 300
_MAX_TEXT = 10_000
_numbers = count()


class Value:
    """Two values with one `key` are the same at run time, as `a.getB()` and a later `a.b` are taken to be.

    `form` says how it came about, unless a use produced it (`origin`): an operator with its `operands`, or one of the
    constants above. `name` is then that of the class, the parameter or the resource, as in "string/title".
    """

    __slots__ = (
        "_constant",
        "_ingredients",
        "earlier",
        "form",
        "key",
        "name",
        "null",
        "operands",
        "origin",
        "type",
        "uses",
        "ways",
    )

    def __init__(
        self,
        type: Type | None = None,
        key: str = "",
        null: bool | None = None,
        form: str = "",
        operands: tuple[Value, ...] = (),
        name: str = "",
        constant: Any = ...,
    ) -> None:
        self.type, self.key, self.null = type, key or f"#{next(_numbers)}#", null
        self.form, self.operands, self.name, self._constant = form, operands, name, constant
        self.origin: Use | None = None
        self.earlier: Value | None = None  # what its local held before a lambda or a loop could assign to that
        self.uses: list[Use] = []  # as a receiver or an argument, in order
        self.ways: tuple[State, ...] = ()  # where branches meet: what held on the way of each operand

    def as_type(self, type: Type | None) -> Value:
        """The same value, known by another type."""
        if type is None or type == self.type:
            return self
        twin = Value(type, self.key, self.null, self.form, self.operands, self.name, self._constant)
        twin.origin, twin.earlier, twin.uses, twin.ways = self.origin, self.earlier, self.uses, self.ways
        return twin

    @property
    def type_name(self) -> str:
        return self.type.name if self.type else ""

    @property
    def constant(self) -> Constant | None:
        """Worked out on demand, since it may take another file."""
        if self._constant is ...:
            self._constant = None
            self._constant = self._fold()
        return self._constant  # type: ignore[no-any-return]

    def _fold(self) -> Constant | None:
        if self.origin:
            member = self.origin.member
            if member and member.value is not None:
                return member.value
            return meaning.constant if (meaning := self.origin.meaning) else None
        if self.form not in _FOLDS and self.form not in ("template", EITHER):
            return None
        parts: list[Any] = [operand.constant for operand in self.operands]
        if None in parts:
            return None
        if self.form == EITHER:
            return parts[0] if all(part == parts[0] for part in parts) else None
        if self.form == "template" or any(isinstance(part, str) for part in parts):
            return "".join(map(str, parts))[:_MAX_TEXT] if self.form in ("template", "+") else None
        if not all(isinstance(part, int) for part in parts):
            return None
        folded = _FOLDS[self.form](*parts) if len(parts) == 2 else -parts[0] if self.form == "-" else None
        return folded if folded is not None and abs(folded) < 1 << 64 else None

    @property
    def defined(self) -> Value:
        """What a final field or property of the app was given, where this reads one; otherwise itself."""
        value = self
        for _ in range(5):
            value = (value.origin and value.origin.meaning) or value
        return value

    @property
    def initial(self) -> Value:
        """What its local held before lambdas and loops could assign to it. It is the same at each of its later uses."""
        value = self
        while value.earlier:
            value = value.earlier
        return value

    def alternatives(self) -> list[Value]:
        """The values of the branches that meet here; itself if none do."""
        if self.form != EITHER:
            return [self]
        return [
            value for value in self._reach(lambda v: v.operands if v.form == EITHER else ()) if value.form != EITHER
        ]

    def ingredients(self) -> Iterator[Value]:
        """Itself and all that it was made from: operands, receivers and arguments."""
        try:
            return iter(self._ingredients)
        except AttributeError:  # few values are ever asked, so the slot starts empty
            self._ingredients: list[Value] = self._reach(lambda v: v.origin.inputs if v.origin else v.operands)
            return iter(self._ingredients)

    def _reach(self, parts: Callable[[Value], tuple[Value, ...]]) -> list[Value]:
        found, pending, seen = [], [self], {self}
        while pending and len(seen) < _MAX_SEEN:
            found.append(value := pending.pop())
            if fresh := parts(value):
                pending += [part for part in reversed(fresh) if part not in seen]
                seen.update(fresh)
        return found

    def history(self) -> list[Use]:
        """What made the object and all that is done with it, in order, through calls that return it, as setters do."""
        first = self
        while (use := first.origin) and use.returns_receiver and use.receiver:
            first = use.receiver
        found, pending = dict.fromkeys([first.origin] if first.origin else []), [first]
        while pending:
            for use in (value := pending.pop()).uses:
                if use not in found and use.returns_receiver and use.receiver and use.receiver.key == value.key:
                    pending.append(use.result)
                found[use] = None
        return sorted(found, key=lambda use: use.order)
