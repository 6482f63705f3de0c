"""Telling a line that a commit wrote from one that it only reformatted, moved, renamed or converted to Kotlin."""

from bisect import bisect_right
from collections.abc import Sequence
from difflib import get_close_matches
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from crashguard.git.diff import FileDiff, Hunk
from crashguard.history.lines import declares, gist_of, key_of, names_among, names_of, tokens_of
from crashguard.source.change import former_paths

_MIN_MOVED = 16  # characters; shorter lines are alike by chance
_MIN_WRAPPED = 8
_MAX_COMPARED = 300  # lines of a hunk
_GONE, _FRESH = (True, False), (False, True)


class Place(NamedTuple):
    path: str
    line: int  # from 0


def reverse(files: Sequence[FileDiff]) -> list[FileDiff]:
    """The change that undoes this one."""

    def flip(hunk: Hunk) -> Hunk:
        sides = [b"-" + line for line in hunk.lines(b"+")] + [b"+" + line for line in hunk.lines(b"-")]
        return Hunk(hunk.new, hunk.old, b"\n".join([b"", *sides]))

    return [FileDiff(f.old_path, f.path, f.new_blob, f.old_blob, tuple(map(flip, f.hunks))) for f in files]


class Rewrite:
    """One commit's diff, asked where its lines were before it."""

    def __init__(self, files: Sequence[FileDiff]) -> None:
        self.files = {file.path: file for file in files}
        self._removed: dict[str, dict[str, list[int]]] = {}
        self._added: dict[tuple[str, int], list[bytes]] = {}
        self._names: dict[str, frozenset[str]] = {}
        self._gists: dict[str, dict[str, list[int]]] = {}
        self._fates: dict[str, tuple[bool, ...]] = {}

    def hunk_before(self, path: str, line: int) -> Hunk | None:
        """The last that starts at or before the line."""
        hunks = self.files[path].hunks
        position = bisect_right(hunks, line, key=lambda hunk: hunk.new.start)
        return hunks[position - 1] if position else None

    def unchanged(self, path: str, line: int) -> Place | None:
        hunk = self.hunk_before(path, line)
        if hunk and line in hunk.new:
            return None
        return Place(self.files[path].old_path, line + (hunk.old.stop - hunk.new.stop if hunk else 0))

    def counterpart(self, path: str, line: int, cosmetic: bool = False) -> Place | None:
        """The removed line that this added one stands for. A `cosmetic` commit is taken at its word."""
        file, hunk = self.files[path], self.hunk_before(path, line)
        assert hunk
        if (path, hunk.new.start) not in self._added:
            self._added[path, hunk.new.start] = hunk.lines(b"+")
        text = self._added[path, hunk.new.start][line - hunk.new.start]
        key, near = key_of(text), hunk.old.start + min(line - hunk.new.start, len(hunk.old))
        if same := self.removed(path).get(key):
            return Place(file.old_path, min(same, key=lambda old: abs(old - near)))
        if (old := self._within_hunk(hunk, text, key, cosmetic)) is not None:
            return Place(file.old_path, old)
        java = self._former.get(path, "") if not file.old_blob else ""
        if java in self.files and (same := self._gists_of(java).get(gist_of(text))):
            return Place(java, min(same, key=lambda old: abs(old - line)))
        return self._moved.get(key) if len(key) >= _MIN_MOVED else None

    def removed(self, path: str) -> dict[str, list[int]]:
        if path not in self._removed:
            lines = self._removed[path] = {}
            for hunk in self.files[path].hunks:
                for line, text in zip(hunk.old, hunk.lines(b"-"), strict=True):
                    lines.setdefault(key_of(text), []).append(line)
        return self._removed[path]

    def changed_names(self, path: str) -> frozenset[str]:
        """Those that a hunk has on one side only, comments and imports aside."""
        if path not in self._names:
            sides = ((names_of(hunk.lines(b"-")), names_of(hunk.lines(b"+"))) for hunk in self.files[path].hunks)
            self._names[path] = frozenset(name for old, new in sides for name in old ^ new)
        return self._names[path]

    def really_changes(self, path: str, names: frozenset[str]) -> set[str]:
        """Those of the names that it changes in the file, other than by moving, renaming or converting a line."""
        left = set(names & self.changed_names(path))
        found: set[str] = set()
        for hunk in self.files[path].hunks:
            for line, text in zip(hunk.new, hunk.lines(b"+") if left else (), strict=False):
                if (here := names_among(text, left)) and not self.counterpart(path, line):
                    left, found = left - here, found | here
            for text in hunk.lines(b"-") if left else ():
                here = {name for name in names_among(text, left) if self._fate(name) != _GONE}
                if here and self.drops(path, key_of(text)):
                    left, found = left - here, found | here
        return found

    def drops(self, path: str, key: str) -> bool:
        """Whether the commit deletes such a line and puts it nowhere else."""
        return key in self.removed(path) and key not in self.added_keys

    @cached_property
    def added_keys(self) -> set[str]:
        return {key_of(line) for file in self.files.values() for hunk in file.hunks for line in hunk.lines(b"+")}

    @cached_property
    def _former(self) -> dict[str, str]:
        return former_paths(list(self.files.values()))

    @cached_property
    def _moved(self) -> dict[str, Place]:
        files = self.files.values()
        return {key: Place(f.old_path, lines[0]) for f in files for key, lines in self.removed(f.path).items()}

    def _gists_of(self, path: str) -> dict[str, list[int]]:
        if path not in self._gists:
            lines = self._gists[path] = {}
            for hunk in self.files[path].hunks:
                for line, text in zip(hunk.old, hunk.lines(b"-"), strict=True):
                    lines.setdefault(gist_of(text), []).append(line)
        return self._gists[path]

    def _within_hunk(self, hunk: Hunk, text: bytes, key: str, cosmetic: bool) -> int | None:
        if not hunk.old or (len(hunk.old) > _MAX_COMPARED and not cosmetic):
            return None
        before = hunk.lines(b"-")
        keys = list(map(key_of, before))
        # Wrapped anew: the code is all still there, with the line breaks elsewhere.
        joined = "".join(keys)
        if len(key) >= _MIN_WRAPPED and key in joined and joined in "".join(map(key_of, hunk.lines(b"+"))):
            return hunk.old[bisect_right(list(accumulate(map(len, keys))), joined.index(key))]
        for line, old in zip(hunk.old, before, strict=True):
            if self._is_renaming(tokens_of(old), tokens_of(text)):
                return line
        if cosmetic:
            return hunk.old[keys.index(get_close_matches(key, keys[:_MAX_COMPARED], 1, 0)[0])]
        return None

    def _is_renaming(self, old: Sequence[str], new: Sequence[str]) -> bool:
        """The lines differ only in names, and the commit replaces the declaration of each."""
        if len(old) != len(new):
            return False
        changed = [(a, b) for a, b in zip(old, new, strict=True) if a != b]
        if not all(a.isidentifier() and b.isidentifier() for a, b in changed):
            return False
        return all(self._fate(a) == _GONE and self._fate(b) == _FRESH for a, b in changed)

    def _fate(self, name: str) -> tuple[bool, ...]:
        """Whether a removed line declares it, and whether an added one does."""
        if name not in self._fates:
            self._fates[name] = tuple(declares(side, name) for side in self._sides)
        return self._fates[name]

    @cached_property
    def _sides(self) -> list[bytes]:
        hunks = [hunk for file in self.files.values() for hunk in file.hunks]
        return [b"\n".join([line for hunk in hunks for line in hunk.lines(sign)]) for sign in (b"-", b"+")]
