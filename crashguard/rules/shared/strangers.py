"""Which callbacks are called by code that cannot tell whether their screen is still there."""

from collections.abc import Mapping

from crashguard.code.flow.circumstances import takers
from crashguard.code.flow.moments import FOREVER, is_long
from crashguard.code.flow.scope import Scope
from crashguard.code.flow.use import CALL, READ, Use
from crashguard.rules.shared.cancellation import moment_of
from crashguard.rules.shared.handovers import overridden
from crashguard.symbols import Member

_UNTIED = (
    *("onLoadFinished", "onSharedPreferenceChanged", "onReceive", "setUserVisibleHint", "handleMessage", "onChange"),
    *("onDismissed", "onDestroyActionMode", "onSingleTapConfirmed", "onAnimationUpdate", "onProgressChanged"),
    *("onHiddenChanged", "onPrepareOptionsMenu", "onPageStarted", "onLocationChanged", "onServiceDisconnected", "run"),
    *("onMapReady", "onStyleLoaded"),
)
_LATE_SETTERS = ("setOnDismissListener", "setOnPreparedListener", "setOnCompletionListener", "evaluateJavascript")
_ON_SCREEN = (
    *("android.view.View", "android.view.MenuItem", "android.app.Dialog", "android.widget.Adapter"),
    *("androidx.recyclerview.widget.RecyclerView.Adapter", "androidx.recyclerview.widget.RecyclerView.ViewHolder"),
    *("androidx.preference.Preference", "androidx.lifecycle.Observer", "androidx.core.view.MenuProvider"),
)
_REGISTERED = {
    "onSharedPreferenceChanged": (
        "registerOnSharedPreferenceChangeListener",
        "unregisterOnSharedPreferenceChangeListener",
    ),
    "onLocationChanged": ("requestLocationUpdates", "removeUpdates"),
    "onSensorChanged": ("registerListener", "unregisterListener"),
    "onReceive": ("registerReceiver", "unregisterReceiver"),
    "onChange": ("registerContentObserver", "unregisterContentObserver"),
}
_SUBSCRIBED = ("register", "unregister")


def registration(use: Use, function: Member) -> tuple[Use, int] | None:
    """The call by which the file hands a listener to something that lives on, and when it takes it back."""
    if function.name == "handleMessage":
        return _delayed_message(use)
    is_subscriber = any(annotation.name == "Subscribe" for annotation in function.annotations)
    names = _SUBSCRIBED if is_subscriber else _REGISTERED.get(function.name)
    if names is None:
        return None
    is_a = use.file.program.is_a
    calls = [call for call in use.file.uses_named(names[0]) if not (call.member and call.member.key)]
    call = next((c for c in calls if any(is_a(given.type_name or "?", function.owner) for given in c.arguments)), None)
    removals = [moment_of(each) for each in use.file.uses_named(names[1])]
    if call is None or (removals and min(removals) == FOREVER):
        return None
    return call, min(removals, default=FOREVER)


def _delayed_message(use: Use) -> tuple[Use, int] | None:
    sends = (call for name in ("sendMessageDelayed", "sendEmptyMessageDelayed") for call in use.file.uses_named(name))
    call = next((each for each in sends if each.arguments and is_long(each.arguments[-1])), None)
    removals = (each for name in ("removeMessages", "removeCallbacksAndMessages") for each in use.file.uses_named(name))
    return (call, min(map(moment_of, removals), default=FOREVER)) if call else None


def is_called_from_outside(use: Use, scope: Scope) -> bool:
    """Of a function with no caller in its file. Android and the views on the screen call only while it is there."""
    function, program = scope.member, use.file.program
    if function is None or function.name in _UNTIED:
        return function is not None
    if function.parameters is None or "private" in function.modifiers:
        return False
    base = overridden(use, function)
    related = [parameter.type.name for parameter in function.parameters]
    if base is None and "override" not in function.modifiers:
        return False
    if base:
        owner = program.find_class(base.owner)
        if not base.key or not owner or owner.kind != "interface":
            return False
        related.append(owner.name.rpartition(".")[0])
    return not any(program.is_a(name, *_ON_SCREEN) for name in related if name)


def may_keep(use: Use, scope: Scope, method: Member | None) -> bool:
    """Whether a lambda or object goes to something that may hold on to it for longer than the screen lasts."""
    program = use.file.program
    if method and method.name in _UNTIED:
        return True
    calls = takers(use, scope)
    if any(call.name in _LATE_SETTERS for call in calls):
        return True
    if scope.name == "OnClickListener":
        return False
    if method and (base := overridden(use, method)) and not base.key:
        return False
    for call in calls:
        member = call.member
        may_be_inline = member is None and call.file.is_kotlin and method is None
        if call.kind != CALL or (member and not member.key) or may_be_inline:
            continue
        if member and any(annotation.name == "Composable" for annotation in member.annotations):
            continue
        subject = call.result if call.name == "<init>" else call.receiver
        if not subject or subject.form == "this" or not program.is_a(subject.type_name or "?", *_ON_SCREEN):
            return member is not None or not call.name.startswith("set")
    return method is not None and not scope.calls and overridden(use, method) is not None


def runs_in_place(scope: Scope) -> bool:
    return any(call.member and call.member.owner.startswith(("java.util", "kotlin.")) for call in scope.calls)


def is_flag(test: Use, answers: Mapping[str, bool]) -> bool:
    """Whether it reads a field that the teardown sets, or one of a base class that it may well set."""
    member, program = test.member, test.file.program
    if not member or not member.key or not test.is_on_this or test.kind != READ or test.name in answers:
        return False
    if program.file_of(member) is not test.file.names:
        return test.result.type_name == "boolean"
    if program.is_a(test.result.type_name or "?", "android.app.Dialog"):  # its `isShowing` then tells of the teardown
        return any(moment_of(use) < FOREVER for use in test.file.callers(member))
    return any(moment_of(write) < FOREVER for write in test.file.writes(member))
