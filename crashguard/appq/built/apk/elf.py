"""The little of a native library that Android's linker looks at first. Only that much is inflated."""

import struct
from typing import IO, NamedTuple

_LOAD, _DYNAMIC, _INTERPRETER = 1, 2, 3
_NEEDED, _STRINGS = 1, 5
_MAX_DYNAMIC, _MAX_NAME, _MAX_NEEDED = 1 << 16, 256, 500


class Segment(NamedTuple):
    type: int
    offset: int
    address: int
    size: int
    alignment: int


class Elf(NamedTuple):
    is_64_bit: bool
    entry: int
    segments: list[Segment]

    @property
    def alignment(self) -> int | None:
        return min((segment.alignment for segment in self.segments if segment.type == _LOAD), default=None)

    @property
    def is_program(self) -> bool:
        """Old NDKs named an interpreter in libraries too."""
        return bool(self.entry) and any(segment.type == _INTERPRETER for segment in self.segments)


def read_elf(file: IO[bytes]) -> Elf | None:
    """None for anything else: apps also keep scripts and archives under a library's name."""
    if not (header := file.read(64)).startswith(b"\x7fELF"):
        return None
    try:
        is_64_bit = header[4:5] == b"\x02"
        entry, start, width, count = struct.unpack_from("<24xQQ14xHH" if is_64_bit else "<24xII10xHH", header)
        file.seek(start)
        form = "<I4xQQ8xQ8xQ" if is_64_bit else "<III4xI8xI"
        return Elf(is_64_bit, entry, [Segment(*struct.unpack_from(form, file.read(width))) for _ in range(count)])
    except struct.error:
        return None


def needed_by(elf: Elf, file: IO[bytes]) -> set[str]:
    """The libraries that it is linked against."""
    if not (dynamic := next((segment for segment in elf.segments if segment.type == _DYNAMIC), None)):
        return set()
    form = struct.Struct("<QQ" if elf.is_64_bit else "<II")
    file.seek(dynamic.offset)
    table = file.read(min(dynamic.size, _MAX_DYNAMIC))
    entries = list(form.iter_unpack(table[: len(table) - len(table) % form.size]))
    address = dict(entries).get(_STRINGS, -1)
    holders = (each for each in elf.segments if each.type == _LOAD and 0 <= address - each.address < each.size)
    if not (holder := next(holders, None)):
        return set()
    names, text, text_at = set(), b"", 0
    for at in sorted(value for tag, value in entries if tag == _NEEDED)[:_MAX_NEEDED]:
        if not text or at + _MAX_NAME > text_at + len(text):  # a step back would inflate all before it again
            file.seek(holder.offset + address - holder.address + at)
            text, text_at = file.read(_MAX_DYNAMIC), at
        names.add(text[at - text_at :].partition(b"\0")[0].decode(errors="replace"))
    return names
