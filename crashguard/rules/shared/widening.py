"""More of a file than a change touches, for faults whose cause lies in one function and whose throw in another.

Both sides of the change get the same, so what was wrong before stays quiet.
"""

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
    has_word = file and file.before.text and any(word in file.changed_text for word in words)
    return _whole(code) if has_word else code


@remembered
def _whole(code: Code) -> Code:
    return Code(code.context, code.path)


def with_readers(code: Code) -> Code:
    """With the functions that name a field whose assignment the change deletes, stops calling or may now skip."""
    file = change_of(code)
    if not file or (chosen := select(code.context, file)) is None:
        return code
    tokens, deleted = file.before.tokens, file.deleted_code
    lines, called = set(deleted), {word for line in deleted for word, after in pairwise(tokens[line]) if after == "("}
    adds_way = any(word in ("return", "if") for line in file.added_code for word in file.after.tokens[line])
    fields = set()
    for owner, definition in file.before.syntax.all_definitions:
        member = definition.member
        if member.parameters is None:
            fields.add(member.name)
        elif member.name in called or (adds_way and (owner, member.name) in chosen and member.name.startswith("on")):
            lines.update(definition.lines)
    names = fields.intersection(word for line in lines for word, after in pairwise(tokens[line]) if after == "=")
    if not names:
        return code
    now = file.after.tokens
    listed = file.after.syntax.all_definitions
    names |= {
        d.member.name
        for _, d in listed
        if d.member.parameters is None and any(names.intersection(now[line]) for line in d.lines)
    }
    readers = {(o, d.member.name) for o, d in listed if any(names.intersection(now[line]) for line in d.lines)}
    return Code(code.context, code.path, chosen | readers)
