"""What an exploration found, and the JSON file that keeps it. docs/appq-files.md describes the format."""

import json
from base64 import b64decode, b64encode
from typing import Any, NamedTuple

from crashguard.appq.built.apk.features import AppFeatures
from crashguard.appq.built.crashes import Frame
from crashguard.appq.built.views.graph import ViewGraph
from crashguard.appq.built.views.screen import ViewFeatures
from crashguard.appq.documents import read_document
from crashguard.files import write_atomically

FORMAT, VERSION = "appq-exploration", 1


class Screen(NamedTuple):
    title: str
    features: ViewFeatures
    picture: bytes  # a small JPEG, or nothing


class Switch(NamedTuple):
    source: str
    target: str
    action: str


class Crash(NamedTuple):
    kind: str
    exception: str
    message: str
    frames: list[Frame]  # the app's own
    stack: list[str]
    steps: list[str]  # since the app was last started
    screen: str | None
    times: int = 1

    @property
    def signature(self) -> tuple[str, ...]:
        """The same for the same fault in another build, where its line may have moved."""
        return (self.kind, self.exception, *(self.frames[0][:2] if self.frames else self.steps[-1:]))


class Exploration(NamedTuple):
    package: str
    screens: dict[str, Screen]  # in the order found
    switches: list[Switch]
    crashes: list[Crash] | None  # None if nobody watched for them
    actions: int
    ending: str  # "finished", "out of time", "out of actions", "imported" or "failed"
    problem: str | None = None  # why it failed, and the cure
    app: AppFeatures | None = None

    @property
    def graph(self) -> ViewGraph:
        views = {name: screen.features for name, screen in self.screens.items()}
        return ViewGraph(views, [(switch.source, switch.target) for switch in self.switches])


def crash_data(crash: Crash) -> dict[str, Any]:
    return crash._asdict() | {"frames": [frame._asdict() for frame in crash.frames]}


def as_data(exploration: Exploration, pictures: bool) -> dict[str, Any]:
    screens = [
        {
            "id": name,
            "title": title,
            **features._asdict(),
            **({"picture": b64encode(picture).decode()} if pictures else {}),
        }
        for name, (title, features, picture) in exploration.screens.items()
    ]
    return exploration._asdict() | {
        "screens": screens,
        "switches": [switch._asdict() for switch in exploration.switches],
        "crashes": None if exploration.crashes is None else list(map(crash_data, exploration.crashes)),
        "app": exploration.app and exploration.app._asdict(),
    }


def save(exploration: Exploration, path: str) -> None:
    data = {"format": FORMAT, "version": VERSION, **as_data(exploration, pictures=True)}
    write_atomically(path, json.dumps(data, indent=1).encode())


def load(path: str) -> Exploration:
    return read_document(path, FORMAT, VERSION, "`appq explore`", _from_data)


def _from_data(data: dict[str, Any]) -> Exploration:
    screens = {
        str(s["id"]): Screen(str(s["title"]), _features(s), b64decode(s.get("picture", ""))) for s in data["screens"]
    }
    switches = [Switch(*(str(switch[field]) for field in Switch._fields)) for switch in data["switches"]]
    if any(end not in screens for switch in switches for end in switch[:2]):
        raise ValueError("a switch leads to no screen")
    crashes = None if data["crashes"] is None else list(map(_crash, data["crashes"]))
    return Exploration(
        *(str(data["package"]), screens, switches, crashes, int(data["actions"]), str(data["ending"])),
        *(data["problem"] and str(data["problem"]), _app(data["app"]) if data["app"] else None),
    )


def _features(screen: dict[str, Any]) -> ViewFeatures:
    if not all(0 <= screen[name] < 1e9 for name in ViewFeatures._fields):
        raise ValueError("a screen's feature is no count")
    return ViewFeatures._make(screen[name] for name in ViewFeatures._fields)


def _crash(crash: dict[str, Any]) -> Crash:
    frames = [
        Frame(str(f["owner"]), str(f["function"]), str(f["file"]), f["line"] and int(f["line"]))
        for f in crash["frames"]
    ]
    return Crash(
        *(str(crash["kind"]), str(crash["exception"]), str(crash["message"]), frames),
        *(
            _texts(crash["stack"]),
            _texts(crash["steps"]),
            crash["screen"] and str(crash["screen"]),
            int(crash["times"]),
        ),
    )


def _app(app: dict[str, Any]) -> AppFeatures:
    return AppFeatures(
        *(str(app["package"]), str(app["version"]), _texts(app["permissions"]), _texts(app["activities"])),
        *(abs(int(app["images"])), abs(int(app["media"])), _texts(app["ad_libraries"]), abs(int(app["size"]))),
    )


def _texts(items: list[object]) -> list[str]:
    return list(map(str, items))
