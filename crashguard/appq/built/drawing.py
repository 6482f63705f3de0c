"""What only the HTML page shows. The view graph has a column for each step away from the first screen."""

from base64 import b64encode
from collections.abc import Collection, Mapping, Sequence
from html import escape

import networkx

from crashguard.appq.built.exploration import Screen
from crashguard.report.text import printable

MAX_SCREENS = 80
_WIDTH, _HEIGHT, _GAP, _CAPTION = 216, 400, 52, 38
_TITLE = 28  # letters
_ARROW = """<marker id="tip" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="7" markerHeight="7" orient="auto">
<path d="M0 0L8 4L0 8z" fill="#7b8798"/></marker>"""
_BESIDE = """<style>h2 { clear: both } h2:empty { display: none } .shot { max-height: 560px; border: 1px solid #9aa5b4 }
@media (min-width: 50rem) { .wide:has(.shot) { float: right; margin: 0 0 1rem 1.5rem } }</style>"""
_ROWS = 8


def draw(screens: Mapping[str, Screen], switches: Sequence[tuple[str, str]], crashed: Collection[str | None]) -> str:
    height = _HEIGHT if any(screen.picture for screen in screens.values()) else 10
    columns = _columns(list(screens)[:MAX_SCREENS], switches)
    places = {
        name: (10 + x * (_WIDTH + _GAP), 10 + y * (height + _CAPTION + 22))
        for x, column in enumerate(columns)
        for y, name in enumerate(column)
    }
    size = (len(columns) * (_WIDTH + _GAP), max(map(len, columns)) * (height + _CAPTION + 22))
    middle = (height + _CAPTION) // 2
    lines = [_line(places[a], places[b], middle) for a, b in switches if a in places and b in places]
    boxes = [_box(screens[name], place, height, name in crashed) for name, place in places.items()]
    return '<svg width="{}" height="{}" font-size="12">'.format(*size) + "\n".join((_ARROW, *lines, *boxes)) + "</svg>"


def _columns(names: list[str], switches: Sequence[tuple[str, str]]) -> list[list[str]]:
    """A screen that finds its column full goes to the next."""
    links = networkx.DiGraph(list(switches))
    links.add_nodes_from(names)
    steps: dict[str, int] = {}
    for name in names:
        if name not in steps:
            steps |= networkx.single_source_shortest_path_length(links.subgraph(set(names) - set(steps)), name)
    columns: list[list[str]] = [[] for _ in names]
    for name in names:
        next(column for column in (*columns[steps[name] :], *columns) if len(column) < _ROWS).append(name)
    return list(filter(None, columns))


def _line(start: tuple[int, int], end: tuple[int, int], middle: int) -> str:
    leaves_right, forward = start[0] <= end[0], start[0] < end[0]
    x1, x2 = start[0] + _WIDTH * leaves_right, end[0] + _WIDTH * (not forward)
    y1, y2 = start[1] + middle, end[1] + middle + 14 * (not forward)
    bend1, bend2 = x1 + _GAP * (leaves_right - 0.5), x2 - _GAP * (forward - 0.5)
    style = 'fill="none" stroke="#7b8798" marker-end="url(#tip)"' + ' stroke-dasharray="4"' * (not forward)
    return f'<path d="M{x1} {y1}C{bend1} {y1} {bend2} {y2} {x2} {y2}" {style}/>'


def _box(screen: Screen, place: tuple[int, int], height: int, crashed: bool) -> str:
    title = "".join(filter(str.isprintable, screen.title))
    border = 'stroke="#c62828" stroke-width="3"' if crashed else 'stroke="#9aa5b4"'
    short = title[:_TITLE] + "…" * (len(title) > _TITLE)
    picture = f'href="{_address(screen.picture)}"'
    about = (screen.activity or "").rpartition(".")[2][:_TITLE] or f"{screen.features.widgets} widgets"
    caption = "crashed here" if crashed else escape(printable(about))
    return (
        f'<g transform="translate({place[0]} {place[1]})"><title>{escape(title)}</title>'
        f'<rect width="{_WIDTH}" height="{height + _CAPTION}" rx="6" fill="#f4f6f9" {border}/>'
        + (f'<image x="4" y="4" width="{_WIDTH - 8}" height="{height - 6}" {picture}/>' if screen.picture else "")
        + f'<text x="6" y="{height + 12}" font-weight="600">{escape(short)}</text>'
        f'<text x="6" y="{height + 29}">{caption}</text></g>'
    )


def screenshot(screen: Screen) -> str:
    return f'<img class="shot" alt="{escape(printable(screen.title))}" src="{_address(screen.picture)}">{_BESIDE}'


def link(url: str, words: str) -> str:
    return f'<a href="{escape(url)}">{escape(words)}</a>'


def _address(picture: bytes) -> str:
    return f"data:image/jpeg;base64,{b64encode(picture).decode()}"
