"""Classes that the manifest names, and the app lacks."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from crashguard.appq.built.apk.contents import Contents
from crashguard.appq.built.apk.faults import Fault, doubted
from crashguard.appq.built.apk.manifest import attribute, is_exported, qualified
from crashguard.appq.built.apk.other_code import OtherCode, is_framework

_AT_START = "as its process starts"
_WHEN = {
    "application": _AT_START,
    "provider": _AT_START,
    "activity": "when that opens",
    "service": "when that starts",
    "receiver": "when that gets a broadcast",
    "backup agent": "when Android backs it up",
}


def missing_components(app: Contents, other: OtherCode) -> Iterator[Fault]:
    def is_missing(name: str) -> bool:
        return name not in app.classes and not is_framework(name)

    if (name := app.setting("name")) and is_missing(name := qualified(name, app.package)):
        yield doubted(_fault("application", name), other.at_start(name))
    if (name := app.setting("backupAgent")) and is_missing(name := qualified(name, app.package)):
        yield doubted(
            _fault("backup agent", name), "backups are off" * (app.setting("allowBackup") == "false"), other.later(name)
        )
    aliases = (element for _, element in app.components if element.tag == "activity-alias" and _is_enabled(element))
    targets = {qualified(attribute(alias, "targetActivity"), app.package) for alias in aliases}
    splits = {"", *(part.root.get("split") for part in app.parts)}
    missing = {name: each for name, each in app.components if each.tag != "activity-alias" and is_missing(name)}
    named = set(app.search(lambda dex: (name for name in missing if dex.names_class(name)))) if missing else set()
    for name, element in missing.items():
        split = attribute(element, "splitName")
        is_off = app.setting("enabled") == "false" or not (_is_enabled(element) or name in targets)
        is_open = element.tag == "provider" or is_exported(element) or element.find("intent-filter") is not None
        is_meant = name in targets or name in named or app.is_own(name) or name.rpartition(".")[0] in app.packages
        yield doubted(
            _fault(element.tag, name),
            f"it belongs to the feature {split}, which was not named" * (split not in splits),
            "it is disabled, unless the app enables it" * is_off,
            other.later(name),
            "it is left from a library that is gone, and nothing starts it" * (not is_open and not is_meant),
        )


def _is_enabled(component: Element) -> bool:
    return attribute(component, "enabled") in ("", "true")


def _fault(role: str, name: str) -> Fault:
    text = f"The manifest's {role} {name} is not in the code, so the app crashes {_WHEN[role]}."
    return Fault("missing-class", name, text, "Keep the class in R8's rules, or correct or remove its entry.")
