"""The members that a change makes able to give null."""

from collections.abc import Iterator

from crashguard.findings.changed_code import Code
from crashguard.findings.context import Context, remembered
from crashguard.findings.rule import Place
from crashguard.rules.nulls.shared.null_results import DECLARED, may_be_null, why_null
from crashguard.source.change import FileChange
from crashguard.symbols import Member

_TELLING = frozenset(["null", "Nullable", "?"])


@remembered
def newly_null(context: Context) -> list[tuple[Member, Place]]:
    """Each with the added line that does it. A new member has no old users, so it is left out."""
    files = (file for file in context.change.code_files if file.before.text and file.before.is_code and file.after.text)
    return [found for file in files for found in _in_file(context, file)]


def is_newly_null(code: Code, member: Member) -> bool:
    """An annotation in Java changes nothing that runs, so it does not count."""
    if all((each.owner, each.name) != (member.owner, member.name) for each, _ in newly_null(code.context.latest)):
        return False
    reason = why_null(code, member)
    return reason is not None and (reason.kind != DECLARED or reason.path.endswith(".kt"))


def _in_file(context: Context, file: FileChange) -> Iterator[tuple[Member, Place]]:
    tokens = file.after.tokens
    if not (rows := [row for row in file.added if not _TELLING.isdisjoint(tokens[row])]):
        return
    after, before = Code(context, file.path, set()), None
    for index, owner, definition in after.flow.syntax.touched_by([range(row, row + 1) for row in rows]):
        member = after.program.member_at(after.flow.names, index)
        if not may_be_null(member):
            continue
        before = before or Code(context.earlier, file.old_path, set())
        places = (row[-1] for row in before.flow.names.summary.members(owner).get(member.name, ()) if row[-1] >= 0)
        old = [before.program.member_at(before.flow.names, place) for place in places]
        old = [each for each in old if len(each.parameters or ()) == len(member.parameters or ())]
        if old and not any(why_null(before, each) for each in old) and (reason := why_null(after, member)):
            own = [row for row in rows if row in definition.lines]
            is_own = reason.kind != DECLARED and reason.path == file.path and reason.line in own
            yield member, (file.path, reason.line if is_own else own[0])
