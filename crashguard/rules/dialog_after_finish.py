from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import Rule
from crashguard.rules.shared.lifecycle import ALIVE, late_callback
from crashguard.rules.shared.surroundings import is_guarded

_DIALOGS = ("android.app.Dialog", "android.app.AlertDialog.Builder", "androidx.appcompat.app.AlertDialog.Builder")
_THROWS = {"show": "android.view.WindowManager.BadTokenException", "dismiss": "java.lang.IllegalArgumentException"}


def find(code: Code) -> Iterator[tuple[Use, str]]:
    for call in code.calls(_DIALOGS, *_THROWS):
        callback = late_callback(call)
        if callback and not is_guarded(call, ALIVE) and not call.is_caught(_THROWS[call.name]):
            yield call, f"A dialog's {call.name}() is called in `{callback.name}`, when the activity may be gone"


RULE = Rule(
    name="dialog-after-finish",
    severity="warning",
    exception="WindowManager.BadTokenException or IllegalArgumentException",
    about="A dialog is shown or dismissed from a callback, when its activity may have finished.",
    cure="Check that the activity is neither finishing nor destroyed.",
    in_code=find,
)
