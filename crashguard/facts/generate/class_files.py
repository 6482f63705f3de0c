"""Read the declarations of Java class files (The Java Virtual Machine Specification, chapter 4)."""

import re
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any
from zipfile import ZipFile

from crashguard.facts.generate.bytecode import Annotations, Compiled

_UTF8, _LONG, _DOUBLE = 1, 5, 6
_NUMBERS = {3: ">i", 4: ">f", _LONG: ">q", _DOUBLE: ">d"}
_REFERENCES = (7, 8)  # a class or a string, which points at its text
_OTHER_SIZES = {9: 4, 10: 4, 11: 4, 12: 4, 15: 3, 16: 2, 17: 4, 18: 4, 19: 2, 20: 2}


def read_jar(path: Path | IO[bytes], pattern: str = r"(?!META-INF).*\.class") -> Iterator[Compiled]:
    with ZipFile(path) as archive:
        for name in sorted(archive.namelist()):
            if re.fullmatch(pattern, name):
                yield _ClassFile(archive.read(name)).read()


def modified_utf8(data: bytes) -> str:
    return data.replace(b"\xc0\x80", b"\0").decode("utf-8", "surrogatepass")


class _ClassFile:
    def __init__(self, data: bytes) -> None:
        self.data, self.at = data, 8
        self.pool: list[Any] = [None]

    def number(self, layout: str = ">H") -> Any:
        (value,) = struct.unpack_from(layout, self.data, self.at)
        self.at += struct.calcsize(layout)
        return value

    def constant(self) -> Any:
        value = self.pool[self.number()]
        return self.pool[value[0]] if isinstance(value, tuple) else value

    def read(self) -> Compiled:
        size = self.number()
        while len(self.pool) < size:
            self.pool += self.pool_entries(self.number("B"))
        flags, name, parent = self.number(), self.constant(), self.constant()
        supertypes = [parent, *(self.constant() for _ in range(self.number()))]
        members = tuple(
            self.with_attributes(self.number(), self.constant(), self.constant())
            for _fields_then_methods in range(2)
            for _ in range(self.number())
        )
        descriptor = "".join(f"L{each};" for each in supertypes if each)
        return self.with_attributes(flags, name, descriptor)._replace(members=members)

    def pool_entries(self, tag: int) -> list[Any]:
        if tag in _NUMBERS:
            return [self.number(_NUMBERS[tag])] * (2 if tag in (_LONG, _DOUBLE) else 1)
        if tag in _REFERENCES:
            return [(self.number(),)]
        size = self.number() if tag == _UTF8 else _OTHER_SIZES[tag]
        self.at += size
        return [modified_utf8(self.data[self.at - size : self.at]) if tag == _UTF8 else None]

    def with_attributes(self, flags: int, name: str, descriptor: str) -> Compiled:
        found = Compiled(name, flags, descriptor, "", {})
        for _ in range(self.number()):
            attribute, size = self.constant(), self.number(">I")
            end = self.at + size
            if attribute == "Signature":
                found = found._replace(signature=self.constant())
            elif attribute == "ConstantValue":
                found = found._replace(value=self.constant())
            elif attribute == "Exceptions":
                found = found._replace(throws=tuple(self.constant() for _ in range(self.number())))
            elif attribute in ("RuntimeVisibleAnnotations", "RuntimeInvisibleAnnotations"):
                found.annotations.update(self.annotations())
            elif attribute.endswith("ParameterAnnotations"):
                found = found._replace(parameter_annotations=tuple(self.annotations() for _ in range(self.number("B"))))
            self.at = end
        return found

    def annotations(self) -> Annotations:
        return dict(self.annotation() for _ in range(self.number()))

    def annotation(self) -> tuple[str, dict[str, Any]]:
        name = self.constant()[:-1].rpartition("/")[2]
        return name, {self.constant(): self.element() for _ in range(self.number())}

    def element(self) -> Any:
        tag = chr(self.number("B"))
        if tag == "[":
            return tuple(self.element() for _ in range(self.number()))
        if tag == "e":
            self.constant()
        return self.annotation() if tag == "@" else self.constant()
