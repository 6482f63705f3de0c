"""Classes and members as JSON: lists in the order of their commonest fields, with the empty ones cut off the end."""

from typing import Any

from crashguard.symbols import Annotation, Class, Member, Parameter, Type

# What a key starts with. A class is under its bare name, and its members under the name, a space and their own.
ABSTRACT_METHOD = "^"
BROADCASTS = "!"
MOVED_PACKAGE = ">"
PACKAGE = "/"
SIMPLE_NAME = "="
TOP_LEVEL = "+"

IN_PART = 2  # under the key of a package that lacks many of its names
OTHERS = "..."  # the name of a parameter that stands for those which the facts leave out

_MARKS = {None: "", True: "?", False: "!"}
_NULLABLE = {"?": True, "!": False}


def class_row(found: Class) -> list[Any]:
    return _trimmed(
        found.kind,
        [_type_row(each) for each in found.supertypes],
        " ".join(sorted(found.modifiers)),
        found.since,
        [_parameter_row(each) for each in found.type_parameters],
        found.annotations,
    )


def read_class(name: str, row: list[Any]) -> Class:
    kind, supertypes, modifiers, since, variables, annotations = (row + [()] * 6)[:6]
    return Class(
        name,
        kind,
        tuple(map(_read_type, supertypes)),
        tuple(map(_read_parameter, variables)),
        frozenset(modifiers.split() if modifiers else ()),
        tuple(map(_read_annotation, annotations)),
        since or 0,
    )


def member_row(member: Member) -> list[Any]:
    return _trimmed(
        member.type and _type_row(member.type),
        None if member.parameters is None else [_parameter_row(each) for each in member.parameters],
        " ".join(sorted(member.modifiers)),
        member.since,
        [] if member.value is None else [member.value],
        member.throws,
        [_parameter_row(each) for each in member.type_parameters],
        member.receiver and _type_row(member.receiver),
        member.annotations,
    )


def read_member(owner: str, name: str, row: list[Any]) -> Member:
    result, parameters, modifiers, since, value, throws, variables, receiver, annotations = (row + [()] * 9)[:9]
    return Member(
        owner,
        name,
        _read_type(result) if result else None,
        None if parameters is None else tuple(map(_read_parameter, parameters)),
        frozenset(modifiers.split() if modifiers else ()),
        tuple(map(_read_parameter, variables)),
        _read_type(receiver) if receiver else None,
        value[0] if value else None,
        tuple(throws),
        tuple(map(_read_annotation, annotations)),
        since or 0,
    )


def _trimmed(*fields: Any) -> list[Any]:
    row = list(fields)
    while len(row) > 2 and not row[-1]:
        row.pop()
    return row


def _type_row(kind: Type) -> Any:
    name = kind.name + _MARKS[kind.nullable]
    return [name, *map(_type_row, kind.arguments)] if kind.arguments else name


def _read_type(row: Any) -> Type:
    name, arguments = (row, ()) if isinstance(row, str) else (row[0], tuple(map(_read_type, row[1:])))
    return Type(name.rstrip("?!"), arguments, _NULLABLE.get(name[-1]))


def _parameter_row(parameter: Parameter) -> list[Any]:
    return _trimmed(parameter.name, _type_row(parameter.type), int(parameter.optional), int(parameter.variadic))


def _read_parameter(row: list[Any]) -> Parameter:
    return Parameter(row[0], _read_type(row[1]), *map(bool, row[2:]))


def _read_annotation(row: list[Any]) -> Annotation:
    return Annotation(row[0], tuple((key, tuple(value) if isinstance(value, list) else value) for key, value in row[1]))
