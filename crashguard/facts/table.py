"""A sorted table of JSON values in one file, compressed in small blocks so that a look-up inflates only one.

The file is a header of three lengths, the blocks' shared dictionary, each block's first key, the blocks' offsets,
the blocks, and a bit for the hash of each key, which spares most misses the inflating.
A block holds lines of `key<TAB>value`, in the order of their keys.
"""

import json
import mmap
import struct
import zlib
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from itertools import accumulate
from typing import Any

_HEADER = struct.Struct("<III")
_SPAN = struct.Struct("<II")
_BLOCK_BYTES = 4096
_DICTIONARY_BYTES = 32768 - _BLOCK_BYTES  # deflate looks back 32 kB
_FILTER_BYTES = 2**17
_RAW_DEFLATE = -15  # without zlib's header, which would checksum the dictionary for every block


class Table:
    def __init__(self, path: str) -> None:
        with open(path, "rb") as file:
            self._data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)  # no file position to share with a fork
        dictionary, keys, offsets = _HEADER.unpack_from(self._data)
        keys_at = _HEADER.size + dictionary
        self._offsets_at = keys_at + keys
        self._blocks_at = self._offsets_at + offsets
        self._dictionary = self._data[_HEADER.size : keys_at]
        self._first_keys = self._data[keys_at : self._offsets_at].split(b"\n")
        self._inflated: dict[int, bytes] = {}

    def get(self, key: str) -> Any:
        wanted = _encoded(key)
        byte, bit = _filter_place(wanted)
        if not self._data[byte - _FILTER_BYTES] & bit:
            return None
        block = self._block(bisect_right(self._first_keys, wanted) - 1)
        at = block.find(b"\n" + wanted + b"\t")
        if at < 0:
            return None
        at += len(wanted) + 2
        return json.loads(block[at : block.index(b"\n", at)].decode())

    def keys_under(self, prefix: str) -> Iterator[str]:
        """What follows `prefix` in each key that starts with it."""
        wanted = _encoded(prefix)
        for number in range(
            bisect_right(self._first_keys, wanted) - 1, bisect_right(self._first_keys, wanted + b"\xff")
        ):
            for rest in self._block(number).split(b"\n" + wanted)[1:]:
                yield rest.partition(b"\t")[0].decode()

    def _block(self, number: int) -> bytes:
        if number not in self._inflated:
            start, end = _SPAN.unpack_from(self._data, self._offsets_at + 4 * number)
            packed = self._data[self._blocks_at + start : self._blocks_at + end]
            self._inflated[number] = zlib.decompressobj(_RAW_DEFLATE, self._dictionary).decompress(packed)
        return self._inflated[number]


def _encoded(key: str) -> bytes:
    """Escaped, so that no name from an app's code can hold the table's separators."""
    return key.encode("unicode_escape")


def _filter_place(key: bytes) -> tuple[int, int]:
    code = zlib.crc32(key)
    return (code >> 3) % _FILTER_BYTES, 1 << (code & 7)


def pack(values: Mapping[str, object]) -> bytes:
    first_keys, blocks = [b""], [b"\n"]
    present = bytearray(_FILTER_BYTES)
    for key in sorted(values, key=_encoded):
        byte, bit = _filter_place(_encoded(key))
        present[byte] |= bit
        if len(blocks[-1]) >= _BLOCK_BYTES:
            first_keys.append(_encoded(key))
            blocks.append(b"\n")
        blocks[-1] += b"%s\t%s\n" % (_encoded(key), json.dumps(values[key], separators=(",", ":")).encode())
    sample = _DICTIONARY_BYTES // 128
    dictionary = b"".join(blocks[len(blocks) * step // 128][-sample:] for step in range(128))
    packed = []
    for block in blocks:
        deflate = zlib.compressobj(9, wbits=_RAW_DEFLATE, memLevel=9, zdict=dictionary)
        packed.append(deflate.compress(block) + deflate.flush())
    keys = b"\n".join(first_keys)
    offsets = struct.pack(f"<{len(packed) + 1}I", *accumulate(map(len, packed), initial=0))
    return b"".join(
        [_HEADER.pack(len(dictionary), len(keys), len(offsets)), dictionary, keys, offsets, *packed, present]
    )
