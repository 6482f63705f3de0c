"""Old functions that nothing calls, such as a raised targetSdk meets in any class of helpers."""

from crashguard.code.flow.use import Use
from crashguard.code.syntax.tree import CONSTRUCTOR, INITIALISER, SETTER
from crashguard.findings.changed_code import Code, users_of
from crashguard.findings.rule import ERROR, HINT, Severity
from crashguard.rules.shared.widening import change_of, is_changed


def tier_of(code: Code, call: Use) -> Severity:
    """A function that the change writes is about to be called."""
    member = [scope.member for scope in call.scope if scope.member][-1]
    if (change_of(code) and is_changed(code, call)) or member.parameters is None or member.annotations:
        return ERROR
    if member.name in (CONSTRUCTOR, INITIALISER, SETTER) or len(code.program.members(member.owner, member.name)) > 1:
        return ERROR
    if "override" in member.modifiers or not code.program.is_known(member.owner):
        return ERROR
    users = list(users_of(code.context, member.name))  # none if the name is too common
    return HINT if users and not any(any(each.named(member.name)) for each, _ in users) else ERROR
