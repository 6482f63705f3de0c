"""Importing what DroidBot recorded."""

import json
import re
from pathlib import Path
from typing import Any

from crashguard.appq.built.device.pictures import as_jpeg
from crashguard.appq.built.exploration import Exploration, Screen, Switch
from crashguard.appq.built.views.screen import FLAGS, Widget, features_of, identity, title_of
from crashguard.errors import UserError
from crashguard.model.file import DAMAGE

_KEYS = {"long-clickable": "long_clickable", "password": "is_password"}
_TAPS = ("touch", "long_touch")


def read_recording(folder: Path) -> tuple[dict[str, Any], dict[str, dict[str, Any]]]:
    """The graph of states, and each state by its name. DroidBot writes the graph as JavaScript."""
    if not (graph := next((path for name in ("utg.js", "utg.json") if (path := folder / name).is_file()), None)):
        raise UserError(f"{folder} has no utg.js or utg.json; name the folder that DroidBot wrote")
    states = (json.loads(path.read_bytes()) for path in sorted(folder.glob("states/state_*.json")))
    return json.loads(re.sub(rb"^[^{]*", b"", graph.read_bytes(), count=1)), {
        state["state_str"]: state for state in states
    }


def widgets_of(state: dict[str, Any]) -> list[Widget]:
    widgets: list[Widget] = []
    depths = {-1: 0}
    for number, view in enumerate(state["views"]):
        depths[number] = depths[view["parent"]] + 1
        texts = (view["resource_id"], view["text"] or view["content_description"], view["package"])
        widgets.append(
            Widget(
                *(depths[number], view["class"] or "", bool(view["clickable"] and view["enabled"])),
                *(str(texts[0] or ""), str(texts[1] or ""), str(texts[2] or "")),
                *(tuple(int(edge) for corner in view["bounds"] for edge in corner), bool(view["scrollable"])),
                frozenset(flag for flag in FLAGS if view.get(_KEYS.get(flag, flag))),
            )
        )
    return widgets


def import_recording(folder: Path) -> Exploration:
    try:
        return _import(folder, *read_recording(folder))
    except DAMAGE as error:
        raise UserError(f"the recording in {folder} is damaged ({error!r}); record it again") from None


def _import(folder: Path, graph: dict[str, Any], states: dict[str, dict[str, Any]]) -> Exploration:
    package, names = str(graph["app_package"]), {}
    screens: dict[str, Screen] = {}
    for node in graph["nodes"]:
        widgets = widgets_of(states[node["id"]]) if node["id"] in states else []
        if widgets and widgets[0].package == package:
            name = names[node["id"]] = identity(widgets)
            if name not in screens:
                file = folder / "states" / Path(node.get("image", "").replace("\\", "/")).name
                picture = as_jpeg(file.read_bytes()) if file.is_file() else b""
                screens[name] = Screen(title_of(widgets), features_of(widgets), picture)
    if not screens:
        raise UserError(f"{folder} holds no screen of {package}; keep the folder `states` beside the graph")
    tapped = (edge for edge in graph["edges"] if any(event["event_type"] in _TAPS for event in edge["events"]))
    ends = dict.fromkeys((names.get(edge["from"]), names.get(edge["to"])) for edge in tapped)
    switches = [Switch(source, target, "tap") for source, target in ends if source and target and source != target]
    return Exploration(
        package, screens, switches, None, sum(len(edge["events"]) for edge in graph["edges"]), "imported"
    )
