"""Questions to the index, answered from the ancestors of one commit alone."""

from bisect import bisect_right
from collections import Counter
from functools import cached_property
from itertools import compress, islice
from typing import Any, NamedTuple

from crashguard.git.commits import canonical_authors
from crashguard.git.repository import encode
from crashguard.history.index import Index
from crashguard.history.messages import Purpose
from crashguard.project.layout import module_of
from crashguard.source.change import Change

DAY = 86400
YEAR = 365.25 * DAY
_FLAGS = bytes.maketrans(b"01", b"\0\1")


class Touch(NamedTuple):
    """An earlier commit to a file. The greatest is the latest."""

    time: int
    depth: int
    commit: str
    id: int
    person: str
    purpose: int
    subject: str  # of a crash fix
    born: bool  # the file got this path here: created, renamed or converted
    former: bytes


class Experience(NamedTuple):
    """The author's earlier commits to the app."""

    total: int
    recent: float  # each weighs 1 / (n + 1), n whole years ago
    in_modules: int


class Past(NamedTuple):
    touches: dict[str, list[Touch]]  # by the path in the change, oldest first
    person: str
    experience: Experience

    def crash_fixes(self, path: str) -> list[Touch]:
        return [touch for touch in self.touches.get(path, ()) if touch.purpose == Purpose.CRASH_FIX]


class History:
    """Remembers what it has read, so update the index before the first question."""

    def __init__(self, index: Index) -> None:
        self.index = index
        self._query = index.database.execute
        self._touches: dict[bytes, list[Touch]] = {}
        self._inherited: dict[tuple[str, bytes], list[Touch]] = {}
        self._commits_by: dict[str, list[tuple[Any, ...]]] = {}

    def past_of(self, change: Change) -> Past:
        revision = change.revision
        visible = self._ancestors(revision.span.base)
        touches = {
            file.path: self._lineage(encode(former), visible) if (former := change.former_paths.get(file.path)) else []
            for file in change.files
        }
        person = self._people.get(revision.author) or self._identify([revision.author])[0]
        modules = {encode(module_of(file.path)) for file in change.files}
        return Past(touches, person, self._experience(person, revision.time, modules, visible))

    def sample(self, commit: str | None, size: int) -> list[str]:
        """The latest sampled commits among this one and its ancestors."""
        visible = self._ancestors(commit)
        ids, hashes = self._sampled
        return list(islice(compress(hashes, map(visible.__getitem__, ids)), size))

    @property
    def aliases(self) -> list[tuple[str, str]]:
        """What .mailmap does to the authors."""
        return sorted((name, person) for name, person in self._people.items() if person != _address(name))

    @cached_property
    def _newest(self) -> int:
        """Rows beyond it were added by another process, and are no ancestors of ours."""
        return int(self._query("SELECT ifnull(max(id), 0) FROM commits").fetchone()[0])

    def _ancestors(self, commit: str | None) -> bytes:
        """A flag for each id."""
        bits = self.index.ancestry(commit) if commit else 0
        return f"{bits:0{self._newest + 1}b}"[::-1].encode().translate(_FLAGS)

    @cached_property
    def _sampled(self) -> tuple[list[int], list[str]]:
        query = "SELECT id, hash FROM commits WHERE sampled AND +id <= ? ORDER BY time DESC, hash DESC"
        rows = self._query(query, (self._newest,)).fetchall()
        return [row[0] for row in rows], [row[1] for row in rows]

    @cached_property
    def _authors(self) -> dict[int, str]:
        _ = self._newest  # first, so that the author of every commit up to it is read
        return dict(self._query("SELECT id, name FROM authors"))

    @cached_property
    def _people(self) -> dict[str, str]:
        names = list(self._authors.values())
        return dict(zip(names, self._identify(names), strict=True))

    def _identify(self, authors: list[str]) -> list[str]:
        return [_address(author) for author in canonical_authors(self.index.repo, authors)] if authors else []

    def _lineage(self, path: bytes, visible: bytes) -> list[Touch]:
        """The commits to the file now at `path`: under its former names too, but not to an earlier namesake."""
        touches = [touch for touch in self._touches_of(path) if visible[touch.id]]
        for birth in [touch for touch in touches[1:] if touch.born]:
            earlier = self._before(birth)
            touches = [touch for touch in touches if not earlier[touch.id]]
        renames = [touch for touch in touches if touch.born and touch.former]
        for rename in renames:
            if (key := (rename.commit, rename.former)) not in self._inherited:
                self._inherited[key] = self._lineage(rename.former, self._before(rename))
            touches = self._inherited[key] + touches
        return sorted(set(touches) if len(renames) > 1 else touches)

    def _before(self, touch: Touch) -> bytes:
        flags = self._ancestors(touch.commit)
        return flags[: touch.id] + b"\0" + flags[touch.id + 1 :]

    def _touches_of(self, path: bytes) -> list[Touch]:
        """Ancestors come before their descendants."""
        if path not in self._touches:
            query = """SELECT time, depth, hash, id, author, purpose, subject, born, former
                       FROM touches JOIN commits USING (id) WHERE path = ? AND touches.id <= ? ORDER BY touches.id"""
            authors, people = self._authors, self._people
            rows = self._query(query, (path, self._newest))
            self._touches[path] = [Touch._make((*row[:4], people[authors[row[4]]], *row[5:])) for row in rows]
        return self._touches[path]

    def _experience(self, person: str, now: int, modules: set[bytes], visible: bytes) -> Experience:
        if person not in self._commits_by:
            authors = ",".join(str(number) for number, name in self._authors.items() if self._people[name] == person)
            query = f"""SELECT id, time, modules FROM commits
                        WHERE author IN ({authors}) AND modules IS NOT NULL AND +id <= ? ORDER BY time"""
            self._commits_by[person] = list(zip(*self._query(query, (self._newest,)), strict=True)) or [(), (), ()]
        ids, all_times, all_modules = self._commits_by[person]
        flags = bytes(map(visible.__getitem__, ids))
        times = list(compress(all_times, flags))
        recent, end = 0.0, len(times)
        while end:
            years = max(0, int((now - times[end - 1]) // YEAR))
            start = min(end - 1, bisect_right(times, now - (years + 1) * YEAR))
            recent, end = recent + (end - start) / (years + 1), start
        counts = Counter(compress(all_modules, flags))
        in_modules = sum(count for touched, count in counts.items() if not modules.isdisjoint(touched.split(b"\0")))
        return Experience(len(times), recent, in_modules)


def _address(author: str) -> str:
    name, _, address = author.rpartition("<")
    return (address.rstrip(">") or name.strip()).lower()
