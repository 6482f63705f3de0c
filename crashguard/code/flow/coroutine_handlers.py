"""Whether a coroutine's exception reaches a handler."""

from crashguard.code.flow.coroutines import PACKAGE
from crashguard.code.flow.use import Use
from crashguard.code.flow.value import FUNCTION, Value

_HANDLER = f"{PACKAGE}.CoroutineExceptionHandler"
_PLAIN = tuple(f"{PACKAGE}.{name}" for name in ("CoroutineDispatcher", "Job", "CoroutineName", "CoroutineStart"))
_BARE_SCOPES = ("viewModelScope", "lifecycleScope", "coroutineScope", "getViewModelScope", "getLifecycleScope")
_MAKERS = ("CoroutineScope", "MainScope", "rememberCoroutineScope", "plus")
_MAX_DEPTH = 5


def is_handled(start: Use, scope: Value | None) -> bool | None:
    """For a call such as `launch`, and the scope that it is given. None where that cannot be told."""
    given = [each for each in start.arguments if each.form != FUNCTION] if start.name in ("launch", "async") else []
    return _any([_has_handler(start, each, 0) for each in (*given, *([scope] if scope else []))])


def _any(answers: list[bool | None]) -> bool | None:
    return True if True in answers else None if None in answers else False


def _has_handler(start: Use, value: Value, depth: int) -> bool | None:
    program, made = start.file.program, value.origin
    if depth > _MAX_DEPTH:
        return None
    if value.form in ("+", "either"):
        return _any([_has_handler(start, operand, depth + 1) for operand in value.operands])
    if program.is_a(value.type_name or "?", _HANDLER):
        return True
    member = made.member if made else None
    if made and member and not member.key:
        if made.name in _BARE_SCOPES and member.owner.startswith("androidx.lifecycle"):
            return False
        if made.name in _MAKERS:
            return _any([_has_handler(start, each, depth + 1) for each in made.inputs if each.form != FUNCTION])
    if value.form == "this":
        contexts = (each for each in program.members(value.type_name, "coroutineContext") if each.key)
        member = next(contexts, None)
    # The type of a sum is that of its first part.
    if (
        member
        and member.key
        and (result := start.file.analysis.result_of(member))
        and (result.origin or result.operands)
    ):
        return _has_handler(start, result, depth + 1)
    is_plain = value.type_name == f"{PACKAGE}.GlobalScope" or program.is_a(value.type_name or "?", *_PLAIN)
    return False if is_plain else None
