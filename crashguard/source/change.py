"""A change to the app: the one input of every measurement, whether it is staged, a commit or a range."""

from collections import OrderedDict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from crashguard.git.commits import Commit
from crashguard.git.diff import Diff, FileDiff, Hunk, Span, read_diffs
from crashguard.git.objects import BlobReader
from crashguard.git.repository import Repository
from crashguard.project.graph import Given, Project
from crashguard.project.layout import SUFFIXES, Kind
from crashguard.source.file import Source
from crashguard.source.paths import BINARY_SUFFIXES, file_kind, matches, stem_of
from crashguard.source.search import Searcher
from crashguard.source.snapshot import Snapshot
from crashguard.source.summaries import Summaries

GENERATED, MERGED, BINARY = "generated", "part of a merge", "binary"
_CACHED_BYTES = 6_000_000


class Revision(NamedTuple):
    """What to assess."""

    span: Span
    author: str
    time: int
    message: str | None  # the hook cannot see it

    @classmethod
    def of(cls, commit: Commit) -> Revision:
        base = commit.parents[0] if commit.parents else None
        return cls(Span(base, commit.hash), commit.author, commit.time, commit.message)


class Skipped(NamedTuple):
    path: str
    reason: str


class FileChange:
    """A file that was added or deleted has an empty `before` or `after`."""

    def __init__(self, diff: FileDiff, before: Source, after: Source) -> None:
        self.path, self.old_path, self.hunks = diff.path, diff.old_path, diff.hunks
        self.before, self.after = before, after
        self.kind, self.is_code = after.kind, after.is_code
        self.added = [line for hunk in diff.hunks for line in hunk.new]
        self.deleted = [line for hunk in diff.hunks for line in hunk.old]

    @cached_property
    def added_code(self) -> list[int]:
        """The added lines that do something: not blank, a comment, an import or a lone bracket."""
        return [line for line in self.added if self.after.does_something(line)]

    @cached_property
    def deleted_code(self) -> list[int]:
        return [line for line in self.deleted if self.before.does_something(line)]

    @property
    def unread(self) -> str:
        """Which of its added lines do not parse, or "". Bodies are read on demand, so ask after the rules."""
        unread = {line for span in self.after.syntax.unread for line in span} if self.is_code and self.added else set()
        lines = [line + 1 for line in self.added if line in unread and self.after.holds_code(line)]
        if lines and any(lines[0] - 1 in span for span in self.after.syntax.too_deep):
            return f"from line {lines[0]}, the code is nested too deeply to be read"
        if len(lines) < 2:
            return f"line {lines[0]} does not parse" if lines else ""
        return f"{len(lines):,} lines from {lines[0]} to {lines[-1]} do not parse"

    @cached_property
    def added_text(self) -> str:
        """Of XML or a build file, without comments. Java and Kotlin are not searched as text."""
        return "" if self.after.is_code else "\n".join([self.after.bare_lines[line] for line in self.added])

    @cached_property
    def deleted_text(self) -> str:
        return "" if self.before.is_code else "\n".join([self.before.bare_lines[line] for line in self.deleted])

    @cached_property
    def changed_text(self) -> str:
        return f"{self.deleted_text}\n{self.added_text}"


class Change(NamedTuple):
    revision: Revision
    files: list[FileChange]
    skipped: list[Skipped]
    former_paths: dict[str, str]  # of each file that existed before
    diff: Diff
    generated: list[FileChange]  # they add no risk, but an error in one still crashes the app
    unread: list[str]  # the paths of the app's files that remain, and could not be read

    @property
    def code_files(self) -> list[FileChange]:
        return [file for file in self.files if file.is_code]

    def converts(self, path: str) -> bool:
        """Whether the file was Java, and is now Kotlin."""
        return path.endswith(".kt") and self.former_paths.get(path, "").endswith(".java")


def former_paths(files: Sequence[FileDiff]) -> dict[str, str]:
    """Follows git's renames, and conversions from Java to Kotlin, which often change too much for git to see."""
    deleted_java = {
        stem_of(file.path): file.path for file in files if not file.new_blob and file.path.endswith(".java")
    }
    paths = {file.path: file.old_path for file in files if file.old_blob}
    for file in files:
        if not file.old_blob and file.path.endswith(".kt") and (java := deleted_java.get(stem_of(file.path))):
            paths[file.path] = java
    return paths


