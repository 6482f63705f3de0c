"""Whether one use surely comes before another, and whether an object meets a use more than once."""

from crashguard.code.flow.scope import Scope
from crashguard.code.flow.use import CALL, READ, Use
from crashguard.code.flow.value import Value
from crashguard.code.syntax.tree import CONSTRUCTOR, INITIALISER
from crashguard.rules.shared.bounds import identity
from crashguard.rules.shared.lifecycle import is_listener
from crashguard.rules.shared.surroundings import entries, method_name, running_scope

_ONCE = (CONSTRUCTOR, INITIALISER, "onCreate")
_AGAIN = ("onStart", "onResume", "onClick", "onOptionsItemSelected", "onStartCommand", "onRefresh", "onNewIntent")


def _branch(use: Use) -> Scope:
    """The nearest scope that need not run when the code around it does."""
    for scope in use.scope:
        is_plain = scope.inline and scope.name in ("apply", "also", "run", "with", "let", "use")
        if not is_plain and scope.kind not in ("try", "statement"):
            return scope
    return use.scope


def precedes(first: Use, later: Use) -> bool:
    is_handler = any(scope.kind == "catch" and scope not in first.scope for scope in later.scope)
    if first.order >= later.order or running_scope(first) is not running_scope(later) or is_handler:
        return False
    return _branch(first) in later.scope and not any(first in scope.calls for scope in later.scope)


def is_same(one: Value, other: Value) -> bool:
    """Equal calls have one key, but only a getter gives the same object again."""
    made = one.origin
    is_new = made and made.kind == CALL and not made.name.startswith(("get", "body"))
    return identity(one) == identity(other) and (not is_new or made is other.origin)


def is_made_once(subject: Value) -> bool:
    """Whether it is a field that keeps one object for as long as its owner lives."""
    read = subject.origin
    field = read.member if read and read.kind == READ and read.is_on_this else None
    if (
        not read
        or not field
        or read.file.program.file_of(field) is not read.file.names
        or "computed" in field.modifiers
    ):
        return False
    writes, start = read.file.writes(field), read.file.analysis.result_of(field)
    is_given = bool(writes) or bool(start and not start.null)
    return is_given and all(method_name(write) in _ONCE for write in writes)


def repetition(use: Use, subject: Value) -> str:
    """What runs the use again for the same object, where no condition can keep it from that."""
    made, loop = subject.origin, use.scope.nearest("loop")
    if (
        loop
        and made
        and made.kind != READ
        and loop not in made.scope
        and _branch(use) is loop
        and made.name in (CONSTRUCTOR, "inflate", "beginTransaction", "newCall")
    ):
        return (
            ""
            if any(each.scope.nearest("loop") is loop for each in subject.uses if each.name.startswith("remove"))
            else "the loop"
        )
    if not is_made_once(subject):
        return ""
    for entry in entries(use):
        scope = running_scope(entry)
        if _branch(entry) is not scope or any(condition.form != "==" for condition in entry.conditions()):
            return ""
        if method_name(entry) in _AGAIN or (scope.kind == "lambda" and is_listener(scope) and "Click" in scope.name):
            return f"`{scope.name}`"
    return ""
