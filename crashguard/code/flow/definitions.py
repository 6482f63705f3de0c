"""Entering classes and functions: the whole pass."""

from collections.abc import Sequence
from typing import NamedTuple

from crashguard.code.flow.base import Exit
from crashguard.code.flow.scope import Scope
from crashguard.code.flow.state import ANY_VERSION, either
from crashguard.code.flow.statements import Statements
from crashguard.code.flow.use import REFERENCE, Use
from crashguard.code.flow.value import CLASS, PARAMETER, Value
from crashguard.code.syntax import tree as t
from crashguard.symbols import ARRAY, Member, Type

_VERSION_MARKS = ("RequiresApi", "TargetApi")
_SUPPRESSIONS = ("SuppressLint", "Suppress", "SuppressWarnings")


class Function(NamedTuple):
    """What the pass over one definition found, its lambdas and local classes included."""

    scope: Scope
    uses: list[Use]
    scopes: list[Scope]
    result: Value


class Walker(Statements):
    def run(
        self, member: Member, definition: t.Definition, given: Sequence[Value] = (), this: Value | None = None
    ) -> Function:
        """With `given` and `this`, as one particular call would run it."""
        self.enter(member.owner)
        if this and not member.receiver and self.receivers:
            self.receivers[0] = this
        scope, result = self._run(member, definition, given, this)
        return Function(scope, self.uses, self.scopes, result)

    def enter(self, owner: str) -> None:
        self._respect_marks(self.file.syntax.annotations)
        for name in reversed(self.names.outer_classes(owner)):
            if found := self.program.class_tree(name):
                self._enter_class(name, found[1], "class")

    def _enter_class(self, name: str, tree: t.ClassTree, kind: str, value: Value | None = None) -> None:
        known = self.program.find_class(name)
        variables = known.type_parameters if known else ()
        self.bounds = self.bounds | {variable.name: variable.type for variable in variables}
        scope = self.open_scope(kind, tree.at, value)
        scope.owner = name
        if kind == "object":
            self.start_epoch()
        own = Type(name, tuple([Type(variable.name) for variable in variables]), False)
        this = Value(own, name + scope.epoch, False, "this", name=tree.symbol.name)
        scope.value = value or this
        is_inner = not self.is_kotlin or "inner" in tree.symbol.modifiers or name in self.program.local_classes
        outer = [each for each in self.receivers if is_inner or each.form == CLASS]
        self.receivers = [this, *self.lookup.statics(name), *outer]
        if tree.symbol.annotations:
            self._respect_marks(tree.annotations)

    def _respect_marks(self, annotations: Sequence[t.Call]) -> None:
        for annotation in annotations:
            if annotation.name in _VERSION_MARKS + _SUPPRESSIONS:
                values = [value for each in self.annotation(annotation).operands for value in each.ingredients()]
                if annotation.name in _VERSION_MARKS:
                    level = values[0].constant if values else None
                    lowest = level if isinstance(level, int) else ANY_VERSION
                    self.state = self.state._replace(lowest=max(self.state.lowest, lowest))
                elif any(value.constant == "NewApi" for value in values):
                    self.scope.suppressed = True

    def annotated(self, node: t.Annotated) -> Value:
        outer, lowest = self.scope, self.state.lowest
        self.scope = Scope("statement", node.at, outer)
        self._respect_marks(node.annotations)
        is_raised, value = self.state.lowest > lowest, self.evaluate(node.statement)
        self.scope, self.state = outer, self.state._replace(lowest=lowest) if is_raised else self.state
        return value

    def annotation(self, node: t.Call) -> Value:
        """Its arguments are the operands, and it leaves no uses."""
        mark = len(self.uses)
        value = Value(
            form="annotation", operands=tuple([self.evaluate(each) for each in node.arguments]), name=node.name
        )
        del self.uses[mark:]
        return value

    def _run(
        self, member: Member, definition: t.Definition, given: Sequence[Value] = (), this: Value | None = None
    ) -> tuple[Scope, Value]:
        outer, receivers, bounds, before, mark = self.scope, self.receivers, self.bounds, self.point(), len(self.hidden)
        is_function = member.parameters is not None or "computed" in member.modifiers
        scope = self.open_scope("function" if is_function else "field", definition.at)
        scope.member = member
        self.bounds = bounds | {variable.name: variable.type for variable in member.type_parameters}
        if member.annotations:
            self._respect_marks(definition.annotations)
        if member.receiver:
            this = this or Value(member.receiver, "", False if member.receiver.nullable is False else None, PARAMETER)
            self.declare(f"this@{member.name}", this)
            self.receivers = [this, *receivers]
        scope.parameters = self._parameters(member, given)
        self.exits.append(leave := Exit("function", member.name))
        body = definition.body
        last = self.expecting(body, member.type if not is_function else None) if body else Value()
        if body and not isinstance(body, t.Block) and "delegated" not in member.modifiers:
            self.declared_as(member.type, last, body.at)
        self.exits.pop()
        ends = [(value, point[0]) for value, point in leave.taken]
        result = either(ends if ends and isinstance(body, t.Block) else [*ends, (last, self.state)])
        self.close_block(mark)
        self.scope, self.receivers, self.bounds = outer, receivers, bounds
        self.state, self.variables = before
        return scope, result

    def _parameters(self, member: Member, given: Sequence[Value]) -> tuple[Value, ...]:
        parameters = member.parameters or ()
        if self.is_kotlin and (
            member.name == t.INITIALISER or (member.parameters is None and "computed" not in member.modifiers)
        ):
            primary = [
                each for each in self.program.declared(member.owner, t.CONSTRUCTOR) if "primary" in each.modifiers
            ]
            listed = primary[0].parameters or () if primary and self.scope.owner else ()
            parameters = tuple([each for each in listed if not self._is_also_property(member.owner, each.name)])
        if self.is_kotlin and (member.name.startswith(t.SETTER) or "computed" in member.modifiers):
            self.declare("field", Value(parameters[0].type if parameters else member.type))
        values = list(given[: len(parameters)])
        for parameter in parameters[len(values) :]:
            known = Type(ARRAY, (parameter.type,), False) if parameter.variadic else parameter.type
            values.append(Value(known, "", False if known.nullable is False else None, PARAMETER, name=parameter.name))
        for parameter, value in zip(parameters, values, strict=True):
            self.declare(parameter.name, value)
        return tuple(values)

    def _is_also_property(self, owner: str, parameter: str) -> bool:
        """By its own `val` or `var`. Any other parameter hides the class's property of that name."""
        return any("component" in each.modifiers for each in self.program.declared(owner, parameter))

    def new(self, node: t.New) -> Value:
        created = self.qualify(node.type)._replace(nullable=False)
        arguments = self.arguments(node.arguments)
        value = self.invoke(node, self.constructor(created, node, arguments), arguments)
        if node.body:
            span = node.at.range().start
            name = f"{self._holder()}${span.line}_{span.column}"
            self.forget(assigned := self._locals_assigned_in(node))
            self._run_class(name, node.body, "object", value)
            self.forget(assigned)
            value.type = Type(name, (), False)
        return value

    def _holder(self) -> str:
        return f"{self.scope.owner}." if self.scope.owner else self.names.prefix

    def declaration(self, node: t.Declaration) -> Value:
        declared = node.declared
        if isinstance(declared, t.ClassTree):
            self._run_class(self._holder() + declared.symbol.name, declared, "class")
        else:
            member = self.program.local_member(self.names, self.scope.owner, declared)
            value = Value()
            value.origin = Use(
                self.file, self.scope, self.state, None, REFERENCE, node.at, member.name, member, None, ()
            )
            self.declare(f"{member.name}()", value)
            self.forget(assigned := self._locals_assigned_in(node))
            self.file.analysis.remember(member, self._run(member, declared)[1])
            self.forget(assigned)
        return Value()

    def _locals_assigned_in(self, node: t.Node) -> set[str]:
        """Kotlin lets an object or a local function assign to the variables around it, whenever that runs."""
        targets = (each.target for each in t.walk(node) if type(each) is t.Assign) if self.is_kotlin else ()
        return {target.name for target in targets if type(target) is t.Name and target.name in self.variables}

    def _run_class(self, name: str, tree: t.ClassTree, kind: str, value: Value | None = None) -> None:
        outer, receivers, bounds, before = self.scope, self.receivers, self.bounds, self.point()
        self.program.add_local(name, self.names, tree)
        self._enter_class(name, tree, kind, value)
        for definition in tree.definitions:
            self.variables.pop(definition.member.name if definition.member.parameters is None else "", None)
        for definition in tree.definitions:
            member = self.program.local_member(self.names, name, definition)
            self.file.analysis.remember(member, self._run(member, definition)[1])
        for inner in tree.classes:
            self._run_class(f"{name}.{inner.symbol.name}", inner, "class")
        self.scope, self.receivers, self.bounds = outer, receivers, bounds
        self.state, self.variables = before


Walker.handlers = {
    t.Unknown: Walker.unknown,
    t.Literal: Walker.literal,
    t.Name: Walker.name,
    t.This: Walker.this,
    t.Select: Walker.select,
    t.Call: Walker.call,
    t.New: Walker.new,
    t.Reference: Walker.reference,
    t.Operation: Walker.operation,
    t.Cast: Walker.cast,
    t.Lambda: Walker.lambda_,
    t.Assign: Walker.assign,
    t.Local: Walker.local,
    t.Block: Walker.block,
    t.Choice: Walker.choice,
    t.Loop: Walker.loop,
    t.Try: Walker.try_,
    t.Jump: Walker.jump,
    t.Annotated: Walker.annotated,
    t.Declaration: Walker.declaration,
}
