"""What a merge holds that none of its parents does."""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import groupby, zip_longest

from crashguard.git.diff import Diff, FileDiff, Hunk
from crashguard.git.repository import Repository


def being_merged(repo: Repository) -> list[str]:
    """The further parents that a commit made now would get."""
    try:
        with open(os.path.join(repo.git_dir, "MERGE_HEAD")) as file:
            return file.read().split()
    except FileNotFoundError:
        return []


def resolution(diffs: Sequence[Diff], keep: Collection[str]) -> Diff:
    """Of the diffs from each parent, the first, cut down to what all share. The files to `keep` stay, if only empty."""
    first, *others = diffs
    listed, compared = first
    for other in others:
        paths, files = {file.path for file in other.listed}, {file.path: file for file in other.compared}
        listed = [file for file in listed if file.path in paths]
        compared = [
            file._replace(hunks=hunks)
            for file in compared
            if (hunks := tuple(_shared(file, files[file.path])) if file.path in files else ())
            or file.path in keep
            or (file.unreadable and file.path in files)
        ]
    return Diff(listed, compared)


def _shared(file: FileDiff, other: FileDiff) -> Iterator[Hunk]:
    """Added lines have one number in both diffs. Deleted ones do not, and are matched by their text."""
    added = {line for hunk in other.hunks for line in hunk.new}
    deleted = {text for hunk in other.hunks for text in hunk.lines(b"-")}
    for hunk in file.hunks:
        before = dict(zip(hunk.old, hunk.lines(b"-"), strict=True))
        after = dict(zip(hunk.new, hunk.lines(b"+"), strict=True))
        olds = _runs(line for line in hunk.old if before[line] in deleted)
        for old, new in zip_longest(olds, _runs(line for line in hunk.new if line in added)):
            old, new = old or range(hunk.old.stop, hunk.old.stop), new or range(hunk.new.stop, hunk.new.stop)
            rows = [b"\n-" + before[line] for line in old] + [b"\n+" + after[line] for line in new]
            yield Hunk(old, new, b"".join(rows))


def _runs(lines: Iterable[int]) -> Iterator[range]:
    for _, pairs in groupby(enumerate(lines), lambda pair: pair[1] - pair[0]):
        run = [line for _, line in pairs]
        yield range(run[0], run[-1] + 1)
