"""A view graph from layouts alone, the same whether they are compiled or source.

A view is a layout, with what it includes. Layouts do not say which screen leads to which, so the only switches are
those between a layout and the ones that it includes.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple
from xml.etree.ElementTree import Element

from crashguard.appq.built.apk.library_layouts import is_own
from crashguard.appq.built.apk.manifest import attribute
from crashguard.appq.built.views.graph import ViewGraph
from crashguard.appq.built.views.screen import Widget, features_of
from crashguard.errors import UserError

_NOT_VIEWS = frozenset({"data", "requestFocus", "tag", "x"})  # a shrinker leaves <x/> of an unused layout
_WRAPPERS = frozenset({"layout", "merge"})
_TAKES_TAPS = re.compile(r"Button|CheckBox|Switch|EditText|Spinner|Chip$|AutoComplete")
_MAX_WIDGETS, _MAX_DEPTH = 5000, 100
# Includes multiply, so every element that is met counts, and not only those that show.
_MAX_ELEMENTS, _MAX_IN_ALL = 15_000, 500_000


class Layout(NamedTuple):
    name: str
    qualifier: str  # such as land-v21
    root: Element


def static_graph(layouts: Iterable[Layout]) -> ViewGraph:
    """Of a layout's variants, the least qualified one counts."""
    ordered = sorted(layouts, key=lambda layout: (len(re.sub(r"-?v\d+$", "", layout.qualifier)), layout.qualifier))
    roots = {layout.name: layout.root for layout in reversed(ordered) if is_own(layout.name)}
    views, met = {}, 0
    for name in sorted(roots):
        elements = list(islice(_elements(name, roots), _MAX_ELEMENTS))
        if (met := met + len(elements)) > _MAX_IN_ALL:
            raise UserError(f"the layouts expand to over {_MAX_IN_ALL:,} elements; look for includes that multiply")
        if screen := [widget for widget in elements if widget]:
            views[name] = features_of(screen[:_MAX_WIDGETS])
    switches = {(name, other) for name in views for e in roots[name].iter() if (other := _included(e)) in views}
    return ViewGraph(views, sorted(switches))


def _included(element: Element) -> str:
    return attribute(element, "layout").removeprefix("@layout/") if element.tag in ("include", "ViewStub") else ""


def _elements(layout: str, roots: dict[str, Element]) -> Iterator[Widget | None]:
    """In reading order, with None for each that is no widget."""
    stack = [(iter([roots[layout]]), 1, layout)]  # the children left, their depth, and the layout that they start
    while stack:
        children, depth, _ = stack[-1]
        if (element := next(children, None)) is None:
            stack.pop()
        elif not isinstance(element.tag, str) or element.tag in _NOT_VIEWS or len(stack) >= _MAX_DEPTH:
            yield None
        elif element.tag == "include" and (name := _included(element)) in roots and all(name != s[2] for s in stack):
            stack.append((iter([roots[name]]), depth, name))
            yield None
        else:
            is_view = element.tag not in _WRAPPERS
            stack.append((iter(element), depth + is_view, ""))
            yield _widget(element, depth) if is_view else None


def _widget(element: Element, depth: int) -> Widget:
    kind = (element.get("class", "view") if element.tag == "view" else element.tag).rpartition(".")[2]
    handler = attribute(element, "onClick")  # data binding's own, @{...}, is compiled away
    takes_taps = attribute(element, "clickable") == "true" or (handler and not handler.startswith("@{"))
    return Widget(depth, kind, bool(takes_taps or _TAKES_TAPS.search(kind)))
