from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import HINT, Claim, Rule
from crashguard.rules.shared.intents import CONTEXT, runs_from
from crashguard.rules.shared.lifecycle import ACTIVITY, FRAGMENTS
from crashguard.rules.shared.surroundings import entries, method_name

_LEVELS = {"startService": 26, "startForegroundService": 31}
_ON_SCREEN = (
    *(ACTIVITY, *FRAGMENTS, "android.app.Dialog", "android.view.View"),
    *("android.view.View.OnClickListener", "androidx.recyclerview.widget.RecyclerView.Adapter"),
)
_WOKEN = (
    ("android.app.Application", "onCreate"),
    ("androidx.work.ListenableWorker", "doWork"),
    ("android.app.job.JobService", "onStartJob"),
    ("android.appwidget.AppWidgetProvider", "onUpdate"),
)
_SYSTEM_ACTIONS = ("BOOT_COMPLETED", "MY_PACKAGE_REPLACED", "TIMEZONE_CHANGED", "TIME_SET", "LOCALE_CHANGED")
_REFUSALS = ("java.lang.IllegalStateException", "android.app.ForegroundServiceStartNotAllowedException")


def find(code: Code) -> Iterator[Claim]:
    for call in code.calls((CONTEXT, "androidx.core.content.ContextCompat"), *_LEVELS):
        level = _LEVELS[call.name]
        if _is_in_front(call) or not runs_from(call, level) or call.is_caught(*_REFUSALS):
            continue
        if code.context.targets_below(code.path, level):
            continue
        if (entry := _woken_entry(code, call)) and not any(call.conditions()):
            yield call, f"`{call.name}` is called from `{entry}`, which Android runs in the background"
        else:
            yield call, f"`{call.name}` may be called from the background", HINT
    for call in code.calls(("android.app.Service", "androidx.core.app.ServiceCompat"), "startForeground"):
        is_refused = _is_restarted(call) and runs_from(call, 31) and not call.is_caught(*_REFUSALS)
        if is_refused and not code.context.targets_below(code.path, 31):
            yield call, "`startForeground` runs in the background when Android restarts this sticky service", HINT


def _woken_entry(code: Code, call: Use) -> str:
    for entry in entries(call):
        name = method_name(entry)
        if any(name in names.split() and entry.is_in(owner) for owner, names in _WOKEN):
            return name
        # The system's broadcasts exempt only a foreground service.
        if name == "onReceive" and call.name == "startService" and _hears_system(code, entry.scope.owner):
            return name
    return ""


def _hears_system(code: Code, receiver: str) -> bool:
    for path, parsed in code.context.manifests:
        is_own = False
        for element in parsed:
            if element.tag in ("receiver", "service", "activity"):
                is_own = code.context.component_class(path, element.name) == receiver
            elif is_own and element.tag == "action" and element.name.endswith(_SYSTEM_ACTIONS):
                return True
    return False


def _is_restarted(call: Use) -> bool:
    if {"onCreate", "onStartCommand"}.isdisjoint(map(method_name, entries(call))):
        return False
    return any(call.file.uses_named(name) for name in ("START_STICKY", "START_REDELIVER_INTENT"))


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
