"""What an exploration found, and the JSON file that keeps it. docs/appq-files.md describes the format."""

import json
from base64 import b64decode, b64encode
from collections.abc import Sequence
from typing import Any, NamedTuple

from crashguard.appq.built.apk.features import AppFeatures
from crashguard.appq.built.coverage import Coverage, coverage_data, coverage_from_data
from crashguard.appq.built.crashes import Crash, crash_data, crash_from_data
from crashguard.appq.built.views.graph import ViewGraph
from crashguard.appq.built.views.screen import ViewFeatures
from crashguard.appq.documents import read_document
from crashguard.files import write_atomically

FORMAT, VERSION = "appq-exploration", 2
TRIALS = ("rotate", "background", "kill", "leave")


class Screen(NamedTuple):
    title: str
    features: ViewFeatures
    picture: bytes  # a JPEG, or nothing
    activity: str | None = None
    trials: Sequence[str] = ()  # those of TRIALS that it was put through


class Switch(NamedTuple):
    source: str
    target: str
    action: str


class Exploration(NamedTuple):
    package: str
    screens: dict[str, Screen]  # in the order found
    switches: list[Switch]
    crashes: list[Crash] | None  # None if nobody watched for them
    actions: int
    ending: str  # "finished", "out of time", "out of actions", "imported" or "failed"
    problem: str | None = None  # why it failed, and the cure
    app: AppFeatures | None = None
    coverage: Coverage | None = None  # None in version 1, and in a recording
    log: Sequence[str] = ()  # what logcat said of the app

    @property
    def graph(self) -> ViewGraph:
        views = {name: screen.features for name, screen in self.screens.items()}
        return ViewGraph(views, [(switch.source, switch.target) for switch in self.switches])


def as_data(exploration: Exploration, pictures: bool) -> dict[str, Any]:
    """Without the pictures it also lacks the log."""
    screens = [
        {
            "id": name,
            "title": title,
            **features._asdict(),
            "activity": activity,
            "trials": list(trials),
            **({"picture": b64encode(picture).decode()} if pictures else {}),
        }
        for name, (title, features, picture, activity, trials) in exploration.screens.items()
    ]
    data = exploration._asdict() | {
        "coverage": exploration.coverage and coverage_data(exploration.coverage),
        "screens": screens,
        "switches": [switch._asdict() for switch in exploration.switches],
        "crashes": None if exploration.crashes is None else list(map(crash_data, exploration.crashes)),
        "app": exploration.app and exploration.app._asdict(),
    }
    return {key: value for key, value in data.items() if pictures or key != "log"}


def save(exploration: Exploration, path: str) -> None:
    data = {"format": FORMAT, "version": VERSION, **as_data(exploration, pictures=True)}
    write_atomically(path, json.dumps(data, indent=1).encode())


def load(path: str) -> Exploration:
    return read_document(path, FORMAT, VERSION, "`appq explore` or `appq grade -o`", _from_data)


def _from_data(data: dict[str, Any]) -> Exploration:
    screens = {str(screen["id"]): _screen(screen) for screen in data["screens"]}
    switches = [Switch(*(str(switch[field]) for field in Switch._fields)) for switch in data["switches"]]
    if any(end not in screens for switch in switches for end in switch[:2]):
        raise ValueError("a switch leads to no screen")
    crashes = None if data["crashes"] is None else [crash_from_data(c, data["version"]) for c in data["crashes"]]
    return Exploration(
        *(str(data["package"]), screens, switches, crashes, int(data["actions"]), str(data["ending"])),
        *(data["problem"] and str(data["problem"]), _app(data["app"]) if data["app"] else None),
        *(coverage_from_data(data["coverage"]) if data.get("coverage") else None, _texts(data.get("log", []))),
    )


def _screen(screen: dict[str, Any]) -> Screen:
    if not all(0 <= screen[name] < 1e9 for name in ViewFeatures._fields):
        raise ValueError("a screen's feature is no count")
    return Screen(
        *(str(screen["title"]), ViewFeatures._make(screen[name] for name in ViewFeatures._fields)),
        *(b64decode(screen.get("picture", "")), str(screen.get("activity") or "") or None),
        _texts(screen.get("trials", [])),
    )


def _app(app: dict[str, Any]) -> AppFeatures:
    return AppFeatures(
        *(str(app["package"]), str(app["version"]), _texts(app["permissions"]), _texts(app["activities"])),
        *(abs(int(app["images"])), abs(int(app["media"])), _texts(app["ad_libraries"]), abs(int(app["size"]))),
    )


def _texts(items: list[object]) -> list[str]:
    return list(map(str, items))
