"""One Gradle build: its settings, version catalogs and build logic, which all its modules share."""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from crashguard.project.files import Files, UnreadableError, exists, parent
from crashguard.project.script import MAX_SCRIPT_BYTES, Statement, key_of, parse, strings

SETTINGS = ("settings.gradle", "settings.gradle.kts")
_MAX_LOGIC_FOLDERS = 300
_LOGIC_SUFFIXES = (".kt", ".kts", ".gradle", ".groovy", ".java")
_ROOT = r"\broot(?:Dir|Project)\b"


class Entry(NamedTuple):
    """Of a catalog or a properties file."""

    value: str
    path: str
    line: int


class Build:
    def __init__(self, files: Files, root: str, unread: dict[str, str]) -> None:
        self.files, self.root, self.unread = files, root, unread
        self._texts: dict[str, str] = {}

    def text(self, path: str) -> str:
        """Empty if there is no such file, or if it cannot be read; then `unread` says why."""
        if path not in self._texts:
            try:
                content = self.files.read(path) if exists(self.files, path) else b""
                if len(content) > MAX_SCRIPT_BYTES:
                    raise UnreadableError(path, f"larger than {MAX_SCRIPT_BYTES // 1000} kB")
            except UnreadableError as error:
                self.unread[path], content = error.reason, b""
            self._texts[path] = content.decode("utf-8-sig", "replace")
        return self._texts[path]

    def script(self, path: str) -> tuple[Statement, ...]:
        return parse(path, self.text(path))

    def script_in(self, folder: str) -> str:
        """The path of the folder's build script, or ""."""
        names, own = self.files.names(folder), folder[len(parent(folder)) : -1]
        stems = ("build", own) if "src/" in names else ("build",)
        found = (name for stem in stems for name in (f"{stem}.gradle", f"{stem}.gradle.kts") if name in names)
        return next((folder + name for name in found), "")

    @cached_property
    def settings(self) -> list[Statement]:
        return [statement for name in SETTINGS for statement in self.script(self.root + name)]

    def paths_in(self, text: str, folder: str) -> list[str]:
        """The paths that a statement of the module in this folder spells out."""
        paths = []
        for written in strings(text):
            start = self.root if re.search(_ROOT, text) else folder
            path = posixpath.normpath(start + re.sub(r"^(?:\$\{[^}]*\}|\$[\w.]+)?/*", "", written))
            paths.append(path)
        return paths

    @cached_property
    def relocated(self) -> dict[str, str]:
        """The folders that the settings give to modules, by the keys of their names."""
        found: dict[str, str] = {}
        for statement in self.settings:
            if moved := re.match(r"""project\(["']([^"']+)["']\)\.projectDir\s*=(.*)""", statement.text):
                found |= {key_of(moved[1]): path for path in self.paths_in(moved[2], self.root)[-1:]}
        return found

    def properties(self, folder: str) -> dict[str, Entry]:
        """The folder's gradle.properties, and then any file that a script may load."""
        names = sorted(name for name in self.files.names(folder) if name.endswith(".properties"))
        names.sort(key="gradle.properties".__eq__)
        paths = [folder + name for name in names if name != "local.properties"]
        return {key: entry for path in paths for key, entry in _entries(path, self.text(path)).items()}

    @cached_property
    def catalog(self) -> dict[str, Entry]:
        """By keys such as `versionssdktarget` and `pluginsandroidapplication`."""
        folder = f"{self.root}gradle/"
        paths = {folder + name for name in self.files.names(folder)}
        paths |= {path for s in self.settings if ".toml" in s.text for path in self.paths_in(s.text, self.root)}
        catalogs = sorted((path for path in paths if path.endswith(".toml")), key=lambda path: ("libs." in path, path))
        return {key: entry for path in catalogs for key, entry in _entries(path, self.text(path)).items()}

    @cached_property
    def logic_roots(self) -> list[str]:
        included = (s.text for s in self.settings if s.text.startswith("includeBuild"))
        return [f"{self.root}buildSrc/", *(f"{path}/" for text in included for path in self.paths_in(text, self.root))]

    @cached_property
    def logic(self) -> list[str]:
        """The scripts and sources of buildSrc, and of the plugins that the settings include."""
        found: list[str] = []
        waiting = list(self.logic_roots)
        for count, folder in enumerate(waiting):
            if count == _MAX_LOGIC_FOLDERS:
                break
            names, script = sorted(self.files.names(folder)), self.script_in(folder)
            if script and "src/" in names and not self.is_logic(folder):
                continue
            found += [folder + name for name in names if name.endswith(_LOGIC_SUFFIXES)]
            waiting += [folder + name for name in names if name[-1] == "/" and name not in ("test/", "build/")]
        return found

    def is_logic(self, folder: str) -> bool:
        marks = r"kotlin-dsl|-gradle-plugin[`'\"]\)?\s*$|\bgradlePlugin\s*\{|\bgradleApi\("
        if "/buildSrc/" in f"/{folder}":
            return True
        script = self.script_in(folder)
        return bool(re.search(marks, self.text(script), re.MULTILINE)) and any(
            re.search(marks, f"{s.text}{{" if s.text == "gradlePlugin" else s.text)
            for s in self.script(script)
            if "buildscript" not in s.scope and (s.scope[-1:] != ("dependencies",) or "gradleApi" in s.text)
        )

    def logic_with(self, word: str) -> Iterator[Statement]:
        """The statements of those files of build logic that hold the word."""
        return (statement for path in self.logic if word in self.text(path) for statement in self.script(path))


@lru_cache(maxsize=64)
def _entries(path: str, text: str) -> dict[str, Entry]:
    """Line by line, because a TOML library tells no lines, and loading one would slow the hook."""
    entries, table = {}, "versions" if path.endswith(".toml") else ""
    for line, row in enumerate(text.split("\n")):
        if row.startswith("["):
            table = row.partition("]")[0]
        elif "libraries" not in table and (found := re.match(r"""\s*+["']?([\w.-]++)["']?\s*+[=:]\s*+(.*)""", row)):
            plugin = re.search(r"""\bid\s*=\s*["']([^"']*)""", found[2])
            written = plugin or re.search(r"""["']([^"':]*)""", found[2])
            entries[key_of(table + found[1])] = Entry(written[1] if written else found[2].strip(), path, line)
    return entries
