"""The index of commits: who changed which file of the app, and when.

It only ever grows. Each commit carries the set of its ancestors, so rebases and other branches leave rows that no
query sees, and nothing has to be invalidated.
"""

import sqlite3
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager

from crashguard import __version__, cache
from crashguard.git.commits import Commit, list_commits
from crashguard.git.diff import Diff, read_renames
from crashguard.git.objects import fetched_packs
from crashguard.git.repository import Repository, encode
from crashguard.history.messages import Purpose, purpose_of
from crashguard.project.layout import CODE_SUFFIXES, SUFFIXES, module_of
from crashguard.source.change import Revision, former_paths
from crashguard.source.paths import file_kind

Progress = Callable[[str, int], AbstractContextManager[Callable[[int], None]]]

_BATCH = 1000
_RECENT = 100
_MAX_SAMPLED_FILES = 100  # a larger commit would hold up the hook that has to score it
_SCHEMA = """
CREATE TABLE IF NOT EXISTS authors (id INTEGER PRIMARY KEY, name TEXT UNIQUE);
CREATE TABLE IF NOT EXISTS commits (
    id INTEGER PRIMARY KEY, hash TEXT UNIQUE, author INTEGER, time INTEGER, depth INTEGER, purpose INTEGER,
    subject TEXT, modules BLOB, sampled INTEGER, ancestry BLOB);
CREATE INDEX IF NOT EXISTS by_author ON commits (author, time, modules) WHERE modules IS NOT NULL;
CREATE INDEX IF NOT EXISTS sample ON commits (time, hash) WHERE sampled;
CREATE TABLE IF NOT EXISTS touches (
    path BLOB, id INTEGER, born INTEGER, former BLOB, PRIMARY KEY (path, id)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS scores (scorer TEXT, hash TEXT, probability REAL, PRIMARY KEY (scorer, hash)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS incomplete (packs TEXT PRIMARY KEY);
"""


@contextmanager
def no_progress(title: str, total: int) -> Iterator[Callable[[int], None]]:
    yield lambda steps: None


def is_sampled(commit: str) -> bool:
    """A fixed quarter of all commits is what changes are ranked against."""
    return commit[-1] in "0123"


class Index:
    def __init__(self, repo: Repository, folder: str, exclude: tuple[str, ...]) -> None:
        self.repo, self.exclude = repo, exclude
        name = f"history-{cache.fingerprint(__version__, _SCHEMA, SUFFIXES, exclude)}"
        self.database = cache.connect(folder, name, _SCHEMA)
        if any(
            packs != fetched_packs(repo) for (packs,) in self.database.execute("SELECT * FROM incomplete").fetchall()
        ):
            self.database.close()
            cache.clear(folder, name)
            self.database = cache.connect(folder, name, _SCHEMA)

    def close(self) -> None:
        self.database.close()

    def verify(self) -> None:
        """Find any damage now, before results start to be printed."""
        if self.database.execute("PRAGMA quick_check").fetchone() != ("ok",):
            raise sqlite3.DatabaseError("the index is damaged")

    def mark_incomplete(self) -> None:
        """Something was recorded without a blob that this partial clone lacks; start again when it has fetched more."""
        self.database.execute("INSERT OR IGNORE INTO incomplete VALUES (?)", (fetched_packs(self.repo),))

    def __len__(self) -> int:
        return int(self.database.execute("SELECT count(*) FROM commits").fetchone()[0])

    def __contains__(self, commit: str) -> bool:
        return self.database.execute("SELECT 1 FROM commits WHERE hash = ?", (commit,)).fetchone() is not None

    def file_counts(self) -> dict[str, int]:
        """How many of the app's files each commit writes."""
        query = "SELECT hash, n FROM (SELECT id, count(*) AS n FROM touches GROUP BY id) JOIN commits USING (id)"
        return dict(self.database.execute(query))

    def ancestry(self, commit: str) -> int:
        """One bit, by id, for the commit and each of its ancestors."""
        row = self.database.execute("SELECT ancestry FROM commits WHERE hash = ?", (commit,)).fetchone()
        if row is None:
            raise sqlite3.DatabaseError(f"the index has lost commit {commit}")
        return int.from_bytes(zlib.decompress(row[0]), "little")

    def update(self, head: str, progress: Progress = no_progress) -> None:
        if head in self:
            return
        recent = self.database.execute("SELECT hash FROM commits ORDER BY id DESC LIMIT ?", (_RECENT,)).fetchall()
        listed = list_commits(self.repo, [head, *(f"^{name}" for (name,) in recent)], "--ignore-missing")
        commits = [commit for commit in listed if commit.hash not in self]
        with progress("Indexing history", len(commits)) as advance:
            for start in range(0, len(commits), _BATCH):
                self._add(batch := commits[start : start + _BATCH])
                advance(len(batch))

    def _add(self, commits: Sequence[Commit]) -> None:
        plain = {commit.hash: Revision.of(commit).span for commit in commits if len(commit.parents) < 2}
        diffs = dict(zip(plain, read_renames(self.repo, list(plain.values()), SUFFIXES), strict=True))
        with self.database:
            self.database.execute("BEGIN IMMEDIATE")
            for commit in commits:
                if commit.hash not in self:  # another process may have been quicker
                    self._insert(commit, diffs.get(commit.hash, Diff([], [])))

    def _insert(self, commit: Commit, diff: Diff) -> None:
        run = self.database.execute
        (number,) = run("SELECT ifnull(max(id), 0) + 1 FROM commits").fetchone()
        ancestry = 1 << number
        for parent in commit.parents:
            ancestry |= self.ancestry(parent)
        run("INSERT OR IGNORE INTO authors (name) VALUES (?)", (commit.author,))
        files = [file for file in diff.compared if file_kind(file.path, self.exclude)]
        code_files = sum(1 for file in files if file.new_blob and file.path.endswith(CODE_SUFFIXES))
        run(
            "INSERT INTO commits VALUES (?, ?, (SELECT id FROM authors WHERE name = ?), ?, ?, ?, ?, ?, ?, ?)",
            (
                *(number, commit.hash, commit.author, commit.time, ancestry.bit_count()),
                purpose := purpose_of(commit.message) if files else Purpose.OTHER,
                commit.subject[:200] if purpose == Purpose.CRASH_FIX else "",
                encode("\0".join(sorted({module_of(file.path) for file in files}))) if files else None,
                is_sampled(commit.hash) and code_files > 0 and len(files) <= _MAX_SAMPLED_FILES,
                zlib.compress(ancestry.to_bytes(number // 8 + 1, "little"), 1),
            ),
        )
        former = former_paths(files)
        self.database.executemany(
            "INSERT OR IGNORE INTO touches VALUES (?, ?, ?, ?)",
            [
                (encode(file.path), number, former.get(file.path) != file.path, encode(former.get(file.path, "")))
                for file in files
                if file.new_blob
            ],
        )
        if not diff.complete:
            self.mark_incomplete()
