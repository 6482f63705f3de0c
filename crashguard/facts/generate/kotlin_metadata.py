"""Read Kotlin's own view of compiled code: the protocol buffers in `@Metadata` and in .kotlin_builtins files.

The numbers of the fields are those of core/metadata/src/metadata.proto in Kotlin's repository.
"""

import re
import struct
from collections.abc import Iterator
from typing import Any, NamedTuple

from crashguard.facts.generate.api import CONSTRUCTOR, OBJECT, PACKAGE, Entry, array_of, own_type
from crashguard.facts.generate.bytecode import Compiled, member_of
from crashguard.facts.generate.kotlin_names import PREDEFINED, PRIMITIVE_ARRAYS, jvm_name
from crashguard.symbols import EXTENSION, FUNCTION, Class, Member, Parameter, Type

_KINDS = ("class", "interface", "enum", "class", "annotation", "object", "object")
_COMPANION = 6
_PROTECTED, _PUBLIC = 2, 3
_PUBLIC_FINAL = 6
_MODALITIES = (("final",), (), ("abstract",), ("abstract",))
_FUNCTION_FLAGS = {8: "operator", 9: "infix", 10: "inline", 13: "suspend"}


class _Message:
    def __init__(self, data: bytes) -> None:
        self.fields: dict[int, list[Any]] = {}
        at = 0
        while at < len(data):
            tag, at = _varint(data, at)
            size, at = _varint(data, at) if tag & 7 in (0, 2) else (8 if tag & 7 == 1 else 4, at)
            self.fields.setdefault(tag >> 3, []).append(data[at : at + size] if tag & 7 else size)
            at += size if tag & 7 else 0

    def __contains__(self, field: int) -> bool:
        return field in self.fields

    def number(self, field: int, default: int = 0) -> int:
        return int(self.fields.get(field, [default])[0])

    def numbers(self, field: int) -> Iterator[int]:
        for value in self.fields.get(field, ()):
            if isinstance(value, int):
                yield value
                continue
            at = 0
            while at < len(value):
                number, at = _varint(value, at)
                yield number

    def messages(self, field: int) -> list[_Message]:
        return [_Message(each) for each in self.fields.get(field, ())]

    def message(self, field: int) -> _Message:
        return _Message(self.fields.get(field, [b""])[0])


def _varint(data: bytes, at: int) -> tuple[int, int]:
    end = at
    while data[end] & 0x80:
        end += 1
    return sum((byte & 0x7F) << 7 * place for place, byte in enumerate(data[at : end + 1])), end + 1


class Declared(NamedTuple):
    name: str  # as Kotlin writes it; `entry` has the JVM's
    entry: Entry
    aliases: dict[str, str]


def read_metadata(compiled: Compiled) -> Declared | None:
    """None for what is not public, and for a class that only gathers other files' functions."""
    note = compiled.annotations["Metadata"]
    if note.get("k", 1) not in (1, 2, 5):
        return None
    data = "".join(note["d1"])[1:].encode("latin-1")
    size, at = _varint(data, 0)
    strings = _jvm_strings(_Message(data[at : at + size]), note["d2"])
    message = _Message(data[at + size :])
    reader = _Reader(strings, strings, message, compiled)
    if note.get("k", 1) == 1:
        return reader.read_class()
    return reader.read_package(note.get("pn") or compiled.name.rpartition("/")[0].replace("/", "."))


def _jvm_strings(table: _Message, plain: tuple[str, ...]) -> list[str]:
    strings = list(plain)
    records = (record for record in table.messages(1) for _ in range(record.number(1, 1)))
    for place, record in enumerate(records):
        if 2 in record:
            strings[place] = PREDEFINED[record.number(2)]
        elif operation := record.number(3):
            strings[place] = (strings[place][1:-1] if operation == 2 else strings[place]).replace("$", ".")
    return strings


def read_builtins(package: str, data: bytes) -> Iterator[Declared]:
    fragment = _Message(data[4 + 4 * struct.unpack_from(">I", data)[0] :])
    strings = [each.decode() for each in fragment.message(1).fields.get(1, ())]
    names: list[str] = []
    for name in fragment.message(2).messages(1):
        names.append((f"{names[name.number(1)]}." if 1 in name else "") + strings[name.number(2)])
    yield _Reader(strings, names, fragment.message(3)).read_package(package)
    yield from filter(None, (_Reader(strings, names, each).read_class() for each in fragment.messages(4)))


def _modifiers(flags: int) -> set[str] | None:
    visibility = flags >> 1 & 7
    if visibility not in (_PROTECTED, _PUBLIC):
        return None
    return {*_MODALITIES[flags >> 4 & 3], *(["protected"] if visibility == _PROTECTED else [])}


