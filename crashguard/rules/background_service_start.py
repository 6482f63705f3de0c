from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import Rule
from crashguard.rules.shared.intents import CONTEXT, runs_from
from crashguard.rules.shared.lifecycle import ACTIVITY, FRAGMENTS

_LEVELS = {"startService": 26, "startForegroundService": 31}
_ON_SCREEN = (
    *(ACTIVITY, *FRAGMENTS, "android.app.Dialog", "android.view.View"),
    *("android.view.View.OnClickListener", "androidx.recyclerview.widget.RecyclerView.Adapter"),
)
_REFUSALS = ("java.lang.IllegalStateException", "android.app.ForegroundServiceStartNotAllowedException")


def find(code: Code) -> Iterator[tuple[Use, str]]:
    for call in code.calls((CONTEXT, "androidx.core.content.ContextCompat"), *_LEVELS):
        level = _LEVELS[call.name]
        if _is_in_front(call) or not runs_from(call, level) or call.is_caught(*_REFUSALS):
            continue
        if not code.context.targets_below(code.path, level):
            yield call, f"{call.name} may be called from the background"


def _is_in_front(call: Use) -> bool:
    if call.name == "startService" and call.is_on_this and call.is_in("android.app.Service"):
        return True  # Android stops an app's services before it forbids new ones
    is_a = call.file.program.is_a
    by_activity = any(is_a(value.type_name or "?", ACTIVITY) for value in call.inputs)
    return (by_activity or call.is_in(*_ON_SCREEN)) and not call.callback


RULE = Rule(
    name="background-service-start",
    severity="warning",
    exception="IllegalStateException or ForegroundServiceStartNotAllowedException",
    about="A service is started from code that can run while the app is in the background, which Android "
    "forbids in most cases: with targetSdk 26 or later, and for a foreground service with 31 or later.",
    cure="Use WorkManager, or catch IllegalStateException.",
    in_code=find,
)
