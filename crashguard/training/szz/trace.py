"""Following lines back to the commits that wrote them.

One walk from the newest commit to the oldest carries the lines of any number of fixes, and compares only the commits
that touch one of their files. Unlike `git blame` it sees through what `Rewrite` recognises.
"""

import sys
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import chain
from posixpath import basename
from typing import NamedTuple

from crashguard.git.commits import Commit
from crashguard.git.repository import Repository
from crashguard.history.index import Progress, no_progress
from crashguard.history.rewrite import Place, Rewrite
from crashguard.training.szz.diffs import Diffs, spans_of

_FIRST_BATCH, _BATCH = 50, 400  # most single fixes are answered by recent commits
_AHEAD = 2  # batches
_SWITCH_SECONDS = 1e-4


class Clue(NamedTuple):
    """A line of the code that a fix started from."""

    fix: Commit
    place: Place
    weight: float
    hunk: int  # of the fix, counted over its files


class Watch(NamedTuple):
    """A file of a fix, whose last few changes are suspects too: a fault need not lie on the line that cures it."""

    fix: Commit
    place: Place
    names: frozenset[str]  # that the fix brings into the file or takes out
    restored: frozenset[str]  # the keys of the lines that it adds
    changes_left: int = 12


class Written(NamedTuple):
    clue: Clue
    commit: Commit
    place: Place  # as the commit left it


class Touched(NamedTuple):
    clue: Watch
    commit: Commit
    shared_names: float  # from 0 to 1
    dropped: bool  # it deleted a line that the fix puts back


Lines = dict[str, list[tuple[int, Clue | Watch]]]


def trace(
    repo: Repository,
    history: Sequence[Commit],
    clues: Sequence[Clue | Watch],
    cosmetic: frozenset[str] = frozenset(),
    progress: Progress = no_progress,
) -> Iterator[Written | Touched]:
    """`history` has parents first. No line is laid at the door of a `cosmetic` commit."""
    walk = _Walk(cosmetic)
    for clue in clues:
        walk.carry(clue.fix.parents[0], clue.place, clue)
    batches = list(_batches(history[::-1]))
    with progress("Tracing fixes", len(history)) as advance, _reader_thread() as reader:
        coming: deque[Future[Diffs]] = deque()  # git reads the next batches while this one is walked
        for number, batch in enumerate(batches):
            if not walk.waiting:
                break
            for later in range(number + len(coming), min(number + _AHEAD + 1, 2 * number + 2, len(batches))):
                coming.append(
                    reader.submit(Diffs, repo, *walk.outlook([*chain(*batches[number:later])], batches[later]))
                )
            diffs = coming.popleft()
            for commit in batch:
                if lines := walk.waiting.pop(commit.hash, None):
                    yield from walk.step(commit, lines, diffs.result())
            advance(len(batch))


def _batches(commits: Sequence[Commit]) -> Iterator[Sequence[Commit]]:
    start, size = 0, _FIRST_BATCH
    while start < len(commits):
        yield commits[start : start + size]
        start, size = start + size, min(2 * size, _BATCH)


@contextmanager
def _reader_thread() -> Iterator[ThreadPoolExecutor]:
    """At the usual interval, the thread would wait 5 ms for the interpreter after each piece of git's output."""
    usual = sys.getswitchinterval()
    sys.setswitchinterval(_SWITCH_SECONDS)
    try:
        with ThreadPoolExecutor(2) as reader:
            yield reader
    finally:
        sys.setswitchinterval(usual)


class _Walk:
    def __init__(self, cosmetic: frozenset[str]) -> None:
        self._cosmetic = cosmetic
        self.waiting: dict[str, Lines] = {}  # by the commit whose files the lines are numbered in

    def carry(self, commit: str, place: Place, clue: Clue | Watch) -> None:
        self.waiting.setdefault(commit, {}).setdefault(place.path, []).append((place.line, clue))

    def outlook(self, first: Sequence[Commit], then: Sequence[Commit]) -> tuple[list[Commit], set[str]]:
        """The commits of `then` that a line can reach after the `first` are walked, and the names of their files."""
        reached = {commit.hash for commit in (*first, *then)} & self.waiting.keys()
        names = {basename(path) for commit in reached for path in self.waiting[commit]}
        for commit in (*first, *then):
            if commit.hash in reached:
                reached.update(commit.parents)
        return [commit for commit in then if commit.hash in reached], names

    def step(self, commit: Commit, lines: Lines, diffs: Diffs) -> Iterator[Written | Touched]:
        for span in spans_of(commit):
            changed = {path: lines.pop(path) for path in diffs.touched[span] & lines.keys()}
            if lines and span.base:
                self._hand_over(span.base, lines)
            lines = changed
        for path, waiting in lines.items():
            rewrites = diffs.rewrites_of(commit, path)
            for line, clue in dict.fromkeys(waiting) if rewrites else ():
                if isinstance(clue, Watch):
                    yield from self._watch(commit, rewrites, path, clue)
                elif self._follow(commit, rewrites, Place(path, line), clue):
                    yield Written(clue, commit, Place(path, line))

    def _hand_over(self, parent: str, lines: Lines) -> None:
        fewer, more = sorted((lines, self.waiting.get(parent, {})), key=len)
        for path, waiting in fewer.items():
            more.setdefault(path, []).extend(waiting)
        self.waiting[parent] = more

    def _is_blameless(self, commit: Commit) -> bool:
        return len(commit.parents) > 1 or commit.hash in self._cosmetic

    def _follow(self, commit: Commit, rewrites: dict[str | None, Rewrite], place: Place, clue: Clue) -> bool:
        """Pass the line on to a parent that had it. True if the commit wrote it."""
        counterpart = partial(Rewrite.counterpart, cosmetic=commit.hash in self._cosmetic)
        for find in (Rewrite.unchanged, counterpart):
            for parent, rewrite in rewrites.items():
                if parent and (earlier := find(rewrite, *place)):
                    self.carry(parent, earlier, clue)
                    return False
        return not self._is_blameless(commit)

    def _watch(self, commit: Commit, rewrites: dict[str | None, Rewrite], path: str, watch: Watch) -> Iterator[Touched]:
        later = watch._replace(changes_left=watch.changes_left - 1)
        for parent, rewrite in rewrites.items():
            if not self._is_blameless(commit) and rewrite.changed_names(path):
                dropped = any(rewrite.drops(path, key) for key in watch.restored)
                yield Touched(
                    watch, commit, len(rewrite.really_changes(path, watch.names)) / max(1, len(watch.names)), dropped
                )
            earlier = Place(rewrite.files[path].old_path, 0)
            if parent and rewrite.files[path].old_blob and later.changes_left:
                self.carry(parent, earlier, later)
