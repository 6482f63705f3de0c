"""What a manifest declares, whether it is compiled or source."""

import re
from typing import NamedTuple
from xml.etree.ElementTree import Element

ANDROID = "{http://schemas.android.com/apk/res/android}"
_LAUNCHERS = ("android.intent.category.LAUNCHER", "android.intent.category.LEANBACK_LAUNCHER")
_REMOVED = "{http://schemas.android.com/tools}node"
_DIAGNOSTIC = re.compile(r"leakcanary\.|com\.chuckerteam\.")  # debug builds gain these launchers


class Manifest(NamedTuple):
    package: str
    version: str
    split: str
    permissions: list[str]
    activities: list[str]
    launcher: str | None


def read_manifest(root: Element) -> Manifest:
    package = root.get("package", "")

    def class_of(element: Element) -> str:
        name = attribute(element, "name")
        return package + name if name.startswith(".") else name if "." in name else f"{package}.{name}"

    asked = [e for e in root if str(e.tag).startswith("uses-permission") and e.get(_REMOVED) != "remove"]
    entries = [e for e in root.iterfind("application/*") if e.tag in ("activity", "activity-alias")]
    launchers = [
        class_of(entry)
        for category in _LAUNCHERS
        for entry in entries
        if attribute(entry, "enabled") != "false" and _starts_from(entry, category)
    ]
    return Manifest(
        package,
        attribute(root, "versionName")
        if attribute(root, "versionName")[:1] not in "@"
        else attribute(root, "versionCode"),
        root.get("split", ""),
        sorted({attribute(element, "name") for element in asked} - {""}),
        sorted({class_of(entry) for entry in entries if entry.tag == "activity"}),
        min(launchers, key=lambda name: bool(_DIAGNOSTIC.match(name)), default=None),
    )


def attribute(element: Element, name: str) -> str:
    return element.get(ANDROID + name) or element.get(name, "")


def _starts_from(entry: Element, category: str) -> bool:
    filters = ({attribute(part, "name") for part in each.iterfind("*")} for each in entry.iterfind("intent-filter"))
    return any({"android.intent.action.MAIN", category} <= names for names in filters)
