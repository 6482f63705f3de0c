"""Read the supplement's declarations. The first lines of libraries.txt describe their syntax."""

import re
from typing import NamedTuple

from crashguard.facts.generate.api import (
    CONSTRUCTOR,
    OBJECT,
    PACKAGE,
    PARTIAL,
    VOID,
    Api,
    Entry,
    array_of,
    own_type,
    package_of,
    split_outside_brackets,
)
from crashguard.facts.generate.kotlin_names import MAPPED, PRIMITIVE_ARRAYS
from crashguard.facts.rows import OTHERS
from crashguard.symbols import EXTENSION, FUNCTION, Annotation, Class, Member, Parameter, Type

_CLASS = re.compile(r"(abstract )?(class|interface|enum|annotation) ([\w.|]+)(?:<(.*?)>)?(?: : (.*))?")
_MEMBER = re.compile(
    r"(?P<words>(?:@?\w+ )*?)(?P<keyword>fun |va[lr] |field |(?=constructor))(?:<(?P<variables>.*?)> )?"
    r"(?:(?P<receiver>[\w.<>?]+)\.)?(?P<names>[\w|]+)(?:\((?P<parameters>.*)\))?(?:: (?P<result>.*?))?"
    r"(?: throws (?P<throws>.*))?"
)
_DEFAULT_PACKAGES = ("kotlin", "kotlin.collections", "kotlin.sequences", "java.lang")


class _Scope(NamedTuple):
    known: dict[str, list[str]]  # by simple name
    imports: list[str]
    owner: str
    variables: frozenset[str] = frozenset()


def add_declarations(api: Api, text: str) -> None:
    lines = [line for line in text.splitlines() if line and not line.startswith("#")]
    imports = [name for line in lines if line.startswith("import ") for name in line.split()[1:]]
    placed, package = [], ""
    for line in lines:
        if line.startswith(("package ", "partial package ")):
            package = line.split()[-1]
            if line.startswith("partial "):
                api.setdefault(package, Entry(Class(package, PACKAGE, (), (), frozenset([PARTIAL])), []))
        elif not line.startswith("import "):
            placed.append((package, line))
    declared = [
        f"{package}.{name}" for package, line in placed if (m := _CLASS.fullmatch(line)) for name in m[3].split("|")
    ]
    known: dict[str, list[str]] = {}
    for name in [*api, *declared, *MAPPED, *PRIMITIVE_ARRAYS]:
        known.setdefault(name.rpartition(".")[2], []).append(name)
    for package, line in placed:
        if match := _CLASS.fullmatch(line):
            heads = [_class(_Scope(known, imports, f"{package}.{name}"), match) for name in match[3].split("|")]
            api |= {head.name: Entry(head, []) for head in heads}
            continue
        for head in heads if line.startswith(" ") else [Class(package, PACKAGE, ())]:
            scope = _Scope(known, imports, head.name, frozenset(each.name for each in head.type_parameters))
            api.setdefault(head.name, Entry(head, [])).members.extend(_members(scope, head, line.strip()))


def _class(scope: _Scope, match: re.Match[str]) -> Class:
    scope, variables = _variables(scope, match[4])
    supertypes = [_type(scope, each)._replace(nullable=None) for each in split_outside_brackets(match[5] or "")]
    if match[2] == "enum":
        supertypes.append(Type("java.lang.Enum", (Type(scope.owner),)))
    return Class(scope.owner, match[2], tuple(supertypes), variables, frozenset((match[1] or "").split()))


def _variables(scope: _Scope, text: str | None) -> tuple[_Scope, tuple[Parameter, ...]]:
    pairs = [each.partition(" : ") for each in split_outside_brackets(text or "")]
    scope = scope._replace(variables=scope.variables | {name for name, _, _ in pairs})
    return scope, tuple(Parameter(name, _type(scope, bound) if bound else OBJECT) for name, _, bound in pairs)


