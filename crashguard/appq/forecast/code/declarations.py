"""Classes and members in Java's terms.

A Kotlin property is a field. The members of an `object`, of a companion and of the file itself are static.
"""

from crashguard.appq.forecast.code.units import Body, Declaration
from crashguard.code.syntax import tree as t

_VISIBILITIES = frozenset(("private", "protected", "internal"))


def of_class(tree: t.ClassTree, is_kotlin: bool) -> Declaration:
    symbol = tree.symbol
    modifiers = symbol.modifiers | ({"object"} if symbol.kind == "object" else set())
    if not is_kotlin and any(map(is_implied, tree.definitions)):
        modifiers |= {"data"}
    kind = "anonymous" if not symbol.name else "class" if symbol.kind == "object" else symbol.kind
    return Declaration(kind, symbol.name, modifiers, len(symbol.supertypes))


def is_implied(definition: t.Definition) -> bool:
    """Whether it is a constructor or an accessor that Java writes for a record."""
    member = definition.member
    return member.parameters is not None and not member.modifiers and definition.body is None


def modifiers_of(definition: t.Definition, is_kotlin: bool, is_static: bool) -> frozenset[str]:
    written = definition.member.modifiers
    if not is_kotlin:
        return written
    return written.union(["public"] * written.isdisjoint(_VISIBILITIES), ["static"] * is_static)


def of_function(definition: t.Definition, class_name: str, modifiers: frozenset[str]) -> Declaration:
    name, parameters = definition.member.name, definition.member.parameters
    if name in (t.CONSTRUCTOR, t.INITIALISER):
        title = class_name if name == t.CONSTRUCTOR else "init"
        return Declaration("constructor", title, modifiers, parameters=len(parameters or ()), body="block")
    if parameters is None or name.startswith(t.SETTER):
        name = name.removeprefix(t.SETTER)
        name = f"{'set' if parameters else 'get'}{name[:1].upper()}{name[1:]}"
        modifiers -= {"final"}
    return Declaration("method", name, modifiers, parameters=len(parameters or ()), body=_body(definition))


def _body(definition: t.Definition) -> Body:
    body = definition.body
    if body is None:
        return "none"
    if isinstance(body, t.Block) and any(parameter.optional for parameter in definition.member.parameters or ()):
        body = body.statements[-1]  # after the default values
    statements = body.statements if isinstance(body, t.Block) else (body,)
    match statements:
        case ():
            return "empty"
        case (t.Jump(kind="throw") | t.Call(receiver=None, name="TODO"), *_):
            return "throws"
    return "block" if isinstance(body, t.Block) else "expression"
