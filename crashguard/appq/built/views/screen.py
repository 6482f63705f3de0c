"""One screen's widgets, and the paper's five features of a view."""

import re
from collections.abc import Iterator, Sequence
from hashlib import sha256
from typing import NamedTuple
from xml.etree import ElementTree

_MAX_LABEL = 60


class Widget(NamedTuple):
    """A screen is a list of them, each parent before its children."""

    depth: int  # from 1
    kind: str  # its class
    clickable: bool
    resource: str = ""
    label: str = ""
    package: str = ""
    bounds: tuple[int, ...] = (0, 0, 0, 0)  # left, top, right, bottom
    scrollable: bool = False

    @property
    def centre(self) -> tuple[int, int]:
        left, top, right, bottom = self.bounds
        return (left + right) // 2, (top + bottom) // 2

    @property
    def name(self) -> str:
        return self.resource.rpartition("/")[2]


class ViewFeatures(NamedTuple):
    widgets: int
    kinds: int
    total_depth: int  # of the deepest widget
    mean_depth: float
    clickable: int


def features_of(screen: Sequence[Widget]) -> ViewFeatures:
    depths = [widget.depth for widget in screen]
    kinds, clickable = {widget.kind for widget in screen}, sum(widget.clickable for widget in screen)
    return ViewFeatures(len(screen), len(kinds), max(depths), round(sum(depths) / len(depths), 4), clickable)


def parse_dump(text: str) -> list[Widget]:
    """What `uiautomator dump` wrote. Nothing, if it is not whole."""
    try:
        # It writes half of an emoji, or a control character, as a reference that XML forbids.
        root = ElementTree.fromstring(re.sub(r"&#(?:5[5-7]\d{3}|[12]?\d|3[01]);", " ", text.strip()))
    except ElementTree.ParseError:
        return []
    screen, waiting = [], [(node, 1) for node in reversed(root)]
    while waiting:
        node, depth = waiting.pop()
        waiting += [(child, depth + 1) for child in reversed(node)]
        flags = {name for name, value in node.items() if value == "true"}
        corners = tuple(map(int, re.findall(r"-?\d{1,9}", node.get("bounds", ""))))
        screen.append(
            Widget(
                *(depth, node.get("class", ""), "clickable" in flags and node.get("enabled") != "false"),
                *(
                    node.get("resource-id", ""),
                    node.get("text") or node.get("content-desc", ""),
                    node.get("package", ""),
                ),
                *(corners if len(corners) == 4 else (0, 0, 0, 0), "scrollable" in flags),
            )
        )
    return screen


def within(screen: Sequence[Widget], position: int) -> Iterator[Widget]:
    """The widget and its descendants."""
    yield screen[position]
    for index in range(position + 1, len(screen)):
        if screen[index].depth <= screen[position].depth:
            return
        yield screen[index]


def label_of(screen: Sequence[Widget], position: int) -> str:
    """In Compose, and in a list's row, the text is on a child of what takes the tap."""
    text = next((widget.label for widget in within(screen, position) if widget.label.strip()), "")
    return " ".join(text.split())[:_MAX_LABEL]


def title_of(screen: Sequence[Widget]) -> str:
    """The first words on it that are not a button's, or else any."""
    texts = sorted((widget for widget in screen if widget.label.strip()), key=lambda w: w.clickable)
    return label_of(texts, 0) if texts else ""


def identity(screen: Sequence[Widget]) -> str:
    """The paper's hash of the class names. Compose has one class for all, so there the buttons' words count too."""
    parts = [widget.kind for widget in screen]
    list_depth = 0
    for position, widget in enumerate(screen):
        list_depth = list_depth if 0 < list_depth < widget.depth else widget.depth * widget.scrollable
        if widget.clickable and not list_depth and not widget.resource and widget.kind == "android.view.View":
            parts.append(re.sub(r"\d+", "", label_of(screen, position)))
    return sha256("\n".join(parts).encode(errors="replace")).hexdigest()[:12]
