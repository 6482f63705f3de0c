"""Words for how each line can throw, and where it runs: what the flow knows, though it is too weak to report."""

from collections.abc import Iterator, Sequence, Set

from crashguard.code.flow import circumstances, timing
from crashguard.code.flow.base import DIVIDE, NEED
from crashguard.code.flow.definitions import Function
from crashguard.code.flow.scope import Scope
from crashguard.code.flow.use import CALL, CAST, FORCE, ITERATE, JUMP, READ, Use
from crashguard.code.flow.value import CLASS, Value
from crashguard.code.names.summary import NEAR_NULL

# From the most harmless line to the least; a line is as harmful as the worst thing that it does.
NOTHING, CAUGHT, GUARDED, OPEN = DEGREES = ("throws:nothing", "throws:caught", "throws:guarded", "throws:open")
_BROAD = ("java.lang.RuntimeException", "java.lang.Exception", "java.lang.Throwable")


def describe(functions: Sequence[Function], wanted: Set[int]) -> dict[int, list[str]]:
    """By line, with its degree first."""
    degrees: dict[int, int] = {}
    words: dict[int, list[str]] = {}
    settings: dict[Scope, list[str]] = {}
    for use in (use for function in functions for use in function.uses):
        if (line := use.line) in wanted:
            if use.scope not in settings:
                settings[use.scope] = list(_setting(use))
            setting = settings[use.scope]
            degree = _degree(use)
            degree = CAUGHT if degree != NOTHING and "runs:caught" in setting else degree
            degrees[line] = max(degrees.get(line, 0), DEGREES.index(degree))
            found = words.setdefault(line, [])
            found += (*setting, *_of_use(use), *(f"{word}:{subject}" for word in setting if (subject := _subject(use))))
    return {line: [DEGREES[degrees.get(line, 0)], *dict.fromkeys(words.get(line, ()))] for line in wanted}


def _setting(use: Use) -> Iterator[str]:
    """As far as the function itself shows it, since its callers would cost their flow."""
    for scope in use.scope:
        if any(caught in _BROAD for caught in scope.catches):
            yield "runs:caught"
        if scope.kind in ("lambda", "object", "function") and (known := circumstances.timing_of(use, scope)):
            yield from ["runs:later"] * known.later + ["runs:background"] * (known.thread == timing.BACKGROUND)
            return
        if scope.member or (scope.kind == "lambda" and not scope.inline):
            return


def _degree(use: Use) -> str:
    receiver = use.receiver
    if use.kind == JUMP:
        return OPEN if use.name == "throw" else NOTHING
    if use.kind in (FORCE, CAST, ITERATE, NEED, DIVIDE) or (use.member and "lateinit" in use.member.modifiers):
        return OPEN
    is_checked = use.safe or bool(receiver and receiver.null is None and use.state.is_null(receiver) is False)
    if use.kind == CALL:
        return GUARDED if is_checked and not use.arguments and not (use.member and use.member.throws) else OPEN
    if use.member and use.member.modifiers & {"computed", "delegated"}:
        return OPEN
    if receiver is None or receiver.form == CLASS or receiver.null is False or not use.explicit:
        return NOTHING
    return GUARDED if is_checked else OPEN


def _subject(use: Use) -> str:
    if use.kind == CALL and use.member and not use.member.key:
        return use.member.owner.rpartition(".")[2]
    return "field" if use.kind == READ and use.is_on_this else ""


def _of_use(use: Use) -> Iterator[str]:
    if use.kind in (FORCE, CAST, ITERATE, NEED) and use.receiver:
        yield f"{use.kind}:{_source(use.receiver)}"
    elif use.kind == DIVIDE and use.arguments[1].form != "literal":
        yield f"divisor:{_source(use.arguments[1])}"
    elif use.kind == READ and use.member and "lateinit" in use.member.modifiers:
        yield "reads:lateinit"
    elif use.kind == CALL and use.member and use.member.key:
        yield from (f"callee:{mark}" for mark in ("suspend", "abstract") if mark in use.member.modifiers)
    for value in use.inputs:
        if use.state.is_null(value) is not False and _may_be_null(value):
            yield "doubt:argument" if value is not use.receiver else "doubt:safe" if use.safe else "doubt:receiver"


def _may_be_null(value: Value) -> bool:
    member = value.origin.member if value.origin else None
    if (member and NEAR_NULL in member.modifiers) or (value.type and value.type.nullable):
        return True
    return value.form == "either" and any(each.null for each in value.operands)


def _source(value: Value) -> str:
    made = value.origin
    if made is None:
        return value.form
    return made.name if made.member and not made.member.key else f"own {made.kind}"