def _members(scope: _Scope, head: Class, line: str) -> list[Member]:
    match = _MEMBER.fullmatch(line)
    if not match:
        raise ValueError(f"The supplement has a line that cannot be read: {line}")
    scope, variables = _variables(scope, match["variables"])
    keyword, words = match["keyword"].strip(), match["words"].split()
    modifiers = {word for word in words if word[0] != "@"}
    if head.kind == "interface" and not modifiers & {"static", "default"}:
        modifiers.add("abstract")
    listed = match["parameters"]
    member = Member(
        head.name,
        CONSTRUCTOR,
        _type(scope, match["result"] or "Unit") if keyword else own_type(head),
        None if listed is None else tuple(_parameter(scope, each) for each in split_outside_brackets(listed)),
        frozenset(modifiers),
        variables,
        _type(scope, match["receiver"]) if match["receiver"] else None,
        throws=tuple(_qualified(scope, each) for each in (match["throws"] or "").split()),
        annotations=tuple(Annotation(word[1:]) for word in words if word[0] == "@"),
    )
    named = [member._replace(name=name) for name in match["names"].split("|")] if keyword else [member]
    if keyword in ("val", "var") and head.kind != PACKAGE:
        return [accessor for each in named for accessor in _accessors(each)[: 2 if keyword == "var" else 1]]
    return named


def _accessors(field: Member) -> list[Member]:
    boolean = re.match(r"is[A-Z]", field.name)
    title = field.name[2:] if boolean else field.name[0].upper() + field.name[1:]
    return [
        field._replace(name=field.name if boolean else f"get{title}", parameters=()),
        field._replace(name=f"set{title}", type=VOID, parameters=(Parameter("", field.type or OBJECT),)),
    ]


def _parameter(scope: _Scope, text: str) -> Parameter:
    if text == OTHERS:
        return Parameter(OTHERS, OBJECT._replace(nullable=True), True, True)
    name, _, kind = text.removesuffix(" = _").partition(": ")
    return Parameter(
        name.removeprefix("vararg "), _type(scope, kind), text.endswith(" = _"), name.startswith("vararg ")
    )


def _type(scope: _Scope, text: str) -> Type:
    if match := re.fullmatch(r"\((.* -> .*)\)\?", text):
        return _type(scope, match[1])._replace(nullable=True)
    if match := re.fullmatch(r"(?:([\w<>]+)\.)?\((.*?)\) -> (.*)", text):
        parts = split_outside_brackets(f"{match[1] or ''},{match[2]},{match[3]}")
        return Type(EXTENSION if match[1] else FUNCTION, tuple(_type(scope, each) for each in parts), False)
    nullable = {"?": True, "!": None}.get(text[-1], False)
    written, _, listed = text.rstrip("?!").partition("<")
    if written in scope.variables:
        return Type(written, (), nullable or None)
    name = _qualified(scope, written)
    if name in PRIMITIVE_ARRAYS:
        return array_of(Type(PRIMITIVE_ARRAYS[name]))._replace(nullable=nullable)
    return Type(
        MAPPED.get(name, name), tuple(_type(scope, each) for each in split_outside_brackets(listed[:-1])), nullable
    )


def _qualified(scope: _Scope, written: str) -> str:
    if written[0].islower():
        return written
    first, dot, rest = written.partition(".")
    candidates = scope.known.get(first, [])
    outers = [scope.owner, scope.owner.rpartition(".")[0], package_of(f"{scope.owner}.X")]
    ranked = [
        *(f"{each}.{first}" for each in outers),
        *scope.imports,
        *(f"{each}.{first}" for each in _DEFAULT_PACKAGES),
    ]
    found = [each for each in ranked if each in candidates][:1] or [
        each for each in candidates if each == f"{package_of(each)}.{first}"
    ]
    if len(found) != 1:
        raise ValueError(f"In the supplement, {written} in {scope.owner} could be any of {found}")
    return found[0] + dot + rest
