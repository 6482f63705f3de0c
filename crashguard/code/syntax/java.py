"""Java's expressions and statements."""

from ast_grep_py import SgNode

from crashguard.code.syntax import java_declarations as declarations
from crashguard.code.syntax import tree as t
from crashguard.code.syntax.java_declarations import part, read_type
from crashguard.code.syntax.lowering import Lowering, children, named, number, unescape
from crashguard.code.syntax.tree import Node
from crashguard.symbols import ARRAY, Type

SUBJECT = "<subject>"


class Java(Lowering):
    def field(self, node: SgNode, name: str) -> Node | None:
        found = node.field(name)
        return self.lower(found) if found else None

    def _identifier(self, node: SgNode) -> Node:
        return t.Name(node, name) if (name := node.text()) else self.give_up(node)

    _type_identifier = _identifier

    def _this(self, node: SgNode) -> Node:
        return t.This(node)

    def _super(self, node: SgNode) -> Node:
        return t.This(node, is_super=True)

    def _null_literal(self, node: SgNode) -> Node:
        return t.Literal(node, None, "")

    def _true(self, node: SgNode) -> Node:
        return t.Literal(node, node.kind() == "true", "boolean")

    _false = _true

    def _decimal_integer_literal(self, node: SgNode) -> Node:
        return number(node)

    _hex_integer_literal = _octal_integer_literal = _binary_integer_literal = _decimal_integer_literal
    _decimal_floating_point_literal = _decimal_integer_literal

    def _string_literal(self, node: SgNode) -> Node:
        text = node.text()
        return t.Literal(node, unescape(text[3:-3] if text.startswith('"""') else text[1:-1]), "java.lang.String")

    def _character_literal(self, node: SgNode) -> Node:
        return t.Literal(node, unescape(node.text()[1:-1]), "char")

    def _parenthesized_expression(self, node: SgNode) -> Node:
        return self.lower(named(node)[0])

    _expression_statement = _guard = _parenthesized_expression

    def _field_access(self, node: SgNode) -> Node:
        receiver, name = part(node, "object"), part(node, "field")
        if name.kind() == "this":
            return t.This(name, receiver.text().rpartition(".")[2])
        return t.Select(name, self.lower(receiver), name.text())

    def _scoped_type_identifier(self, node: SgNode) -> Node:
        *outer, name = named(node)
        return t.Select(name, self.lower(outer[0]), name.text())

    _scoped_identifier = _scoped_type_identifier

    def _generic_type(self, node: SgNode) -> Node:
        return self.lower(named(node)[0])

    def _method_invocation(self, node: SgNode) -> Node:
        name, receiver, types = part(node, "name"), self.field(node, "object"), node.field("type_arguments")
        if isinstance(receiver, t.Name) and (before := name.prev_all()[1:2]) and before[0].kind() == "super":
            receiver = t.This(before[0], receiver.name, is_super=True)
        arguments = self.lower_all(named(part(node, "arguments")))
        return t.Call(name, receiver, name.text(), arguments, (), tuple(map(read_type, named(types))) if types else ())

    def _explicit_constructor_invocation(self, node: SgNode) -> Node:
        receiver = part(node, "constructor")
        return t.Call(receiver, self.lower(receiver), t.CONSTRUCTOR, self.lower_all(named(part(node, "arguments"))))

    def _object_creation_expression(self, node: SgNode) -> Node:
        created, last = read_type(at := part(node, "type")), node.named_children()[-1]
        body = declarations.read_anonymous(self, node, last, created) if last.kind() == "class_body" else None
        return t.New(at, created, self.lower_all(named(part(node, "arguments"))), (), body)

    def _array_creation_expression(self, node: SgNode) -> Node:
        created, sizes = read_type(part(node, "type")), []
        for dimension in node.field_children("dimensions"):
            sized = dimension.kind() == "dimensions_expr"
            sizes += named(dimension)[-1:] if sized else []
            for _ in range(1 if sized else dimension.text().count("[")):
                created = Type(ARRAY, (created,))
        elements = self.field(node, "value")
        return t.Cast(node, "as", elements, created) if elements else t.New(node, created, self.lower_all(sizes))

    def _array_initializer(self, node: SgNode) -> Node:
        return t.Operation(node, "array", self.lower_all(named(node)))

    _element_value_array_initializer = _array_initializer

    def _array_access(self, node: SgNode) -> Node:
        array, index = part(node, "array"), part(node, "index")
        return t.Call(index, self.lower(array), "get", (self.lower(index),), form="index")

    def _annotation(self, node: SgNode) -> t.Call:
        listed = node.field("arguments")
        given = named(listed) if listed else []
        pairs = [(a.field("key"), a.field("value") or a) if "pair" in a.kind() else (None, a) for a in given]
        labels = tuple(key.text() if key else "" for key, _ in pairs)
        name = part(node, "name").text().rpartition(".")[2]
        return t.Call(node, None, name, self.lower_all(value for _, value in pairs), labels)

    _marker_annotation = _annotation

    def _class_literal(self, node: SgNode) -> Node:
        return t.Reference(node, self.lower(named(node)[0]), "class")

    def _method_reference(self, node: SgNode) -> Node:
        receiver, *_, name = children(node)
        return t.Reference(name, self.lower(receiver), t.CONSTRUCTOR if name.kind() == "new" else name.text())

    def _binary_expression(self, node: SgNode) -> Node:
        left, operator, right = children(node)
        return t.Operation(operator, operator.kind(), (self.lower(left), self.lower(right)))

    def _unary_expression(self, node: SgNode) -> Node:
        operator, operand = children(node)
        return t.Operation(operator, operator.kind(), (self.lower(operand),))

    def _update_expression(self, node: SgNode) -> Node:
        kinds = [child.kind() for child in node.children()]
        sign, is_postfix = "+" if "++" in kinds else "-", kinds[0] not in ("++", "--")
        return self.assign(node, self.lower(named(node)[0]), t.Literal(node, 1, "int"), sign, is_postfix)

    def _assignment_expression(self, node: SgNode) -> Node:
        target, operator, value = children(node)
        return self.assign(operator, self.lower(target), self.lower(value), operator.kind()[:-1])

    def _cast_expression(self, node: SgNode) -> Node:
        return t.Cast(node, "as", self.lower(part(node, "value")), read_type(part(node, "type")))

    def _instanceof_expression(self, node: SgNode) -> Node:
        tested, name = node.field("right"), node.field("name")
        value = self.lower(part(node, "left"))
        return t.Cast(node, "is", value, read_type(tested) if tested else t.UNKNOWN, name.text() if name else "")

    def _ternary_expression(self, node: SgNode) -> Node:
        condition, then, otherwise = self.lower_all(named(node))
        return t.Choice(node, "conditional", (t.Branch(condition, then), t.Branch(None, otherwise)))

    def _lambda_expression(self, node: SgNode) -> Node:
        listed, mark = part(node, "parameters"), len(self.assigned)
        if listed.kind() == "formal_parameters":
            parameters = [t.Variable(p.name, p.type) for p in declarations.read_parameters(listed)]
        else:
            parameters = [t.Variable(name.text()) for name in named(listed) or [listed] if name.kind() == "identifier"]
        body = self.lower(part(node, "body"))
        return t.Lambda(node, tuple(parameters), body, self.assigned_since(mark), owns_return=True)

    def _block(self, node: SgNode) -> Node:
        return t.Block(node, self.lower_all(named(node)))

    _constructor_body = _static_initializer = _finally_clause = _block

    def _synchronized_statement(self, node: SgNode) -> Node:
        return t.Block(node, self.lower_all(named(node)), is_synchronized=True)

    def _labeled_statement(self, node: SgNode) -> Node:
        return self.lower(named(node)[-1])

    def _assert_statement(self, node: SgNode) -> Node:
        return t.Call(node, None, "assert", self.lower_all(named(node)))

    def _local_variable_declaration(self, node: SgNode) -> Node:
        declared = declarations.declared_type(node)
        found = tuple([self.local(name, declared) for name in node.field_children("declarator")])
        whole = found[0] if len(found) == 1 else t.Block(node, found, is_scope=False)
        marks = declarations.annotations_of(self, node) if node.text().startswith(("@", "final @")) else ()
        return t.Annotated(node, tuple(marks), whole) if marks else whole

    def _resource(self, node: SgNode) -> Node:
        return self.local(node, declarations.declared_type(node)) if node.field("type") else self.lower(named(node)[0])

    def local(self, node: SgNode, declared: Type) -> t.Local:
        name = part(node, "name")
        known = None if declared.name == "var" else declarations.with_dimensions(declared, node)
        return t.Local(name, t.Variable(name.text(), known), self.field(node, "value"))

    def _class_declaration(self, node: SgNode) -> Node:
        return t.Declaration(node, declarations.read_class(self, node))

    _record_declaration = _enum_declaration = _interface_declaration = _class_declaration

    def _if_statement(self, node: SgNode) -> Node:
        branches, rest = [], list[SgNode | None]([node])[0]
        while rest and rest.kind() == "if_statement":
            branches.append(t.Branch(self.field(rest, "condition"), self.lower(part(rest, "consequence"))))
            rest = rest.field("alternative")
        return t.Choice(node, "if", (*branches, t.Branch(None, self.lower(rest))) if rest else tuple(branches))

    def _switch_expression(self, node: SgNode) -> Node:
        subject = t.Local(node, t.Variable(SUBJECT), self.field(node, "condition"))
        branches, groups = [], named(part(node, "body"))
        for group in groups:
            parts = named(group)
            labels = [label for label in parts if label.kind() == "switch_label"]
            tests = [self.case(test) for label in labels for test in named(label) if test.kind() != "guard"]
            condition = t.Operation(group, "||", tuple(tests)) if all(map(named, labels)) else None
            branches.append(t.Branch(condition, t.Block(group, self.lower_all(parts[len(labels) :]), is_scope=False)))
        form = "switch" if groups and groups[0].kind() == "switch_rule" else "cases"
        return t.Choice(node, form, tuple(branches), subject)

    def case(self, test: SgNode) -> Node:
        subject = t.Name(test, SUBJECT)
        if test.kind() != "pattern":
            return t.Operation(test, "==", (subject, self.lower(test)))
        tested, name = named(named(test)[0])
        return t.Cast(test, "is", subject, read_type(tested), name.text())

    def _while_statement(self, node: SgNode) -> Node:
        mark = len(self.assigned)
        condition, body = self.field(node, "condition"), self.lower(part(node, "body"))
        updates = self.lower_all(node.field_children("update")) if node.kind() == "for_statement" else ()
        return t.Loop(node, body, self.assigned_since(mark), condition, None, None, updates, "do" in node.kind())

    _do_statement = _while_statement

    def _for_statement(self, node: SgNode) -> Node:
        return t.Block(node, (*self.lower_all(node.field_children("init")), self._while_statement(node)))

    def _enhanced_for_statement(self, node: SgNode) -> Node:
        header, mark = self.local(node, declarations.declared_type(node)), len(self.assigned)
        body = self.lower(part(node, "body"))
        return t.Loop(node, body, self.assigned_since(mark), None, header.variable, header.value)

    def _try_statement(self, node: SgNode) -> Node:
        mark, resources = len(self.assigned), node.field("resources")
        block = part(node, "body")
        body = t.Block(block, self.lower_all([*(named(resources) if resources else ()), *named(block)]))
        assigned, catches, always = self.assigned_since(mark), [], None
        for clause in named(node):
            if clause.kind() == "finally_clause":
                always = self.lower(clause)
            elif clause.kind() == "catch_clause":
                parameter, handler = named(clause)
                *_, types, name = named(parameter)
                catches.append(t.Catch(clause, name.text(), tuple(map(read_type, named(types))), self.lower(handler)))
        return t.Try(node, body, assigned, tuple(catches), always)

    _try_with_resources_statement = _try_statement

    def _return_statement(self, node: SgNode) -> Node:
        value = self.lower_all(named(node))
        return t.Jump(node, node.kind().partition("_")[0], value[0] if value else None)

    _throw_statement = _yield_statement = _return_statement

    def _break_statement(self, node: SgNode) -> Node:
        return t.Jump(node, node.kind().partition("_")[0], None, "".join(label.text() for label in named(node)))

    _continue_statement = _break_statement
