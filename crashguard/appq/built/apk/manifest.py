"""What a manifest declares, whether it is compiled or source."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, product
from typing import NamedTuple
from xml.etree.ElementTree import Element

ANDROID = "{http://schemas.android.com/apk/res/android}"
_PATHS = ("path", "pathPrefix", "pathPattern", "pathSuffix")
_SWITCHES = ("enabled", "exported", "debuggable", "extractNativeLibs", "allowBackup", "hasCode")
BY_RESOURCE = (*_SWITCHES, "versionCode", "scheme", "host", "port", *_PATHS)  # attributes that may name a resource
COMPONENTS = ("activity", "activity-alias", "service", "receiver", "provider")
_LAUNCHERS = ("android.intent.category.LAUNCHER", "android.intent.category.LEANBACK_LAUNCHER")
_REMOVED = "{http://schemas.android.com/tools}node"
_DIAGNOSTIC = re.compile(r"leakcanary\.|com\.chuckerteam\.")  # debug builds gain these launchers
_LINKS = 12  # of one filter


class Entry(NamedTuple):
    """An activity, or an alias of one."""

    name: str
    activity: str
    enabled: bool = True
    exported: bool = False
    permission: str = ""
    links: Sequence[str] = ()  # an example of each deep link


class Manifest(NamedTuple):
    package: str
    version: str
    split: str
    permissions: list[str]
    activities: list[str]
    launcher: str | None
    other_launchers: Sequence[str] = ()  # the disabled among them, since an app may change its icon as it runs
    entries: Sequence[Entry] = ()
    processes: Sequence[str] = ()  # those with a name of their own


def read_manifest(root: Element) -> Manifest:
    package = root.get("package", "")

    def class_of(element: Element, key: str = "name") -> str:
        return qualified(attribute(element, key) or attribute(element, "name"), package)

    asked = [e for e in root if str(e.tag).startswith("uses-permission") and e.get(_REMOVED) != "remove"]
    elements = [e for e in root.iterfind("application/*") if e.tag in ("activity", "activity-alias")]
    entries = [
        Entry(
            *(class_of(element), class_of(element, "targetActivity"), attribute(element, "enabled") != "false"),
            is_exported(element),
            attribute(element, "permission"),
            list(dict.fromkeys(link for each in element.iterfind("intent-filter") for link in _links(each))),
        )
        for element in elements
    ]
    launchers = [
        entry
        for category in _LAUNCHERS
        for entry, element in zip(entries, elements, strict=True)
        if any({"android.intent.action.MAIN", category} <= _names(each) for each in element.iterfind("intent-filter"))
    ]
    own = [entry for entry in launchers if not _DIAGNOSTIC.match(entry.name)] or launchers
    launcher = next((entry.name for entry in own if entry.enabled), None)
    return Manifest(
        package,
        attribute(root, "versionName")
        if attribute(root, "versionName")[:1] not in "@"
        else attribute(root, "versionCode"),
        root.get("split", ""),
        sorted({attribute(element, "name") for element in asked} - {""}),
        sorted({class_of(element) for element in elements if element.tag == "activity"}),
        *(launcher, list(dict.fromkeys(entry.name for entry in own if entry.name != launcher)), entries),
        sorted({name for each in root.iter() if (name := attribute(each, "process"))[:1] not in ":"}),
    )


def attribute(element: Element, name: str) -> str:
    return element.get(ANDROID + name) or element.get(name, "")


def qualified(name: str, package: str) -> str:
    return package + name if name.startswith(".") else name if "." in name else f"{package}.{name}"


def is_exported(component: Element) -> bool:
    by_default = component.tag != "provider" and component.find("intent-filter") is not None
    return attribute(component, "exported") == "true" if attribute(component, "exported") else by_default


def _names(intent_filter: Element) -> set[str]:
    return {attribute(part, "name") for part in intent_filter.iterfind("*")}


def _links(intent_filter: Element) -> Iterator[str]:
    """Android merges a filter's `data` elements. One that is for files is no link."""
    parts = intent_filter.findall("data")
    if "android.intent.action.VIEW" not in _names(intent_filter) or any(attribute(e, "mimeType") for e in parts):
        return
    schemes = {attribute(part, "scheme") for part in parts} - {"", "file", "content"}
    hosts = [
        ":".join(filter(None, (re.sub(r"^\*\.?", "www.", host).rstrip("."), attribute(part, "port"))))
        for part in parts
        if (host := attribute(part, "host"))
    ]
    paths = [_path(kind, path) for part in parts for kind in _PATHS if (path := attribute(part, kind))]
    schemes -= {"http"} if "https" in schemes else set()
    for host, scheme, path in islice(product(hosts or ["example.com"], sorted(schemes), paths or [""]), _LINKS):
        yield f"{scheme}://{host}{path}"


def _path(kind: str, path: str) -> str:
    if kind == "pathPattern":
        path = re.sub(r"\\+(.)|(\.\*?)|\*", lambda found: found[1] or ("1" if found[2] else ""), path)
    return "/" + "1" * (kind == "pathSuffix") + path.lstrip("/") + "1" * (kind == "pathPrefix" and path[-1] in "/=")
