from collections.abc import Iterator

from crashguard.code.flow import timing
from crashguard.code.flow.scope import Scope
from crashguard.code.flow.use import JUMP, Use
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import HINT, WARNING, Claim, Rule, Severity
from crashguard.rules.shared.lifecycle import ILLEGAL_STATE
from crashguard.rules.shared.surroundings import is_guarded, neighbours, running_scope

_SUSPENDING = ("suspendCoroutine", "suspendCancellableCoroutine")
_WAITING = {"isActive": True, "isCompleted": False, "compareAndSet": True, "getAndSet": False}
_CONTINUATIONS = ("kotlin.coroutines.Continuation", "kotlinx.coroutines.CancellableContinuation")
_RESUMING = ("resume", "resumeWithException", "resumeWith")
_FINAL = ("setOnCancelListener", "setOnDismissListener", "setOnPreparedListener")
_BUTTONS = ("setPositiveButton", "setNegativeButton", "setNeutralButton", "setItems")
_REMOVING = ("remove", "unregister")
_REPEATING = (
    *("onLocationChanged", "onLocationResult", "requestLocationUpdates", "onSensorChanged", "onScanResult"),
    *("onAvailable", "onLost", "onCapabilitiesChanged", "onReceive", "onChanged", "observeForever", "onDataChange"),
    *("onBillingSetupFinished", "onBillingServiceDisconnected", "onServiceConnected", "onPageFinished", "onMessage"),
)
_CALLED_ONCE = ("okhttp3.Callback", "retrofit2.Callback")


def find(code: Code) -> Iterator[Claim]:
    seen = set()
    for call in code.calls(_CONTINUATIONS, *_RESUMING):
        start = next((scope for scope in call.scope if scope.kind == "lambda" and scope.name in _SUSPENDING), None)
        if not start or start in seen or is_guarded(call, _WAITING) or call.is_caught(ILLEGAL_STATE):
            continue
        others = [use for use in neighbours(call) if use.name in _RESUMING and start in use.scope and use is not call]
        listener = next(s for s in call.scope if s is start or (s.kind in ("lambda", "object") and not s.inline))
        if any(_falls_through(other, call) for other in others):
            claim: Claim = call, "The continuation may have been resumed just before"
        elif listener.name == "setOnDismissListener" and any(other.scope.name in _BUTTONS for other in others):
            claim = call, "The continuation is resumed by a button, and again when that dismisses the dialog"
        elif listener is not start and (severity := _may_repeat(call, listener)):
            claim = (
                call,
                f"The continuation is resumed in `{running_scope(call).name}`, which may be called again",
                severity,
            )
        else:
            continue
        seen.add(start)
        yield claim


def _falls_through(first: Use, second: Use) -> bool:
    around = list(first.scope)
    if first.order > second.order or second.scope not in around:
        return False
    inner = around[: around.index(second.scope)]
    leaves = any(use.kind == JUMP and first.order < use.order < second.order for use in neighbours(second))
    return (
        not leaves
        and all(scope.kind in ("if", "catch") for scope in inner)
        and bool(inner or first.tests is second.tests)
    )


def _may_repeat(call: Use, listener: Scope) -> Severity | None:
    method = running_scope(call).name
    is_posted = any(known and known.later for known in map(timing.of_call, listener.calls)) and method not in _REPEATING
    if is_posted or call.file.program.is_a(listener.owner, *_CALLED_ONCE):
        return None
    inside = [use for use in neighbours(call) if listener in use.scope]
    removes_itself = any(
        given.form == "this" and given.type_name == listener.owner for use in inside for given in use.arguments
    )
    if (removes_itself and listener.kind == "object") or any(use.name.startswith(_REMOVING) for use in inside):
        return None
    if method not in _REPEATING and len({use.function for use in inside if use.name in _RESUMING}) > 1:
        return None  # one method for success and one for failure: the answer to one request
    takers = [each.name for each in listener.calls if each.member and not each.member.key and each.name not in _FINAL]
    if method in _REPEATING or any(name.startswith(("setOn", "addOn", "register")) for name in takers):
        return WARNING
    return HINT if listener.kind == "object" else None


RULE = Rule(
    name="continuation-resumed-twice",
    severity="warning",
    exception="IllegalStateException",
    about="A continuation is resumed from a listener with no check, and listeners can fire twice.",
    cure="Use suspendCancellableCoroutine, resume only if the continuation isActive, and remove the listener.",
    in_code=find,
)
