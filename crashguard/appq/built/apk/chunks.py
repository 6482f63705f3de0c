"""The chunks that compiled resources are made of. No size that one states is believed unless it fits its parent."""

import io
from collections.abc import Iterator
from struct import unpack_from
from typing import NamedTuple

from androguard.core.axml import RES_STRING_POOL_TYPE, StringBlock

_HEADER_BYTES = 8


class Chunk(NamedTuple):
    type: int
    header_size: int
    size: int
    data: memoryview  # with the header

    def children(self) -> Iterator[Chunk]:
        position = self.header_size
        while position + _HEADER_BYTES <= self.size:
            yield (child := chunk_at(self.data, position))
            position += child.size


def chunk_at(data: memoryview, start: int) -> Chunk:
    kind, header_size, size = unpack_from("<HHI", data, start)
    if not _HEADER_BYTES <= header_size <= size <= len(data) - start:
        raise ValueError("a part is not of the size that it states")
    return Chunk(kind, header_size, size, data[start : start + size])


def strings_of(pool: Chunk) -> StringBlock:
    styles, _, text_at, styles_at = unpack_from("<4I", pool.data, 12)
    if pool.type != RES_STRING_POOL_TYPE or max(4 * styles, text_at, styles_at if styles else 0) > pool.size:
        raise ValueError("the strings are not where they should be")
    return StringBlock(io.BytesIO(pool.data[_HEADER_BYTES:]), pool)
