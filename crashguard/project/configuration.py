"""Everything that configures one module: its script, and the scripts and convention plugins that it brings in."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from crashguard.project.build import Build
from crashguard.project.files import exists, folders_above
from crashguard.project.script import Statement
from crashguard.project.values import Values

_MAX_PARTS = 200
_PLUGIN = (
    r"(?:(?:\w+\.)*apply\s*\(?\s*plugin\s*[:=]|(?:\w+\.)*apply(?=\s*\((?!\s*from))|id\b|alias\b)\s*(.+?)"
    r"(?:\s+version\b.*)?"
)
_PUBLISHED = ("com.android.", "org.jetbrains.", "com.google.", "androidx.", "kotlin", "java")


class Configuration:
    def __init__(self, build: Build, folder: str) -> None:
        self.build, self.folder, self.path = build, folder, build.script_in(folder)
        self.values = Values(build, folder, self._visible)

    @cached_property
    def own(self) -> list[Statement]:
        return [statement for statement in self.build.script(self.path) if not _is_for_others(statement)]

    @cached_property
    def parts(self) -> list[Sequence[Statement]]:
        """Those that have the last word come first."""
        parts: list[Sequence[Statement]] = [self.own]
        for part in parts:
            parts += [new for new in self._brought_in(part) if new and new not in parts][: _MAX_PARTS - len(parts)]
        return parts

    @cached_property
    def inherited(self) -> list[Sequence[Statement]]:
        """What the scripts above it and the settings say about all modules."""
        shared = [s for s in self._above if "subprojects" in s.scope or "allprojects" in s.scope]
        return [shared, *self._brought_in(shared), [s for s in self.build.settings if "android" in s.scope]]

    @property
    def statements(self) -> Iterator[Statement]:
        return (statement for part in self.parts for statement in part)

    def plugins(self, part: Sequence[Statement]) -> Iterator[str]:
        for statement in part:
            text = statement.text
            if statement.scope[-1:] == ("plugins",) and text.startswith("`"):
                yield text.strip("`")
            elif text.startswith(("id", "alias")) or "apply" in text:
                found = re.fullmatch(_PLUGIN, text)
                if found and not re.search(r"\bapply\W+false", text) and found[1][0] != "=":
                    written = re.sub(r"^\((.*)\)\.version\(.*", r"\1", found[1])
                    written = written if written[0] == "(" else written.removesuffix(")")
                    yield next((value.text for value in self.values.of(written, statement)), written.strip("()"))

    def _brought_in(self, part: Sequence[Statement]) -> Iterator[Sequence[Statement]]:
        build = self.build
        yield from self._applied_scripts(part, self.folder)
        if not build.logic:
            return
        for plugin in self.plugins(part):
            if not plugin.startswith(_PUBLISHED):
                yield from map(build.script, self._convention(plugin))
        for statement in part:
            if not re.match(r"(?:\w+ )*?(?:fun|class|import|void) ", statement.text):
                for name in filter(build.functions.__contains__, re.findall(r"\w+", statement.text)):
                    for path in build.functions[name] if name not in ("apply", "configure") else ():
                        yield [s for s in build.script(path) if _is_within(s, name)]

    def _applied_scripts(self, part: Sequence[Statement], folder: str) -> Iterator[Sequence[Statement]]:
        for statement in part:
            if "from" in statement.text and re.match(r"(?:\w+\.)?apply\W+from\b", statement.text):
                paths = (p for start in (folder, self.build.root) for p in self.build.paths_in(statement.text, start))
                yield self.build.script(next((path for path in paths if exists(self.build.files, path)), ""))

    def _convention(self, plugin: str) -> Iterator[str]:
        """The files of a plugin in the build's own logic: a script named after it, or the class registered for it."""
        build = self.build
        for path in build.logic:
            stem = re.sub(r"\.gradle(?:\.kts)?$", "", path.rpartition("/")[2])
            if f".{plugin}".endswith(f".{stem}") and stem not in ("build", "settings"):
                yield path
        registrations = list(build.logic_with("implementationClass"))
        for statement in registrations:
            found = re.fullmatch(r"id\s*=\s*(.+)", statement.text)
            if found and any(value.text == plugin for value in self.values.of(found[1], statement)):
                for other in registrations:
                    if other.scope == statement.scope and other.text.startswith("implementationClass"):
                        yield from build.functions.get(re.findall(r"\w+", other.text)[-1], ())

    @cached_property
    def _above(self) -> list[Statement]:
        """The scripts of the folders above it, nearest first, with those that they apply."""
        found: list[Statement] = []
        for folder in reversed(folders_above(self.folder)):
            if folder.startswith(self.build.root):
                parts: list[Sequence[Statement]] = [self.build.script(self.build.script_in(folder))]
                for part in parts:
                    new = [script for script in self._applied_scripts(part, folder) if script not in parts]
                    parts += new[: _MAX_PARTS - len(parts)]
                found += [statement for part in parts for statement in part]
        return found

    def _visible(self, name: str) -> Iterator[Statement]:
        yield from self._above
        yield from self.build.settings
        yield from self.build.logic_with(name)


def _is_for_others(statement: Statement) -> bool:
    return "subprojects" in statement.scope or "buildscript" in statement.scope


def _is_within(statement: Statement, name: str) -> bool:
    """Of a function or class of this name. A function may be all one expression."""
    return name in statement.scope or (f"{name}(" in statement.text and "fun " in statement.text)
