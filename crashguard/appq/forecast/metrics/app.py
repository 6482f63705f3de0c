"""What the manifests, resources and imports say about the app."""

import re
from collections.abc import Iterable

from crashguard.appq.forecast.metrics.translations import languages
from crashguard.source.xml import Element

# The groups that Google Play shows, by the last part of a permission's name.
PERMISSION_GROUPS = {
    "location": r"ACCESS_(FINE|COARSE|BACKGROUND)_LOCATION|ACCESS_LOCATION_EXTRA_COMMANDS",
    "phone": r"CALL_PHONE|READ_PHONE_\w+|\w+_CALL_LOG|PROCESS_OUTGOING_CALLS|ANSWER_PHONE_CALLS",
    "storage": r"\w+_EXTERNAL_STORAGE|READ_MEDIA_\w+",
    "wifi": r"ACCESS_WIFI_STATE",
    "device_id": r"READ_PHONE_STATE",
    "camera": r"CAMERA",
    "microphone": r"RECORD_AUDIO",
    "identity": r"(GET|MANAGE)_ACCOUNTS|(READ|WRITE)_PROFILE",
    "calendar": r"(READ|WRITE)_CALENDAR",
    "contacts": r"(READ|WRITE)_CONTACTS|GET_ACCOUNTS",
    "history": r"READ_LOGS|GET_TASKS|READ_HISTORY_BOOKMARKS|PACKAGE_USAGE_STATS",
    "sms": r"\w+_(SMS|MMS)|RECEIVE_WAP_PUSH",
    "sensors": r"BODY_SENSORS\w*",
    "internet": r"INTERNET",
}
_COMPONENTS = {"activities": "activity", "services": "service", "receivers": "receiver", "providers": "provider"}
# Each different match of the group counts once, so an image in five densities is one image.
_RESOURCES = {
    "layouts": r"layout[^/]*/([^/]+)\.xml",
    "menus": r"menu[^/]*/([^/]+)\.xml",
    "images": r"(?:drawable|mipmap)[^/]*/([^/.]+)\.[^/]+",
}
_NATIVE = (".c", ".cc", ".cpp", ".so")


def manifest_metrics(elements: list[Element] | None) -> dict[str, float | None]:
    """All are missing without a manifest. Flavours repeat entries, so each name counts once."""
    kept = [element for element in elements or () if element.attributes.get("tools:node") != "remove"]
    permissions = {element.name for element in kept if element.tag.startswith("uses-permission")}
    metrics = {"permissions": len(permissions)}
    handled = (element.attributes.get(key) for element in kept for key in ("android:mimeType", "android:scheme"))
    metrics["content_types"] = len(set(filter(None, handled)))
    for name, tag in _COMPONENTS.items():
        metrics[name] = _distinct_classes(element.name for element in kept if element.tag == tag)
    for group, pattern in PERMISSION_GROUPS.items():
        metrics[f"permission.{group}"] = int(any(re.fullmatch(pattern, p.rpartition(".")[2]) for p in permissions))
    return {name: None if elements is None else value for name, value in metrics.items()}


def _distinct_classes(names: Iterable[str]) -> int:
    """`.Main` and `com.example.Main` are one class."""
    split = {tuple(name.strip(".").split(".")) for name in names}
    return len(split - {parts[cut:] for parts in split for cut in range(1, len(parts))})


def resource_metrics(paths: list[str]) -> dict[str, float]:
    metrics: dict[str, float] = {"native_files": sum(path.endswith(_NATIVE) for path in paths)}
    metrics["translations"] = len(languages(paths))
    for name, pattern in _RESOURCES.items():
        search = re.compile(rf"(?:^|/)(?:res[^/]*|composeResources)/{pattern}$").search
        metrics[name] = len({found[1] for path in paths if (found := search(path))})
    return metrics


def platform_classes(imports: Iterable[str]) -> int:
    """How much of Android the app draws on."""
    return sum(name.startswith("android.") for name in imports)
