"""Where an exception goes once it has left its file. It searches the app, so ask it last."""

from collections.abc import Iterator
from itertools import islice

from crashguard.code.flow.use import CALL, Use
from crashguard.findings.changed_code import users_of
from crashguard.findings.context import Context
from crashguard.rules.shared.fates import LEAVES, fate_of
from crashguard.symbols import Member

_MAX_FILES = 2  # on one way
_MAX_CALLERS = 3


def outcome_in_app(context: Context, use: Use, exception: str, depth: int = 0) -> int:
    """The gravest on the ways through its callers."""
    fate = fate_of(use, exception)
    member = fate.place.member if fate.place and fate.outcome == LEAVES else None
    if not member or depth >= _MAX_FILES or member.parameters is None or "private" in member.modifiers:
        return fate.outcome
    calls = islice(far_calls(context, use, member), _MAX_CALLERS)
    return max((outcome_in_app(context, call, exception, depth + 1) for call in calls), default=LEAVES)


def far_calls(context: Context, use: Use, member: Member) -> Iterator[Use]:
    """Of one of the functions in the use's file, from other files."""
    for code, _ in users_of(context, member.name) if not member.name.startswith("<") else ():
        for call in code.named(member.name) if code.path != use.file.path else ():
            called = call.member if call.kind == CALL else None
            if (
                called
                and called.key
                and (called.owner == member.owner or code.program.is_a(member.owner, called.owner))
            ):
                yield call
