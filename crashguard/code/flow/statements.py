"""Blocks, branches, loops, handlers and jumps."""

from crashguard.code.flow.base import SWITCH, Exit, Point
from crashguard.code.flow.expressions import Expressions
from crashguard.code.flow.state import either
from crashguard.code.flow.use import ITERATE, JUMP
from crashguard.code.flow.value import ELEMENT, PARAMETER, Value
from crashguard.code.names.generics import BOXES
from crashguard.code.syntax import tree as t
from crashguard.symbols import Type

_NOTHING = Type("kotlin.Nothing")
_LEAVES = {"return": ("function",), "break": ("loop", "cases"), "continue": ("loop",), "yield": ("cases", "switch")}


def _is_null(node: t.Node) -> bool:
    return isinstance(node, t.Literal) and not node.type


class Statements(Expressions):
    def block(self, node: t.Block) -> Value:
        mark, outer, last = len(self.hidden), self.scope, None
        if node.is_synchronized:
            self.open_scope("synchronized", node.at)
        for statement in node.statements:
            last = self.handlers[type(statement)](self, statement)
        if node.is_scope:
            self.close_block(mark)
        self.scope = outer
        return last or Value()

    def local(self, node: t.Local) -> Value:
        declared = node.variable.type and self.qualify(node.variable.type)
        value = self.expecting(node.value, declared) if node.value else Value()
        self.declared_as(declared, value, node.at)
        self.bind(node.variable._replace(type=None) if declared else node.variable, value.as_type(declared))
        return Value()

    def _default(self, node: t.Choice) -> Value:
        """A parameter's default value, which tells nothing about the function's body."""
        outer, tests, before = self.scope, self.tests, self.point()
        self.open_scope("if", node.at, unknown := Value()).default = node.parameter
        self.tests = (unknown, tests)
        self.evaluate(node.branches[0].body)
        self.scope, self.tests, (self.state, self.variables) = outer, tests, before
        return Value()

    def choice(self, node: t.Choice) -> Value:
        if node.form == "default":
            return self._default(node)
        mark, outer = len(self.hidden), self.scope
        if node.subject:
            self.local(node.subject)
            if not self.is_kotlin and not any(_is_null(part) for b in node.branches for part in t.walk(b.condition)):
                self.need(SWITCH, self.variables[node.subject.variable.name], node.at)
        self.exits.append(leave := Exit(node.form if node.subject and not self.is_kotlin else "if"))
        ends: list[tuple[Value, Point]] = []
        falling: list[Point] = []
        for condition, body in node.branches:
            self.scope = outer
            tested = self.test(condition) if condition else None
            # Java's `default` need not be the last case.
            is_last = body is node.branches[-1].body
            untaken = self.assume(tested, False) if tested else self.state.ended() if is_last else self.state
            variables = self.variables.copy()
            self.state = self.assume(tested, True) if tested else self.state
            if falling:
                self.meet([self.point(), *falling])
            if node.form != "conditional":
                self.open_scope("if" if node.form == "if" else "switch", node.at, tested)
            value = self.evaluate(body)
            if node.form == "cases":
                # The next case can name this one's locals, but has none of its values.
                names = (name for name in self.variables if name not in variables and "." not in name)
                declared = {name: Value(self.variables[name].type) for name in names if not name.endswith("()")}
                falling, variables = [self.point()], variables | declared
            else:
                ends.append((value, (self.state, self.variables)))
            self.state, self.variables = untaken, variables
        self.exits.pop()
        self.scope = outer
        ends += leave.taken
        self.meet([*(point for _, point in ends), *falling, self.point()])
        if node.subject:
            self.close_block(mark)
        return either([(value, point[0]) for value, point in ends]) if ends else Value()

    def loop(self, node: t.Loop) -> Value:
        mark, outer, iterable = len(self.hidden), self.scope, None
        if node.iterable:
            iterable = self.evaluate(node.iterable)
            self.record(ITERATE, node.iterable.at, "for", None, iterable, (), iterable)
            self.state = self.present(iterable)
        self.forget(node.assigned)
        self.open_scope("loop", node.at, iterable)
        condition = self.test(node.condition) if node.condition and not node.tests_last else None
        skipped = self.assume(condition, False) if condition else self.state if iterable else self.state.ended()
        ways_out = [(skipped, self.variables.copy())]
        self.state = self.assume(condition, True) if condition else self.state
        if node.variable and iterable:
            element = self.program.element_of(self.erased(iterable.type))
            self.bind(node.variable, Value(element, form=ELEMENT, operands=(iterable,)))
        self.exits.append(leave := Exit("loop"))
        self.evaluate(node.body)
        self.exits.pop()
        self.state = self.state._replace(dead=False) if leave.label == "continued" else self.state
        for update in node.updates:
            self.evaluate(update)
        if node.condition and node.tests_last:
            ways_out.append((self.assume(self.test(node.condition), False), self.variables))
        self.meet([*ways_out, *(point for _, point in leave.taken)])
        self.close_block(mark)
        self.scope = outer
        return Value()

    def try_(self, node: t.Try) -> Value:
        outer, before = self.scope, self.point()
        caught = [tuple([self.qualify(written) for written in clause.types]) for clause in node.catches]
        self.open_scope("try", node.at).catches = tuple([known.name for types in caught for known in types])
        ends = [(self.evaluate(node.body), self.point())]
        for clause, types in zip(node.catches, caught, strict=True):
            mark, self.scope = len(self.hidden), outer
            self._restart(before, node)
            self.open_scope("catch", clause.at)
            self.declare(
                clause.name, Value(types[0] if len(types) == 1 else Type("java.lang.Exception"), "", False, PARAMETER)
            )
            value = self.evaluate(clause.body)
            self.close_block(mark)
            ends.append((value, self.point()))
        if node.always:
            self.scope = outer
            self._restart(before, node)
            self.open_scope("catch", node.always.at).is_finally = True
            self.evaluate(node.always)
        self.scope = outer
        self.meet([point for _, point in ends])
        if node.always:
            assignments = (each.target for each in t.walk(node.always) if isinstance(each, t.Assign))
            self.forget([target.name for target in assignments if isinstance(target, t.Name | t.Select)])
        return either([(value, point[0]) for value, point in ends])

    def _restart(self, before: Point, node: t.Try) -> None:
        """Any part of the `try` may have run."""
        self.state, self.variables = before[0], before[1].copy()
        self.forget(node.assigned)

    def jump(self, node: t.Jump) -> Value:
        value = self.evaluate(node.value) if node.value else Value()
        around = self.scope.nearest("function", "lambda") if node.kind == "return" and value.type else None
        if around and around.member and around.member.type and around.member.type.name in BOXES:
            self.unboxed(value, node.at)
        self.record(JUMP, node.at, node.kind, None, None, (value,) if node.value else (), value)
        labelled = node.kind == "return" and node.label
        exits = [each for each in self.exits if each.kind in _LEAVES.get(node.kind, ())]
        if labelled:
            exits = [each for each in self.exits if each.label == node.label] or exits
        if node.kind == "continue" and exits:
            exits[-1].label = "continued"
        elif exits:
            # Which loop a label names is not kept, so each of them may be left here.
            for leave in exits if node.label and not labelled else exits[-1:]:
                leave.taken.append((value, self.point()))
        self.state = self.state.ended()
        return Value(_NOTHING)
