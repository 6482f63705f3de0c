"""Which lines a fix points at."""

from collections.abc import Iterator
from itertools import islice

from crashguard.code.syntax import tree as t
from crashguard.git.commits import Commit
from crashguard.git.diff import FileDiff, Hunk, read_only
from crashguard.history.lines import key_of, tokens_of
from crashguard.history.rewrite import Place, Rewrite, reverse
from crashguard.project.layout import Kind
from crashguard.source.change import Change, ChangeReader, FileChange
from crashguard.source.file import Source
from crashguard.source.paths import BINARY_SUFFIXES, matches
from crashguard.training.szz.trace import Clue, Watch

# How strongly a line is suspected.
REWRITTEN, GUARDED, NEAR = 1.0, 0.6, 0.3
_MAX_HUNKS = 200
_PROSE = (".md", ".txt", ".rst", ".adoc", ".html", ".po")
_GUARDED_LINES = 3
_NEAR_LINES = 12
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


def clues_of(fix: Commit, files: list[FileChange], only_repairs: bool = False) -> Iterator[Clue | Watch]:
    undo = Rewrite(reverse([FileDiff(f.path, f.old_path, f.before.blob, f.after.blob, f.hunks) for f in files]))
    files = [file for file in files if file.before.text]
    hunks = list(islice(((file, hunk) for file in files for hunk in file.hunks), _MAX_HUNKS))
    hunks = [(file, hunk) for file, hunk in hunks if not _is_layout(hunk)]
    for file in () if only_repairs else dict.fromkeys(file for file, _ in hunks):
        keys = (key_of(file.after.lines[line].encode()) for line in file.added_code)
        restored = frozenset(key for key in keys if len(key) >= _MIN_RESTORED) - undo.added_keys
        if file.added_code or file.deleted_code:
            yield Watch(fix, Place(file.old_path, 0), undo.changed_names(file.old_path), restored)
    for number, (file, hunk) in enumerate(hunks):
        deleted = [line for line in file.deleted_code if line in hunk.old]
        added = [line for line in file.added_code if line in hunk.new]
        weights: dict[int, float] = {}
        if (deleted or added) and not only_repairs:
            weights |= dict.fromkeys(_near(file, hunk), NEAR)
        if added and not deleted:
            weights |= dict.fromkeys(_guarded(file, hunk, added), GUARDED)
        # Lines that are still there have been wrapped in a check or a try, or put in another order.
        weights |= {line: GUARDED if undo.counterpart(file.old_path, line) else REWRITTEN for line in deleted}
        yield from (Clue(fix, Place(file.old_path, line), weight, number) for line, weight in weights.items())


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


def _near(file: FileChange, hunk: Hunk) -> list[int]:
    function = _function_around(file.before, hunk)
    within, reach = (function, _NEAR_LINES) if function else (range(file.before.line_count), 2)
    lines = range(max(within.start, hunk.old.start - reach), min(file.before.line_count, hunk.old.stop + reach))
    return [line for line in lines if line in within and (words := _words(file.before, line)) and "import" not in words]
