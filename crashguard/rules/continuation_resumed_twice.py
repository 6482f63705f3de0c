from collections.abc import Iterator

from crashguard.code.flow import timing
from crashguard.code.flow.scope import Scope
from crashguard.code.flow.use import Use
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import Rule
from crashguard.rules.shared.lifecycle import ILLEGAL_STATE
from crashguard.rules.shared.surroundings import is_guarded, neighbours

_SUSPENDING = ("suspendCoroutine", "suspendCancellableCoroutine")
_WAITING = {"isActive": True, "isCompleted": False, "compareAndSet": True, "getAndSet": False}
_FINAL = ("setOnCancelListener", "setOnDismissListener")
_CALLED_ONCE = ("okhttp3.Callback", "retrofit2.Callback")


def find(code: Code) -> Iterator[tuple[Use, str]]:
    seen = set()
    for call in code.calls("kotlin.coroutines.Continuation", "resume", "resumeWithException", "resumeWith"):
        start = next((scope for scope in call.scope if scope.kind == "lambda" and scope.name in _SUSPENDING), None)
        listener = next((s for s in call.scope if s.kind in ("lambda", "object") and not s.inline), None)
        if not start or not listener or start in seen or listener is start or start not in listener:
            continue
        if _may_repeat(call, listener) and not is_guarded(call, _WAITING) and not call.is_caught(ILLEGAL_STATE):
            seen.add(start)
            yield call, "The continuation may be resumed a second time"


def _may_repeat(call: Use, listener: Scope) -> bool:
    is_posted = any(known and known.later for known in map(timing.of_call, listener.calls))
    if is_posted or call.file.program.is_a(listener.owner, *_CALLED_ONCE):
        return False
    inside = [use for use in neighbours(call) if listener in use.scope]
    if any(given.form == "this" and given.type_name == listener.owner for use in inside for given in use.arguments):
        return listener.kind == "lambda"  # an object that hands itself over is removing itself
    takers = (each.name for each in listener.calls if each.member and not each.member.key and each.name not in _FINAL)
    return listener.kind == "object" or any(name.startswith(("setOn", "addOn", "register")) for name in takers)


RULE = Rule(
    name="continuation-resumed-twice",
    severity="warning",
    exception="IllegalStateException",
    about="A continuation is resumed from a listener with no check, and listeners can fire twice.",
    cure="Use suspendCancellableCoroutine, resume only if the continuation isActive, and remove the listener.",
    in_code=find,
)
