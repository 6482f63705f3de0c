"""Which version of the source a trace came from."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from crashguard.code.syntax.glance import package_of
from crashguard.git.tags import list_tags
from crashguard.traces.lineage import Lineage, Revision
from crashguard.traces.outline import Lines, around, heading, statement, words_in
from crashguard.traces.resolving import Resolver, is_of_file, locate
from crashguard.traces.sightings import Sighting, sightings
from crashguard.traces.stack import Trace

GIVEN, TAG, COMMIT, HEAD = "given", "tag", "commit", "head"
_RIVALS = 2  # of those that fit alike: a fix that moves no line may lie between them
_MAX_FILES, _MAX_FRAMES = 5, 16
_CONFIRMED = 4  # the best by their indentation are parsed
type _Row = tuple[tuple[str, str], ...]  # the path and the blob of each of a trace's files


class Release(NamedTuple):
    commit: str
    how: str
    name: str = ""  # as the user gave it, or the tag
    alike: Sequence[str] = ()  # the other tags that fit as well, the newest first


class _File(NamedTuple):
    paths: tuple[str, ...]  # that it has ever had
    frames: list[Sighting]
    is_there_today: bool


class _Score(NamedTuple):
    fits: int = 0  # frames, by the trees
    misfits: int = 0
    signs: int = 0  # by the glance

    @property
    def rank(self) -> tuple[int, int]:
        return self.fits - self.misfits, self.signs


class _Candidate(NamedTuple):
    name: str
    revision: str
    row: _Row


class Releases:
    def __init__(self, lineage: Lineage, resolver: Resolver, head: str, versions: Sequence[str] = ()) -> None:
        """`versions` are those that the text around the traces names."""
        self._lineage, self._resolver, self._head = lineage, resolver, head
        self._named = [re.compile(rf"(?<![\d.]){re.escape(version)}(?![.-]?\w)") for version in versions]
        self._glanced: dict[tuple[Sighting, str], int] = {}

    @cached_property
    def _tags(self) -> list[Revision]:
        index, tags = self._lineage.index, list_tags(self._lineage.repo)
        return [Revision(commit, index.ancestry(commit) if commit in index else 0, name) for name, commit in tags]

    def fitting(self, trace: Trace) -> list[Release]:
        """Of those that fit best, the newest and those that differ on the way to the crash. None for a stranger."""
        if not (files := self._files(trace)):
            return []
        if not any(sighting.frame.line and sighting.names_file for file in files for sighting in file.frames):
            named = [tag for tag in self._tags if self._is_named(tag.tag)]
            return [Release(named[0].name, TAG, named[0].tag) if named else Release(self._head, HEAD)]
        score, tags = self._best(files, self._candidates(files, self._tags))
        if score.misfits or not tags:
            better, commits = self._best(files, self._of_commits(files))
            if not (score.fits or better.fits) and any(file.is_there_today for file in files):
                return [Release(self._head, HEAD)]
            if commits and (better.rank > score.rank or not tags):
                return [Release(self._commit(each.revision), COMMIT) for each in self._differing(files[0], commits)]
        named_tags = [tag for tag in tags if self._is_named(tag.name)]
        tags = named_tags or tags
        return [
            Release(tag.revision, TAG, tag.name, [other.name for other in tags if other.name != tag.name])
            for tag in dict.fromkeys([*tags[:_RIVALS], *self._differing(files[0], tags)])
        ] or [Release(self._head, HEAD)]

    def _differing(self, file: _File, candidates: list[_Candidate]) -> list[_Candidate]:
        first: dict[tuple[str, ...], _Candidate] = {}
        row = (file.frames[0].frame.line or 0) - 1
        for candidate in candidates:
            lines = self._lineage.lines(candidate.row[0][1])
            text = lines[heading(lines, row) : statement(lines, row).stop] if 0 <= row < len(lines) else ()
            first.setdefault(tuple(text), candidate)
            if len(first) == _RIVALS:
                break
        return list(first.values())

    def _is_named(self, tag: str) -> bool:
        return any(version.search(tag) for version in self._named)

    def _commit(self, revision: str) -> str:
        name = revision.removesuffix("^")
        return name if name == revision else self._lineage.commits([name])[name].parents[0]

    def _files(self, trace: Trace) -> list[_File]:
        seen = sightings(trace)
        today, files = self._resolver.paths(seen, self._head), dict[tuple[str, ...], list[Sighting]]()
        for sighting in seen:
            earlier = next(filter(None, (self._once_held(sighting, stem) for stem in sighting.stems)), [])
            paths = tuple(dict.fromkeys([*today.get(sighting, ()), *earlier]))
            if paths and (paths in files or len(files) < _MAX_FILES):
                files.setdefault(paths, []).append(sighting)
        return [_File(paths, frames[:_MAX_FRAMES], frames[0] in today) for paths, frames in files.items()]

    def _once_held(self, sighting: Sighting, stem: str) -> list[str]:
        folder, found = f"/{sighting.package.replace('.', '/')}/{stem}.", []
        for path in sorted(self._lineage.ever_named(stem)):
            if folder in f"/{path}" or (path.endswith(".kt") and self._package(path) == sighting.package):
                found.append(path)
        return found

    def _package(self, path: str) -> str:
        (edit,) = self._lineage.edits(self._lineage.steps([path])[-1:])
        return package_of("\n".join(edit.after), "kotlin")

    def _of_commits(self, files: list[_File]) -> list[_Candidate]:
        """Today's, the last change to each file that is gone, and the last commit before each change."""
        lineage, visible = self._lineage, self._lineage.ancestors(self._head)
        last = (step for file in files if not file.is_there_today for step in lineage.steps(file.paths, visible)[-1:])
        revisions = [Revision(name, lineage.ancestors(name)) for name in (self._head, *(step.commit for step in last))]
        steps = lineage.steps([path for file in files for path in file.paths], visible)
        for commit, number in {step.commit: step.number for step in reversed(steps)}.items():
            if earlier := lineage.ancestors(commit) ^ 1 << number:
                revisions.append(Revision(f"{commit}^", earlier))
        return self._candidates(files, revisions)

    def _candidates(self, files: list[_File], revisions: Sequence[Revision]) -> list[_Candidate]:
        columns = []
        for file in files:
            blobs = zip(*(self._lineage.blobs_of(path, revisions) for path in file.paths), strict=True)
            versions = ([pair for pair in zip(file.paths, each, strict=True) if pair[1]] for each in blobs)
            columns.append([max(pairs, key=lambda v: self._signs(file, *v), default=("", "")) for pairs in versions])
        rows = zip(revisions, zip(*columns, strict=True), strict=True)
        return [_Candidate(revision.tag, revision.name, row) for revision, row in rows]

    def _signs(self, file: _File, path: str, blob: str) -> int:
        for sighting in file.frames:
            if (sighting, blob) not in self._glanced:
                self._glanced[sighting, blob] = _glance(sighting, path, self._lineage.lines(blob))
        return sum(self._glanced[sighting, blob] for sighting in file.frames)

    def _best(self, files: list[_File], candidates: list[_Candidate]) -> tuple[_Score, list[_Candidate]]:
        """One that is not parsed is taken to fit as the best does, if it looks as good."""
        rows = dict.fromkeys(candidate.row for candidate in candidates if any(blob for _, blob in candidate.row))
        signs = {row: sum(self._signs(f, *version) for f, version in zip(files, row, strict=True)) for row in rows}
        scores: dict[_Row, _Score] = {}
        for row in sorted(rows, key=lambda row: -signs[row])[:_CONFIRMED]:
            verdicts = list(self._verdicts(files, row))
            scores[row] = _Score(verdicts.count(True), verdicts.count(False), signs[row])
            if False not in verdicts:
                break
        best = max(scores.values(), key=lambda score: score.rank, default=_Score())
        return best, [c for c in candidates if signs.get(c.row) == best.signs and scores.get(c.row, best) == best]

    def _verdicts(self, files: list[_File], row: _Row) -> Iterator[bool | None]:
        for file, (path, blob) in zip(files, row, strict=True):
            source = self._lineage.reader.source(blob or None, "kotlin" if path.endswith(".kt") else "java")
            yield from (locate(sighting, path, source).fits if blob else False for sighting in file.frames)


def _glance(sighting: Sighting, path: str, lines: Lines) -> int:
    """How much speaks for this version."""
    frame, row = sighting.frame, (sighting.frame.line or 0) - 1
    if not lines or (frame.file.endswith(".kt") and path.endswith(".java")):
        return 0
    if sighting.only_forwards or not sighting.names_file or not is_of_file(sighting, path, len(lines) - 1):
        return 1
    if row >= len(lines) or not lines[row].strip() or lines[row].lstrip().startswith(("//", "*", "/*", "import ")):
        return 1
    names = sighting.functions | ({sighting.outer} if "<init>" in sighting.functions else set())
    is_within = not names or any(names & words_in(lines, range(outer, outer + 1)) for outer in around(lines, row))
    calls = sighting.calls & words_in(lines, statement(lines, row))
    exactly = sighting.calls & words_in(lines, range(row, row + 1))
    signs = (calls, calls, exactly, any(map(str.isalpha, lines[row])), path.endswith(frame.file))
    return 1 + is_within * (2 + sum(map(bool, signs)))
