"""A phone that answers Android's shell commands by replaying an app, with faults injected on demand."""

import io
import shlex
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import quoteattr

from PIL import Image, ImageDraw

from crashguard.appq.built.device.droidbot import read_recording, widgets_of
from crashguard.appq.built.device.phone import Phone
from crashguard.appq.built.views.screen import Widget

FULL = (0, 0, 1080, 1920)
HOME = [Widget(1, "android.widget.FrameLayout", False, package="com.android.launcher3", bounds=FULL)]


class App(NamedTuple):
    package: str
    first: str
    screens: dict  # the widgets, by state
    taps: dict  # by state and the position of the widget that takes the tap: the next state, or a function of the phone
    backs: dict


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
        widgets.append(Widget(2, kind, True, resource, name, package, (90, 400 + 300 * n, 990, 600 + 300 * n)))
    return widgets + [Widget(2, "android.widget.Space", False, package=package)] * padding


def as_dump(widgets):
    parts, depth = [], 0
    for w in widgets:
        parts.append("</node>" * (depth - w.depth + 1))
        depth, (left, top, right, bottom) = w.depth, w.bounds
        values = {"text": w.label, "resource-id": w.resource, "class": w.kind, "package": w.package, "enabled": "true"}
        values |= {"clickable": str(w.clickable).lower(), "scrollable": str(w.scrollable).lower()}
        values["bounds"] = f"[{left},{top}][{right},{bottom}]"
        parts.append(f"<node {' '.join(f'{name}={quoteattr(value)}' for name, value in values.items())}>")
    body = "".join(parts) + "</node>" * depth
    return f"<?xml version='1.0' encoding='UTF-8' standalone='yes' ?><hierarchy rotation=\"0\">{body}</hierarchy>"


class ReplayedPhone:
    def __init__(self, app, emulator=True):
        self.app, self.emulator = app, emulator
        self.packages, self.files, self.log, self.commands = {"android"}, {}, [], []
        self.stack, self.dialogs, self.visits = (
            [],
            [],
            [],
        )  # a dialog lies over the app until one of its buttons is tapped
        self.keyboard, self.moving, self.refusal, self.on_start, self.answers = False, 0, None, None, []
        self.pictures, self.actions, self.sessions = True, 0, {}

    def directly(self):
        """Without adb in between."""
        self.packages.add(self.app.package)
        return Phone(lambda *words: self.shell(shlex.join(map(str, words))), lambda: False, "/dump.xml", self.emulator)

    @property
    def widgets(self):
        return self.dialogs[-1] if self.dialogs else self.app.screens[self.stack[-1]] if self.stack else HOME

    def write_log(self, tag, lines, pid=4242, level="E"):
        stamp = f"05-18 03:47:{len(self.log) // 1000:02}.{len(self.log) % 1000:03} {pid:5} {pid:5}"
        self.log += [f"{stamp} {level} {tag}: {line}\r\r\n" for line in lines]

    def crash(self, *stack, process=None):
        process = process or self.app.package
        self.write_log("AndroidRuntime", ["FATAL EXCEPTION: main", f"Process: {process}, PID: 4242", *stack])
        if process == self.app.package:
            self.stack = []
            self.dialogs.append(page("android", "It has stopped", "aerr_app_info", "aerr_close"))

    def shell(self, line):
        self.commands.append(line)
        program, *words = shlex.split(line)
        answer = getattr(self, f"_{program}")(*words) or ""
        return answer if isinstance(answer, bytes) else answer.encode()

    def _getprop(self, name):
        return {"ro.boot.qemu": "1" * self.emulator, "ro.build.version.sdk": "34"}.get(name, "") + "\n"

    def _pm(self, verb, *words):
        if verb == "list":
            return "".join(f"package:{name}\n" for name in sorted(self.packages))
        if verb == "uninstall":
            self.packages.discard(words[-1])
        elif verb == "install-create":
            self.sessions["77"] = []
            return "Success: created install session [77]\n"
        elif verb == "install-write":
            assert len(self.files[words[-1]]) == int(words[1])
            self.sessions[words[2]].append(words[-1])
        elif self.refusal:
            return f"Failure [{self.refusal}]\n"
        else:
            assert all(self.files[name][:2] == b"PK" for name in self.sessions.get(words[-1], words[-1:]))
            self.packages.add(self.app.package)
        return "Success\n"

    def _rm(self, *names):
        self.files = {name: content for name, content in self.files.items() if name not in names}

    def _cat(self, name):
        return self.files[name]

    def _dumpsys(self, service, *words):
        return (
            f"  mInputShown={str(self.keyboard).lower()}\n" if service == "input_method" else "Unable to find package\n"
        )

    def _logcat(self, *words):
        assert "-d" in words and "-c" not in words
        return "".join(self.log)

    def _am(self, verb, *words):
        self.stack = []
        if verb == "start":
            assert self.app.package in self.packages
            self.actions += 1
            self._go(self.app.first)
            if self.on_start:
                self.on_start(self)

    def _uiautomator(self, verb, name):
        if self.moving:
            self.moving -= 1
            return "ERROR: could not get idle state.\n"
        self.files[name] = as_dump(self.widgets).encode()
        return f"UI hierchary dumped to: {name}\n"

    def _screencap(self, option):
        if not self.pictures:
            return b""
        image, file = Image.new("RGB", (270, 480), "white"), io.BytesIO()
        for widget in (widget for widget in self.widgets if widget.label or widget.clickable):
            left, top, right, bottom = (edge // 4 for edge in widget.bounds)
            ImageDraw.Draw(image).rectangle((left, top, max(left, right), max(top, bottom)), "#e8eefc", "#36c")
            ImageDraw.Draw(image).text((left + 4, top + 4), widget.label[:40], "black")
        image.save(file, "PNG")
        return file.getvalue()

    def _input(self, verb, *words):
        self.actions += 1
        if self.keyboard:
            assert verb == "keyevent", "the tap went to the keyboard"
            self.keyboard = False
        elif verb == "keyevent":
            if self.stack and not self.dialogs:
                self._go(self.app.backs.get(self.stack.pop()))
        elif (position := hit(self.widgets, *map(int, words))) is None:
            return
        elif self.dialogs:
            self.answers.append(self.dialogs.pop()[position].name)
        elif self.stack:
            outcome = self.app.taps.get((self.stack[-1], position))
            self._go(outcome(self) if callable(outcome) else outcome)

    def _go(self, state):
        if state:
            self.stack = (
                [*self.stack[: self.stack.index(state)], state] if state in self.stack else [*self.stack, state]
            )
            self.visits.append((self.actions, state))
