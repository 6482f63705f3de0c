"""Read the declarations in an APK's dex files, which is the only form in which a package carries AndroidX's code."""

import io
import struct
from collections.abc import Iterator
from typing import Any
from zipfile import ZipFile

from crashguard.facts.generate.bytecode import Annotations, Compiled
from crashguard.facts.generate.class_files import modified_utf8

_NO_INDEX = 0xFFFFFFFF
_SIGNED = (0x00, 0x02, 0x04, 0x06)  # byte, short, int, long
_FLOATS = {0x10: "<f", 0x11: "<d"}
_STRING, _TYPE, _ENUM, _ARRAY, _ANNOTATION, _NULL, _BOOLEAN = 0x17, 0x18, 0x1B, 0x1C, 0x1D, 0x1E, 0x1F
_STATIC_FINAL = 0x18


def read_apk(apk: bytes, prefixes: tuple[str, ...]) -> Iterator[Compiled]:
    with ZipFile(io.BytesIO(apk)) as archive:
        for name in sorted(archive.namelist()):
            if name.endswith(".dex"):
                yield from _Dex(archive.read(name)).classes(prefixes)


class _Dex:
    def __init__(self, data: bytes) -> None:
        self.data, self.at = data, 0
        self.strings = [self.text(offset) for (offset,) in self.section(0x38, "<I")]
        self.types = [self.strings[index] for (index,) in self.section(0x40, "<I")]
        self.prototypes = [
            f"({self.type_list(parameters)}){self.types[result]}"
            for _, result, parameters in self.section(0x48, "<III")
        ]
        self.fields = [(self.strings[name], self.types[kind]) for _, kind, name in self.section(0x50, "<HHI")]
        self.methods = [(self.strings[name], self.prototypes[kind]) for _, kind, name in self.section(0x58, "<HHI")]

    def items(self, layout: str, offset: int, count: int) -> list[Any]:
        return list(struct.iter_unpack(layout, self.data[offset : offset + count * struct.calcsize(layout)]))

    def section(self, header_offset: int, layout: str) -> list[tuple[int, ...]]:
        count, offset = struct.unpack_from("<II", self.data, header_offset)
        return self.items(layout, offset, count)

    def counted(self, layout: str, offset: int) -> list[int]:
        count = struct.unpack_from("<I", self.data, offset)[0] if offset else 0
        return [value for (value,) in self.items(layout, offset + 4, count)]

    def type_list(self, offset: int) -> str:
        return "".join(self.types[index] for index in self.counted("<H", offset))

    def number(self) -> int:
        value = shift = 0
        while True:
            byte = self.data[self.at]
            self.at += 1
            value, shift = value | (byte & 0x7F) << shift, shift + 7
            if byte < 0x80:
                return value

    def text(self, offset: int) -> str:
        self.at = offset
        self.number()
        return modified_utf8(self.data[self.at : self.data.index(b"\0", self.at)])

    def classes(self, prefixes: tuple[str, ...]) -> Iterator[Compiled]:
        for kind, flags, parent, interfaces, _, directory, body, values in self.section(0x60, "<8I"):
            name = self.types[kind][1:-1]
            if name.startswith(prefixes):
                own, *counts = self.items("<4I", directory, 1)[0] if directory else (0, 0, 0, 0)
                starts = [directory + 16 + 8 * sum(counts[:place]) for place in range(3)]
                notes = [dict(self.items("<II", *where)) for where in zip(starts, counts, strict=True)]
                descriptor = ("" if parent == _NO_INDEX else self.types[parent]) + self.type_list(interfaces)
                members = tuple(self.members(body, values, *notes)) if body else ()
                yield self.annotated(name, flags, descriptor, own)._replace(members=members)

    def members(self, body: int, values: int, *notes: dict[int, int]) -> Iterator[Compiled]:
        self.at = values
        constants = iter(self.array() if values else ())
        self.at = body
        listed = []
        for group, count in enumerate([self.number() for _ in range(4)]):  # two of fields, then two of methods
            index = 0
            for _ in range(count):
                index += self.number()
                listed.append((group, index, self.number()))
                if group >= 2:
                    self.number()
        for group, index, flags in listed:
            name, descriptor = (self.fields if group < 2 else self.methods)[index]
            found = self.annotated(name, flags, descriptor, notes[group // 2].get(index, 0))
            if group >= 2:
                each = tuple(map(self.annotations, self.counted("<I", notes[2].get(index, 0))))
                found = found._replace(parameter_annotations=each)
            # A zero may only stand in for a value that the class computes as it loads.
            elif group == 0 and (value := next(constants, None)) and flags & _STATIC_FINAL == _STATIC_FINAL:
                found = found._replace(value=value)
            yield found

    def annotated(self, name: str, flags: int, descriptor: str, offset: int) -> Compiled:
        notes = self.annotations(offset)
        flags = notes.get("InnerClass", {}).get("accessFlags", flags)
        throws = tuple(each[1:-1] for each in notes.get("Throws", {}).get("value", ()))
        return Compiled(name, flags, descriptor, "".join(notes.get("Signature", {}).get("value", ())), notes, throws)

    def annotations(self, offset: int) -> Annotations:
        found = []
        for start in self.counted("<I", offset):
            self.at = start + 1
            found.append(self.annotation())
        return dict(found)

    def annotation(self) -> tuple[str, dict[str, Any]]:
        name = self.types[self.number()][:-1].rpartition("/")[2]
        return name, {self.strings[self.number()]: self.value() for _ in range(self.number())}

    def array(self) -> tuple[Any, ...]:
        return tuple(self.value() for _ in range(self.number()))

    def value(self) -> Any:
        argument, kind = divmod(self.data[self.at], 32)
        self.at += 1
        if kind in (_ARRAY, _ANNOTATION):
            return self.array() if kind == _ARRAY else self.annotation()
        if kind in (_NULL, _BOOLEAN):
            return None if kind == _NULL else bool(argument)
        self.at += argument + 1
        raw = self.data[self.at - argument - 1 : self.at]
        if kind in _FLOATS:
            return struct.unpack(_FLOATS[kind], raw.rjust(struct.calcsize(_FLOATS[kind]), b"\0"))[0]
        number = int.from_bytes(raw, "little", signed=kind in _SIGNED)
        if kind in (_STRING, _TYPE):
            return (self.strings if kind == _STRING else self.types)[number]
        return self.fields[number][0] if kind == _ENUM else number
