"""Where a result that may be null is first used as if it were not."""

from collections.abc import Iterator

from crashguard.code.flow.use import CALL, Use
from crashguard.code.flow.value import EITHER, Value
from crashguard.findings.changed_code import Code

NULL_POINTER = "java.lang.NullPointerException"
_MAX_STEPS = 30


def dereferenced(code: Code, sources: list[Use]) -> Iterator[tuple[Use, Use]]:
    """Those of these calls and reads whose null would throw, each with the first use at which it does."""
    pending = set(sources)
    for use in code.uses if pending else ():
        if use.receiver and use.receiver.null is not False:
            for source in _sources(use, use.receiver):
                if source in pending and _throws(use, use.receiver):
                    pending.remove(source)
                    if not use.is_caught(NULL_POINTER):
                        yield source, use


def _throws(use: Use, receiver: Value) -> bool:
    extended = use.member.receiver if use.member else None
    if extended and extended.nullable is False and "." in extended.name:  # not a type variable, as that of `let` is
        return use.kind == CALL and not use.safe and use.is_null(receiver) is not False
    return use.dereferences(receiver)


def _sources(use: Use, receiver: Value) -> Iterator[Use]:
    """The uses whose null would arrive as this value."""
    pending = [receiver]
    for _ in range(_MAX_STEPS):
        if not pending:
            return
        value = pending.pop()
        if value.null is False or (value is not receiver and use.is_null(value) is False):
            continue
        if value.origin:
            yield value.origin
            pending += [value.origin.receiver] if value.origin.safe and value.origin.receiver else []
        elif value.form == EITHER:
            # What held in each branch is forgotten where they meet, so one that was tested may have been replaced.
            tested = {each.key for each in use.tested()}
            pending += [each for each in value.operands if each.key not in tested]
        elif value.form in ("?.", "as?", "?:"):
            pending.append(value.operands[value.form == "?:"])
