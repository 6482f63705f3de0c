"""The conditions that ask whether a value is null: in any spelling, or through a helper."""

from collections.abc import Iterator

from crashguard.code.flow.use import CALL, READ, Use
from crashguard.code.flow.value import Value
from crashguard.code.syntax.tree import UNKNOWN
from crashguard.rules.shared.bodies import body_of

CHECKING = ("isNullOrEmpty", "isNullOrBlank", "orEmpty")
_STATIC_CHECKS = ("isEmpty", "isNull", "nonNull")
_CHECKERS = ("android.text.TextUtils", "java.util.Objects")
_NO_OBJECTS = ("boolean", "java.lang.Boolean", UNKNOWN.name)
_LOGIC = ("!", "&&", "||", "&", "|")


def checked_by(condition: Value) -> Iterator[Value]:
    """The values that a condition compares with null."""
    operands, use = condition.operands, condition.origin
    if condition.form in _LOGIC:
        for operand in operands:
            yield from checked_by(operand)
    elif condition.form in ("==", "!=") and len(operands) == 2:
        yield from (a for a, b in (operands, operands[::-1]) if b.null and b.form == "literal" and a.form != "literal")
    elif use and (use.name in CHECKING or (use.name in _STATIC_CHECKS and use.is_on(*_CHECKERS))):
        yield from use.arguments[:1] or use.inputs[:1]
    elif condition.type and condition.type.name not in _NO_OBJECTS:  # it stands before `?:`
        yield condition


def is_vouched_for(use: Use, value: Value) -> bool:
    """Whether a condition before it has left the test to a helper, as `isBlank(text)` and `item.hasMedia()` do."""
    if use.is_null(value):
        return False
    keys = {each.key for each in value.alternatives()}
    holder = value.origin and value.origin.receiver
    for answer in use.tested():
        helper = answer.origin
        if answer.form == "?:" and answer.operands[1].form == "literal":  # as in `(items?.size ?: 0) > 0`
            asked = answer.operands[0].origin
            if asked and asked.safe and asked.receiver and asked.receiver.key in keys:
                return True
        if not helper or answer.key in keys or answer.type_name not in ("boolean", ""):
            continue
        member = helper.member
        if member and not member.key:
            continue  # the flow knows the platform's
        taken = helper.inputs if member and member.receiver else helper.arguments
        is_given = any(each.key in keys for given in taken for each in given.alternatives())
        if is_given and (member or any(each is answer for each in _answers(use))):
            return True
        if holder and helper.receiver and helper.receiver.key == holder.key and _checks_member(helper, value):
            return True
    return False


def _answers(use: Use) -> Iterator[Value]:
    """A library's function of unknown type is a test if a condition takes its result as it is."""
    pending = list(use.conditions())
    while pending:
        yield (condition := pending.pop())
        pending += condition.operands if condition.form in _LOGIC else ()


def _checks_member(helper: Use, value: Value) -> bool:
    analysis, source = helper.file.analysis, value.origin
    body = body_of(analysis, helper.member) if helper.result.type_name == "boolean" else None
    if not body or not source or not source.member:
        return False
    returned = analysis.result_of(source.member) if source.kind == CALL and source.member.key else None
    field = returned.origin.name if returned and returned.origin and returned.origin.kind == READ else source.name
    conditions = (*body.result.alternatives(), *(each for use in body.uses[-1:] for each in use.conditions()))
    return any(v.origin and v.origin.name in (source.name, field) for each in conditions for v in checked_by(each))
