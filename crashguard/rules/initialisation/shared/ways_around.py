"""How a read of a field can be reached without a write that stands before it."""

from crashguard.code.flow.scope import Scope
from crashguard.code.flow.use import Use
from crashguard.code.flow.value import PARAMETER
from crashguard.rules.shared import stages
from crashguard.rules.shared.branching import branches, deciding, returns_before
from crashguard.rules.shared.life import (
    Life,
    Moment,
)
from crashguard.rules.shared.lifecycle import ACTIVITY, FRAGMENTS
from crashguard.rules.shared.surroundings import method_name, neighbours, running_scope
from crashguard.symbols import Member

FINISHED, FIRST_START, ONE_PATH = "finished", "first start", "one path"
# Their answers are known in a lifecycle method on a device. The type is of the container that `onCreateView` is given.
_PRESENT = {"getContext", "getActivity", "getView", "getArguments", "isAdded", "isInEditMode", "android.view.ViewGroup"}
_FINISHES = ("finish", "finishAffinity", "finishAndRemoveTask", "stopSelf")


def share_loop(write: Moment, read: Moment) -> bool:
    loops = {scope for use in read.path for scope in use.scope if scope.kind == "loop"}
    return any(scope in loops for use in write.path for scope in use.scope)


def way_around(life: Life, field: Member, write: Moment, read: Moment, writes: list[Moment]) -> str:
    """How the read can be reached around a write that comes before it."""
    shared = {scope for use in read.path for scope in use.scope}
    rivals = {scope for other in writes if other is not write for use in other.path for scope in branches(use)}
    conditions, functions = [], []
    for use in write.path:
        own = [scope for scope in branches(use) if scope not in shared]
        exits = [] if running_scope(use) in shared and not read.wait else returns_before(use)
        ways = [*own, *(scope for jump in exits for scope in branches(jump)[:1])]
        if any(a.at is b.at and a is not b for a in own for b in rivals) or any(
            scope in rivals for scope in ways if scope not in own
        ):
            continue  # the other way sets it too
        if own and not exits and all(_others_leave(scope, use, running_scope(use) in shared) for scope in own):
            continue
        if own or exits:
            conditions += [(use, value) for each in deciding(use) for value in each.ingredients()]
            functions.append(use)
    if not functions or any(value.origin and value.origin.name == field.name for _, value in conditions):
        return ""
    if any(value.key.startswith(f"{life.owner}@") and value.key.endswith(f".{field.name}") for _, value in conditions):
        return ""
    asked = {value.origin.name for _, value in conditions if value.origin}
    asked |= {value.type_name for _, value in conditions if value.form == PARAMETER}
    if asked and asked <= _PRESENT:
        return ""
    if any(_finishes(life, each) for use in write.path for each in neighbours(use) if branches(each)):
        return FINISHED if write.stage.rank == stages.CREATED else ONE_PATH
    saved = (use.is_null(v) for use, v in conditions if v.form == PARAMETER and v.type_name == "android.os.Bundle")
    is_screen = life.program.is_a(life.owner, ACTIVITY, *FRAGMENTS)
    return FIRST_START if is_screen and any(saved) else ONE_PATH


def _finishes(life: Life, call: Use) -> bool:
    """At once, or through a method of the class."""
    if call.name in _FINISHES or not (call.is_on_this and call.member and call.member.key):
        return call.name in _FINISHES
    return any(method_name(use) == call.name for name in _FINISHES for use in life.uses_named(name))


def _others_leave(branch: Scope, write: Use, return_counts: bool) -> bool:
    """Whether what is done instead of a branch, or when a `try` fails, ends in a throw."""
    for use in neighbours(write):
        is_exit = use.name == "throw" or (use.name == "return" and return_counts)
        if is_exit or (use.member and use.member.type and use.member.type.name == "kotlin.Nothing"):
            other = use.scope
            if (
                other is not branch
                and other.parent is branch.parent
                and (other.at is branch.at or (branch.catches and other.kind == "catch"))
            ):
                return True
    return False
