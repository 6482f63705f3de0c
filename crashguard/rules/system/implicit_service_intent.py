from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import Rule
from crashguard.rules.shared.intents import STARTERS, intent_argument, intents, runs_from

_LEVEL = 21


def find(code: Code) -> Iterator[tuple[Use, str]]:
    for call in code.calls(STARTERS, "startService", "startForegroundService", "bindService", "stopService"):
        given = intent_argument(call)
        made = intents(given, call) if given and call.member and not call.member.key else []
        if not made or any(each.has_component or each.given("setPackage") or not each.actions for each in made):
            continue
        # One that a field holds, or that is handed to other code, may be aimed there.
        is_local = all(step.function is call.function for each in made for step in each.steps)
        if is_local and runs_from(call, _LEVEL) and not call.is_caught("java.lang.IllegalArgumentException"):
            yield call, f"`{call.name}` is given an intent with neither a component nor a package"


RULE = Rule(
    name="implicit-service-intent",
    severity="error",
    exception="IllegalArgumentException",
    about="With targetSdk 21 or later, the intent that starts, binds or stops a service must be explicit.",
    cure="Name the service's class, or call setPackage.",
    in_code=find,
    target_sdk=_LEVEL,
    source="android.app.ContextImpl.validateServiceIntent",
)
