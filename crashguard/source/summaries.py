"""The declarations of files, kept by blob so that only what a change touches has to be parsed."""

import os
import sqlite3
from contextlib import suppress
from functools import cached_property

import crashguard
from crashguard.cache import clear, connect, fingerprint
from crashguard.code.names.summary import Summary

_SCHEMA = "CREATE TABLE IF NOT EXISTS files (blob TEXT PRIMARY KEY, package TEXT, names TEXT, content TEXT)"
_IN_MEMORY, _UNSAVED, _ON_DISK = 20_000, 200, 60_000


def _version() -> str:
    """It changes with the code that makes a summary."""
    code = os.path.join(os.path.dirname(crashguard.__file__), "code")
    files = [entry for folder in ("syntax", "names") for entry in os.scandir(os.path.join(code, folder))]
    return fingerprint(crashguard.__version__, sorted(entry.stat().st_size for entry in files if entry.is_file()))


class Summaries:
    """Without a folder, or when its database fails, they are kept for this process only."""

    def __init__(self, folder: str | None = None) -> None:
        self._folder = folder
        self._known: dict[str, Summary] = {}
        self._unsaved: list[tuple[str, str, str, str]] = []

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

    def get(self, blob: str) -> Summary | None:
        if blob not in self._known and self._database:
            with suppress(sqlite3.Error):
                for row in self._database.execute("SELECT package, names, content FROM files WHERE blob = ?", (blob,)):
                    self._remember(blob, Summary(*row))
        return self._known.get(blob)

    def add(self, blob: str, summary: Summary) -> Summary:
        """Returns it in its stored form, which takes a tenth of the memory until it is used."""
        self._unsaved.append((blob, *(row := summary.as_row())))
        if len(self._unsaved) >= _UNSAVED:
            self.save()
        return self._remember(blob, Summary(*row))

    def _remember(self, blob: str, summary: Summary) -> Summary:
        if len(self._known) >= _IN_MEMORY:
            self._known.clear()
        self._known[blob] = summary
        return summary

    def save(self) -> None:
        if self._unsaved and self._database:
            with suppress(sqlite3.Error), self._database:
                self._database.executemany("INSERT OR IGNORE INTO files VALUES (?, ?, ?, ?)", self._unsaved)
                self._database.execute(
                    "DELETE FROM files WHERE rowid < (SELECT max(rowid) FROM files) - ?", (_ON_DISK,)
                )
        self._unsaved.clear()

    def close(self) -> None:
        self.save()
        if database := vars(self).pop("_database", None):
            database.close()
