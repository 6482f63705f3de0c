"""Which resource folders define a name."""

import re
from collections.abc import Iterator
from functools import cached_property

from crashguard.source.app import App
from crashguard.source.paths import stem_of

_FILE_KINDS = ("layout", "drawable", "menu", "raw", "xml", "anim", "color")
_NOT_VALUES = ("layout", "menu", "raw", "xml", "anim")


class Resources:
    def __init__(self, app: App) -> None:
        self._app = app

    @cached_property
    def value_files(self) -> list[str]:
        """Those without qualifiers come first."""
        paths = self._app.paths(".xml", containing="/values")
        return sorted(paths, key=lambda path: "/values/" not in path)

    def folders(self, kind: str, name: str) -> Iterator[tuple[str, str]]:
        """Each file, and its folder. Lazily, and the likeliest default first, as most questions end there."""
        if kind in _FILE_KINDS:
            folders = ((path, f"/{path}".split("/")[-2]) for path in self._app.all_named(name))
            yield from sorted((pair for pair in folders if pair[1].partition("-")[0] == kind), key=lambda pair: pair[1])
        if kind not in _NOT_VALUES:
            for path in sorted(self.value_files, key=lambda path: ("/values/" not in path, kind not in stem_of(path))):
                source = self._app.source(path)
                if f'"{name}"' in source.text and any(kind in tag for tag in _tags(source.code, name)):
                    yield path, path.split("/")[-2]


def _tags(code: str, name: str) -> Iterator[str]:
    """The start tags that have this name, with the name left out."""
    for found in re.finditer(f'"{name}"', code):
        yield code[code.rfind("<", 0, found.start()) : found.start()] + code[found.end() : code.find(">", found.end())]
