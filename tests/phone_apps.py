"""Apps for the test device: written by hand, generated, or recorded by DroidBot."""

from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import quoteattr

from crashguard.appq.built.device.droidbot import read_recording, widgets_of
from crashguard.appq.built.views.screen import FLAGS, Widget

FULL = (0, 0, 1080, 1920)
HOME = [Widget(1, "android.widget.FrameLayout", False, package="com.android.launcher3", bounds=FULL)]
COMPOSE = "android.view.View"
ROW, ROWS = 150, 6  # the height of a row, and how many show
LIST = (0, 1920 - ROW * ROWS, 1080, 1920)


# ruff: noqa: RUF012
class App(NamedTuple):
    """An outcome is the next state, or a function of the phone that may give one."""

    package: str
    first: object  # an outcome
    screens: dict  # the widgets by state, or a function of the phone that gives them
    taps: dict  # outcomes, by state and the position or words of the widget that takes the tap; "row" is any row
    backs: dict = {}
    # Outcomes by state and: "rotate", "stop", "restore", "menu", "enter", "swipe", "hold WORDS", "loaded",
    # "loaded when stopped" or "loaded when destroyed".
    events: dict = {}
    activities: dict = {}  # by state; the rest are in .Main
    entries: dict = {}  # outcomes, by exported activity and by link
    rows: dict = {}  # the words of a state's list
    loads: dict = {}  # the seconds for which a state shows a spinner
    input_types: dict = {}  # by a field's hint
    portrait: tuple = ()  # states that do not rotate


def takers(widgets):
    """The positions of the widgets that take taps."""
    parents = {}
    for position, widget in enumerate(widgets):
        parents[widget.depth] = widget.kind
        if widget.clickable or parents.get(widget.depth - 1, "").endswith(("ListView", "GridView")):
            yield position


def hit(widgets, x, y):
    boxes = ((position, *widgets[position].bounds) for position in takers(widgets))
    return max((n for n, left, top, right, bottom in boxes if left <= x < right and top <= y < bottom), default=None)


def recorded_app(folder):
    """A tap that was never recorded does nothing, and so does one that Android would give to no widget."""
    graph, states = read_recording(Path(folder))
    screens = {name: widgets_of(state) or HOME for name, state in states.items()}
    taps, backs, starts = {}, {}, []
    events = [(event, edge["from"], edge["to"]) for edge in graph["edges"] for event in edge["events"]]
    for event, source, target in sorted(events, key=lambda item: item[0]["event_id"]):
        if source not in screens or target not in screens:
            continue
        if event["event_type"] == "touch":
            for view, widget in zip(states[source]["views"], screens[source], strict=False):
                if view["view_str"] in event["event_str"].partition("view=")[2]:
                    taps.setdefault((source, hit(screens[source], *widget.centre)), target)
        elif "BACK" in event["event_str"]:
            backs.setdefault(source, target)
        elif "am start" in event["event_str"] and screens[target][0].package == graph["app_package"]:
            starts.append(target)
    first = starts[0] if starts else min(events, key=lambda item: item[0]["event_id"])[1]
    return App(graph["app_package"], first, screens, {k: v for k, v in taps.items() if k[1] is not None}, backs)


def page(package, title, *buttons, kind="android.widget.Button", padding=0):
    """A title, and buttons from position 2 on. `padding` makes its structure differ from another page's."""
    widgets = [Widget(1, "android.widget.FrameLayout", False, "", "", package, FULL)]
    widgets.append(Widget(2, "android.widget.TextView", False, "", title, package, (0, 60, 1080, 200)))
    for n, name in enumerate(buttons):
        resource = "" if kind == "android.view.View" else f"{package}:id/{name}"
        widgets.append(Widget(2, kind, True, resource, name, package, (90, 400 + 120 * n, 990, 500 + 120 * n)))
    return widgets + [Widget(2, "android.widget.Space", False, package=package)] * padding


def form(package, title, hints, *buttons, kind="android.widget.Button"):
    """A page with a field for each hint above its buttons. An empty field's text is its hint."""
    widgets = page(package, title, *hints, *buttons, kind=kind)
    for n, hint in enumerate(hints, 2):
        flags = frozenset({"long-clickable"} | ({"password"} if hint == "Password" else set()))
        widgets[n] = widgets[n]._replace(kind="android.widget.EditText", flags=flags)
    return widgets


def holdable(widgets, words):
    return [w._replace(flags=w.flags | {"long-clickable"}) if w.label == words else w for w in widgets]


def spinner(package):
    return [
        *page(package, "")[:1],
        Widget(2, "android.widget.ProgressBar", False, "", "", package, (490, 900, 590, 1000)),
    ]


def list_of(package, rows, first, has_ids):
    """A dump holds only the rows that show, and calls a list scrollable only if they are not all."""
    kind, resource = ("androidx.recyclerview.widget.RecyclerView", f"{package}:id/") if has_ids else (COMPOSE, "")
    widgets = [Widget(2, kind, False, resource and f"{resource}list", "", package, LIST, len(rows) > ROWS)]
    for n, words in enumerate(rows[first : first + ROWS]):
        box = (0, LIST[1] + ROW * n, 1080, LIST[1] + ROW * (n + 1))
        widgets.append(
            Widget(
                3,
                "android.view.ViewGroup" if has_ids else COMPOSE,
                True,
                resource and f"{resource}row",
                "",
                package,
                box,
            )
        )
        widgets.append(
            Widget(4, "android.widget.TextView", False, resource and f"{resource}words", words, package, box)
        )
    return widgets


def as_dump(widgets, rotation=0):
    parts, depth = [], 0
    for w in widgets:
        parts.append("</node>" * (depth - w.depth + 1))
        depth, (left, top, right, bottom) = w.depth, w.bounds
        values = {"text": w.label, "resource-id": w.resource, "class": w.kind, "package": w.package}
        values |= {flag: str(flag in w.flags).lower() for flag in FLAGS} | {
            "enabled": str("disabled" not in w.flags).lower()
        }
        values |= {"clickable": str(w.clickable).lower(), "scrollable": str(w.scrollable).lower()}
        values["bounds"] = f"[{left},{top}][{right},{bottom}]"
        parts.append(f"<node {' '.join(f'{name}={quoteattr(value)}' for name, value in values.items())}>")
    body = "".join(parts) + "</node>" * depth
    return (
        f"<?xml version='1.0' encoding='UTF-8' standalone='yes' ?><hierarchy rotation=\"{rotation}\">{body}</hierarchy>"
    )
