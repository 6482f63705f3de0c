"""The classes of screens, and the questions that tell whether one is still there."""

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


def is_listener(scope: Scope) -> bool:
    """Whether it is set on one of the platform's objects, as a click listener is."""
    return not scope.inline and any(
        call.name.startswith("set") and not (call.member and call.member.key) for call in scope.calls
    )


def goes_with_view(use: Use, field: Member) -> bool:
    """Whether a fragment sets the field to null when its view is destroyed."""
    return any(method_name(entry) == "onDestroyView" for each in clearings(use, field) for entry in entries(each))
