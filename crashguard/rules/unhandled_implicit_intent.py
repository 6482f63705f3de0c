from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import Rule
from crashguard.rules.shared.intents import STARTERS, Intent, intent_argument, intents
from crashguard.rules.shared.surroundings import has_tested

_ALWAYS_HANDLED = (
    *("android.intent.action.MAIN", "android.intent.action.CHOOSER"),
    *("android.settings.SETTINGS", "android.settings.APPLICATION_DETAILS_SETTINGS"),
    *("android.settings.APP_NOTIFICATION_SETTINGS", "android.settings.CHANNEL_NOTIFICATION_SETTINGS"),
)
_ASKING = ("resolveActivity", "resolveActivityInfo", "queryIntentActivities")


def find(code: Code) -> Iterator[tuple[Use, str]]:
    launches = code.calls("androidx.activity.result.ActivityResultLauncher", "launch")
    for call in (*code.calls(STARTERS, "startActivity", "startActivityForResult"), *launches):
        given = intent_argument(call)
        intent = next((each for each in intents(given, call) if _may_fail(code, each)), None) if given else None
        if not intent or has_tested(call, *_ASKING):
            continue
        if not call.is_caught("android.content.ActivityNotFoundException"):
            action = intent.actions[-1].constant if intent.actions else None
            yield call, f"No app may handle {f'`{action}`' if action else 'this intent'}"


def _may_fail(code: Code, intent: Intent) -> bool:
    if intent.has_component or any(step.name in (*_ASKING, "createChooser") for step in intent.steps):
        return False
    packages = (part.origin for value in intent.given("setPackage") for part in value.ingredients())
    if any(use and use.name in ("getPackageName", "APPLICATION_ID") for use in packages):
        return False
    if not intent.actions:
        return bool(intent.given("setData", "setDataAndType"))
    action = intent.actions[-1].constant
    if isinstance(action, str) and not action.startswith("android."):
        return all(element.attributes.get("android:name") != action for _, element in code.context.components("action"))
    return action not in _ALWAYS_HANDLED


RULE = Rule(
    name="unhandled-implicit-intent",
    severity="warning",
    exception="ActivityNotFoundException",
    about="An implicit intent is started, and the device may have no app for it.",
    cure="Catch ActivityNotFoundException.",
    in_code=find,
)
