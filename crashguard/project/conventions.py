"""The plugins that a script applies, and the parts of the build's own logic that it so brings in."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from crashguard.project.build import Build
from crashguard.project.script import Statement
from crashguard.project.values import Values

_PLUGIN = (
    r"(?:(?:\w+\.)*apply\s*\(?\s*plugin\s*[:=]|(?:\w+\.)*apply(?=\s*[(<](?!\s*from))|id\b|alias\b)\s*(.+?)"
    r"(?:\s+version\b.*|\.version\(.*)?"
)
_PUBLISHED = ("com.android.", "org.jetbrains.", "com.google.", "androidx.", "kotlin", "java")
_CALL = r"(?<!fun )(?<!void )\b(\w+)(?:<[^<>]*>)?(?:\(|$)"


class Part(NamedTuple):
    """A script, or one function or class of build logic."""

    path: str
    name: str = ""


class Conventions:
    """Most modules of a build share theirs, so each part is looked at once."""

    def __init__(self, build: Build) -> None:
        self.build = build
        self.inherited: dict[tuple[str, ...], list[Sequence[Statement]]] = {}  # by the folders that it comes from
        self._values = Values(build, build.root, build.logic_with)
        self._statements: dict[Part, Sequence[Statement]] = {}
        self._plugins: dict[Part, list[str]] = {}
        self._brought_in: dict[Part, list[Part]] = {}
        self._ids: dict[str, str] = {}

    def statements(self, part: Part) -> Sequence[Statement]:
        if part not in self._statements:
            self._statements[part] = [s for s in self.build.script(part.path) if _belongs(s, part.name)]
        return self._statements[part]

    def plugins(self, part: Part) -> list[str]:
        """Their ids, or what stands for one that cannot be followed."""
        if part not in self._plugins:
            candidates = (s for s in self.statements(part) if "apply" in s.text or "plugins" in s.scope[-1:])
            self._plugins[part] = list(filter(None, map(self._plugin, candidates)))
        return self._plugins[part]

    def brought_in(self, part: Part) -> list[Part]:
        if part not in self._brought_in:
            self._brought_in[part] = list(self._follow(part)) if self.build.logic else []
        return self._brought_in[part]

    def _plugin(self, statement: Statement) -> str:
        if statement.text.startswith("`"):
            return statement.text.strip("`")
        if by_hand := re.match(r"([A-Z]\w*)\(\)\.apply\(", statement.text):
            return by_hand[1]
        found = re.fullmatch(_PLUGIN, statement.text)
        if not found or re.search(r"\bapply\W+false", statement.text):
            return ""
        written = found[1].removesuffix(")") if found[1].count(")") > found[1].count("(") else found[1]
        if written not in self._ids:
            values = self._values.of(written, statement)
            self._ids[written] = values[0].text if values else re.sub(r"::.*|\.class\b|[()<>]", "", written)
        return self._ids[written]

    def _follow(self, part: Part) -> Iterator[Part]:
        for plugin in self.plugins(part):
            if not plugin.startswith(_PUBLISHED):
                yield from (Part(path) for stem, path in self._scripts if f".{plugin}".endswith(f".{stem}"))
                name = self._registered.get(plugin, plugin)
                yield from (Part(path, name) for path in self._declaring.get(f"class {name}", ()))
        for name in dict.fromkeys(name for s in self.statements(part) for name in _called(s.text)):
            paths = self._declaring.get(name, []) if name not in ("apply", "configure") else []
            yield from (Part(path, name) for path in ([part.path] if part.path in paths else paths))

    @cached_property
    def _scripts(self) -> list[tuple[str, str]]:
        """Those that are plugins, by the names of their files."""
        stems = ((re.search(r"([^/]+)\.gradle(?:\.kts)?$", path), path) for path in self.build.logic)
        return [(stem[1], path) for stem, path in stems if stem and "/src/" in path]

    @cached_property
    def _registered(self) -> dict[str, str]:
        """The class of each plugin's id."""
        ids: dict[str, tuple[str, ...]] = {}
        classes = {}
        for statement in self.build.logic_with("implementationClass"):
            if found := re.fullmatch(r"id\s*=\s*(.+)", statement.text):
                ids |= {value.text: statement.scope for value in self._values.of(found[1], statement)}
            elif statement.text.startswith("implementationClass"):
                classes[statement.scope] = re.findall(r"\w+", statement.text)[-1]
        return {plugin: classes[scope] for plugin, scope in ids.items() if scope in classes}

    @cached_property
    def _declaring(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in self.build.logic:
            for name in _declared(self.build.text(path)):
                found.setdefault(name, []).append(path)
        return found


@lru_cache(maxsize=1 << 14)
def _called(text: str) -> list[str]:
    return re.findall(_CALL, text)


@lru_cache(maxsize=512)
def _declared(text: str) -> set[str]:
    """Its functions by name, and its classes as `class Name`."""
    function = r"(?:fun|void|def) (?:[^(\n=]{0,120}?[. ])??(\w+)\("
    return {*re.findall(function, text), *re.findall(r"class \w+", text)}


def _belongs(statement: Statement, name: str) -> bool:
    if name:  # a function may be all one expression
        return name in statement.scope or (f"{name}(" in statement.text and "fun " in statement.text)
    return "subprojects" not in statement.scope and "buildscript" not in statement.scope
