"""Android's compiled XML."""

import struct
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from androguard.core.axml import END_DOCUMENT, START_TAG, AXMLParser, AXMLPrinter, StringBlock

from crashguard.appq.built.apk.archive import read_member
from crashguard.appq.built.apk.chunks import chunk_at, strings_of

_MAX_BYTES = 8_000_000
_MAGIC, _HEADER_BYTES = b"\x03\x00", 8


def read_xml(archive: ZipFile, name: str) -> bytes:
    if archive.getinfo(name).file_size > _MAX_BYTES:
        raise ValueError(f"{name} is over {_MAX_BYTES // 10**6} MB")
    return read_member(archive, name)


def dotted_strings(content: bytes, name: str) -> list[str]:
    """Among its tags and values, at a small part of the cost of its tree. Most have a dot only in their namespaces."""
    strings = _strings(content, name)
    has_dots = b"." in strings.m_charbuff.replace(b"//schemas.android.com/", b"")
    return [text for text in strings if "." in text] if has_dots else []


def _strings(content: bytes, name: str) -> StringBlock:
    try:
        return strings_of(chunk_at(memoryview(content), _HEADER_BYTES))
    except ValueError, struct.error:
        raise ValueError(f"{name} is not Android's compiled XML") from None


def parse_xml(archive: ZipFile, name: str) -> Element:
    _strings(content := read_xml(archive, name), name)  # the parser would allocate any size that is stated there
    parsed = AXMLPrinter(content)
    if not parsed.is_valid() or parsed.root is None:
        raise ValueError(f"{name} is not Android's compiled XML")
    root: Element = parsed.root
    return root


def is_vector_image(archive: ZipFile, name: str) -> bool:
    """By its content, because a shrinker leaves nothing of a resource's path."""
    content = read_member(archive, name) if archive.getinfo(name).file_size <= _MAX_BYTES else b""
    if not content.startswith(_MAGIC) or not any("vector".encode(code) in content for code in ("utf-8", "utf-16-le")):
        return False
    _strings(content, name)
    parser = AXMLParser(content)
    while parser.is_valid() and (event := next(parser)) != END_DOCUMENT:
        if event == START_TAG:
            return bool(parser.name == "vector")
    return False
