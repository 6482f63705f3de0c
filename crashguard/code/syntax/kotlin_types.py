"""Kotlin's types, as the source writes them."""

from ast_grep_py import SgNode

from crashguard.code.syntax import tree as t
from crashguard.code.syntax.lowering import named
from crashguard.symbols import EXTENSION, FUNCTION, Parameter, Type

TYPE_KINDS = frozenset(["user_type", "nullable_type", "function_type", "parenthesized_type", "not_nullable_type"])
_MAX_DEPTH = 20


def identifier(node: SgNode) -> str:
    if name := node.text().strip("`"):
        return name
    raise LookupError("the parser's recovery made it up")


def read_type(node: SgNode, depth: int = 0) -> Type:
    kind = node.kind()
    if kind == "user_type" and (text := node.text()).isidentifier():
        return Type(text, (), False)
    parts = [part for part in named(node) if not part.kind().endswith("modifiers")]
    if depth > _MAX_DEPTH or not parts:
        return t.UNKNOWN
    if kind == "user_type":
        name = ".".join([identifier(part) for part in parts if part.kind() == "type_identifier"])
        return Type(name, read_type_arguments(parts[-1], depth) if parts[-1].kind() == "type_arguments" else (), False)
    if kind == "nullable_type":
        return read_type(parts[0], depth + 1)._replace(nullable=True)
    if kind == "function_type":
        *receiver, parameters, result = parts
        listed = [part for part in named(parameters) if not part.kind().endswith("modifiers")]
        types = tuple([read_type(part, depth + 1) for part in (*receiver, *listed, result)])
        return Type(EXTENSION if receiver else FUNCTION, types, False)
    return read_type(parts[0 if kind == "not_nullable_type" else -1], depth + 1)


def read_type_arguments(node: SgNode, depth: int = 0) -> tuple[Type, ...]:
    return tuple([read_type(argument, depth + 1) for argument in named(node)])


def type_among(parts: dict[str, SgNode]) -> Type | None:
    """Of a declaration's children by kind."""
    for kind in TYPE_KINDS.intersection(parts):
        return read_type(parts[kind])
    return None


def read_type_parameters(node: SgNode | None) -> tuple[Parameter, ...]:
    found = []
    for parameter in named(node) if node else ():
        parts = {part.kind(): part for part in parameter.named_children()}
        found.append(Parameter(identifier(parts["type_identifier"]), type_among(parts) or t.UNKNOWN))
    return tuple(found)


def read_variable(node: SgNode) -> t.Variable:
    if node.kind() == "multi_variable_declaration":
        return t.Variable("", None, tuple([read_variable(part) for part in named(node)]))
    parts = {part.kind(): part for part in node.named_children()}
    return t.Variable(identifier(parts["simple_identifier"]), type_among(parts))
