"""The outcomes of earlier scans. One is used again only if nothing that it depends on has changed."""

import hashlib
import json
import os
import sqlite3
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib.util import find_spec
from itertools import starmap

import crashguard
from crashguard.assessment.scan.parts import Outcome, Part
from crashguard.cache import connect
from crashguard.findings.rule import Finding
from crashguard.git.listing import Listing
from crashguard.settings import Settings
from crashguard.source.change import Skipped

_SCHEMA = "CREATE TABLE IF NOT EXISTS outcomes (part TEXT PRIMARY KEY, inputs TEXT, outcome BLOB)"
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


class Outcomes:
    """Any part may ask which files exist, so every path counts for each of them."""

    def __init__(self, folder: str, settings: Settings, listing: Listing, partial_clone: str) -> None:
        self._database, self._blobs = connect(folder, "scans", _SCHEMA), listing.blobs
        steering = settings.exclude, settings.ignore_rules, settings.ignore_paths, settings.levels
        self._common = _digest(_program(), steering, sorted(listing.blobs), listing.unreadable, partial_clone)

    def close(self) -> None:
        self._database.close()

    def _inputs(self, consulted: list[str]) -> str:
        return _digest([self._blobs.get(path) for path in consulted])

    def get(self, part: Part, declares_as: Callable[[str, str], bool]) -> Outcome | None:
        query = "SELECT inputs, outcome FROM outcomes WHERE part = ?"
        for inputs, stored in self._database.execute(query, (_digest(self._common, part),)).fetchall():
            findings, skipped, *rest = json.loads(zlib.decompress(stored))
            outcome = Outcome([Finding(*row) for row in findings], [Skipped(*row) for row in skipped], *rest)
            if inputs == self._inputs(outcome.consulted) and all(starmap(declares_as, outcome.summarised.items())):
                return outcome
        return None

    def add(self, part: Part, outcome: Outcome) -> None:
        row = _digest(self._common, part), self._inputs(outcome.consulted), zlib.compress(json.dumps(outcome).encode())
        with suppress(sqlite3.OperationalError), self._database:  # a full disk is no reason to start again
            self._database.execute("INSERT OR REPLACE INTO outcomes VALUES (?, ?, ?)", row)
            self._database.execute("DELETE FROM outcomes WHERE rowid < (SELECT max(rowid) FROM outcomes) - ?", (_KEPT,))
