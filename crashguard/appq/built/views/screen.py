"""One screen's widgets, and the paper's five features of a view."""

import re
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from typing import NamedTuple
from xml.etree import ElementTree

FLAGS = frozenset(("long-clickable", "password", "checkable", "checked"))
LISTS = ("ListView", "GridView")  # their rows take taps without saying so
_MAX_LABEL, _TEXTS = 60, 3
_COUNT = re.compile(r"(?i)((?:step|page|question|level|screen|part) \d\d?\b|\b\d\d? of \d\d?\b)|\d+")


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
    flags: frozenset[str] = frozenset()  # of FLAGS, "disabled", and "secret" if it shows one
    hint: str = ""

    @property
    def is_field(self) -> bool:
        return "EditText" in self.kind or "AutoComplete" in self.kind or "password" in self.flags

    @property
    def is_visible(self) -> bool:
        return self.bounds[0] < self.bounds[2] and self.bounds[1] < self.bounds[3]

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
                FLAGS & flags | ({"disabled"} if node.get("enabled") == "false" else set()),
                node.get("hint") or (node.get("content-desc", "") if node.get("text") else ""),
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
    texts = sorted((widget for widget in screen if widget.label.strip()), key=lambda w: not _is_prose(w))
    return label_of(texts, 0) if texts else ""


def listed(screen: Sequence[Widget]) -> list[bool]:
    """For each widget, whether it lies within a list or anything else that scrolls."""
    answers, list_depth = [], 0
    for widget in screen:
        answers.append(0 < list_depth < widget.depth)
        if not answers[-1]:
            list_depth = widget.depth * (widget.scrollable or widget.kind.endswith((*LISTS, "RecyclerView")))
    return answers


def without_counts(text: str) -> str:
    """A badge or a clock does not make another page, but "Step 2" does."""
    return _COUNT.sub(r"\1", text)


def headings(screen: Sequence[Widget]) -> list[str]:
    """The first words that stay in place, or else the first in a list."""
    texts = [(is_listed, w.label) for w, is_listed in zip(screen, listed(screen), strict=True) if _is_prose(w)]
    fixed = [text for is_listed, text in texts if not is_listed][:_TEXTS]
    return [without_counts(text[:_MAX_LABEL]) for text in fixed or [text for _, text in texts[:1]]]


def _is_prose(widget: Widget) -> bool:
    return bool(widget.label.strip()) and not widget.clickable and not widget.is_field


def words_of(screen: Sequence[Widget]) -> list[str]:
    """Compose and Flutter give their widgets no ids and few classes, so there a page is known by its words."""
    if any(widget.clickable and widget.resource for widget in screen):
        return []
    fixed = (n for n, is_listed in enumerate(listed(screen)) if not is_listed and not screen[n].is_field)
    return [*headings(screen), *(without_counts(label_of(screen, n)) for n in fixed if screen[n].clickable)]


def identity(screen: Sequence[Widget]) -> str:
    """The paper's hash of the class names, and of the words where there are no ids."""
    return digest([*(widget.kind for widget in screen), *words_of(screen)])


def digest(parts: Iterable[object]) -> str:
    return sha256("\n".join(map(str, parts)).encode(errors="replace")).hexdigest()[:12]
