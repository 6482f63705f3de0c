"""An APK's resource table."""

import io
import re
from collections.abc import Callable, Iterator
from struct import pack
from typing import BinaryIO, NamedTuple
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from androguard.core import axml

from crashguard.appq.built.apk.archive import read_member

_TABLE = "resources.arsc"
_REFERENCE = re.compile(r"@[0-9A-F]{8}")
_HOPS = 4  # from one resource to another


class Resource(NamedTuple):
    number: int
    name: str
    qualifier: str
    value: str


def entries_of(archive: ZipFile, is_wanted: Callable[[int, str], bool], qualifiers: str = ".*") -> Iterator[Resource]:
    """`is_wanted` is asked about each type, by its number and its name."""
    if _TABLE not in archive.namelist():
        return
    parser = axml.ARSCParser(_only(read_member(archive, _TABLE), is_wanted, qualifiers))
    for items in parser.packages.values():
        qualifier = ""
        for item in items:
            if isinstance(item, axml.ARSCResType):
                qualifier = item.config.get_qualifier()
            elif isinstance(item, axml.ARSCResTableEntry) and not item.is_complex():
                kind, data = (item.datatype, item.data) if item.is_compact() else (item.key.data_type, item.key.data)
                value = axml.format_value(kind, data, parser.stringpool_main.getString)
                yield Resource(item.mResId, item.get_value(), qualifier, value)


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


def _only(table: bytes, is_wanted: Callable[[int, str], bool], qualifiers: str) -> bytes:
    """A large app's translations would take a parser a minute and a gigabyte, so all other types are cut out."""
    file = io.BufferedReader(io.BytesIO(table))

    def kept(chunk: axml.ARSCHeader, types: axml.StringBlock | None) -> bytes:
        if chunk.type in (axml.RES_TABLE_TYPE_TYPE, axml.RES_TABLE_TYPE_SPEC_TYPE) and types is not None:
            number = table[chunk.start + 8]
            if chunk.type == axml.RES_TABLE_TYPE_TYPE:
                file.seek(chunk.start + 20)
                if not re.fullmatch(qualifiers, axml.ARSCResTableConfig(file).get_qualifier()):
                    return b""
            return table[chunk.start : chunk.end] if is_wanted(number, types[number - 1]) else b""
        if chunk.type not in (axml.RES_TABLE_TYPE, axml.RES_TABLE_PACKAGE_TYPE):
            return table[chunk.start : chunk.end]
        if chunk.type == axml.RES_TABLE_PACKAGE_TYPE:
            file.seek(chunk.start + axml.ARSCResTablePackage(file, chunk).typeStrings)
            types = axml.StringBlock(file, axml.ARSCHeader(file))
        body = table[chunk.start + 8 : chunk.start + chunk.header_size]
        body += b"".join(kept(child, types) for child in _children(file, chunk))
        return pack("<HHI", chunk.type, chunk.header_size, 8 + len(body)) + body

    return kept(axml.ARSCHeader(file, axml.RES_TABLE_TYPE), None)


def _children(file: BinaryIO, parent: axml.ARSCHeader) -> Iterator[axml.ARSCHeader]:
    position = parent.start + parent.header_size
    while position + axml.ARSCHeader.SIZE <= parent.end:
        file.seek(position)
        yield (child := axml.ARSCHeader(file))
        position = child.end
