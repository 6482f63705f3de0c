"""The files of the commit that a change is based on."""

from collections import defaultdict
from collections.abc import Iterable

from crashguard.code.names.folders import folder_key
from crashguard.git.diff import FileDiff, Span, list_diffs, read_diffs
from crashguard.git.objects import list_tree
from crashguard.project.layout import CODE_SUFFIXES
from crashguard.source.change import Change, ChangeReader
from crashguard.source.paths import stem_of


class Tree:
    """In a history it is listed once, and then moved from commit to commit by their differences."""

    def __init__(self, reader: ChangeReader) -> None:
        self.reader = reader
        self._commit: str | None = None
        self._added: dict[str, frozenset[str]] = {}
        self.blobs: dict[str, str] = {}
        self.by_stem: dict[str, set[str]] = defaultdict(set)
        self.by_extension: dict[str, set[str]] = defaultdict(set)
        self.kotlin_by_folder: dict[str, set[str]] = defaultdict(set)

    def at(self, commit: str | None) -> Tree:
        if commit == self._commit:
            return self
        if commit and self._commit:
            self._apply(_blobs(list_diffs(self.reader.repo, [Span(self._commit, commit)])[0]))
        else:
            self._apply(list_tree(self.reader.repo, commit).items() if commit else dict.fromkeys(self.blobs).items())
        self._commit = commit
        return self

    def advance(self, change: Change) -> None:
        base, head = change.revision.span
        if head and base == self._commit:
            self._commit = head
            self._apply(_blobs(change.diff.listed))

    def _apply(self, blobs: Iterable[tuple[str, str | None]]) -> None:
        for path, blob in blobs:
            groups = [self.by_stem[stem_of(path)], self.by_extension[extension := path.rpartition(".")[2]]]
            for group in [*groups, self.kotlin_by_folder[folder_key(path)]] if extension == "kt" else groups:
                (group.add if blob else group.discard)(path)
            if blob:
                self.blobs[path] = blob
            else:
                self.blobs.pop(path, None)

    def lines_added_by(self, commits: list[str]) -> list[frozenset[str]]:
        """The lines of Java and Kotlin that each of these earlier commits added, without white space."""
        unread = [commit for commit in commits if commit not in self._added]
        diffs = read_diffs(self.reader.repo, [Span(None, commit) for commit in unread], CODE_SUFFIXES)
        for commit, diff in zip(unread, diffs, strict=True):
            lines = (line for file in diff.compared for hunk in file.hunks for line in hunk.lines(b"+"))
            self._added[commit] = frozenset("".join(line.decode(errors="replace").split()) for line in lines)
        return [self._added[commit] for commit in commits]


def _blobs(files: list[FileDiff]) -> list[tuple[str, str | None]]:
    return [(file.path, file.new_blob) for file in files]