class _Reader:
    def __init__(
        self, strings: list[str], names: list[str], message: _Message, compiled: Compiled | None = None
    ) -> None:
        self.strings, self.names, self.message = strings, names, message
        self.table = message.message(30).messages(1)
        self.variables: dict[int, str] = {}
        self.compiled: dict[str, list[Compiled]] = {}
        for member in compiled.members if compiled else ():
            self.compiled.setdefault(member.name, []).append(member)

    def name(self, index: int) -> str:
        return self.names[index].replace("/", ".")

    def read_class(self) -> Declared | None:
        message = self.message
        flags, name = message.number(1, _PUBLIC_FINAL), self.name(message.number(3))
        if (modifiers := _modifiers(flags)) is None:
            return None
        kind = _KINDS[flags >> 6 & 7]
        modifiers |= {"companion"} if flags >> 6 & 7 == _COMPANION else set()
        variables = self.type_parameters(message, 5)
        supertypes = tuple(each._replace(nullable=None) for each in self.types(message, 6, 2))
        head = Class(
            jvm_name(name),
            kind,
            supertypes,
            variables,
            frozenset(modifiers - ({"abstract"} if kind == "interface" else set())),
        )
        constructors = [
            Member(head.name, CONSTRUCTOR, own_type(head), self.parameters(each, 2))
            for each in message.messages(8)
            if _modifiers(each.number(1, _PUBLIC_FINAL)) is not None
        ]
        return Declared(name, Entry(head, [*constructors, *self.members(head.name, 9, 10)]), {})

    def read_package(self, name: str) -> Declared:
        aliases = {}
        for alias in self.message.messages(5):
            if _modifiers(alias.number(1, _PUBLIC_FINAL)) is not None:
                self.type_parameters(alias, 3)
                aliases[f"{name}.{self.strings[alias.number(2)]}"] = self.types(alias, 6, 7)[0].name
        members = [each._replace(modifiers=each.modifiers - {"final"}) for each in self.members(name, 3, 4)]
        return Declared(name, Entry(Class(name, PACKAGE, ()), members), aliases)

    def members(self, owner: str, functions: int, properties: int) -> Iterator[Member]:
        yield from filter(None, (self.function(owner, each) for each in self.message.messages(functions)))
        yield from filter(None, (self.property(owner, each) for each in self.message.messages(properties)))

    def function(self, owner: str, message: _Message) -> Member | None:
        flags, name = message.number(9, _PUBLIC_FINAL), self.strings[message.number(2)]
        if (modifiers := _modifiers(flags)) is None:
            return None
        modifiers |= {word for bit, word in _FUNCTION_FLAGS.items() if flags >> bit & 1}
        variables = self.type_parameters(message, 4)
        result, receiver = self.types(message, 3, 7)[0], next(iter(self.types(message, 5, 8)), None)
        member = Member(owner, name, result, self.parameters(message, 6), frozenset(modifiers), variables, receiver)
        methods = self.methods(name, message.message(100))
        if methods and all(map(_is_hidden, methods)):
            return None
        if len(methods) != 1:
            return member
        jvm = member_of(Class(owner, "class", ()), methods[0])
        modifiers |= jvm.modifiers & {"deprecated"}
        return member._replace(modifiers=frozenset(modifiers), throws=jvm.throws, annotations=jvm.annotations)

    def methods(self, name: str, signature: _Message) -> list[Compiled]:
        """Those that a function may have been compiled to: the descriptor is left out where it can be derived."""
        named = self.compiled.get(self.strings[signature.number(1)] if 1 in signature else name, [])
        return [each for each in named if 2 not in signature or each.descriptor == self.strings[signature.number(2)]]

    def property(self, owner: str, message: _Message) -> Member | None:
        flags, name = message.number(11, _PUBLIC_FINAL), self.strings[message.number(2)]
        holder = message.message(100).message(2)  # the method that carries a property's annotations
        if (modifiers := _modifiers(flags)) is None or any(map(_is_hidden, self.methods("", holder))):
            return None
        modifiers = modifiers - {"final"} if flags >> 8 & 1 else modifiers
        variables = self.type_parameters(message, 4)
        result, receiver = self.types(message, 3, 9)[0], next(iter(self.types(message, 5, 10)), None)
        value = next((each.value for each in self.compiled.get(name, ()) if flags >> 11 & 1), None)
        return Member(owner, name, result, None, frozenset(modifiers), variables, receiver, value)

    def parameters(self, message: _Message, field: int) -> tuple[Parameter, ...]:
        found = []
        for each in message.messages(field):
            element = self.types(each, 4, 6)
            kind = (element or self.types(each, 3, 5))[0]
            found.append(Parameter(self.strings[each.number(2)], kind, bool(each.number(1) & 2), bool(element)))
        return tuple(found)

    def type_parameters(self, message: _Message, field: int) -> tuple[Parameter, ...]:
        listed = message.messages(field)
        self.variables |= {each.number(1): self.strings[each.number(2)] for each in listed}
        return tuple(Parameter(self.variables[each.number(1)], [*self.types(each, 5, 6), OBJECT][0]) for each in listed)

    def types(self, message: _Message, inline: int, indexed: int) -> list[Type]:
        return [
            self.type(each) for each in message.messages(inline) or [self.table[i] for i in message.numbers(indexed)]
        ]

    def type(self, message: _Message) -> Type:
        nullable = bool(message.number(3))
        if 6 not in message:  # a type variable, which is as nullable as what it stands for
            name = (
                self.strings[message.number(9)] if 9 in message else self.variables.get(message.number(7), OBJECT.name)
            )
            return Type(name, (), nullable or None)
        name = self.name(message.number(6))
        arguments = [[*self.types(each, 2, 3), OBJECT][0] for each in message.messages(2)]
        if name in PRIMITIVE_ARRAYS:
            return array_of(Type(PRIMITIVE_ARRAYS[name], (), False))._replace(nullable=nullable)
        if re.fullmatch(r"kotlin\.Function\d+", name):
            notes = [self.name(each.number(1)) for field in (100, 150) for each in message.messages(field)]
            name = EXTENSION if "kotlin.ExtensionFunctionType" in notes else FUNCTION
            if message.number(1) & 1:  # suspending: it ends in a Continuation of its result, and Any
                arguments[-2:] = arguments[-2].arguments
        return Type(jvm_name(name), tuple(arguments), nullable)


def _is_hidden(method: Compiled) -> bool:
    notes = method.annotations
    return notes.get("Deprecated", {}).get("level") == "HIDDEN" or "hiddenSince" in notes.get(
        "DeprecatedSinceKotlin", {}
    )
