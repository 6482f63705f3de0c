"""A compiled library as both languages see it: Kotlin's declarations, and beside them what only Java can call."""

from collections.abc import Iterable
from typing import NamedTuple

from crashguard.facts.generate.api import (
    CONSTRUCTOR,
    PACKAGE,
    Api,
    Entry,
    array_of,
    marked,
    own_type,
    seen_through,
    signature,
)
from crashguard.facts.generate.bytecode import Compiled, dotted, entry_of, is_visible
from crashguard.facts.generate.kotlin_metadata import Declared, read_metadata
from crashguard.facts.generate.kotlin_names import MAPPED, PRIMITIVE_ARRAYS
from crashguard.symbols import Member, Type


class Library(NamedTuple):
    api: Api
    aliases: dict[str, str]
    hidden: Api  # the classes that are not public


def read_library(classes: Iterable[Compiled]) -> Library:
    library = Library({}, {}, {})
    for compiled in classes:
        in_kotlin = "Metadata" in compiled.annotations
        declared = read_metadata(compiled) if in_kotlin else None
        name = dotted(compiled.name)
        if declared and declared.entry.head.kind == PACKAGE:
            _add_to_package(library, declared)
        if not is_visible(compiled) or (in_kotlin and not declared):
            library.hidden[name] = entry_of(compiled)
        elif declared and declared.entry.head.kind != PACKAGE:
            library.api[declared.entry.head.name] = _with_java_view(declared.entry, entry_of(compiled))
        elif not declared or not name.startswith("kotlin"):
            library.api[name] = entry_of(compiled)
    for name in sorted(library.api):
        if name.rpartition(".")[0] in library.hidden:
            library.hidden[name] = library.api.pop(name)
    _share_companions(library.api)
    return library


def _add_to_package(library: Library, declared: Declared) -> None:
    head, members = declared.entry
    library.api.setdefault(head.name, Entry(head, [])).members.extend(
        each for each in members if not _is_unsigned(each)
    )
    library.aliases.update(declared.aliases)


def _is_unsigned(member: Member) -> bool:
    """Apps hardly use arrays of unsigned numbers, which would be a third of kotlin.collections."""
    return (
        member.receiver is not None
        and member.receiver.name.startswith("kotlin.U")
        and member.receiver.name.endswith("Array")
    )


def _with_java_view(kotlin: Entry, java: Entry) -> Entry:
    names = {each.name for each in kotlin.members} | {CONSTRUCTOR}
    getters = {f"get{each.name[:1].upper()}{each.name[1:]}": each for each in kotlin.members if each.parameters is None}
    names -= {each.name for each in kotlin.members if each.parameters is None and each.name.startswith("is")}
    members = [
        each._replace(type=getters[each.name].type) if each.name in getters and each.parameters == () else each
        for each in java.members
        if each.name not in names and (each.parameters is not None or each.name not in map(_name, kotlin.members))
    ]
    head = kotlin.head._replace(modifiers=kotlin.head.modifiers | java.head.modifiers & {"deprecated"})
    return Entry(head, [*kotlin.members, *(each for each in members if head.name != "void")])


def _name(member: Member) -> str:
    return member.name


def _share_companions(api: Api) -> None:
    """A companion's members are called through the outer class, as if they were static."""
    for name, (head, members) in api.items():
        outer = name.rpartition(".")[0]
        if "companion" in head.modifiers and outer in api:
            own = api[outer].members
            values = {each.name: each.value for each in own if each.parameters is None}
            shared = [marked(each, "static")._replace(owner=outer) for each in members if each.name != CONSTRUCTOR]
            members[:] = [each._replace(value=values.get(each.name)) for each in members]
            names = set(map(_name, shared))
            own[:] = [each for each in own if each.name not in names or "static" not in each.modifiers]
            own += [each._replace(value=values.get(each.name)) for each in shared]


def add_builtins(api: Api, builtins: Iterable[Declared]) -> None:
    """A type that Java has too gains the members that only Kotlin sees, marked `kotlin`."""
    new: Api = {}
    for declared in builtins:
        head, members = declared.entry
        if head.kind == PACKAGE:
            own = api.setdefault(head.name, Entry(head, [])).members
            own += [
                each
                for each in members
                if not any(each.receiver == o.receiver and signature(each) == signature(o) for o in own)
            ]
        elif declared.name in PRIMITIVE_ARRAYS:
            made = array_of(Type(PRIMITIVE_ARRAYS[declared.name], (), False))._replace(nullable=False)
            package, _, name = declared.name.rpartition(".")
            api[package].members.extend(
                Member(package, name, made, each.parameters) for each in members if each.name == CONSTRUCTOR
            )
        elif head.name not in api:
            new[head.name] = declared.entry
        elif declared.name in MAPPED:
            _add_kotlin_view(api[head.name], declared.entry)
    _share_companions(new)
    api |= new


def _add_kotlin_view(java: Entry, kotlin: Entry) -> None:
    known = set(map(signature, java.members))
    for member in kotlin.members:
        if member.name != CONSTRUCTOR and signature(member) not in known:
            member = seen_through({kotlin.head.name: kotlin}, own_type(java.head), member)
            java.members.append(member._replace(modifiers=member.modifiers - {"abstract"} | {"kotlin"}))
