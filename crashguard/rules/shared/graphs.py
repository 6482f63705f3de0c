"""The destinations of an app's navigation graphs in XML."""

from typing import NamedTuple
from xml.parsers import expat

from crashguard.findings.context import Context, remembered


class Node(NamedTuple):
    """A graph, a destination or an action."""

    tag: str
    attributes: dict[str, str]
    children: list[Node]
    parent: Node | None

    def id(self, attribute: str = "android:id") -> str:
        return self.attributes.get(attribute, "").rpartition("/")[2]

    @property
    def name(self) -> str:
        return self.attributes.get("android:name", "")

    def all(self, tag: str) -> list[Node]:
        return [child for child in self.children if child.tag == tag]


@remembered
def nodes(context: Context) -> list[Node]:
    """Of all graphs. None at all if one of them cannot be read."""
    found: list[Node] = []
    opened: list[Node] = []

    def start(tag: str, attributes: dict[str, str]) -> None:
        found.append(node := Node(tag, attributes, [], opened[-1] if opened else None))
        if opened:
            opened[-1].children.append(node)
        opened.append(node)

    for _, source in context.app.sources(context.app.paths(".xml", containing="/navigation")):
        parser = expat.ParserCreate()
        parser.StartElementHandler, parser.EndElementHandler = start, lambda tag: opened.pop()
        try:
            parser.Parse(source.text, True)
        except expat.ExpatError:
            return []
    return found
