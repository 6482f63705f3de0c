from collections.abc import Iterator

from crashguard.code.flow.moments import FOREVER, HOST
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import Claim, Rule
from crashguard.rules.shared.cancellation import moment_of
from crashguard.rules.shared.lifecycle import ALIVE
from crashguard.rules.shared.waits import KEPT, Waits

_WINDOWS = (
    *("android.app.Dialog", "android.app.AlertDialog.Builder", "androidx.appcompat.app.AlertDialog.Builder"),
    *("android.widget.PopupWindow", "android.widget.PopupMenu", "androidx.appcompat.widget.PopupMenu"),
)


def find(code: Code) -> Iterator[Claim]:
    waits = Waits(HOST, ALIVE, "android.view.WindowManager.BadTokenException")
    for call in code.calls(_WINDOWS, "show", "showAtLocation", "showAsDropDown"):
        if (wait := waits.before(call)) and wait.grade >= KEPT:
            yield call, f"A dialog is shown {wait.text}, so the activity may be gone", wait.severity
    waits = Waits(HOST, ALIVE, "java.lang.IllegalArgumentException")
    for call in code.calls("android.app.Dialog", "dismiss"):
        wait = waits.before(call)
        if wait and wait.grade >= KEPT and all(moment_of(each) == FOREVER for each in code.flow.uses_named("dismiss")):
            yield call, f"A dialog is dismissed {wait.text}, so its window may be gone", wait.severity


RULE = Rule(
    name="dialog-after-finish",
    severity="warning",
    exception="WindowManager.BadTokenException or IllegalArgumentException",
    about="A dialog is shown or dismissed from a callback, when its activity may have finished.",
    cure="Check that the activity is neither finishing nor destroyed.",
    in_code=find,
)
