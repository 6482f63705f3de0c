"""Where the pass over a function stands. `members`, `lambdas`, `calls`, `expressions` and `statements` add to it."""

from collections.abc import Callable, Iterable, Sequence
from itertools import count
from typing import TYPE_CHECKING, Any, ClassVar

from crashguard.code.flow.scope import Scope
from crashguard.code.flow.state import Assumption, State, either, join
from crashguard.code.flow.use import Tests, Use
from crashguard.code.flow.value import CLASS, Value
from crashguard.code.names.generics import BOXES, UNBOXED
from crashguard.code.syntax import tree as t
from crashguard.symbols import Member, Type

if TYPE_CHECKING:
    from ast_grep_py import SgNode

    from crashguard.code.flow.file import FileFlow

Variables = dict[str, Value]  # locals by name, and fields that were assigned to by their key
Point = tuple[State, Variables]
NEED, DIVIDE = "need", "divide"  # kinds of use
UNBOX, SWITCH, DECLARE = "unbox", "switch", "declare"  # the names of a need
_MAX_VARIABLES = 400
_epochs = count(1)


class Exit:
    """A function, lambda, loop or switch that a jump can leave."""

    def __init__(self, kind: str, label: str = "") -> None:
        self.kind, self.label = kind, label
        self.taken: list[tuple[Value, Point]] = []


class Pass:
    handlers: ClassVar[dict[type, Callable[[Any, Any], Value]]]

    def __init__(self, file: FileFlow, scope: Scope) -> None:
        self.file, self.scope = file, scope
        self.program, self.names, self.lookup, self.is_kotlin = file.program, file.names, file.lookup, file.is_kotlin
        self.state = State({})
        self.variables: Variables = {}
        self.settled: dict[str, Type | None] = {}
        self.hidden: list[tuple[str, Value | None]] = []  # by the declarations of the open blocks
        self.receivers: list[Value] = []  # what a bare name may be a member of, innermost first
        self.bounds: dict[str, Type] = {}  # of the type variables
        self.exits: list[Exit] = []
        self.tests: Tests = None
        self.uses = scope.neighbours
        self.scopes: list[Scope] = []

    def evaluate(self, node: t.Node) -> Value:
        return self.handlers[type(node)](self, node)

    def record(
        self,
        kind: str,
        at: SgNode,
        name: str,
        member: Member | None,
        receiver: Value | None,
        arguments: tuple[Value, ...],
        result: Value,
    ) -> Use:
        use = Use(self.file, self.scope, self.state, self.tests, kind, at, name, member, receiver, arguments)
        use.result = result
        self.uses.append(use)
        if receiver and receiver.form != CLASS:
            receiver.uses.append(use)
        for argument in arguments:
            argument.uses.append(use)
        return use

    def qualify(self, written: Type) -> Type:
        return self.names.qualify(written, self.scope.owner, self.bounds)

    def erased(self, known: Type | None) -> Type | None:
        """A type variable's members are those of its bound."""
        if known and known.name in self.bounds:
            bound = self.bounds[known.name]
            return bound if bound.name != "?" else Type("java.lang.Object")
        return known if known and known.name[:1] != "?" else None

    def declare(self, name: str, value: Value) -> None:
        if len(self.variables) > _MAX_VARIABLES:
            self._settle()
        self.hidden.append((name, self.variables.get(name)))
        self.variables[name] = value

    def _settle(self) -> None:
        """Every branch copies the variables, so in a huge function the older ones keep only their types."""
        for name in list(self.variables)[: _MAX_VARIABLES // 2]:
            self.settled[name] = self.variables.pop(name).type

    def local_named(self, name: str) -> Value | None:
        return self.variables.get(name) or (Value(self.settled[name]) if name in self.settled else None)

    def close_block(self, mark: int) -> None:
        while len(self.hidden) > mark:
            name, outer = self.hidden.pop()
            if outer is None:
                self.variables.pop(name, None)
            else:
                self.variables[name] = outer

    def open_scope(self, kind: str, at: SgNode, value: Value | None = None) -> Scope:
        self.scope = Scope(kind, at, self.scope, value)
        self.scopes.append(self.scope)
        return self.scope

    def start_epoch(self) -> None:
        old, new = self.scope.epoch, f"@{next(_epochs)}@"
        self.scope.epoch = new
        self.receivers = [
            Value(each.type, each.key.replace(old, new), False, "this", name=each.name) if each.form == "this" else each
            for each in self.receivers
        ]

    def forget(self, names: Iterable[str]) -> None:
        """They are assigned to in code that may have run any number of times."""
        for name in names:
            if old := self.variables.get(name):
                self.variables[name] = unknown = Value(old.type)
                if old.null or old.type_name == "int":  # it may still be what it was
                    self.variables[name] = either([(unknown, self.state), (old, self.state)])
                self.variables[name].earlier = old
            else:
                for this in self.receivers:
                    self.variables[f"{this.key}.{name}"] = Value()

    def assume(self, condition: Value, truth: bool, state: State | None = None) -> State:
        return Assumption(self.file.analysis.expand)(state or self.state, condition, truth)

    def present(self, value: Value) -> State:
        return Assumption(self.file.analysis.expand).present(self.state, value)

    def unboxed(self, value: Value, at: SgNode) -> Value:
        """Java needs a primitive here."""
        known = value.type if value.null is not False and not self.is_kotlin else None
        if known and (known.name in UNBOXED or (known.nullable and known.name in BOXES)):
            self.need(UNBOX, value, at)
        return value

    def declared_as(self, declared: Type | None, value: Value, at: SgNode) -> None:
        """Kotlin checks a value from Java that it takes for one that is never null."""
        if not self.is_kotlin:
            if declared and declared.name in BOXES:
                self.unboxed(value, at)
        elif declared and declared.nullable is False and value.type and value.type.nullable is None:
            is_checked = declared.name not in self.bounds and declared.name != "void"
            if is_checked:
                self.need(DECLARE, value, at)

    def need(self, name: str, value: Value, at: SgNode) -> None:
        """The language dereferences it."""
        if self.state.is_null(value) is not False:
            self.record(NEED, at, name, None, value, (), value)
            self.state = self.present(value)

    def test(self, node: t.Node) -> Value:
        condition = self.unboxed(self.evaluate(node), node.at)
        self.tests = (condition, self.tests)
        return condition

    def point(self) -> Point:
        return self.state, self.variables.copy()

    def meet(self, points: Sequence[Point]) -> None:
        """Goes on from where these ways come together."""
        live = [point for point in points if point[0].is_reached] or points[:1]
        self.state, self.variables = join([state for state, _ in live]), live[0][1].copy()
        differing = (other.items() ^ self.variables.items() for _, other in live[1:] if other != self.variables)
        for name in {name for pairs in differing for name, _ in pairs}:
            options = [(variables[name], state) for state, variables in live if name in variables]
            if len(options) == len(live):
                self.variables[name] = either(options).as_type(None if self.is_kotlin else options[0][0].type)
            elif "." in name:  # a field that only some of the ways assign to
                self.variables[name] = self._partly_assigned(name, live)
            else:
                self.variables[name] = options[0][0]

    def _partly_assigned(self, key: str, points: Sequence[Point]) -> Value:
        return either([(variables.get(key) or Value(None, key), state) for state, variables in points])
