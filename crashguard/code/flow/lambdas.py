"""Lambdas: the types of their parameters, their receivers, and whether they run at once."""

from collections.abc import Sequence

from crashguard.code.flow.base import Exit
from crashguard.code.flow.members import Members
from crashguard.code.flow.state import either
from crashguard.code.flow.use import Use
from crashguard.code.flow.value import ELEMENT, PARAMETER, Value
from crashguard.code.names.file_names import KOTLIN_PACKAGES
from crashguard.code.names.generics import Bindings, substitute, unify
from crashguard.code.names.overloads import choose
from crashguard.code.syntax import tree as t
from crashguard.symbols import EXTENSION, Type
from crashguard.symbols import FUNCTION as FUNCTION_TYPE

ONCE = ("let", "run", "with", "use", "apply", "also", "takeIf", "takeUnless", "synchronized")


class Lambdas(Members):
    def give_lambda(self, node: t.Lambda, use: Use, index: int, bindings: Bindings) -> Value:
        member = use.member
        expected = self.as_function(use.parameters[index].type) if use.parameters else None
        subjects: list[Value] = []
        is_once = False
        if member and member.owner in ("kotlin", "kotlin.io") and use.name in ONCE:
            is_once, subject = True, use.receiver if member.receiver else use.arguments[0] if index else None
            subjects = [subject] if subject and expected and len(expected.arguments) > 1 else []
        elif member and member.receiver and use.receiver and use.name.startswith(("forEach", "onEach")):
            element = self.program.element_of(use.receiver.type)
            is_single = element and expected and len(expected.arguments) == 2
            subjects = [Value(element, form=ELEMENT, operands=(use.receiver,))] if is_single else []
        is_inline = is_once or bool(member and member.owner in KOTLIN_PACKAGES and "inline" in member.modifiers)
        shape = substitute(expected, bindings) if expected else None
        returned = self.run_lambda(
            node, use.arguments[index], shape, subjects, use.title, is_inline, is_once and not use.safe
        )
        if expected and returned.type and expected.arguments:
            unify(expected.arguments[-1], returned.type, bindings, self.program.seen_as)
        return returned

    def as_function(self, expected: Type) -> Type | None:
        if expected.name in (FUNCTION_TYPE, EXTENSION):
            return expected
        if not (method := self.program.functional_method(expected.name)):
            return None
        types = (*(parameter.type for parameter in method.parameters or ()), method.type or t.UNKNOWN)
        return substitute(Type(FUNCTION_TYPE, types), self.program.bindings(expected))

    def run_lambda(
        self,
        node: t.Lambda,
        value: Value,
        shape: Type | None,
        subjects: Sequence[Value] = (),
        label: str = "",
        is_inline: bool = False,
        is_once: bool = False,
    ) -> Value:
        """`subjects` are the values of its first parameters, where the call shows them. Returns its result."""
        outer, receivers, before, mark = self.scope, self.receivers, self.point(), len(self.hidden)
        scope = self.open_scope("lambda", node.at, value)
        scope.inline = is_inline
        if not is_inline:
            self.start_epoch()
        if not is_once:
            self.forget(node.assigned if self.is_kotlin else ())
        types = shape.arguments[:-1] if shape else ()
        given = [
            *subjects,
            *(Value(known if known.name != "?" else None, form=PARAMETER) for known in types[len(subjects) :]),
        ]
        if shape and shape.name == EXTENSION and given:
            this = given.pop(0)
            self.declare(f"this@{node.label or label}", this)
            self.receivers = [this, *self.receivers]
        parameters = node.parameters
        if parameters is None:
            parameters = (t.Variable("it"),) if len(given) == 1 or shape is None else ()
        scope.parameters = tuple(
            [given[i] if i < len(given) else Value(form=PARAMETER) for i in range(len(parameters))]
        )
        for variable, argument in zip(parameters, scope.parameters, strict=True):
            self.bind(variable, argument)
        self.exits.append(leave := Exit("function" if node.owns_return else "lambda", node.label or label))
        last = self.evaluate(node.body)
        self.exits.pop()
        self.close_block(mark)
        self.scope, self.receivers = outer, receivers
        ends = [*leave.taken, (last, self.point())]
        if is_once:
            self.meet([point for _, point in ends])
        else:
            self.state, self.variables = before
            self.forget(node.assigned if is_inline or self.is_kotlin else ())
        scope.result = either([(returned, point[0]) for returned, point in ends])
        return scope.result

    def bind(self, variable: t.Variable, value: Value) -> None:
        if variable.type:
            value = value.as_type(self.qualify(variable.type))
        self.declare(variable.name, value)
        known = self.erased(value.type)
        for number, part in enumerate(variable.parts, 1):
            name = f"component{number}"
            options = [*self.program.members(known.name, name), *self.lookup.extensions(name, "")] if known else []
            choice = choose(self.program, options, (), receiver=known)
            self.bind(part, Value(choice and self.result_type(choice.member, self.bindings_for(choice.member, value))))
