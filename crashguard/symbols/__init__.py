"""Classes, members and types: one shape for the app's own declarations and for the platform's."""

from typing import NamedTuple

ARRAY = "kotlin.Array"  # any array; its one argument is the element, which may be a primitive
FUNCTION = "kotlin.Function"  # its arguments are the parameters, then the result
EXTENSION = "kotlin.ExtensionFunction"  # the same, with the receiver first
PRIMITIVES = frozenset(["boolean", "byte", "char", "short", "int", "long", "float", "double"])

Constant = bool | int | float | str


class Type(NamedTuple):
    """Kotlin's mapped types go by their JVM names: `int`, `void`, `java.lang.String`, `java.util.List`."""

    name: str  # qualified, with dots also before a nested class; a type variable is its bare name
    arguments: tuple[Type, ...] = ()
    nullable: bool | None = None  # None where nothing is declared


class Annotation(NamedTuple):
    name: str
    arguments: tuple[tuple[str, object], ...] = ()  # by name, with "" for a positional one


class Parameter(NamedTuple):
    name: str
    type: Type
    optional: bool = False
    variadic: bool = False  # `type` is then that of one element


class Member(NamedTuple):
    owner: str  # a class; for a top-level function or property, the package
    name: str  # "<init>" for a constructor
    type: Type | None  # of the result or the value; None where it is left to inference
    parameters: tuple[Parameter, ...] | None  # None for a field or property
    modifiers: frozenset[str] = frozenset()  # static, abstract, final, protected, private, inline, suspend, deprecated
    type_parameters: tuple[Parameter, ...] = ()  # each with its first bound
    receiver: Type | None = None  # of an extension
    value: Constant | None = None
    throws: tuple[str, ...] = ()
    annotations: tuple[Annotation, ...] = ()
    since: int = 0  # the API level that added it, or its class; 0 if it is always there
    key: int = 0  # for one of the app's: its place among the declarations of its file


class Class(NamedTuple):
    name: str
    kind: str  # class, interface, enum, object or annotation
    supertypes: tuple[Type, ...]  # the superclass first
    type_parameters: tuple[Parameter, ...] = ()
    modifiers: frozenset[str] = frozenset()
    annotations: tuple[Annotation, ...] = ()
    since: int = 0
