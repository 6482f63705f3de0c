from collections.abc import Iterator

from crashguard.code.flow.moments import FOREVER, HOST
from crashguard.code.flow.scope import Scope
from crashguard.code.flow.use import Use
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import Claim, Rule
from crashguard.rules.shared.cancellation import moment_of
from crashguard.rules.shared.lateness import SLOW, SOON, Wait, behind_dialog, first_claims
from crashguard.rules.shared.lifecycle import ACTIVITY, ALIVE, FRAGMENTS
from crashguard.rules.shared.surroundings import neighbours
from crashguard.rules.shared.waits import Waits

_WINDOWS = (
    *("android.app.Dialog", "android.app.AlertDialog.Builder", "androidx.appcompat.app.AlertDialog.Builder"),
    *("android.widget.PopupWindow", "android.widget.PopupMenu", "androidx.appcompat.widget.PopupMenu"),
)
_OWNERS = (ACTIVITY, *FRAGMENTS, "android.os.AsyncTask")


def find(code: Code) -> Iterator[Claim]:
    return first_claims(_late_calls(code))


def _late_calls(code: Code) -> Iterator[tuple[Use, str, Wait]]:
    waits = Waits(code, HOST, ALIVE, "android.view.WindowManager.BadTokenException")
    for call in code.calls(_WINDOWS, "show", "showAtLocation", "showAsDropDown"):
        if (wait := waits.before(call)) and _counts(wait) and not _is_an_overlay(call):
            is_on_activity = call.is_in(*_OWNERS) or any(scope.name == "runOnUiThread" for scope in call.scope)
            is_sure = is_on_activity and not _asks_fragment_first(call, wait.scope)
            detail = f"A dialog is shown {wait.text}, so the activity may be gone"
            yield call, detail, wait if is_sure else wait.at_most(SOON)
    waits = Waits(code, HOST, ALIVE, "java.lang.IllegalArgumentException")
    for call in code.calls("android.app.Dialog", "dismiss"):
        source = call.receiver.origin if call.receiver else None
        wait = None if source and source.name == "getDialog" else waits.before(call)  # a fragment lets go of its own
        if wait and _counts(wait) and all(moment_of(each) == FOREVER for each in code.flow.uses_named("dismiss")):
            # The dialog keeps the user on the screen, so it takes a rotation.
            wait = behind_dialog(call, wait)
            is_sure = wait.grade == SLOW and not _handles_rotation(code, call)
            detail = f"A dialog is dismissed {wait.text}, so its window may be gone"
            yield call, detail, wait if is_sure else wait.at_most(SOON)


def _handles_rotation(code: Code, call: Use) -> bool:
    """Outside an activity, by what most of the app's activities do."""
    owners, context = {scope.owner for scope in call.scope}, code.context
    activities = list(context.components("activity"))
    own = [each for path, each in activities if context.component_class(path, each.name) in owners]
    stays = [
        "orientation" in each.attributes.get("android:configChanges", "")
        or each.attributes.get("android:screenOrientation") in ("portrait", "landscape", "locked", "nosensor")
        for each in own or (each for _, each in activities)
    ]
    return 2 * sum(stays) > len(stays)


def _counts(wait: Wait) -> bool:
    return wait.grade >= (SLOW if wait.through else SOON)


def _asks_fragment_first(call: Use, callback: Scope) -> bool:
    """A detached fragment then throws before the dialog can."""
    earlier = (use for use in neighbours(call) if use.order < call.order and callback in use.scope)
    return any(use.name in ("requireContext", "requireActivity") and use.is_on(*FRAGMENTS) for use in earlier)


def _is_an_overlay(call: Use) -> bool:
    """A window that is given a type of its own needs no activity."""
    return any(use.name == "setType" and use.is_on("android.view.Window") for use in neighbours(call))


RULE = Rule(
    name="dialog-after-finish",
    severity="warning",
    exception="WindowManager.BadTokenException or IllegalArgumentException",
    about="A dialog is shown or dismissed from a callback, when its activity may have finished.",
    cure="Check that the activity is neither finishing nor destroyed.",
    in_code=find,
)
