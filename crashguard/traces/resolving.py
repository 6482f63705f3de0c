"""From frames to the files, functions and lines of one commit."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from crashguard.code.syntax import tree as t
from crashguard.code.syntax.glance import package_of
from crashguard.git.objects import search_tree
from crashguard.git.repository import GitError
from crashguard.project.layout import CODE_SUFFIXES, never_ships
from crashguard.source.change import ChangeReader
from crashguard.source.file import Source
from crashguard.source.tree import Tree
from crashguard.traces.outline import Lines, statement, words_in
from crashguard.traces.sightings import Sighting, sighting_of, sightings
from crashguard.traces.stack import Frame, Trace, is_well_known

_SAMPLE = 20


class Located(NamedTuple):
    frame: Frame
    path: str
    line: int | None  # from 1; None if the trace has none that is of this file
    lines: range  # of its function, from 0; empty if that is not found
    fits: bool | None  # whether the source there does what the frame says; None if the frame cannot tell
    row: int | None  # from 0: the line, or else the only one in the function that does what the trace says
    calls: frozenset[str] = frozenset()


class Resolver:
    def __init__(self, reader: ChangeReader, tree: Tree | None = None) -> None:
        self.reader, self.tree = reader, tree or Tree(reader)
        self._mentions: dict[tuple[str, frozenset[str]], list[str]] = {}
        self.unreadable: set[str] = set()

    def resolve(self, trace: Trace, commit: str) -> list[Located]:
        """The app's frames, the root cause's first."""
        seen = sightings(trace)
        paths = self.paths(seen, commit)
        located: list[Located] = []
        for sighting in filter(paths.__contains__, seen):
            others = (sighting_of(frame, sighting.calls) for frame in trace.readings.get(sighting.frame, ()))
            readings = [sighting, *(other for other in others if other.outer == sighting.outer)]
            places = [locate(each, path, self.source(commit, path)) for each in readings for path in paths[sighting]]
            located.append(max(places, key=lambda place: (place.fits is not False, place.row is not None)))
        return located

    def source(self, commit: str, path: str) -> Source:
        """Empty if a partial clone lacks it."""
        try:
            return self.reader.source(self.tree.at(commit).blobs[path], "kotlin" if path.endswith(".kt") else "java")
        except GitError:
            self.unreadable.add(path)
            return self.reader.source(None, "java")

    def paths(self, seen: list[Sighting], commit: str) -> dict[Sighting, list[str]]:
        """The files that each frame may be in: several, where flavours have their own."""
        by_stem = self.tree.at(commit).by_stem
        found = {}
        for sighting in seen:
            for stem in sighting.stems:
                if sighting not in found and (paths := self._in_package(sighting, by_stem.get(stem, ()), commit)):
                    found[sighting] = paths
        makers = {_maker(sighting.package) for sighting in found}
        rest = [each for each in seen if each not in found and _may_lie_elsewhere(each)]
        makers = makers or (self._makers(commit) if rest else set())
        rest = [each for each in rest if _maker(each.package) in makers]
        mentioning = self._mentioning(commit, frozenset(each.outer for each in rest)) if rest else []
        for sighting in rest:
            declares = re.compile(rf'(?:\b(?:class|object|interface|enum) |JvmName\("){re.escape(sighting.outer)}\b')
            paths = [path for path in mentioning if declares.search(self.source(commit, path).text)]
            if paths := self._in_package(sighting, paths, commit):
                found[sighting] = paths
        return found

    def _makers(self, commit: str) -> set[str]:
        """From a sample of the files, so that another app's trace costs no search."""
        paths = sorted(self.tree.at(commit).by_extension["kt"])
        sources = (self.source(commit, path) for path in paths[:: len(paths) // _SAMPLE + 1])
        return {_maker(package_of(source.text, source.kind)) for source in sources}

    def _mentioning(self, commit: str, names: frozenset[str]) -> list[str]:
        if (commit, names) not in self._mentions:
            forms = ("class ", "object ", "interface ", "enum ", 'JvmName("')
            try:
                found = search_tree(self.reader.repo, commit, (f + n for n in names for f in forms), CODE_SUFFIXES)
            except GitError:
                found = []
            self._mentions[commit, names] = found
        return self._mentions[commit, names]

    def _in_package(self, sighting: Sighting, paths: Iterable[str], commit: str) -> list[str]:
        sources = ((path, self.source(commit, path)) for path in paths if path.endswith(CODE_SUFFIXES))
        own = [path for path, source in sources if package_of(source.text, source.kind) == sighting.package]
        return sorted(own, key=lambda path: (never_ships(path), "src/main/" not in path, path))


def _maker(package: str) -> str:
    return ".".join(package.split(".")[:2])


def _may_lie_elsewhere(sighting: Sighting) -> bool:
    """In a file of another name. A name of a few letters is R8's."""
    return not sighting.knows_file and len(sighting.outer) > 3 and not is_well_known(sighting.frame.owner)


def is_of_file(sighting: Sighting, path: str, length: int) -> bool:
    """Kotlin numbers the lines that it inlines from beyond the file's end, or leaves them in their own file."""
    frame = sighting.frame
    is_foreign = sighting.knows_file and frame.file.partition(".")[0] != path.rpartition("/")[2].partition(".")[0]
    is_inlined = path.endswith(".kt") and (frame.line or 0) > length
    return bool(frame.line) and not (is_foreign or is_inlined)


def _misses_call(sighting: Sighting, lines: Lines, row: int, function: range) -> bool:
    """The function does what the trace says, but on another line."""
    on_line = sighting.calls & words_in(lines, statement(lines, row))
    return not on_line and bool(sighting.sure_calls & words_in(lines, function[1:]))


def locate(sighting: Sighting, path: str, source: Source) -> Located:
    frame, lines = sighting.frame, source.lines
    row = (frame.line or 0) - 1 if is_of_file(sighting, path, source.line_count) else None
    exists = row is not None and row < source.line_count
    function = _function_at(sighting, source, row) if row is not None and exists else None
    if sighting.only_forwards or (sighting.may_bridge and not function):
        return Located(frame, path, frame.line if exists else None, range(0), None, None)
    is_of_language = path.endswith(".kt") or not frame.file.endswith(".kt")
    if row is not None and function and is_of_language and source.holds_code(row):
        fits = not _misses_call(sighting, lines, row, function)
        if fits or len(_rows_calling(sighting, lines, function)) != 1:
            is_telling = source.does_something(row)  # a lone bracket stands for its block
            return Located(frame, path, row + 1, function, fits, row if is_telling else None, sighting.calls)
    named = [function] if function else _functions_named(sighting, source)
    calling = [(span, found) for span in named for found in _rows_calling(sighting, lines, span)]
    function = calling[0][0] if calling else named[0] if named else range(0)
    is_lost = bool(sighting.functions) and not named and "$$inlined$" not in frame.owner
    can_tell = sighting.names_file and (row is not None or is_lost)
    line = frame.line if exists and sighting.names_file else None
    guess = calling[0][1] if len(calling) == 1 else None
    return Located(frame, path, line, function, False if can_tell else None, guess, sighting.calls)


def _rows_calling(sighting: Sighting, lines: Lines, function: range) -> list[int]:
    return [row for row in function[len(function) > 1 :] if sighting.calls & words_in(lines, range(row, row + 1))]


def _function_at(sighting: Sighting, source: Source, row: int) -> range | None:
    """The member around the line, if the frame is of that or of something within it."""
    for _, _, outer in source.syntax.touched_by([range(row, row + 1)]):
        if not sighting.functions or any(_is_named(sighting, each) and row in each.lines for each in _within(outer)):
            return outer.lines
    if "<init>" in sighting.functions or not sighting.functions or any(row in span for span in source.syntax.unread):
        headers = (tree.lines for tree in source.syntax.all_classes.values())
        is_free = not source.syntax.touched_by([range(row, row + 1)])
        return range(row, row + 1) if is_free and any(row in header for header in headers) else None
    return None


def _functions_named(sighting: Sighting, source: Source) -> list[range]:
    classes = set(sighting.frame.owner.rpartition(".")[2].split("$"))
    named = [(owner, each) for owner, each in source.syntax.all_definitions if each.member.name in sighting.functions]
    named.sort(key=lambda pair: (-len(classes.intersection(pair[0].split("."))), pair[1].member.parameters is None))
    if named:
        return [each.lines for owner, each in named if owner == named[0][0]]
    holders = (source.syntax.all_definitions[i][1] for n in sighting.functions for i in source.syntax.words.naming(n))
    inner = (each for holder in holders for each in _within(holder) if each.member.name in sighting.functions)
    return sorted({each.lines for each in inner}, key=lambda lines: lines.start)


def _is_named(sighting: Sighting, definition: t.Definition) -> bool:
    member = definition.member
    is_initialiser = member.parameters is None or member.name in (t.CONSTRUCTOR, t.INITIALISER)
    is_setter = member.name.startswith(t.SETTER) and any(name.startswith("set") for name in sighting.functions)
    return member.name in sighting.functions or is_setter or (is_initialiser and "<init>" in sighting.functions)


def _within(definition: t.Definition) -> Iterator[t.Definition]:
    """Itself, then its local functions and the members of its anonymous classes."""
    yield definition
    for node in t.walk(definition.body):
        declared = node.body if isinstance(node, t.New) else node.declared if isinstance(node, t.Declaration) else None
        yield from declared.definitions if isinstance(declared, t.ClassTree) else [declared] if declared else []
