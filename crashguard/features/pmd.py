"""PMD warning counts for the Java files of changes, cached by blob."""

import json
import os
import sqlite3
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from crashguard import __version__, cache
from crashguard.features.pmd_process import PmdError, PmdProcess
from crashguard.source.change import Change, FileChange

_SCHEMA = "CREATE TABLE IF NOT EXISTS counts (blob TEXT PRIMARY KEY, rules TEXT) WITHOUT ROWID"


class Warnings(NamedTuple):
    total: dict[str, int]  # in the changed files, as they are after the change
    added: dict[str, int]  # the rise in each file, summed


class PmdResult(NamedTuple):
    warnings: Warnings | None  # None when they could not be counted, or there is no Java to count them in
    problem: str | None = None


def _java_files(change: Change) -> list[FileChange]:
    return [file for file in change.files if file.kind == "java" and file.after.blob]


class Pmd:
    """`start` one run for any number of changes, do other work, then ask for each one's `result`."""

    def __init__(self, program: str, folder: str, time_limit: float) -> None:
        self._program, self._time_limit = program, time_limit
        installed = os.path.realpath(program)
        name = f"pmd-{cache.fingerprint(__version__, installed, os.path.getmtime(installed))}"
        self._database = cache.connect(folder, name, _SCHEMA)
        self._counts: dict[str, dict[str, int] | None] = {}
        self._process: PmdProcess | None = None
        self._failure = ""

    def start(self, changes: Iterable[Change]) -> None:
        self._counts, texts = {}, {}
        for change in changes:
            for source in (side for file in _java_files(change) for side in (file.before, file.after)):
                row = self._database.execute("SELECT rules FROM counts WHERE blob = ?", (source.blob,)).fetchone()
                if row or source.kind != "java" or not source.text:
                    self._counts[source.blob] = json.loads(row[0]) if row else {}
                else:
                    texts[source.blob] = source.text
        if texts:
            self._process = PmdProcess(self._program, texts, self._time_limit)

    def result(self, change: Change) -> PmdResult:
        self._finish()
        total: Counter[str] = Counter()
        added: Counter[str] = Counter()
        for file in (files := _java_files(change)):
            if file.before.blob not in self._counts or file.after.blob not in self._counts:
                return PmdResult(None, f"PMD counts are missing: {self._failure}")
            before, after = self._counts[file.before.blob], self._counts[file.after.blob]
            if before is None or after is None:
                return PmdResult(None, f"PMD counts are missing: it cannot parse {file.path}")
            total.update(after)
            added.update(Counter(after) - Counter(before))
        return PmdResult(Warnings(dict(sorted(total.items())), dict(sorted(added.items()))) if files else None)

    def _finish(self) -> None:
        if (process := self._process) is None:
            return
        try:
            counts = process.result()
        except PmdError as error:
            counts, self._failure = {}, str(error)
        finally:
            process.close()
            self._process = None
        self._counts |= counts
        with suppress(sqlite3.OperationalError), self._database:
            rows = [(blob, json.dumps(rules)) for blob, rules in counts.items()]
            self._database.executemany("INSERT OR REPLACE INTO counts VALUES (?, ?)", rows)

    def close(self) -> None:
        if self._process:
            self._process.close()
        self._database.close()
