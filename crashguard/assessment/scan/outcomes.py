"""The outcomes of earlier scans. One is used again only if nothing that it depends on has changed."""

import hashlib
import json
import os
import sqlite3
import sys
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from importlib.util import find_spec
from typing import Any

import crashguard
from crashguard.assessment.scan.parts import Inputs, Outcome, Part
from crashguard.cache import connect
from crashguard.findings.lessons import Lesson
from crashguard.findings.rule import Finding
from crashguard.git.listing import Listing
from crashguard.settings import Settings
from crashguard.source.change import Skipped

_SCHEMA = """
CREATE TABLE IF NOT EXISTS parts (part TEXT PRIMARY KEY, outcome BLOB, inputs BLOB, version TEXT);
CREATE TABLE IF NOT EXISTS versions (version TEXT PRIMARY KEY, blobs BLOB);
"""
_KEPT = 300


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def _installed(folder: str) -> Iterator[tuple[str, int, int]]:
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if entry.is_file():
            yield entry.path, entry.stat().st_size, entry.stat().st_mtime_ns
        elif entry.name != "__pycache__":
            yield from _installed(entry.path)


def _program() -> str:
    """It changes with the rules, the engine, the facts and the parser."""
    parser = find_spec("ast_grep_py")
    folders = [*crashguard.__path__, *((parser and parser.submodule_search_locations) or ())]
    return _digest(sys.version, crashguard.__version__, [file for folder in folders for file in _installed(folder)])


def _packed(data: object) -> bytes:
    return zlib.compress(json.dumps(data).encode(), 1)


def _unpacked(stored: bytes) -> Any:
    return json.loads(zlib.decompress(stored))


class Outcomes:
    """Any part may ask which files exist, so every path counts for each of them."""

    def __init__(
        self, folder: str, settings: Settings, listing: Listing, partial_clone: str, lessons: Sequence[Lesson]
    ) -> None:
        self._database, self._paths = connect(folder, "scans", _SCHEMA), sorted(listing.blobs)
        steering = settings.exclude, settings.ignore_rules, settings.ignore_paths, settings.levels, lessons
        self._common = _digest(_program(), steering, self._paths, listing.unreadable, partial_clone)
        self._blobs = [listing.blobs[path] for path in self._paths]
        self._version = _digest(self._blobs)
        self._edits: dict[str, dict[str, str]] = {self._version: {}}

    def close(self) -> None:
        self._database.close()

    def _edited_since(self, version: str, blobs: bytes) -> dict[str, str]:
        """The blob that each edited file had."""
        if version not in self._edits:
            files = zip(self._paths, _unpacked(blobs), self._blobs, strict=True)
            self._edits[version] = {path: old for path, old, new in files if old != new}
        return self._edits[version]

    def get(self, part: Part, survives: Callable[[Inputs, dict[str, str]], bool]) -> Outcome | None:
        query = "SELECT outcome, inputs, version, blobs FROM parts JOIN versions USING (version) WHERE part = ?"
        for outcome, inputs, *version in self._database.execute(query, (_digest(self._common, part),)).fetchall():
            if not (edited := self._edited_since(*version)) or survives(Inputs(*_unpacked(inputs)), edited):
                findings, skipped, *rest = _unpacked(outcome)
                return Outcome([Finding(*row) for row in findings], [Skipped(*row) for row in skipped], *rest)
        return None

    def add(self, part: Part, outcome: Outcome, inputs: Inputs) -> None:
        run, row = self._database.execute, (_digest(self._common, part), _packed(outcome), _packed(inputs))
        with suppress(sqlite3.OperationalError), self._database:  # a full disk is no reason to start again
            run("INSERT OR REPLACE INTO parts VALUES (?, ?, ?, ?)", (*row, self._version))
            run("INSERT OR IGNORE INTO versions VALUES (?, ?)", (self._version, _packed(self._blobs)))
            run("DELETE FROM parts WHERE rowid < (SELECT max(rowid) FROM parts) - ?", (_KEPT,))
            run("DELETE FROM versions WHERE version NOT IN (SELECT version FROM parts)")
