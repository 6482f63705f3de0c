"""Which lines a fix points at."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from crashguard.code.syntax import tree as t
from crashguard.git.commits import Commit
from crashguard.git.diff import FileDiff, Hunk, read_only
from crashguard.history.lines import key_of, names_of, tokens_of
from crashguard.history.rewrite import Place, Rewrite, reverse
from crashguard.project.layout import Kind
from crashguard.source.change import Change, ChangeReader, FileChange
from crashguard.source.file import Source
from crashguard.source.paths import BINARY_SUFFIXES, matches
from crashguard.traces.resolving import Located
from crashguard.training.szz.evidence import Clue, Role, Watch
from crashguard.training.szz.trace import Start
from crashguard.training.szz.unsafe import lines_behind

_MAX_HUNKS = 200
_PROSE = (".md", ".txt", ".rst", ".adoc", ".html", ".po")
_GUARDED_LINES = 3
_CALLERS = 3
_MIN_RESTORED = 12  # characters
_MIN_WORD = 3
_COMMON = frozenset(
    ["null", "return", "this", "false", "true", "final", "val", "var", "new", "else", "try", "catch", "Log", "TAG"]
)


def repaired_files(reader: ChangeReader, change: Change) -> list[FileChange]:
    """The app's code; where the fix changes none, its other files; failing that, tests, scripts and the like."""
    if files := [file for file in change.code_files if file.added_code or file.deleted_code] or change.files:
        return files
    names = {file.path.rpartition("/")[2] for file in change.diff.listed if file.old_blob and file.new_blob}
    wanted = tuple(sorted(name for name in names if not name.endswith(_PROSE + BINARY_SUFFIXES)))[:_MAX_HUNKS]
    if not wanted:
        return []
    for file in read_only(reader.repo, [change.revision.span], wanted)[0]:
        kind: Kind = "kotlin" if file.path.endswith(".kt") else "java" if file.path.endswith(".java") else "gradle"
        if not file.unreadable and not matches(file.path, reader.exclude):
            files.append(FileChange(file, reader.source(file.old_blob, kind), reader.source(file.new_blob, kind)))
    return [file for file in files if not file.before.is_binary]


def clues_of(fix: Commit, files: list[FileChange], only_repairs: bool = False) -> Iterator[Start]:
    undo = Rewrite(reverse([FileDiff(f.path, f.old_path, f.before.blob, f.after.blob, f.hunks) for f in files]))
    hunks = list(islice(((file, hunk) for file in files if file.before.text for hunk in file.hunks), _MAX_HUNKS))
    hunks = [(file, hunk) for file, hunk in hunks if not _is_layout(hunk)]
    for file in dict.fromkeys(file for file, _ in hunks):
        own = {number: hunk for number, (each, hunk) in enumerate(hunks) if each is file}
        lines = [(*pair, n) for n, hunk in own.items() for pair in _roles(file, hunk, undo).items()]
        if not only_repairs and (file.added_code or file.deleted_code):
            repaired = {line for line, _, _ in lines}
            lines += [(line, role, min(own)) for line, role in lines_behind(file, repaired)]
            yield fix.parents[0], Place(file.old_path, 0), _watch(fix, file, own.values(), repaired, undo)
        for line, role, number in lines:
            place = Place(file.old_path, line)
            yield fix.parents[0], place, Clue(fix.hash, place, role, number)


def clues_in(fix: Commit, frames: Sequence[Located]) -> Iterator[Start]:
    """Of a trace, as the fix's parent resolves it."""
    for depth, frame in enumerate([frame for frame in frames if frame.lines][: _CALLERS + 1]):
        if frame.row is not None:
            place = Place(frame.path, frame.row)
            yield fix.parents[0], place, Clue(fix.hash, place, Role.CALL if depth else Role.CRASHED)


def _watch(fix: Commit, file: FileChange, hunks: Iterable[Hunk], repaired: set[int], undo: Rewrite) -> Watch:
    keys = (key_of(file.after.lines[line].encode()) for line in file.added_code)
    restored = frozenset(key for key in keys if len(key) >= _MIN_RESTORED) - undo.added_keys
    used = frozenset(names_of(file.before.lines[line].encode() for line in repaired))
    return Watch(fix.hash, tuple(hunk.old.start for hunk in hunks), undo.changed_names(file.old_path), used, restored)


def _roles(file: FileChange, hunk: Hunk, undo: Rewrite) -> dict[int, Role]:
    deleted = [line for line in file.deleted_code if line in hunk.old]
    added = [line for line in file.added_code if line in hunk.new]
    if added and not deleted:
        return dict.fromkeys(_guarded(file, hunk, added), Role.GUARDED)
    return {line: Role.WRAPPED if undo.counterpart(file.old_path, line) else Role.REWRITTEN for line in deleted}


def _is_layout(hunk: Hunk) -> bool:
    """Only spaces, line breaks and comments change."""
    old, new = ([token for line in hunk.lines(sign) for token in tokens_of(line)] for sign in (b"-", b"+"))
    return old == new


def _function_around(source: Source, hunk: Hunk) -> range | None:
    """The lines of the innermost one."""
    if not source.is_code:
        return None
    outer = [found for _, found in source.syntax.all_definitions if hunk.old.start in found.lines]
    inner = [found for each in outer for node in t.walk(each.body) for found in _declared_by(node)]
    spans = [range(t.line_of(found.name_at), found.lines.stop) for found in outer + inner if _runs(found)]
    return min((span for span in spans if hunk.old.start in span[1:]), key=len, default=None)


def _declared_by(node: t.Node) -> list[t.Definition]:
    declared = node.body if isinstance(node, t.New) else node.declared if isinstance(node, t.Declaration) else None
    return declared.definitions if isinstance(declared, t.ClassTree) else [declared] if declared else []


def _runs(definition: t.Definition) -> bool:
    return definition.member.parameters is not None or definition.end is not None


def _words(source: Source, line: int) -> set[str]:
    tokens = source.tokens[line] if source.is_code else tokens_of(source.bare_lines[line].encode())
    return {token for token in tokens if len(token) >= _MIN_WORD and token.isidentifier()}


def _guarded(file: FileChange, hunk: Hunk, added: list[int]) -> list[int]:
    """The first of the next few statements that uses a name from the inserted code, or else the very next."""
    if not (function := _function_around(file.before, hunk)):
        return []
    rest = range(hunk.old.start, min(function.stop, file.before.line_count))
    following = [line for line in rest if _words(file.before, line)][:_GUARDED_LINES]
    names = {name for line in added for name in _words(file.after, line)} - _COMMON
    return [line for line in following if names & _words(file.before, line)][:1] or following[:1]
