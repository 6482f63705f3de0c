"""The declarations of files, kept by blob so that only what a change touches has to be parsed."""

import os
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, partial
from typing import Any

import crashguard
from crashguard.cache import clear, connect, fingerprint
from crashguard.code.names.summary import Summary, summarise
from crashguard.code.syntax.glance import kotlin_names, package_of
from crashguard.project.layout import Kind
from crashguard.source.file import Source

_SCHEMA = "CREATE TABLE IF NOT EXISTS files (blob TEXT PRIMARY KEY, package TEXT, names TEXT, content TEXT)"
_INSERT = "INSERT INTO files VALUES (?, ?, ?, ?) ON CONFLICT (blob) DO UPDATE SET content = coalesce(?4, content)"
_IN_MEMORY, _UNSAVED, _ON_DISK = 8000, 200, 60_000
_DECODED_BYTES = 4_000_000  # of JSON, which takes some fifteen times as much once it is decoded


def _version() -> str:
    """It changes with the code that makes a summary."""
    code = os.path.join(os.path.dirname(crashguard.__file__), "code")
    files = [entry for folder in ("syntax", "names") for entry in os.scandir(os.path.join(code, folder))]
    return fingerprint(crashguard.__version__, sorted(entry.stat().st_size for entry in files if entry.is_file()))


class Summaries:
    """Without a folder, or when its database fails, they are kept for this process only."""

    def __init__(self, read: Callable[[str, Kind], Source], folder: str | None = None) -> None:
        self._read, self._folder = read, folder
        self._known: dict[str, Summary] = {}
        self._decoded = 0
        self._unsaved: dict[str, tuple[str, str, str, str | None]] = {}

    @cached_property
    def _database(self) -> sqlite3.Connection | None:
        if self._folder:
            with suppress(sqlite3.Error, OSError):
                if not os.path.exists(os.path.join(self._folder, f"{(name := f'declarations-{_version()}')}.sqlite")):
                    clear(self._folder, "declarations-")
                database = connect(self._folder, name, _SCHEMA)
                database.execute("PRAGMA busy_timeout = 200")  # parsing again is quicker than a long wait
                return database
        return None

    def of(self, blob: str, language: Kind) -> Summary:
        """It raises `GitError` if the blob cannot be read."""
        key = f"{blob} {language}"
        if key not in self._known:
            if (row := self._stored("package, names", key)) is None:
                text = self._read(blob, language).text
                row = package_of(text, language), kotlin_names(text) if language == "kotlin" else ""
                self._keep(key, *row, None)
            if len(self._known) >= _IN_MEMORY or self._decoded > _DECODED_BYTES:
                self._known.clear()
                self._decoded = 0
            self._known[key] = Summary(row[0], row[1], partial(self._content, key, blob, language, row))
        return self._known[key]

    def _content(self, key: str, blob: str, language: Kind, glance: tuple[str, str]) -> str:
        if (row := self._stored("content", key)) and row[0]:
            content = str(row[0])
        else:
            source = self._read(blob, language)
            self._keep(key, *glance, content := summarise(source.syntax, source.text).as_row()[2])
        self._decoded += len(content)
        return content

    def _stored(self, columns: str, key: str) -> Any:
        if self._database:
            with suppress(sqlite3.Error):
                return self._database.execute(f"SELECT {columns} FROM files WHERE blob = ?", (key,)).fetchone()
        return None

    def _keep(self, key: str, package: str, names: str, content: str | None) -> None:
        self._unsaved[key] = (key, package, names, content)
        if len(self._unsaved) >= _UNSAVED:
            self.save()

    def save(self) -> None:
        if self._unsaved and self._database:
            with suppress(sqlite3.Error), self._database:
                self._database.executemany(_INSERT, self._unsaved.values())
                self._database.execute(
                    "DELETE FROM files WHERE rowid < (SELECT max(rowid) FROM files) - ?", (_ON_DISK,)
                )
        self._unsaved.clear()

    def close(self) -> None:
        self.save()
        if database := vars(self).pop("_database", None):
            database.close()
