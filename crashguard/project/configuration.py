"""Everything that configures one module: its script, and the scripts and convention plugins that it brings in."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from crashguard.project.conventions import Conventions, Part
from crashguard.project.files import exists, folders_above
from crashguard.project.script import Statement
from crashguard.project.values import Values

_MAX_PARTS = 200


class Configuration:
    def __init__(self, conventions: Conventions, folder: str) -> None:
        self._conventions, self._build, self._folder = conventions, conventions.build, folder
        self.own = Part(self._build.script_in(folder))
        self.values = Values(self._build, folder, self._visible)

    @cached_property
    def parts(self) -> list[Part]:
        """Those that have the last word come first."""
        return self._with_brought_in([self.own], self._folder)

    @cached_property
    def layers(self) -> list[Sequence[Statement]]:
        """Its parts, and then what the scripts above it and the settings say about all modules."""
        conventions, above = self._conventions, tuple(self._scripted[1:])
        if above not in conventions.inherited:
            scripts = (statement for folder in above for statement in self._scripts_in(folder))
            shared = [s for s in scripts if "subprojects" in s.scope or "allprojects" in s.scope]
            applied = self._with_brought_in(list(self._applied_scripts(shared, self._build.root)), self._build.root)
            settings = [s for s in self._build.settings if "android" in s.scope]
            conventions.inherited[above] = [shared, *map(conventions.statements, applied), settings]
        return [*map(conventions.statements, self.parts), *conventions.inherited[above]]

    @property
    def statements(self) -> Iterator[Statement]:
        return (statement for layer in self.layers for statement in layer)

    def _with_brought_in(self, parts: list[Part], folder: str) -> list[Part]:
        for part in parts:
            applied = self._applied_scripts(self._conventions.statements(part), folder)
            new = dict.fromkeys((*applied, *self._conventions.brought_in(part)))
            parts += [other for other in new if other not in parts][: _MAX_PARTS - len(parts)]
        return parts

    def _applied_scripts(self, statements: Iterable[Statement], folder: str) -> Iterator[Part]:
        build = self._build
        for statement in statements:
            if "from" in statement.text and re.match(r"(?:\w+\.)?apply\W+from\b", statement.text):
                paths = (path for start in (folder, build.root) for path in build.paths_in(statement.text, start))
                yield from [Part(path) for path in paths if exists(build.files, path)][:1]

    @cached_property
    def _scripted(self) -> list[str]:
        """Its folder, and those above it in the build that have a script, nearest first."""
        above = (folder for folder in folders_above(self._folder)[-2::-1] if folder.startswith(self._build.root))
        return [self._folder, *filter(self._build.script_in, above)]

    def _scripts_in(self, folder: str) -> Iterator[Statement]:
        """The folder's script, and those that it applies."""
        paths = [self._build.script_in(folder)]
        for path in paths:
            yield from (script := self._build.script(path))
            applied = (part.path for part in self._applied_scripts(script, folder))
            paths += [other for other in applied if other not in paths][: _MAX_PARTS - len(paths)]

    def _visible(self, name: str) -> Iterator[Statement]:
        for folder in self._scripted:
            yield from self._scripts_in(folder)
        yield from self._build.settings
        yield from self._build.logic_with(name)
