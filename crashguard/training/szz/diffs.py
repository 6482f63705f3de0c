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


class Diffs:
    """`names` are those of the files that will probably be asked about. Any other costs a further call."""

    def __init__(self, repo: Repository, commits: Sequence[Commit], names: set[str]) -> None:
        self._repo = repo
        self._rewrites: dict[tuple[Span, Suffixes], Rewrite] = {}
        # Against its second parent a merge can differ vastly. Only files that differ from the first too will matter.
        merges = [commit for commit in commits if len(commit.parents) == 2]
        merged = list_merged(repo, [merge.hash for merge in merges])
        self.touched = {spans_of(merge)[1]: paths for merge, paths in zip(merges, merged, strict=True)}
        spans = [span for commit in commits for span in spans_of(commit) if span not in self.touched]
        self._listed = dict(zip(spans, list_diffs(repo, spans), strict=True))
        self.touched |= {span: {file.path for file in files} for span, files in self._listed.items()}
        needed: dict[Suffixes, list[Span]] = {}
        in_merges: list[tuple[Span, Suffixes]] = []
        for commit in commits:
            changed = set.intersection(*(self.touched[span] for span in spans_of(commit)))
            for suffixes in {_suffixes(commit, path) for path in changed if basename(path) in names}:
                if len(commit.parents) > 1:
                    in_merges += ((span, suffixes) for span in spans_of(commit))
                else:
                    needed.setdefault(suffixes, []).extend(spans_of(commit))
        for suffixes, wanted in needed.items():
            self._read([(span, suffixes) for span in wanted])
        for start in range(0, len(in_merges), _NAMES_AT_ONCE):
            self._read(in_merges[start : start + _NAMES_AT_ONCE])

    def _read(self, wanted: Sequence[tuple[Span, Suffixes]]) -> None:
        spans = list(dict.fromkeys(span for span, _ in wanted))
        every = tuple(sorted({suffix for _, suffixes in wanted for suffix in suffixes}))
        listings = [self._listed[span] for span in spans] if self._listed.keys() >= set(spans) else None
        files = dict(zip(spans, read_only(self._repo, spans, every, listings), strict=True))
        for span, suffixes in wanted:
            self._rewrites[span, suffixes] = Rewrite([file for file in files[span] if _is_among(file, suffixes)])

    def rewrites_of(self, commit: Commit, path: str) -> dict[str | None, Rewrite]:
        """By parent."""
        spans, suffixes = spans_of(commit), _suffixes(commit, path)
        if missing := [(span, suffixes) for span in spans if (span, suffixes) not in self._rewrites]:
            self._read(missing)
        rewrites = {span.base: self._rewrites[span, suffixes] for span in spans}
        return {base: r for base, r in rewrites.items() if path in r.files and not r.files[path].unreadable}


def spans_of(commit: Commit) -> list[Span]:
    return [Span(parent, commit.hash) for parent in commit.parents or (None,)]


def _is_among(file: FileDiff, suffixes: Suffixes) -> bool:
    return file.path.endswith(suffixes) and file.old_path.endswith(suffixes)


def _suffixes(commit: Commit, path: str) -> Suffixes:
    """Those of the files that a line of this one can have come from. A merge's whole diff can be vast."""
    if len(commit.parents) > 1:
        return (basename(path),)
    return CODE_SUFFIXES if path.endswith(CODE_SUFFIXES) else (splitext(path)[1] or path,)
