"""The elements of a manifest or resource file, with their lines."""

from functools import lru_cache
from typing import NamedTuple
from xml.parsers import expat

from crashguard.source.file import Source


class Element(NamedTuple):
    tag: str
    attributes: dict[str, str]  # by their written names, such as "android:name"
    lines: range  # of the start tag

    @property
    def name(self) -> str:
        return self.attributes.get("android:name", "")


@lru_cache(maxsize=256)
def elements(source: Source) -> list[Element] | None:
    """None if the file is not well-formed."""
    found: list[Element] = []
    parser = expat.ParserCreate()

    def start(tag: str, attributes: dict[str, str]) -> None:
        line = last = parser.CurrentLineNumber - 1
        while ">" not in source.lines[last]:
            last += 1
        found.append(Element(tag, attributes, range(line, last + 1)))

    parser.StartElementHandler = start
    try:
        parser.Parse(source.text, True)
    except expat.ExpatError:
        return None
    return found
