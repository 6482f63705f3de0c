"""Type variables, as far as the type of a receiver needs them."""

from collections.abc import Callable, Mapping

from crashguard.code.syntax.tree import UNKNOWN
from crashguard.symbols import EXTENSION, FUNCTION, Type

Bindings = dict[str, Type | None]
Ancestors = Callable[[str], Mapping[str, tuple[Type, ...]]]
BOXES = {
    **{name: f"java.lang.{name.title()}" for name in ("boolean", "byte", "short", "long", "float", "double")},
    "int": "java.lang.Integer",
    "char": "java.lang.Character",
}
UNBOXED = {box: name for name, box in BOXES.items()}
_MAX_DEPTH = 6  # a chain of calls can otherwise double a type at each step


def substitute(declared: Type, bindings: Mapping[str, Type | None], depth: int = 0) -> Type:
    if declared.name in bindings:
        bound = bindings[declared.name] or UNKNOWN
        if declared.nullable and not bound.nullable:
            return Type(bound.name, bound.arguments, True)
        return _pruned(bound, depth) if bound.arguments and depth else bound
    if not declared.arguments or not bindings:
        return declared
    arguments = tuple([substitute(argument, bindings, depth + 1) for argument in declared.arguments])
    return Type(declared.name, arguments, declared.nullable)


def _pruned(known: Type, depth: int) -> Type:
    arguments = () if depth >= _MAX_DEPTH else tuple([_pruned(argument, depth + 1) for argument in known.arguments])
    return Type(known.name, arguments, known.nullable)


def unify(declared: Type, actual: Type, bindings: Bindings, seen_as: Callable[[Type, str], Type | None]) -> None:
    """Binds the free variables of `declared` to what `actual` has in their places."""
    if actual.name[:1] == "?" or actual.name == "kotlin.Nothing":
        return
    if declared.name in bindings:
        if bindings[declared.name] is None:
            bindings[declared.name] = actual._replace(nullable=False) if declared.nullable else actual
    elif declared.name in (FUNCTION, EXTENSION):
        if actual.name in (FUNCTION, EXTENSION) and declared.arguments and actual.arguments:
            unify(declared.arguments[-1], actual.arguments[-1], bindings, seen_as)
    elif declared.arguments and (same := seen_as(actual, declared.name)):
        for variable, argument in zip(declared.arguments, same.arguments, strict=False):
            unify(variable, argument, bindings, seen_as)
