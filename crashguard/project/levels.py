"""The minSdk and targetSdk of one module."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from crashguard.project.module import Module, name_within
from crashguard.project.script import Statement, words

Which = Literal["minSdk", "targetSdk"]
MAX_LEVEL = 99
_OUTERMOST = ((), ("android",), ("androidLibrary",))


class Level(NamedTuple):
    number: int
    places: tuple[tuple[str, int], ...] = ()  # the paths and lines that it comes through, its origin first


def widest(which: Which, levels: Sequence[Level]) -> Level | None:
    """Code has to work on the oldest device of any variant, and under the strictest rules of any."""
    return (min if which == "minSdk" else max)(levels, default=None)


def read_level(module: Module, which: Which, source_set: str = "main") -> Level | None:
    """None if nothing sets it in a way that can be followed."""
    settings: dict[str, list[Level]] = {}  # by flavour, and "" for the default
    flavours: set[str] = set()
    for layer in module.configuration.layers if module.script else ():
        found: dict[str, list[Level]] = {}
        for statement in layer:
            if "productFlavors" in statement.scope:
                flavours.add(name_within(statement, "productFlavors"))
            if expression := _setting(statement, which):
                values = module.configuration.values.of(expression, statement)
                levels = [Level(int(v.text), v.places) for v in values if re.fullmatch(r"[1-9][0-9]?", v.text)]
                found.setdefault(name_within(statement, "productFlavors"), []).extend(levels)
        settings = found | settings
    if "" not in settings:
        settings[""] = _in_manifest(module, which)
    own = [
        name for name in settings if name and re.search(rf"^{name}(?![a-z])|{name[0].upper()}{name[1:]}", source_set)
    ]
    in_use = own or [name for name in settings if name or not flavours or flavours - settings.keys()]
    return widest(which, [level for name in in_use for level in settings[name]])


def _setting(statement: Statement, which: Which) -> str:
    """The expression, if the statement sets this level for the app and not for lint, tests or a variable."""
    text, scope = statement.text, statement.scope
    if scope[-1:] == (which,) and text.startswith("version"):
        text, scope = which + text.removeprefix("version"), scope[:-1]
    found = which in text and re.fullmatch(rf"((?:\w+\.)*){which}(?:Version)?\b\s*=?\s*(.+)", text)
    if not found:
        return ""
    path = scope + words(found[1])
    is_for_app = "defaultConfig" in path or "productFlavors" in path or path[-1:] in _OUTERMOST
    return found[2] if is_for_app and "ext" not in path[-2:] else ""


def _in_manifest(module: Module, which: Which) -> list[Level]:
    text = module.build.text(module.manifest)
    pattern = rf"""<!--.*?(?:-->|\Z)|android:{which}Version\s*=\s*["']([1-9][0-9]?)["']"""
    found = (found for found in re.finditer(pattern, text, re.DOTALL) if found[1])
    return [Level(int(one[1]), ((module.manifest, text.count("\n", 0, one.start())),)) for one in found]
