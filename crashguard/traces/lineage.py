"""The commits that changed a file, under all its names, and its text on both sides of each."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from crashguard.git.commits import Commit, list_commits
from crashguard.git.repository import decode, encode
from crashguard.history.index import Index
from crashguard.source.change import ChangeReader
from crashguard.source.file import Source
from crashguard.source.paths import stem_of
from crashguard.traces.outline import Lines

_FIRST_BATCH, _BATCH = 16, 256  # most questions are answered by the nearest commits


class Step(NamedTuple):
    """One commit to one file. Ancestors have lower numbers."""

    number: int
    commit: str
    time: int
    purpose: int
    path: str
    former: str  # its path before; empty if it is new


class Edit(NamedTuple):
    step: Step
    before: Lines
    after: Lines


class Revision(NamedTuple):
    name: str
    ancestors: int  # none if the index lacks it
    tag: str = ""


class Lineage:
    """A set of commits is an integer, with a bit for the number of each."""

    def __init__(self, index: Index, reader: ChangeReader) -> None:
        self.index, self.reader, self.repo = index, reader, reader.repo
        self.lines = lru_cache(maxsize=128)(self._lines)
        self._blobs: dict[str, str] = {}
        self._commits: dict[str, Commit] = {}

    def _lines(self, blob: str) -> Lines:
        return Source(blob, self.reader.blobs.read(blob), "java").lines if blob else []

    def ancestors(self, commit: str) -> int:
        """With itself."""
        return self.index.ancestry(commit)

    def commits(self, names: Iterable[str]) -> dict[str, Commit]:
        if unread := set(names) - self._commits.keys():
            self._commits |= {commit.hash: commit for commit in list_commits(self.repo, unread, "--no-walk")}
        return self._commits

    @cached_property
    def _names(self) -> tuple[dict[str, set[str]], dict[str, set[str]]]:
        """Every path that there has been, by its stem; and those that each was renamed from or to."""
        by_stem, linked = defaultdict(set), defaultdict(set)
        for row in self.index.database.execute("SELECT DISTINCT path, former FROM touches WHERE born"):
            path, former = map(decode, row)
            by_stem[stem_of(path)].add(path)
            if former:
                linked[path].add(former)
                linked[former].add(path)
        return by_stem, linked

    def ever_named(self, stem: str) -> set[str]:
        return self._names[0].get(stem, set())

    def family(self, path: str) -> list[str]:
        paths = [path]
        for known in paths:
            paths += sorted(self._names[1].get(known, set()).difference(paths))
        return paths

    def steps(self, paths: Iterable[str], among: int = -1) -> list[Step]:
        """Oldest first."""
        query = "SELECT id, hash, time, purpose, former FROM touches JOIN commits USING (id) WHERE path = ?"
        rows = ((path, row) for path in paths for row in self.index.database.execute(query, (encode(path),)))
        return sorted(Step._make((*row[:4], path, decode(row[4]))) for path, row in rows if among >> row[0] & 1)

    def blobs(self, places: Sequence[tuple[str, str]]) -> list[str]:
        """Of each revision and path; empty where there is no such file."""
        names = [f"{revision}:{path}" if path and "\n" not in path else "" for revision, path in places]
        if unread := list(set(filter(None, names)) - self._blobs.keys()):
            answers = self.repo.text("cat-file", "--batch-check=%(objectname)", stdin="\n".join([*unread, ""]))
            self._blobs |= {n: "" if " " in blob else blob for n, blob in zip(unread, answers.split("\n"), strict=True)}
        return [self._blobs.get(name, "") for name in names]

    def blobs_of(self, path: str, revisions: Sequence[Revision]) -> list[str]:
        """Revisions that have had the same commits to a file have the same text, so git is asked about two of them.

        If those differ, a deletion or a merge lies between them, which the index does not hold.
        """
        touched, groups = 0, defaultdict[object, list[str]](list)
        for step in self.steps(self.family(path)):
            touched |= 1 << step.number
        for name, ancestors, _ in revisions:
            groups[ancestors & touched if ancestors and touched else name].append(name)
        ends = self.blobs([(name, path) for names in groups.values() for name in (names[0], names[-1])])
        pairs = zip(groups.values(), ends[::2], ends[1::2], strict=True)
        known = {name: first for names, first, last in pairs if first == last for name in names}
        rest = [revision.name for revision in revisions if revision.name not in known]
        known |= zip(rest, self.blobs([(name, path) for name in rest]), strict=True)
        return [known[revision.name] for revision in revisions]

    def version(self, path: str, revision: str) -> tuple[str, str] | None:
        """The path and the blob that the file has there."""
        paths = self.family(path)
        found = zip(paths, self.blobs([(revision, each) for each in paths]), strict=True)
        return next((pair for pair in found if pair[1]), None)

    def edits(self, steps: Sequence[Step]) -> Iterator[Edit]:
        start, size = 0, _FIRST_BATCH
        while batch := steps[start : start + size]:
            sides = [side for step in batch for side in ((f"{step.commit}^", step.former), (step.commit, step.path))]
            blobs = self.blobs(sides)
            for step, before, after in zip(batch, blobs[::2], blobs[1::2], strict=True):
                yield Edit(step, self.lines(before), self.lines(after))
            start, size = start + size, min(4 * size, _BATCH)

    def first(self, steps: Sequence[Step], holds: Callable[[str], bool], guess: str | None = None) -> str | None:
        """The commit that made something true which has stayed so, found as `git bisect` would. `guess` goes first."""
        left = list({step.commit: step for step in steps}.values())
        probe, found = next((step for step in left if step.commit == guess), None), None
        while left:
            probe = probe or left[len(left) // 2]
            earlier, is_true = self.ancestors(probe.commit), holds(probe.commit)
            if is_true and probe.commit == guess and self._turns(probe.commit, holds):
                return guess
            found = probe.commit if is_true else found
            left = [step for step in left if bool(earlier >> step.number & 1) == is_true and step != probe]
            probe = None
        return found if found and self._turns(found, holds) else None

    def _turns(self, commit: str, holds: Callable[[str], bool]) -> bool:
        return not any(map(holds, self.commits([commit])[commit].parents))
