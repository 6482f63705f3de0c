"""The destinations of an app's navigation graphs in XML."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple
from xml.parsers import expat

from crashguard.findings.context import Context, remembered
from crashguard.source.xml import elements

_FRAGMENTS = ("fragment", "dialog")


class Node(NamedTuple):
    """A graph, a destination or an action."""

    tag: str
    attributes: dict[str, str]
    children: list[Node]
    parent: Node | None
    path: str

    def id(self, attribute: str = "android:id") -> str:
        return self.attributes.get(attribute, "").rpartition("/")[2]

    @property
    def name(self) -> str:
        return self.attributes.get("android:name", "")

    def all(self, tag: str) -> list[Node]:
        return [child for child in self.children if child.tag == tag]


def fragments_of(context: Context, layout: str) -> Iterator[str]:
    """The classes that a layout holds, by themselves or through its navigation graph."""
    for _, source in context.app.sources(path for path in context.app.named(layout, ".xml") if "/layout" in path):
        for element in elements(source) or ():
            if graph := element.attributes.get("app:navGraph", "").rpartition("/")[2]:
                yield from (
                    node.name
                    for node in nodes(context)
                    if node.path.endswith(f"/{graph}.xml") and node.tag in _FRAGMENTS
                )
            elif element.tag == "fragment" or element.tag.endswith(".FragmentContainerView"):
                yield element.name


@remembered
def nodes(context: Context) -> list[Node]:
    """Of all graphs. None at all if one of them cannot be read."""
    found: list[Node] = []
    opened: list[Node] = []

    def start(path: str, tag: str, attributes: dict[str, str]) -> None:
        found.append(node := Node(tag, attributes, [], opened[-1] if opened else None, path))
        if opened:
            opened[-1].children.append(node)
        opened.append(node)

    for path, source in context.app.sources(context.app.paths(".xml", containing="/navigation")):
        parser = expat.ParserCreate()
        parser.StartElementHandler, parser.EndElementHandler = partial(start, path), lambda tag: opened.pop()
        try:
            parser.Parse(source.text, True)
        except expat.ExpatError:
            return []
    return found
