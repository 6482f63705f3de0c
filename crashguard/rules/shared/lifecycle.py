"""Whether code can run when its screen is gone."""

from itertools import takewhile

from crashguard.code.flow.scope import Scope
from crashguard.code.flow.use import Use
from crashguard.rules.shared.surroundings import clearings, entries, method_name
from crashguard.symbols import Member

ACTIVITY = "android.app.Activity"
FRAGMENTS = ("androidx.fragment.app.Fragment", "android.app.Fragment")
ILLEGAL_STATE = "java.lang.IllegalStateException"
TEARDOWN = ("onPause", "onStop", "onDestroyView", "onDestroy", "onDetach", "onDetachedFromWindow", "onCleared")
ATTACHED = {
    **dict.fromkeys(("isAdded", "isResumed", "isVisible", "isAtLeast"), True),
    **dict.fromkeys(("getActivity", "getContext", "getHost", "getView"), True),
    **dict.fromkeys(("isDetached", "isRemoving"), False),
}
ALIVE = {**ATTACHED, "isFinishing": False, "isDestroyed": False}
_REMOVALS = ("removeCallbacks", "removeCallbacksAndMessages")
_CANCELLATIONS = ("cancel", "dispose", "unsubscribe", "shutdownNow", "interrupt")
_STREAMS = ("rx.", "io.reactivex.")
_MAX_CHAIN = 30


def late_callback(use: Use) -> Scope | None:
    """The callback that leads to it, unless the class calls that off as it ends."""
    callback = use.callback
    if callback is None or any(map(is_listener, takewhile(lambda scope: scope is not callback, use.scope))):
        return None
    if any(call.member and call.member.owner.startswith(_STREAMS) and _is_kept(call) for call in callback.calls):
        return None
    names = _REMOVALS if callback.name.startswith("post") else _CANCELLATIONS
    stops = (entry for name in names for stop in use.file.uses_named(name) for entry in entries(stop))
    return None if any(method_name(stop) in TEARDOWN for stop in stops) else callback


def is_listener(scope: Scope) -> bool:
    """Whether it is set on one of the platform's objects, as a click listener is."""
    return not scope.inline and any(
        call.name.startswith("set") and not (call.member and call.member.key) for call in scope.calls
    )


def _is_kept(call: Use) -> bool:
    """Whether the stream or its subscription goes to something that can end it."""
    for _ in range(_MAX_CHAIN):
        if not call.result.uses:
            return False
        following = call.result.uses[0]
        if call.name == "subscribe" or following.receiver is not call.result or following.member is None:
            break
        call = following
    return True


def goes_with_view(use: Use, field: Member) -> bool:
    """Whether a fragment sets the field to null when its view is destroyed."""
    return any(method_name(entry) == "onDestroyView" for each in clearings(use, field) for entry in entries(each))
