"""The diffs that a walk through a stretch of history needs, read in a few calls to git."""

from collections.abc import Sequence
from posixpath import basename, splitext

from crashguard.git.commits import Commit
from crashguard.git.diff import FileDiff, Span, list_diffs, list_merged, read_only
from crashguard.git.repository import Repository
from crashguard.history.rewrite import Rewrite
from crashguard.project.layout import CODE_SUFFIXES

Suffixes = tuple[str, ...]
_NAMES_AT_ONCE = 100  # on one command line
_SMALL = 8  # files; a larger commit is read whole only if it has written a line that is followed


class Diffs:
    """`names` are those of the files that will probably be asked about. Any other costs a further call."""

    def __init__(self, repo: Repository, commits: Sequence[Commit], names: set[str]) -> None:
        self._repo, self._commits = repo, commits
        self._rewrites: dict[tuple[Span, Suffixes], Rewrite] = {}
        # Against its second parent a merge can differ vastly. Only files that differ from the first too will matter.
        merges = [commit for commit in commits if len(commit.parents) == 2]
        merged = list_merged(repo, [merge.hash for merge in merges])
        self.touched = {spans_of(merge)[1]: paths for merge, paths in zip(merges, merged, strict=True)}
        spans = [span for commit in commits for span in spans_of(commit) if span not in self.touched]
        self._listed = dict(zip(spans, list_diffs(repo, spans), strict=True))
        self.touched |= {span: {file.path for file in files} for span, files in self._listed.items()}
        self._read_named(commits, names)

    def _read_named(self, commits: Sequence[Commit], names: set[str]) -> None:
        whole: dict[Suffixes, list[tuple[Span, Suffixes]]] = {}
        single: dict[Suffixes, list[tuple[Span, Suffixes]]] = {}
        for commit in commits:
            spans = spans_of(commit)
            changed = set.intersection(*(self.touched[span] for span in spans))
            for suffixes in {self._suffixes(commit, path) for path in changed if basename(path) in names}:
                group = whole if suffixes[0].startswith(".") else single
                group.setdefault(suffixes, []).extend((span, suffixes) for span in spans)
        files = list(single.values())
        for wanted in whole.values():
            self._read(wanted)
        for start in range(0, len(files), _NAMES_AT_ONCE):
            self._read([each for wanted in files[start : start + _NAMES_AT_ONCE] for each in wanted])

    def _read(self, wanted: Sequence[tuple[Span, Suffixes]]) -> None:
        if not (wanted := [each for each in wanted if each not in self._rewrites]):
            return
        spans = list(dict.fromkeys(span for span, _ in wanted))
        every = tuple(sorted({suffix for _, suffixes in wanted for suffix in suffixes}))
        listings = [self._listed[span] for span in spans] if self._listed.keys() >= set(spans) else None
        files = dict(zip(spans, read_only(self._repo, spans, every, listings), strict=True))
        for span, suffixes in wanted:
            self._rewrites[span, suffixes] = Rewrite([file for file in files[span] if _is_among(file, suffixes)])

    def rewrites_of(self, commit: Commit, path: str, whole: bool = False) -> dict[str | None, Rewrite]:
        """By parent. Only a `whole` one is sure to know the other files that a line can have come from."""
        spans, suffixes = spans_of(commit), self._suffixes(commit, path, whole)
        if (spans[0], suffixes) not in self._rewrites:
            if not whole:  # a line has come to a file that was not foreseen, and will stay there
                self._read_named(self._commits[self._commits.index(commit) :], {basename(path)})
            self._read([(span, suffixes) for span in spans])
        rewrites = {span.base: self._rewrites[span, suffixes] for span in spans}
        return {base: r for base, r in rewrites.items() if path in r.files and not r.files[path].unreadable}

    def _suffixes(self, commit: Commit, path: str, whole: bool = False) -> Suffixes:
        """Of the files that are compared along with this one. A merge's whole diff can be vast."""
        if len(commit.parents) > 1:
            return (basename(path),)
        listed = self._listed[spans_of(commit)[0]]
        if whole or len(listed) <= _SMALL or any(file.path == path and not file.old_blob for file in listed):
            return CODE_SUFFIXES if path.endswith(CODE_SUFFIXES) else (splitext(path)[1] or path,)
        return (basename(path),)


def spans_of(commit: Commit) -> list[Span]:
    return [Span(parent, commit.hash) for parent in commit.parents or (None,)]


def _is_among(file: FileDiff, suffixes: Suffixes) -> bool:
    return file.path.endswith(suffixes) and file.old_path.endswith(suffixes)
