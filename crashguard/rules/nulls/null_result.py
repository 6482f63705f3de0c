from collections.abc import Iterator

from crashguard.code.flow.base import UNBOX
from crashguard.code.flow.use import CALL, FORCE, Use
from crashguard.code.flow.value import CLASS
from crashguard.findings.changed_code import Code
from crashguard.findings.context import Context
from crashguard.findings.lessons import Lessons
from crashguard.findings.rule import HINT, WARNING, Claim, Place, Rule, Severity
from crashguard.rules.nulls.shared import null_results as results
from crashguard.rules.nulls.shared.null_beliefs import FEW, belief_in, is_common, may_be_checked
from crashguard.rules.nulls.shared.null_changes import is_newly_null, newly_null
from crashguard.rules.nulls.shared.null_checks import is_contradicted
from crashguard.rules.nulls.shared.null_habits import habit_of, tell
from crashguard.rules.nulls.shared.null_holders import HOLDERS, why_empty
from crashguard.rules.nulls.shared.null_suspects import Suspect, is_forced, name_of, suspects
from crashguard.rules.nulls.shared.taught import taught_nulls
from crashguard.rules.nulls.shared.unsure_keys import unsure_key
from crashguard.rules.shared.surroundings import running_scope
from crashguard.symbols import Member

_WHEN = {
    results.FAILURE: "returns null when it catches an exception",
    results.MISS: "returns null when it finds nothing",
    results.CASE: "can return null",
    results.CLEARED: "returns a field that is set to null",
    results.DECLARED: "is declared to return null",
}


def find(code: Code) -> Iterator[Claim]:
    seen = set()
    for suspect in suspects(code):
        call = suspect.root.origin
        member = call and call.member
        if not call or (member and member.key and call.kind != CALL and "computed" not in member.modifiers):
            continue
        if (place := (call.name, running_scope(suspect.use))) in seen:
            continue
        found = _of_own(code, suspect, call, member) if member and member.key else _of_library(code, suspect, call)
        if found and suspect.throws():
            seen.add(place)
            if not is_contradicted(code, suspect):
                yield suspect.use, *found


def _of_own(code: Code, suspect: Suspect, call: Use, member: Member) -> tuple[str, Severity] | None:
    if call.rivals:
        return None
    reason, name = results.why_null(code, member), name_of(call.result)
    if reason is None or (code.is_kotlin and member.type is None and not is_forced(suspect.use)):
        if member.type is None:
            return _forced(suspect, call)
        if habit := habit_of(code, suspect):
            return f"{name} is used unchecked, though {tell(habit)}", HINT
        if suspect.use.name == UNBOX and not call.arguments and not call.is_on_this:
            return f"The boxed result of {name} is unboxed unchecked", HINT
        return _doubted(code, call, FEW)
    if not suspect.throws() or is_contradicted(code, suspect):
        return None
    detail, is_open = f"{name} {_WHEN[reason.kind]} (`{reason.place}`)", not _was_asked(suspect, call)
    if is_open and reason.kind != results.CLEARED and (key := unsure_key(code, call)):
        return f"{detail}, and is asked about {key}", WARNING
    if is_open and reason.is_ordinary and (reason.kind != results.FAILURE or _has_variable_argument(call)):
        return detail, WARNING
    # Null for a position or a kind that does not exist is a precaution, and callers have one that does.
    is_for_position = reason.kind == results.CASE and any(each.type_name == "int" for each in call.arguments[:1])
    is_new = is_newly_null(code, member)
    # A caller that insists on a value has seen that there may be none, and knows better.
    is_overlooked = is_new and is_open and not is_for_position and not is_forced(suspect.use)
    # The author sees the callers in the same file, and a search is mostly for a key that exists.
    is_far = reason.path != code.path and reason.kind not in (results.DECLARED, results.MISS)
    if is_overlooked and is_far and not reason.is_defence:
        return detail, WARNING
    if habit := habit_of(code, suspect, is_new):
        return f"{detail}, and {tell(habit)}", WARNING if is_overlooked else HINT
    if is_for_position and not is_new:
        return None
    if reason.kind in (results.CLEARED, results.CASE) and belief_in(code, call).trusts > FEW:
        return None
    return detail, HINT


def _has_variable_argument(call: Use) -> bool:
    return any(argument.constant is None for argument in call.arguments)


def _of_library(code: Code, suspect: Suspect, call: Use) -> tuple[str, Severity] | None:
    if call.name in ("getValue", "value") and call.is_on(*HOLDERS) and (why := why_empty(call)):
        return f"The value of {name_of(call.receiver or call.result)} starts as null, {why}", WARNING
    return _doubted(code, call, 1) or (_forced(suspect, call) if call.member is None and call.explicit else None)


def _forced(suspect: Suspect, call: Use) -> tuple[str, Severity] | None:
    return (f"{name_of(call.result)} is forced with `!!`", HINT) if suspect.use.kind == FORCE else None


def _doubted(code: Code, call: Use, most: int) -> tuple[str, Severity] | None:
    belief = (
        belief_in(code, call, most)
        if may_be_checked(code.context.app.source(code.path), call.name) and not is_common(code, call)
        else None
    )
    if belief and belief.checks and belief.trusts <= min(most, len(belief.checks) + 1):
        where = f"this file checks it for null elsewhere (`{belief.lines}`)"
        return f"{name_of(call.result)} is used unchecked, though {where}", HINT
    return None


def _was_asked(suspect: Suspect, call: Use) -> bool:
    """An earlier condition about the same object or key, such as `has(key)`, may rule null out."""
    keys = {value.key for value in call.inputs if value.form not in ("literal", CLASS)}
    asked = (value.origin for value in suspect.use.tested() if value.origin and value.origin.order < call.order)
    return any(use.kind == CALL and any(value.key in keys for value in use.inputs) for use in asked)


def _broken(context: Context) -> Iterator[tuple[str, Place]]:
    for member, place in newly_null(context):
        if member.parameters is not None or "computed" in member.modifiers:
            yield member.name, place


def _taught(code: Code, lessons: Lessons) -> Iterator[Claim]:
    for suspect, call, lesson, detail in taught_nulls(code, lessons):
        if call.member and call.member.key and call.kind == CALL:
            yield lesson.claim(suspect.use, detail, HINT if _was_asked(suspect, call) else WARNING)


RULE = Rule(
    name="null-result",
    severity="warning",
    exception="NullPointerException",
    about="A function can return null, and its result is used unchecked or forced with `!!`. It is a warning where"
    " the function is asked about input or a stored key, or fails on bad input, and for a LiveData or state flow that"
    " has no value yet. A change that makes a function return null is also checked against the callers that it does"
    " not touch.",
    cure="Check the result for null.",
    in_code=find,
    taught=_taught,
    breaks=_broken,
)
