"""The commits that add a lesson's name. It can matter in no other."""

import re
from collections.abc import Iterable, Sequence
from itertools import batched
from typing import NamedTuple
from zlib import crc32

from crashguard.findings.lessons import Lesson, Symbol
from crashguard.git.commits import Commit
from crashguard.git.diff import Diff, read_diffs
from crashguard.git.repository import Repository
from crashguard.history.index import Progress
from crashguard.project.layout import CODE_SUFFIXES
from crashguard.source.change import Revision
from crashguard.training.measuring import MAX_ADDED_LINES

BATCH = 500
_WORD = re.compile(rb"[A-Za-z_\x80-\xff][\w\x80-\xff]*")


class Holder(NamedTuple):
    """A commit, and a file to which it adds the name."""

    commit: Commit
    path: str


class Holders:
    def __init__(
        self, repo: Repository, commits: Sequence[Commit], lessons: Iterable[Lesson], progress: Progress
    ) -> None:
        self._places: dict[bytes, list[Holder]] = {word: [] for each in lessons for word in _words(each)}
        with progress("Finding the lessons' names", len(commits)) as advance:
            for batch in batched(commits if self._places else (), BATCH, strict=False):
                diffs = read_diffs(repo, [Revision.of(commit).span for commit in batch], CODE_SUFFIXES)
                for commit, diff in zip(batch, diffs, strict=True):
                    self._add(commit, diff)
                advance(len(batch))

    def _add(self, commit: Commit, diff: Diff) -> None:
        if sum(len(hunk.new) for file in diff.compared for hunk in file.hunks) <= MAX_ADDED_LINES:
            for file in diff.compared:
                added = b"\n".join(line for hunk in file.hunks for line in hunk.lines(b"+"))
                for word in self._places.keys() & set(_WORD.findall(added)):
                    self._places[word].append(Holder(commit, file.path))

    def of(self, lesson: Lesson) -> list[Holder]:
        """In a random order that all lessons share, so that their samples overlap."""
        name = Symbol.of(lesson.on or lesson.symbol).name.encode()
        found = {
            holder
            for word in _words(lesson)
            for holder in self._places[word]
            if word == name or not name.startswith(b"get") or holder.path.endswith(".kt")  # Java spells a getter out
        }
        return sorted(found, key=lambda each: (crc32(ascii((each.commit.hash, each.path)).encode()), each))


def _words(lesson: Lesson) -> set[bytes]:
    return {word.encode(errors="replace") for word in Symbol.of(lesson.on or lesson.symbol).spellings}
