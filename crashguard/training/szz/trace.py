"""Following lines back to the commits that wrote them.

One walk from the newest commit to the oldest carries the lines of any number of fixes, and compares only the commits
that touch one of their files. Unlike `git blame` it sees through what `Rewrite` recognises.
"""

import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import chain
from posixpath import basename

from crashguard.git.commits import Commit
from crashguard.git.repository import Repository
from crashguard.history.index import Progress, no_progress
from crashguard.history.rewrite import Place, Rewrite
from crashguard.training.szz.diffs import Diffs, spans_of
from crashguard.training.szz.evidence import Clue, Evidence, Touched, Watch, Written
from crashguard.training.szz.touches import rows_before, touch

_FIRST_BATCH, _BATCH = 50, 400  # most single fixes are answered by recent commits
_AHEAD = 2  # batches
_CHANGES = 8  # to a watched file
_SWITCH_SECONDS = 1e-4


Rewrites = dict[str | None, Rewrite]  # by parent
Start = tuple[str, Place, Clue | Watch]  # with the commit whose files the place is in
Lines = dict[str, list[tuple[int, Clue | Watch]]]


def trace(
    repo: Repository,
    history: Sequence[Commit],
    clues: Mapping[str, Iterable[Start]],
    cosmetic: frozenset[str] = frozenset(),
    progress: Progress = no_progress,
) -> Iterator[Evidence]:
    """`history` has parents first. No line is laid at the door of a `cosmetic` commit.

    A fix's `clues` are drawn only as the walk nears it, so that they are worked out while git is busy.
    """
    walk, undrawn = _Walk(cosmetic), dict(clues)
    batches = list(_batches(history[::-1]))
    with progress("Tracing fixes", len(history)) as advance, _reader_thread() as reader:
        coming: deque[Future[Diffs]] = deque()  # git reads the next batches while this one is walked
        for number, batch in enumerate(batches):
            if not walk.waiting and not undrawn:
                break
            for later in range(number + len(coming), min(number + _AHEAD + 1, 2 * number + 2, len(batches))):
                for start in chain(*(undrawn.pop(commit.hash, ()) for commit in batches[later])):
                    walk.carry(*start)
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

    def step(self, commit: Commit, lines: Lines, diffs: Diffs) -> Iterator[Evidence]:
        for span in spans_of(commit):
            changed = {path: lines.pop(path) for path in diffs.touched[span] & lines.keys()}
            if lines and span.base:
                self._hand_over(span.base, lines)
            lines = changed
        for path, waiting in lines.items():
            rewrites = diffs.rewrites_of(commit, path)
            for line, clue in dict.fromkeys(waiting) if rewrites else ():
                if isinstance(clue, Watch):
                    yield from self._watch(commit, rewrites, path, clue, diffs)
                elif not self._pass_on(clue, rewrites, partial(Rewrite.unchanged, path=path, line=line)):
                    yield from self._follow(commit, Place(path, line), clue, diffs)

    def _hand_over(self, parent: str, lines: Lines) -> None:
        fewer, more = sorted((lines, self.waiting.get(parent, {})), key=len)
        for path, waiting in fewer.items():
            more.setdefault(path, []).extend(waiting)
        self.waiting[parent] = more

    def _is_blameless(self, commit: Commit) -> bool:
        return len(commit.parents) > 1 or commit.hash in self._cosmetic

    def _pass_on(self, clue: Clue, rewrites: Rewrites, find: Callable[[Rewrite], Place | None]) -> bool:
        """To the first parent that had the line."""
        for parent, rewrite in rewrites.items():
            if parent and (earlier := find(rewrite)):
                self.carry(parent, earlier, clue)
                return True
        return False

    def _follow(self, commit: Commit, place: Place, clue: Clue, diffs: Diffs) -> Iterator[Written]:
        """Of a line that the commit's diff adds."""
        rewrites, cosmetic = diffs.rewrites_of(commit, place.path, whole=True), commit.hash in self._cosmetic
        is_older = self._pass_on(clue, rewrites, lambda r: r.unchanged(*place) or r.counterpart(*place, cosmetic))
        if not is_older and not self._is_blameless(commit):
            yield Written(clue, commit, len(diffs.touched[spans_of(commit)[0]]), place)

    def _watch(self, commit: Commit, rewrites: Rewrites, path: str, watch: Watch, diffs: Diffs) -> Iterator[Touched]:
        for parent, rewrite in rewrites.items():
            if not self._is_blameless(commit) and rewrite.changed_names(path):
                yield touch(watch, commit, len(diffs.touched[spans_of(commit)[0]]), rewrite, path)
            if parent and rewrite.files[path].old_blob and watch.changes + 1 < _CHANGES:
                later = watch._replace(rows=rows_before(rewrite, path, watch.rows), changes=watch.changes + 1)
                self.carry(parent, Place(rewrite.files[path].old_path, 0), later)
