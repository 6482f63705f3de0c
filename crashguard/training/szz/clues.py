"""Which lines a fix points at."""

import re
from collections.abc import Iterator
from itertools import islice

from crashguard.git.commits import Commit
from crashguard.git.diff import FileDiff, Hunk, read_only
from crashguard.project.layout import Kind
from crashguard.source.change import Change, ChangeReader, FileChange
from crashguard.source.paths import BINARY_SUFFIXES, matches
from crashguard.source.scope import Scope
from crashguard.training.szz.rewrite import Place, Rewrite, key_of, reverse
from crashguard.training.szz.trace import Clue, Watch

# How strongly a line is suspected.
REWRITTEN, GUARDED, NEAR = 1.0, 0.6, 0.3
_MAX_HUNKS = 200
_PROSE = (".md", ".txt", ".rst", ".adoc", ".html", ".po")
_GUARDED_LINES = 3
_NEAR_LINES = 12
_MIN_RESTORED = 12  # characters
_LAYOUT = re.compile(rb'(?<![:"])//.*|\s+')
_WORD = re.compile(r"[A-Za-z_]\w{2,}")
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
    old, new = (_LAYOUT.sub(b"", b"\n".join(hunk.lines(sign))) for sign in (b"-", b"+"))
    return old == new


def _function_around(file: FileChange, hunk: Hunk) -> Scope | None:
    place = file.before.offsets[hunk.old.start]
    return next((s for s in file.before.scopes_at(place) if s.kind == "function" and s.start < place), None)


def _guarded(file: FileChange, hunk: Hunk, added: list[int]) -> list[int]:
    """The first of the next few statements that uses a name from the inserted code, or else the very next."""
    before = file.before
    if not (function := _function_around(file, hunk)):
        return []
    rest = range(hunk.old.start, before.line_at(function.end) + 1)
    following = [line for line in rest if _WORD.search(before.code_lines[line])][:_GUARDED_LINES]
    names = set(_WORD.findall(" ".join(file.after.code_lines[line] for line in added))) - _COMMON
    return [line for line in following if names & set(_WORD.findall(before.code_lines[line]))][:1] or following[:1]


def _near(file: FileChange, hunk: Hunk) -> list[int]:
    before, first, last, reach = file.before, 0, file.before.line_count - 1, 2
    if function := _function_around(file, hunk):
        first, last, reach = before.line_at(function.start), min(last, before.line_at(function.end)), _NEAR_LINES
    lines = range(max(first, hunk.old.start - reach), min(last + 1, hunk.old.stop + reach))
    return [line for line in lines if _WORD.search(text := before.code_lines[line]) and not text.startswith("import ")]
