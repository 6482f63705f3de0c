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
        shared = [s for s in self._above if "subprojects" in s.scope or "allprojects" in s.scope]
        applied = self._with_brought_in(list(self._applied_scripts(shared, self._folder)), self._folder)
        own, common = (list(map(self._conventions.statements, parts)) for parts in (self.parts, applied))
        return [*own, shared, *common, [s for s in self._build.settings if "android" in s.scope]]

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
    def _above(self) -> list[Statement]:
        """Its script and those of the folders above it, nearest first, with the scripts that they apply."""
        build, paths = self._build, []
        for folder in reversed(folders_above(self._folder)):
            if folder.startswith(build.root):
                paths += (found := [build.script_in(folder)])
                for path in found:
                    new = [part.path for part in self._applied_scripts(build.script(path), folder)]
                    found += (new := [path for path in new if path not in paths][: _MAX_PARTS - len(paths)])
                    paths += new
        return [statement for path in paths for statement in build.script(path)]

    def _visible(self, name: str) -> Iterator[Statement]:
        yield from self._above
        yield from self._build.settings
        yield from self._build.logic_with(name)
