"""Kotlin's expressions and statements."""

from ast_grep_py import SgNode

from crashguard.code.syntax import kotlin_declarations as declarations
from crashguard.code.syntax import tree as t
from crashguard.code.syntax.kotlin_types import identifier, read_type, read_type_arguments, read_variable
from crashguard.code.syntax.lowering import by_kind, children, named, number, unescape
from crashguard.code.syntax.tree import Node

SUBJECT = "<subject>"
_STRING = "java.lang.String"
_OPERATORS = {"===": "==", "!==": "!="}
_INFIX = {"or": "|", "and": "&", "xor": "^", "shl": "<<", "shr": ">>"}


def _misread_body(literal: SgNode, suffix: SgNode) -> SgNode | None:
    """The grammar takes an object's body for a trailing lambda if it closes on the line of its last member."""
    trailing = by_kind(suffix).get("annotated_lambda") if "class_body" not in by_kind(literal) else None
    return by_kind(named(trailing)[-1]).get("statements") if trailing else None


class Kotlin(declarations.KotlinLowering):
    def _simple_identifier(self, node: SgNode) -> Node:
        name = identifier(node)
        return t.This(node) if name == "this" else t.Name(node, name)  # as in "$this"

    _type_identifier = _interpolated_identifier = _simple_identifier

    def _this_expression(self, node: SgNode) -> Node:
        return t.This(node, node.text().partition("@")[2], node.kind() == "super_expression")

    _super_expression = _this_expression

    def _null_literal(self, node: SgNode) -> Node:
        return t.Literal(node, None, "")

    def _boolean_literal(self, node: SgNode) -> Node:
        return t.Literal(node, node.text() == "true", "boolean")

    def _integer_literal(self, node: SgNode) -> Node:
        return number(node)

    _long_literal = _hex_literal = _bin_literal = _real_literal = _unsigned_literal = _integer_literal

    def _character_literal(self, node: SgNode) -> Node:
        return t.Literal(node, unescape(node.text()[1:-1]), "char")

    def _string_literal(self, node: SgNode) -> Node:
        text = node.text()
        is_raw = text.startswith('"""')
        parts = [part for part in node.named_children() if "interpolation" not in part.kind()] if "$" in text else []
        if not any(part.kind().startswith("interpolated") for part in parts):
            return t.Literal(node, text[3:-3] if is_raw else unescape(text[1:-1]), _STRING)
        pieces = [
            self.lower(part)
            if part.kind().startswith("interpolated")
            else t.Literal(part, part.text() if is_raw else unescape(part.text()), _STRING)
            for part in parts
        ]
        return t.Operation(node, "template", tuple(pieces))

    def _parenthesized_expression(self, node: SgNode) -> Node:
        return self.lower(named(node)[-1])

    _interpolated_expression = _guard_condition = _parenthesized_expression

    def _collection_literal(self, node: SgNode) -> Node:
        return t.Operation(node, "array", self.lower_all(named(node)))

    def _spread_expression(self, node: SgNode) -> Node:
        return t.Operation(node, "*", self.lower_all(named(node)))

    def _navigation_expression(self, node: SgNode) -> Node:
        first, *suffixes = children(node)
        if first.kind() == "object_literal" and suffixes and (body := _misread_body(first, suffixes[0])):
            value, suffixes = self._object_literal(first, body), suffixes[1:]
        else:
            value = self.lower(first)
        for suffix in suffixes:
            kind = suffix.kind()
            if kind == "navigation_suffix":
                dot, name = children(suffix)
                if (operator := dot.text()) == "::":
                    value = t.Reference(name, value, identifier(name))
                else:
                    value = t.Select(name, value, identifier(name), operator != ".")
            elif kind == "indexing_suffix":
                value = t.Call(suffix, value, "get", self.lower_all(named(suffix)), form="index")
            elif kind == "call_suffix":
                value = self.call(value, suffix)
            elif kind == "!!":
                value = t.Operation(suffix, "!!", (value,))
            elif kind in ("++", "--"):
                value = self.assign(suffix, value, t.Literal(suffix, 1, "int"), kind[0], is_postfix=True)
        return value

    _directly_assignable_expression = _indexing_expression = _navigation_expression
    _call_expression = _postfix_expression = _navigation_expression

    def call(self, callee: Node, suffix: SgNode) -> Node:
        parts = by_kind(suffix)
        arguments, labels = self.arguments(parts.get("value_arguments"))
        types = read_type_arguments(parts["type_arguments"]) if "type_arguments" in parts else ()
        form = ""
        if trailing := parts.get("annotated_lambda"):
            *before, literal = named(trailing)
            block = self.lower(literal)
            if isinstance(block, t.Lambda) and before and before[-1].kind() == "label":
                block = block._replace(label=before[-1].text()[:-1])
            if isinstance(callee, t.Call) and not callee.form and "value_arguments" not in parts:
                labels = (*callee.labels, "") if callee.labels else ()
                return callee._replace(arguments=(*callee.arguments, block), labels=labels, form="trailing")
            arguments, labels, form = (*arguments, block), (*labels, "") if labels else (), "trailing"
        if isinstance(callee, t.Select):
            return t.Call(callee.at, callee.receiver, callee.name, arguments, labels, types, callee.safe, form)
        if isinstance(callee, t.Name):
            return t.Call(callee.at, None, callee.name, arguments, labels, types, False, form)
        return t.Call(suffix, callee, "invoke", arguments, labels, types, False, form)

    def _callable_reference(self, node: SgNode) -> Node:
        *before, _, name = children(node)
        return t.Reference(name, self.lower(before[0]) if before else None, identifier(name))

    def _prefix_expression(self, node: SgNode) -> Node:
        operator, operand = children(node)
        kind, value = operator.kind(), self.lower(operand)
        if kind in ("++", "--"):
            return self.assign(operator, value, t.Literal(operator, 1, "int"), kind[0])
        if kind == "annotation":
            return t.Annotated(node, tuple(self.annotations(tuple(named(operator)))), value)
        return value if kind == "label" else t.Operation(operator, kind, (value,))

    def _additive_expression(self, node: SgNode) -> Node:
        left, operator, right = children(node)
        if (kind := operator.kind()) == "..<":
            return t.Call(operator, self.lower(left), "until", (self.lower(right),), form="infix")
        return t.Operation(operator, _OPERATORS.get(kind, kind), (self.lower(left), self.lower(right)))

    _multiplicative_expression = _comparison_expression = _equality_expression = _additive_expression
    _conjunction_expression = _disjunction_expression = _elvis_expression = _range_expression = _additive_expression

    def _infix_expression(self, node: SgNode) -> Node:
        left, name, right = named(node)
        if operator := _INFIX.get(name.text()):
            return t.Operation(name, operator, (self.lower(left), self.lower(right)))
        return t.Call(name, self.lower(left), identifier(name), (self.lower(right),), form="infix")

    def _check_expression(self, node: SgNode) -> Node:
        first, *rest = children(node)
        return self.test(self.lower(first), rest)

    def test(self, value: Node, parts: list[SgNode]) -> Node:
        """`is`, `in` and their negations."""
        *operators, other = parts
        at, operator = operators[0], "".join(part.text() for part in operators)
        if "is" in operator:
            test: Node = t.Cast(at, "is", value, read_type(other))
        else:
            test = t.Operation(at, "in", (value, self.lower(other)))
        return t.Operation(at, "!", (test,)) if operator[0] == "!" else test

    def _as_expression(self, node: SgNode) -> Node:
        value, operator, *_, target = children(node)
        return t.Cast(operator, operator.text(), self.lower(value), read_type(target))

    def _assignment(self, node: SgNode) -> Node:
        target, operator, value = children(node)
        return self.assign(operator, self.lower(target), self.lower(value), operator.text()[:-1])

    def _property_declaration(self, node: SgNode) -> Node:
        parts = by_kind(node)
        declared = parts.get("variable_declaration") or parts["multi_variable_declaration"]
        local = t.Local(declared, read_variable(declared), self.initial_value(node))
        marks = self.annotations(declarations.read_modifiers(parts.get("modifiers")).nodes)
        return t.Annotated(node, tuple(marks), local) if marks else local

    def _function_declaration(self, node: SgNode) -> Node:
        return t.Declaration(node, declarations.read_function(self, node))

    def _class_declaration(self, node: SgNode) -> Node:
        return t.Declaration(node, declarations.read_class(self, node))

    def _object_literal(self, node: SgNode, body: SgNode | None = None) -> Node:
        tree = declarations.read_class(self, node, body)
        return t.New(node, next(iter(tree.symbol.supertypes), t.UNKNOWN), body=tree)

    def _lambda_literal(self, node: SgNode) -> Node:
        parts, mark = by_kind(node), len(self.assigned)
        parameters = None
        if "->" in parts:
            listed = named(parts["lambda_parameters"]) if "lambda_parameters" in parts else []
            parameters = tuple([read_variable(each) for each in listed if each.kind().endswith("declaration")])
        body = self.block(node, parts.get("statements"))
        return t.Lambda(node, parameters, body, self.assigned_since(mark), owns_return=False)

    def _anonymous_function(self, node: SgNode) -> Node:
        mark, function = len(self.assigned), declarations.read_function(self, node)
        parameters = tuple(t.Variable(each.name, each.type) for each in function.member.parameters or ())
        return t.Lambda(node, parameters, function.body or t.Unknown(node), self.assigned_since(mark), owns_return=True)

    def _control_structure_body(self, node: SgNode) -> Node:
        parts = children(node)
        return self.block(node, by_kind(node).get("statements")) if parts[0].kind() == "{" else self.lower(parts[-1])

    _function_body = _control_structure_body

    def _if_expression(self, node: SgNode) -> Node:
        branches, rest = [], [node]
        while rest and rest[0].kind() == "if_expression":
            parts = children(rest[0])
            kinds = [part.kind() for part in parts]
            split = kinds.index("else") if "else" in kinds else len(parts)
            then = self.lower(parts[4]) if split > 4 else t.Block(node, ())
            branches.append(t.Branch(self.lower(parts[2]), then))
            rest = parts[split + 1 :]
            if rest and (inner := rest[0].child(0)) and inner.kind() == "if_expression":
                rest = [inner]
        return t.Choice(node, "if", (*branches, t.Branch(None, self.lower(rest[0]))) if rest else tuple(branches))

    def _when_expression(self, node: SgNode) -> Node:
        subject, branches = None, []
        for entry in named(node):
            parts = named(entry)
            if entry.kind() == "when_subject":
                declared = read_variable(parts[-2]) if len(parts) > 1 else t.Variable(SUBJECT)
                subject = t.Local(entry, declared, self.lower(parts[-1]))
                continue
            tests = [self.case(named(part)[0], subject) for part in parts if part.kind() == "when_condition"]
            condition = t.Operation(entry, "||", tuple(tests)) if tests else None
            if guard := by_kind(entry).get("guard_condition"):
                condition = t.Operation(guard, "&&", (*filter(None, [condition]), self.lower(guard)))
            branches.append(t.Branch(condition, self.lower(parts[-1])))
        return t.Choice(node, "switch", tuple(branches), subject)

    def case(self, test: SgNode, subject: t.Local | None) -> Node:
        if subject is None:
            return self.lower(test)
        value = t.Name(test, subject.variable.name)
        if test.kind() in ("type_test", "range_test"):
            return self.test(value, children(test))
        return t.Operation(test, "==", (value, self.lower(test)))

    def _for_statement(self, node: SgNode) -> Node:
        parts, kind = [part for part in named(node) if part.kind() != "annotation"], node.kind()
        header = [part for part in parts if part.kind() != "control_structure_body"]
        iterable = self.lower(header[1]) if kind == "for_statement" else None
        mark = len(self.assigned)
        condition = None if iterable else self.lower(header[0])
        block = by_kind(node).get("control_structure_body")
        body = self.lower(block) if block else t.Block(node, ())
        variable = read_variable(header[0]) if iterable else None
        return t.Loop(node, body, self.assigned_since(mark), condition, variable, iterable, (), kind.startswith("do"))

    _while_statement = _do_while_statement = _for_statement

    def _try_expression(self, node: SgNode) -> Node:
        mark = len(self.assigned)
        body = self.block(node, by_kind(node).get("statements"))
        assigned, catches, always = self.assigned_since(mark), [], None
        for clause in named(node):
            if clause.kind() in ("catch_block", "finally_block"):
                handler = self.block(clause, by_kind(clause).get("statements"))
                if clause.kind() == "finally_block":
                    always = handler
                else:
                    name, caught, *_ = [part for part in named(clause) if part.kind() != "annotation"]
                    catches.append(t.Catch(clause, identifier(name), (read_type(caught),), handler))
        return t.Try(node, body, assigned, tuple(catches), always)

    def _jump_expression(self, node: SgNode) -> Node:
        keyword, *rest = children(node)
        label = rest.pop(0).text() if rest and rest[0].kind() == "label" else ""
        return t.Jump(node, keyword.text().rstrip("@"), self.lower(rest[0]) if rest else None, label)
