"""The value of an expression in a build script, followed through constants, properties and catalogs."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from crashguard.project.build import Build, Entry
from crashguard.project.files import folders_above
from crashguard.project.flutter import flutter_level
from crashguard.project.script import Statement, key_of, words

_MAX_STEPS = 200
# What converts or unwraps a value and leaves it as it is.
_CONVERSION = (
    r"\??\.(?:get|getOrNull|toInt|toIntOrNull|toInteger|toString|trim|intValue|asProvider|getPluginId)\(\)|!!"
    r"|\.(?:requiredVersion|preferredVersion|displayName|pluginId|orNull)\b|\s+as\??\s+\w+\??|\((?:int|Integer|String)\)"
)
_WRAPPER = r"(?:(?:Integer\.)?(?:parseInt|valueOf)|release|)\((.*)\)"
_BY_KEY = r"""([\w.()"<>]*?)[(\[]\s*["']([\w.-]+)["']\s*(?:,\s*(.+))?[)\]]"""
_DECLARATION = (
    r"(?:[\w@]+\s+)*?((?:\w+\.)*){name}\s*(?::\s*[\w?<>]+\s*)?(?:get\(\)\s*|\(\)\s*(?::\s*\w+\s*)?)?=(?!=)\s*(.+)"
)
_DEFINITIONS = (
    _DECLARATION,
    r"(?:\w+\s+)*?(){name}\s*(?::\s*\w+\s*)?by\s+(?:\w+\.)?extra\((.+)\)",
    r"""([\w.]*)\[["']{name}["']\]\s*=\s*(.+)""",
    r"""([\w.]*?)(?:set|version|setProperty)\(\s*["']{name}["']\s*,\s*(.+)\)""",
    r"""([^=]*+)=.*?[\[(,]\s*["']?{name}["']?\s*(?::|\bto\b)\s*((?:[^,()\[\]]|\([^()]*\))+).*""",
    r"(){name}\s*([ (].+)",  # Groovy sets compileSdk by a call
)
_EVERYWHERE = frozenset({"project", "rootProject", "ext", "extra", "properties", "gradle", "this", "it", "android"})


class Value(NamedTuple):
    text: str
    places: tuple[tuple[str, int], ...] = ()  # the paths and lines that it came through, its origin first


class Values:
    """`visible` gives the statements that may define a name, nearest first."""

    def __init__(self, build: Build, folder: str, visible: Callable[[str], Iterable[Statement]]) -> None:
        self._build, self._folder, self._visible = build, folder, visible
        self._steps = 0

    def of(self, expression: str, statement: Statement) -> list[Value]:
        """One for each branch that can be followed to its end."""
        self._steps = 0
        return self._through(expression, statement, ())

    def _through(self, expression: str, statement: Statement, trail: tuple[Statement, ...]) -> list[Value]:
        values = self._evaluate(expression, (*trail, statement))
        return [Value(value.text, (*value.places, (statement.path, statement.line))) for value in values]

    def _evaluate(self, expression: str, trail: tuple[Statement, ...]) -> list[Value]:
        self._steps += 1
        if self._steps > _MAX_STEPS or len(expression) > 300:
            return []
        text = re.sub(_CONVERSION, "", expression).strip()
        if found := re.fullmatch(r"""(\d+)|"([^"$]*)"|'([^']*)'""", text):
            return [Value(found[1] or found[2] or found[3] or "")]
        if found := re.fullmatch(r'"\$\{([^}]*)\}"|"\$([\w.]+)"', text):
            return self._evaluate(found[1] or found[2] or "", trail)
        if (found := re.fullmatch(_WRAPPER, text)) and _is_balanced(found[1]):
            return self._evaluate(found[1], trail)
        if found := re.fullmatch(r"(.+?)\?:(.+)", text) or re.fullmatch(r"(.+)\.(?:getOrElse|orElse)\((.+)\)", text):
            return self._evaluate(found[1], trail) or self._evaluate(found[2], trail)
        if found := re.fullmatch(r"if\s*\(.+\)\s(.+?)\selse\s(.+)", text) or re.fullmatch(r".+?\?(.+):(.+)", text):
            return self._evaluate(found[1], trail) + self._evaluate(found[2], trail)
        if found := re.fullmatch(r"([\w.]+)(?:\(\))?", text):
            return self._named(found[1].split("."), trail)
        if (found := re.fullmatch(_BY_KEY, text)) and "getenv" not in text:
            if re.search(r"(?i)(version|plugin)$", found[1]):
                table = "plugins" if found[1].lower().endswith("plugin") else "versions"
                return self._named([table, found[2]], trail)
            return self._named([found[2]], trail) or self._evaluate(found[3] or "", trail)
        return []

    def _named(self, parts: list[str], trail: tuple[Statement, ...]) -> list[Value]:
        if parts[0] == "flutter" and (level := flutter_level(self._build, parts[-1])):
            return [Value(str(level))]
        for table in ("versions", "plugins"):
            if table in parts and (entry := self._build.catalog.get(key_of("".join(parts[parts.index(table) :])))):
                return _value(entry)
        owners = [part for part in parts[:-1] if part not in _EVERYWHERE]
        others = []
        for owned_by, expression, statement in self._definitions(parts[-1], trail):
            if owners and owners[-1] not in owned_by:
                others.append((expression, statement))
            elif values := self._through(expression, statement, trail):
                return values
        for folder in reversed(folders_above(self._folder)):
            properties = self._build.properties(folder) if folder.startswith(self._build.root) else {}
            if entry := properties.get(key_of("".join([*owners, parts[-1]]))) or properties.get(key_of(parts[-1])):
                return _value(entry)
        # Its owner may be a variable, as in `def config = rootProject.ext.android`.
        is_variable = len(others) == 1 and any(self._definitions(owners[0], trail))
        return self._through(*others[0], trail) if is_variable else []

    def _definitions(self, name: str, trail: tuple[Statement, ...]) -> Iterator[tuple[tuple[str, ...], str, Statement]]:
        for statement in self._visible(name):
            if name in statement.text and statement not in trail and not _sets_a_variant(statement):
                # One name for all, so that the patterns are compiled once.
                text = re.sub(rf"(?<![\w-]){re.escape(name)}(?![\w-])", "\0", statement.text)
                for pattern in _DEFINITIONS[: None if name.startswith("compileSdk") else -1]:
                    if found := re.fullmatch(pattern.replace("{name}", "\0"), text):
                        yield statement.scope + words(found[1]), found[2].replace("\0", name), statement
                        break


def _sets_a_variant(statement: Statement) -> bool:
    """`minSdk = 21` in one flavour or lint's options defines nothing for the rest of the script."""
    return not {"productFlavors", "lint", "testOptions"}.isdisjoint(statement.scope)


def _is_balanced(text: str) -> bool:
    depth = 0
    return all((depth := depth + (char == "(") - (char == ")")) >= 0 for char in text)


def _value(entry: Entry) -> list[Value]:
    return [Value(entry.value, ((entry.path, entry.line),))]
