"""An APK's layouts. The resource table names them, because their paths may have been shrunk."""

import io
from collections.abc import Iterator, Sequence
from struct import pack
from typing import BinaryIO

from androguard.core import axml

from crashguard.appq.built.apk.archive import open_apk, read_member
from crashguard.appq.built.apk.binary_xml import parse_xml
from crashguard.appq.built.apk.layout_graph import Layout, is_own

_TABLE = "resources.arsc"


def layouts_of(files: Sequence[str]) -> Iterator[Layout]:
    for path in files:
        with open_apk(path) as archive:
            names = set(archive.namelist())
            entries = list(_entries(read_member(archive, _TABLE))) if _TABLE in names else []
            references = {f"@{number:08X}": f"@layout/{name}" for number, name, _, _ in entries}
            for _, name, qualifier, file in entries:
                if is_own(name) and file in names:
                    root = parse_xml(archive, file)
                    for element in root.iter():
                        element.attrib.update({k: references[v] for k, v in element.items() if v in references})
                    yield Layout(name, qualifier, root)


def _entries(table: bytes) -> Iterator[tuple[int, str, str, str]]:
    """Each layout's number, name, qualifier and file."""
    for items in axml.ARSCParser(_only_layouts(table)).packages.values():
        qualifier = ""
        for item in items:
            if isinstance(item, axml.ARSCResType):
                qualifier = item.config.get_qualifier()
            elif isinstance(item, axml.ARSCResTableEntry) and not item.is_complex():
                yield item.mResId, item.get_value(), qualifier, item.get_key_data()


def _only_layouts(table: bytes) -> bytes:
    """A large app's translations would take a parser a minute and a gigabyte, so all other types are cut out."""
    file = io.BufferedReader(io.BytesIO(table))

    def kept(chunk: axml.ARSCHeader, types: axml.StringBlock | None) -> bytes:
        if chunk.type in (axml.RES_TABLE_TYPE_TYPE, axml.RES_TABLE_TYPE_SPEC_TYPE) and types is not None:
            return table[chunk.start : chunk.end] if types[table[chunk.start + 8] - 1] == "layout" else b""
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
