"""Android's compiled XML."""

from xml.etree.ElementTree import Element
from zipfile import ZipFile

from androguard.core.axml import END_DOCUMENT, START_TAG, AXMLParser, AXMLPrinter

from crashguard.appq.built.apk.archive import read_member

_MAX_BYTES = 8_000_000
_MAGIC = b"\x03\x00"


def parse_xml(archive: ZipFile, name: str) -> Element:
    if archive.getinfo(name).file_size > _MAX_BYTES:
        raise ValueError(f"{name} is over {_MAX_BYTES // 10**6} MB")
    parsed = AXMLPrinter(read_member(archive, name))
    if not parsed.is_valid() or parsed.root is None:
        raise ValueError(f"{name} is not Android's compiled XML")
    root: Element = parsed.root
    return root


def is_vector_image(archive: ZipFile, name: str) -> bool:
    """By its content, because a shrinker leaves nothing of a resource's path."""
    content = read_member(archive, name) if archive.getinfo(name).file_size <= _MAX_BYTES else b""
    if not content.startswith(_MAGIC) or not any("vector".encode(code) in content for code in ("utf-8", "utf-16-le")):
        return False
    parser = AXMLParser(content)
    while parser.is_valid() and (event := next(parser)) != END_DOCUMENT:
        if event == START_TAG:
            return bool(parser.name == "vector")
    return False
