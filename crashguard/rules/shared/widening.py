"""More of a file than a change touches, for faults whose cause lies in one function and whose throw in another.

Both sides of the change get the same, so what was wrong before stays quiet.
"""

from collections.abc import Sequence
from itertools import pairwise

from crashguard.code.flow.use import Use
from crashguard.findings.changed_code import Code, select
from crashguard.findings.context import remembered
from crashguard.source.change import FileChange


@remembered
def change_of(code: Code) -> FileChange | None:
    context = code.context
    return next((file for file in context.change.code_files if context.side(file)[0] == code.path), None)


def is_changed(code: Code, use: Use) -> bool:
    """Whether the change touches one of its lines, on this side."""
    file, span = change_of(code), use.at.range()
    if not file:
        return True
    places = (hunk.new if code.context.after else hunk.old for hunk in file.hunks)
    last = max([span.end.line, *(each.origin.line for each in use.arguments if each.origin)]) + 1
    return any(place.start <= last and place.stop > span.start.line for place in places)


def whole_if_changed(code: Code, *words: str) -> Code:
    """The whole file, if a changed line of it has one of the words."""
    file = change_of(code)
    if not file or not file.before.text:
        return code
    lines = [*(file.before.lines[line] for line in file.deleted), *(file.after.lines[line] for line in file.added)]
    return _whole(code) if any(word in line for word in words for line in lines) else code


@remembered
def _whole(code: Code) -> Code:
    return Code(code.context, code.path)


def with_readers(code: Code) -> Code:
    """With the functions that name a field whose assignment the change deletes, stops calling or may now skip."""
    file = change_of(code)
    if not file or (chosen := select(code.context, file)) is None or not (names := _less_surely_set(file)):
        return code
    now, listed = file.after.tokens, file.after.syntax.all_definitions
    naming = [(owner, d.member) for owner, d in listed if any(not names.isdisjoint(now[line]) for line in d.lines)]
    accessors = {member.name for _, member in naming if member.parameters is None} - names
    naming += [(owner, d.member) for owner, d in listed if any(not accessors.isdisjoint(now[line]) for line in d.lines)]
    return Code(code.context, code.path, chosen | {(owner, member.name) for owner, member in naming})


def _less_surely_set(file: FileChange) -> set[str]:
    before, after = file.before.tokens, file.after.tokens
    lost, returns = set[tuple[str, str]](), []
    for hunk in file.hunks:
        added = {word for line in hunk.new for word in after[line]}
        kept = set() if "if" in added or "->" in added else _pairs(after, hunk.new)
        lost |= _pairs(before, hunk.old) - kept
        returns += [hunk.old.start] if "return" in added else []
    if not lost and not returns:
        return set()
    fields = set()
    for _, definition in file.before.syntax.all_definitions:
        member, lines = definition.member, definition.lines
        if member.parameters is None:
            fields.add(member.name)
        elif (member.name, "(") in lost:
            lost |= {pair for pair in _pairs(before, lines) if pair[1] == "="}
        elif member.name.startswith("on") and (start := next((each for each in returns if each in lines), None)):
            lost |= {pair for pair in _pairs(before, range(start, lines.stop)) if pair[1] == "="}
    return {name for name in fields if (name, "=") in lost}


def _pairs(tokens: Sequence[Sequence[str]], lines: range) -> set[tuple[str, str]]:
    """The words that are assigned or called."""
    return {pair for line in lines for pair in pairwise(tokens[line]) if pair[1] in ("=", "(")}