class ChangeReader:
    """Reads changes from one repository. Recent files stay parsed: one commit's `after` is a later one's `before`."""

    def __init__(
        self, repo: Repository, exclude: tuple[str, ...] = (), levels: Given | None = None, cache: str | None = None
    ) -> None:
        self.repo, self.exclude = repo, exclude
        self.blobs, self.summaries = BlobReader(repo), Summaries(self.source, cache)
        self._before, self._after = (Snapshot(self.blobs, levels or {}) for _ in range(2))
        self._sources: OrderedDict[tuple[str, Kind], Source] = OrderedDict()
        self._cached_bytes = 0
        self.searcher = Searcher(self.blobs)

    def close(self) -> None:
        self.blobs.close()
        self.summaries.close()

    def diffs(self, revisions: Iterable[Revision]) -> list[Diff]:
        return read_diffs(self.repo, [revision.span for revision in revisions], SUFFIXES)

    def changes(self, revisions: Sequence[Revision]) -> Iterator[Change]:
        return map(self.change, revisions, self.diffs(revisions), strict=False)

    def project(self, span: Span, diff: Diff, after: bool = True) -> Project:
        """On one side of a change. It is good until that side of another change is asked for."""
        if after:
            return self._after.project_at(span.base, {file.path: file.new_blob for file in diff.listed})
        return self._before.project_at(span.base, {})

    @property
    def build_files(self) -> Iterable[str]:
        """Those that the project after the change has read so far."""
        return self._after.consulted

    def kind(self, project: Project, path: str) -> Kind | None:
        return project.kind(path) if file_kind(path, self.exclude) else None

    def own_files(self, span: Span, diff: Diff) -> Iterator[tuple[FileDiff, Kind]]:
        """The app's. A file that moves into the app is added to it, and one that moves out is deleted."""
        project = self.project(span, diff)
        for file in diff.compared:
            now = self.kind(project, file.path) if file.new_blob else None
            stays = file.old_blob and file.new_blob and file.path == file.old_path
            if stays and now:
                yield file, now
            elif file.old_blob and file_kind(file.old_path, self.exclude):
                was = self.project(span, diff, after=False).kind(file.old_path)
                if kind := now or was:
                    is_whole = stays or not file.new_blob or (was and now)
                    yield file if is_whole else self.one_side(file, added=bool(now)), kind
            elif now:
                yield self.one_side(file, added=True) if file.old_blob else file, now

    def one_side(self, file: FileDiff, added: bool) -> FileDiff:
        path, blob = (file.path, file.new_blob) if added else (file.old_path, file.old_blob)
        content = self.blobs.read(str(blob))
        lines = content.removesuffix(b"\n").split(b"\n") if content else []
        patch = b"".join((b"\n+" if added else b"\n-") + line for line in lines)
        if added:
            return FileDiff(path, path, None, blob, (Hunk(range(0), range(len(lines)), patch),))
        return FileDiff(path, path, blob, None, (Hunk(range(len(lines)), range(0), patch),))

    def change(self, revision: Revision, diff: Diff) -> Change:
        own, project = list(self.own_files(revision.span, diff)), self.project(revision.span, diff)
        files, generated, unread = [], [], []
        skipped = [Skipped(file.path, BINARY) for file in diff.listed if self._is_binary_asset(project, file)]
        for file, kind in own:
            problem = file.unreadable
            if not problem:
                before = self.source(file.old_blob, file_kind(file.old_path) or kind if kind != "gradle" else kind)
                after = self.source(file.new_blob, kind)
                problem = BINARY if (after if file.new_blob else before).is_binary else None
            if problem:
                skipped.append(Skipped(file.path, problem))
                unread += [file.path] if file.new_blob else []
            elif all(side.is_generated for side in (before, after) if side.blob):
                skipped.append(Skipped(file.path, GENERATED))
                generated.append(FileChange(file, before, after))
            else:
                files.append(FileChange(file, before, after))
        return Change(revision, files, skipped, former_paths([file for file, _ in own]), diff, generated, unread)

    def source(self, blob: str | None, kind: Kind) -> Source:
        if blob is None:
            return Source("", b"", kind)
        if source := self._sources.get((blob, kind)):
            self._sources.move_to_end((blob, kind))
            return source
        source = self._sources[blob, kind] = Source(blob, self.blobs.read(blob), kind)
        self._cached_bytes += len(source.text)
        while self._cached_bytes > _CACHED_BYTES:
            self._cached_bytes -= len(self._sources.popitem(last=False)[1].text)
        return source

    def _is_binary_asset(self, project: Project, file: FileDiff) -> bool:
        binary = file.new_blob is not None and file.path.lower().endswith(BINARY_SUFFIXES)
        return binary and not matches(file.path, self.exclude) and not project.home(file.path).left_out
