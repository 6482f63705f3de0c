"""Literals, operators, casts, references and assignments."""

from typing import TYPE_CHECKING

from crashguard.code.flow.base import DIVIDE
from crashguard.code.flow.calls import Calls
from crashguard.code.flow.scope import Scope
from crashguard.code.flow.state import NULL, TYPE, either, join
from crashguard.code.flow.use import CAST, FORCE, REFERENCE
from crashguard.code.flow.value import CLASS, FUNCTION, LITERAL, Value
from crashguard.code.names.generics import BOXES, UNBOXED
from crashguard.code.syntax import tree as t
from crashguard.symbols import ARRAY, Type
from crashguard.symbols import FUNCTION as FUNCTION_TYPE

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_BOOLEAN, _STRING = Type("boolean", (), False), Type("java.lang.String", (), False)
_NOTHING = Type("kotlin.Nothing", (), True)
_TESTS = frozenset(["==", "!=", "<", ">", "<=", ">=", "!", "in"])
_WIDEST_FIRST = ("double", "float", "long", "int")
_MAX_KEY = 60


class Expressions(Calls):
    def unknown(self, node: t.Unknown) -> Value:
        return Value()

    def literal(self, node: t.Literal) -> Value:
        if not node.type:
            return Value(_NOTHING, "", True, "literal", constant=None)
        key = repr(node.value)
        return Value(
            Type(node.type, (), False), key if len(key) < _MAX_KEY else "", False, "literal", (), "", node.value
        )

    def operation(self, node: t.Operation) -> Value:
        operator = node.operator
        if operator in ("&&", "||"):
            return self._logic(node)
        if operator == "?:":
            return self._elvis(node)
        operands = tuple([self.evaluate(operand) for operand in node.operands])
        if operator == "!!":
            self.record(FORCE, node.at, operator, None, operands[0], (), operands[0])
            self.state = self.present(operands[0])
            return operands[0]
        result = Value(_result_type(operator, operands), "", False, operator, operands)
        self._calculate(node.at, result)
        return result

    def _calculate(self, at: SgNode, result: Value) -> None:
        operator, operands = result.form, result.operands
        is_on_primitives = not self.is_kotlin and result.type_name in BOXES
        if is_on_primitives and operator in ("==", "!="):
            is_on_primitives = any(each.type_name in BOXES and each.null is False for each in operands)
        for operand in operands if is_on_primitives else ():
            self.unboxed(operand, at)
        if operator in ("/", "%") and len(operands) == 2:
            self.record(DIVIDE, at, operator, None, None, operands, result)

    def _logic(self, node: t.Operation) -> Value:
        operands, goes_on, ways_out = [], node.operator == "&&", []
        if len(node.operands) == 1:
            return self.evaluate(node.operands[0])
        for operand in node.operands:
            operands.append(self.test(operand))
            ways_out.append(self.assume(operands[-1], not goes_on))
            self.state = self.assume(operands[-1], goes_on)
        self.state = join([*ways_out, self.state])
        return Value(_BOOLEAN, "", False, node.operator, tuple(operands))

    def _elvis(self, node: t.Operation) -> Value:
        left = self.test(node.operands[0])
        present = (self.present(left), self.variables.copy())
        self.state = self.state.knowing(NULL, left, True)
        right = self.evaluate(node.operands[1])
        merged = either([(left, present[0]), (right, self.state)])
        self.meet([present, self.point()])
        return merged if merged is left else Value(merged.type, "", merged.null, "?:", (left, right))

    def cast(self, node: t.Cast) -> Value:
        value, target = self.evaluate(node.value), self.qualify(node.type)
        if node.operator == "is":
            if node.binding:
                self.declare(node.binding, value.as_type(target))
            return Value(_BOOLEAN, "", False, "is", (value, Value(target)))
        if node.operator == "as?":
            return Value(target, "", None, "as?", (value,))
        if value.form == "literal" and not value.null:
            return value.as_type(target)
        if target.name in BOXES:
            self.unboxed(value, node.at)
        result = value.as_type(target)
        self.record(CAST, node.at, "as", None, value, (), result)
        if target.nullable is False:
            self.state = self.present(value).knowing(TYPE, value, target)
        return result

    def reference(self, node: t.Reference) -> Value:
        receiver = self.evaluate(node.receiver) if node.receiver else None
        if node.name == "class":
            holder = "kotlin.reflect.KClass" if self.is_kotlin else "java.lang.Class"
            name = receiver.name if receiver and receiver.form == CLASS else ""
            return Value(Type(holder, (Type(name or "?"),), False), name and f"{name}.class", False, LITERAL, name=name)
        candidates = [
            (member, each)
            for each in ([receiver] if receiver else self.receivers)
            for member in self.lookup.members(each.type_name or "?", each.form == CLASS, node.name)
        ]
        member, owner = candidates[0] if candidates else (None, receiver)
        if member and member.parameters is None:  # as in `::adapter.isInitialized`
            value = Value(None, f"{self.key_of(node.name, member, owner)}::", False)
            value.origin = self.record(REFERENCE, node.at, node.name, member, None, (), value)
            return value
        result = self.result_type(member, self.bindings_for(member, owner)) if member else None
        value, outer = Value(Type(FUNCTION_TYPE, (result,) if result else ()), "", False, FUNCTION), self.scope
        self.scope = Scope("lambda", node.at, outer, value)
        self.record(REFERENCE, node.at, node.name, member, owner, (), value).safe = True
        self.scope = outer
        return value

    def lambda_(self, node: t.Lambda, expected: Type | None = None) -> Value:
        value = Value(expected or Type(FUNCTION_TYPE), "", False, FUNCTION)
        returned = self.run_lambda(node, value, expected and self.as_function(expected))
        value.type = expected or Type(FUNCTION_TYPE, (returned.type or t.UNKNOWN,), False)
        return value

    def expecting(self, node: t.Node, expected: Type | None) -> Value:
        return self.lambda_(node, expected) if type(node) is t.Lambda else self.evaluate(node)

    def assign(self, node: t.Assign) -> Value:
        target = node.target
        if isinstance(target, t.Call):
            return self.call(target._replace(name="set", arguments=(*target.arguments, node.value)))
        if not node.operator:
            result = value = self.evaluate(node.value)
        else:
            operands = (self.evaluate(target), self.evaluate(node.value))
            value = Value(operands[0].type, "", False, node.operator, operands)
            result = operands[0] if node.is_postfix else value
            if value.type_name != _STRING.name:
                self.unboxed(operands[0], node.at)
            self._calculate(node.at, value)
            if isinstance(target, t.Select) and not isinstance(target.receiver, t.This | t.Name):
                return result  # its receiver has been evaluated once already
        self.write(target, value)
        return result


def _result_type(operator: str, operands: tuple[Value, ...]) -> Type | None:
    if operator in _TESTS:
        return _BOOLEAN
    names = [UNBOXED.get(operand.type_name, operand.type_name) for operand in operands]
    if operator == "template" or (operator == "+" and _STRING.name in names and "java.util" not in names[0]):
        return _STRING
    if operator == "array":
        return Type(ARRAY, (operands[0].type or t.UNKNOWN,) if operands else (), False)
    if operator == "..":
        return Type("kotlin.ranges.IntRange", (), False) if names[0] == "int" else None
    if names[0] in _WIDEST_FIRST:
        return Type(next(name for name in _WIDEST_FIRST if name in names), (), False) if all(names) else None
    return operands[0].type
