"""Which call a fix's new catch is for. Where that cannot be told, the catch teaches nothing."""

import re
from collections import Counter
from collections.abc import Iterator

from crashguard.code.flow.fates import takes
from crashguard.code.flow.scope import Scope
from crashguard.code.flow.use import CALL, Use
from crashguard.findings.changed_code import Code
from crashguard.findings.lessons import THROWS, Lesson, symbol_of
from crashguard.rules.shared.bodies import body_of
from crashguard.rules.shared.failures import failures_of
from crashguard.rules.shared.throwers import ANY, RUNTIME
from crashguard.symbols import PRIMITIVES

_BROAD = (ANY, RUNTIME, "java.lang.Throwable")
_INTENT = "android.content.Intent"
_OF_NO_CALL = ("NullPointerException", "CancellationException", "ClassCastException")  # an operator throws them
_HARMLESS = (
    *("java.lang.CharSequence", "java.lang.Iterable", "java.util.Map", "java.lang.Throwable", "kotlin"),
    *("kotlin.Array", "kotlin.collections", "kotlin.text", "kotlinx.coroutines", "android.util.Log"),
    *("timber.log.Timber", "org.slf4j.Logger", "android.os.BaseBundle", _INTENT),
)


def outer_name(use: Use) -> str:
    return [scope.member.name for scope in use.scope if scope.member][-1]


def newly_caught(before: Code, after: Code, message: str) -> Iterator[Lesson]:
    was, now = (Counter((*_place(call), name) for call, _, name in _caught(code)) for code in (before, after))
    old_calls, words = {_place(use) for use in before.uses if use.kind == CALL}, set(re.findall(r"\w+", message))
    tries: dict[tuple[Scope, str], list[Use]] = {}
    for call, scope, exception in _caught(after):
        tries.setdefault((scope, exception), []).append(call)
    for (_, exception), calls in tries.items():
        new = [call for call in calls if now[*_place(call), exception] > was[*_place(call), exception]]
        culprit = _culprit(calls, exception, words) if new and not exception.endswith(_OF_NO_CALL) else None
        if culprit and culprit in new and _place(culprit) in old_calls:
            yield Lesson(THROWS, str(symbol_of(culprit)), exception=ANY if exception in _BROAD else exception)


def _culprit(calls: list[Use], exception: str, words: set[str]) -> Use | None:
    """The only one that is known to throw, or else that the fix's message names, or else that could."""
    suspects = [call for call in calls if _may_throw(call)]
    likely = [call for call in suspects if _is_known_to_throw(call, exception)]
    named = [call for call in suspects if call.title in words and not call.title.islower()]
    if len(culprits := {symbol_of(call): call for call in likely or named or suspects}) != 1 or None in culprits:
        return None
    (call,) = culprits.values()
    if not call.member or call.member.key:
        return call
    # Whether the platform throws mostly depends on the arguments, and for an intent it always does.
    is_vague = exception in _BROAD and call.arguments and not named
    return None if is_vague or any(each.type_name == _INTENT for each in call.arguments) else call


def _place(call: Use) -> tuple[str, str]:
    return outer_name(call), call.title


def _caught(code: Code) -> Iterator[tuple[Use, Scope, str]]:
    for call in code.uses:
        for scope in call.scope if call.kind == CALL else ():
            is_catching = scope.kind == "lambda" and scope.name == "runCatching"
            yield from ((call, scope, exception) for exception in ((ANY,) if is_catching else scope.catches))


def _may_throw(call: Use) -> bool:
    member = call.member
    if member and (member.throws or "suspend" in member.modifiers) and member.owner != "kotlinx.coroutines":
        return True
    is_getter = not call.arguments and re.match("(get|is)[A-Z]", call.name)
    return not is_getter and (bool(member and member.key) or not _is_harmless(call))


def _is_harmless(call: Use) -> bool:
    if call.name.startswith("to") and call.name[2:].lower() in PRIMITIVES:
        return False
    return call.name in ("toString", "equals") or call.is_on(*_HARMLESS)


def _is_known_to_throw(call: Use, exception: str) -> bool:
    """By its declaration, the platform's facts, or a `throw` of its own."""
    body = body_of(call.file.analysis, call.member)
    own = [use.arguments[0].type_name for use in (body.uses if body else ()) if use.name == "throw" and use.arguments]
    known = (*(call.member.throws if call.member else ()), *own, *(each.exception for each in failures_of(call)))
    return any(name and takes(call.file.program, (exception,), name) for name in known)
