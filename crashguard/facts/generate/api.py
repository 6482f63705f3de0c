"""What every source is read into, and the questions that merging asks of it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from crashguard.symbols import ARRAY, PRIMITIVES, Class, Member, Parameter, Type

OBJECT = Type("java.lang.Object")
STRING = Type("java.lang.String")
VOID = Type("void")
CONSTRUCTOR = "<init>"
PACKAGE = "package"  # the kind of an entry that holds Kotlin's top-level functions and properties
PARTIAL = "partial"  # marks a package of which many names are missing


class Entry(NamedTuple):
    head: Class
    members: list[Member]


Api = dict[str, Entry]
Signature = tuple[str, tuple[str, ...] | None]


def array_of(element: Type) -> Type:
    return Type(ARRAY, (element,))


def is_variable(kind: Type) -> bool:
    return "." not in kind.name and kind.name not in PRIMITIVES and kind.name != VOID.name


def declared_type(parameter: Parameter) -> Type:
    return array_of(parameter.type) if parameter.variadic else parameter.type


def own_type(head: Class) -> Type:
    return Type(head.name, tuple(Type(variable.name) for variable in head.type_parameters))


def package_of(name: str) -> str:
    parts = name.split(".")
    return ".".join(parts[: next((place for place, part in enumerate(parts) if part[:1].isupper()), -1)])


def signature(member: Member) -> Signature:
    """What tells overloads apart. Every type variable counts as Object, since some sources lose the bounds."""
    if member.parameters is None:
        return member.name, None
    return member.name, tuple(_erased(declared_type(each)) for each in member.parameters)


def _erased(kind: Type) -> str:
    if kind.name == ARRAY:
        return _erased(kind.arguments[0]) + "[]"
    return OBJECT.name if is_variable(kind) else kind.name


def marked(member: Member, *modifiers: str) -> Member:
    return member._replace(modifiers=member.modifiers | set(modifiers))


def substituted(kind: Type, bindings: Mapping[str, Type]) -> Type:
    if kind.name in bindings:
        bound = bindings[kind.name]
        return bound if kind.nullable is None else bound._replace(nullable=kind.nullable)
    return kind._replace(arguments=tuple(substituted(each, bindings) for each in kind.arguments))


def retyped(entry: Entry, change: Callable[[Type], Type]) -> Entry:
    """With `change` applied to every type that it mentions, arguments included."""

    def deep(kind: Type) -> Type:
        return change(kind._replace(arguments=tuple(map(deep, kind.arguments))))

    def each(parameters: tuple[Parameter, ...]) -> tuple[Parameter, ...]:
        return tuple(parameter._replace(type=deep(parameter.type)) for parameter in parameters)

    head, members = entry
    return Entry(
        head._replace(supertypes=tuple(map(deep, head.supertypes)), type_parameters=each(head.type_parameters)),
        [
            member._replace(
                type=member.type and deep(member.type),
                parameters=member.parameters and each(member.parameters),
                type_parameters=each(member.type_parameters),
                receiver=member.receiver and deep(member.receiver),
                throws=tuple(change(Type(name)).name for name in member.throws),
            )
            for member in members
        ],
    )


def ancestors(api: Api, name: str) -> Iterator[Type]:
    """Nearest first, each once, with its arguments in the type variables of `name`."""
    queue, seen = list(api[name].head.supertypes), {name}
    for parent in queue:
        if parent.name in api and parent.name not in seen:
            seen.add(parent.name)
            yield parent
            head = api[parent.name].head
            queue += [substituted(each, _bindings(head, parent)) for each in head.supertypes]


def seen_through(api: Api, parent: Type, member: Member) -> Member:
    """A member of an ancestor, in the type variables of the class that extends it."""
    bindings = _bindings(api[parent.name].head, parent)
    for variable in member.type_parameters:
        bindings.pop(variable.name, None)
    return member._replace(
        type=member.type and substituted(member.type, bindings),
        parameters=member.parameters
        and tuple(each._replace(type=substituted(each.type, bindings)) for each in member.parameters),
    )


def _bindings(head: Class, use: Type) -> dict[str, Type]:
    arguments = use.arguments or [OBJECT] * len(head.type_parameters)
    return {variable.name: argument for variable, argument in zip(head.type_parameters, arguments, strict=False)}


def by_name(members: Iterable[Member]) -> dict[str, list[Member]]:
    groups: dict[str, list[Member]] = {}
    for member in members:
        groups.setdefault(member.name, []).append(member)
    return groups


def split_outside_brackets(text: str, separator: str = ",") -> list[str]:
    parts, depth, start = [], 0, 0
    for place, letter in enumerate(text):
        if letter in "<({":
            depth += 1
        elif letter in ">)}" and text[place - 1] != "-":
            depth -= 1
        elif letter == separator and not depth:
            parts.append(text[start:place])
            start = place + 1
    return [part.strip() for part in [*parts, text[start:]] if part.strip()]
