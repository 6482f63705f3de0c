"""An APK's resource table.

androguard's parser would take a minute and a gigabyte over a large app's translations, so only its parts are used.
"""

import io
import re
import struct
from collections.abc import Callable, Iterator
from itertools import batched
from struct import unpack_from
from typing import NamedTuple
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from androguard.core import axml

from crashguard.appq.built.apk.archive import read_member
from crashguard.appq.built.apk.chunks import Chunk, chunk_at, strings_of

TABLE = "resources.arsc"
_REFERENCE = re.compile(r"@[0-9A-F]{8}")
_HOPS = 4  # from one resource to another
_SPARSE, _SHORT_OFFSETS = 1, 2  # flags of a type
_COMPLEX, _COMPACT = 1, 8  # flags of an entry
_POOLS, _TYPE_OFFSET = 268, 284  # places in a package's header


class Resource(NamedTuple):
    number: int
    name: str
    qualifier: str
    value: str


def entries_of(archive: ZipFile, is_wanted: Callable[[int, str], bool], qualifiers: str = ".*") -> Iterator[Resource]:
    """`is_wanted` is asked about each type, by its number and its name."""
    if TABLE not in archive.namelist():
        return
    try:
        chunks = list(chunk_at(memoryview(read_member(archive, TABLE)), 0).children())
        for package in chunks:
            if package.type == axml.RES_TABLE_PACKAGE_TYPE:
                yield from _resources(package, strings_of(chunks[0]), is_wanted, qualifiers)
    except (ValueError, struct.error) as error:
        raise ValueError(f"in its resource table, {error}") from None


def layout_entries(archive: ZipFile) -> list[Resource]:
    """The value of each is its file, or the layout that it is an alias of."""
    return list(entries_of(archive, lambda number, kind: kind == "layout"))


def _resources(
    package: Chunk, values: axml.StringBlock, is_wanted: Callable[[int, str], bool], qualifiers: str
) -> Iterator[Resource]:
    types, keys = (strings_of(chunk_at(package.data, at)) for at in unpack_from("<I4xI", package.data, _POOLS))
    first = 1 + (package.data[_TYPE_OFFSET] if package.header_size > _TYPE_OFFSET else 0)
    for chunk in package.children():
        if chunk.type != axml.RES_TABLE_TYPE_TYPE or not is_wanted(kind := chunk.data[8], types[kind - first]):
            continue
        qualifier = axml.ARSCResTableConfig(io.BytesIO(chunk.data[20:])).get_qualifier()
        for index, key, form, data in _entries(chunk) if re.fullmatch(qualifiers, qualifier) else ():
            number = package.data[8] << 24 | kind << 16 | index
            yield Resource(number, keys[key], qualifier, axml.format_value(form, data, values.getString))


def _entries(chunk: Chunk) -> Iterator[tuple[int, int, int, int]]:
    """Each simple value's index, key, type and data."""
    flags, count, start = unpack_from("<B2xII", chunk.data, 9)
    form, unit, absent = ("H", 4, 0xFFFF) if flags & (_SPARSE | _SHORT_OFFSETS) else ("I", 1, 0xFFFFFFFF)
    numbers = unpack_from(f"<{count * (2 if flags & _SPARSE else 1)}{form}", chunk.data, chunk.header_size)
    for index, offset in batched(numbers, 2, strict=True) if flags & _SPARSE else enumerate(numbers):
        if offset == absent:
            continue
        size, marks, word = unpack_from("<HHI", chunk.data, at := start + offset * unit)
        if marks & _COMPACT:
            yield index, size, marks >> 8, word
        elif not marks & _COMPLEX:
            kind, data = unpack_from("<3xBI", chunk.data, at + size)
            yield index, word, kind, data


def resolve(archive: ZipFile, elements: list[Element], attributes: tuple[str, ...]) -> None:
    """Puts values in the place of references, as a phone with the latest Android would choose them."""
    places = [(each, key) for each in elements for key in each.attrib if key.rpartition("}")[2] in attributes]
    for _ in range(_HOPS):
        if not (places := [(each, key) for each, key in places if _REFERENCE.fullmatch(each.attrib[key])]):
            return
        kinds = {int(each.attrib[key][3:5], 16) for each, key in places}
        found = entries_of(archive, lambda number, _, kinds=kinds: number in kinds, r"(?:v\d+)?")  # type: ignore[misc]
        values = {f"@{each.number:08X}": each.value for each in sorted(found, key=lambda r: int(r.qualifier[1:] or 0))}
        for each, key in places:
            each.set(key, values.get(each.attrib[key], ""))
