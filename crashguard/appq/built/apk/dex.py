"""A DEX file's tables, and the bodies of its methods.

Libraries decode every method, which takes a hundred times as long as reading the few tables that are needed.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from struct import iter_unpack, unpack_from
from typing import NamedTuple

MAGIC = b"dex\n"
_HEADER_BYTES, _FILE_SIZE, _MAP, _TABLES, _CONTAINER_SIZE = 0x70, 0x20, 0x34, 0x38, 0x70
_CODE_ITEMS = 0x2001
_MAX_NAME = 1000


class Body(NamedTuple):
    instructions: bytes
    has_try: bool


class Section(NamedTuple):
    items: int
    start: int
    end: int


class Dex:
    def __init__(self, data: bytes, name: str, start: int = 0) -> None:
        if len(data) < start + _HEADER_BYTES:
            raise ValueError(f"{name} ends within its header")
        self.data = data
        self.end = start + self._word(start + _FILE_SIZE)
        self._map = self._word(start + _MAP)
        tables = unpack_from("<12I", data, start + _TABLES)
        self._strings, self._types, _, self._fields, _, self._classes = zip(tables[::2], tables[1::2], strict=True)
        if max(self.end, self._classes[1] + 32 * self._classes[0]) > len(data):
            raise ValueError(f"{name} ends early, after {len(data):,} bytes")

    def classes(self) -> Iterator[str]:
        for (number,) in self._rows(self._classes, "<I28x", 32):
            yield self._type(number)[1:-1].decode(errors="replace").replace("/", ".")

    def string_number(self, text: str) -> int | None:
        wanted = text.encode()
        number = bisect_left(range(self._strings[0]), wanted, key=self._string)
        return number if number < self._strings[0] and self._string(number) == wanted else None

    def names_class(self, name: str) -> bool:
        return any(self.string_number(text) is not None for text in (name, f"L{name.replace('.', '/')};"))

    def fields_of(self, simple_name: str) -> dict[str, list[int]]:
        """The numbers of the fields of all classes that are so called, by name."""
        ending, fields = f"/{simple_name};".encode(), defaultdict(list)
        if ending in self.data:
            is_wanted = cache(lambda owner: self._type(owner).endswith(ending))
            for number, (owner, name) in enumerate(self._rows(self._fields, "<H2xI", 8)):
                if is_wanted(owner):
                    fields[self._string(name).decode(errors="replace")].append(number)
        return fields

    @cached_property
    def code(self) -> Section:
        """Where the bodies are."""
        rows = list(self._rows((self._word(self._map) if self._map else 0, self._map + 4), "<H2xII", 12))
        count, start = next(((count, at) for kind, count, at in rows if kind == _CODE_ITEMS), (0, len(self.data)))
        return Section(count, start, min((at for *_, at in rows if at > start), default=len(self.data)))

    @cached_property
    def bodies(self) -> list[Body]:
        at, bodies = self.code.start, []
        for _ in range(self.code.items):
            tries, units = unpack_from("<6xH4xI", self.data, at := at + -at % 4)
            start, at = at + 16, at + 16 + 2 * units
            bodies.append(Body(self.data[start:at], bool(tries)))
            if tries:
                at = self._after_handlers(at + -at % 4 + 8 * tries)
        return bodies

    def _after_handlers(self, at: int) -> int:
        lists, at, _ = self._varint(at)
        for _ in range(lists):
            size, at, bits = self._varint(at)
            size -= (size >> (bits - 1)) << bits  # it is signed: from 0 down, a handler for everything follows
            for _ in range(2 * abs(size) + (size <= 0)):
                at = self._varint(at)[1]
        return at

    def _varint(self, at: int) -> tuple[int, int, int]:
        """Its value, its end and its width in bits."""
        value = 0
        for bits in range(0, 35, 7):
            value |= ((byte := self.data[at + bits // 7]) & 0x7F) << bits
            if byte < 0x80:
                break
        return value, at + bits // 7 + 1, bits + 7

    def _word(self, at: int) -> int:
        return int(unpack_from("<I", self.data, at)[0])

    def _rows(self, table: tuple[int, int], form: str, width: int) -> Iterator[tuple[int, ...]]:
        return iter_unpack(form, self.data[table[1] : table[1] + table[0] * width])

    def _type(self, number: int) -> bytes:
        return self._string(self._word(self._types[1] + 4 * number))

    def _string(self, number: int) -> bytes:
        start = self._word(self._strings[1] + 4 * number)
        start = start + 1 if self.data[start] < 0x80 else self._varint(start)[1]
        end = self.data.find(b"\0", start, start + _MAX_NAME)
        return self.data[start : end if end >= 0 else start + _MAX_NAME]


def dexes_in(data: bytes, name: str) -> Iterator[Dex]:
    """Nothing if a packer has encrypted it. From version 41 on, a file may hold several."""
    if not MAGIC.startswith(data[:4]):
        return
    yield (dex := Dex(data, name))
    start = 0
    while data[4:7] >= b"041" and start < dex.end < unpack_from("<I", data, _CONTAINER_SIZE)[0]:
        yield (dex := Dex(data, name, start := dex.end))
