from collections.abc import Iterator

from crashguard.findings.changed_code import Code
from crashguard.findings.context import Context
from crashguard.findings.rule import Claim, Rule
from crashguard.rules.shared.intents import STARTERS, intent_argument, intents, runs_from
from crashguard.rules.shared.xml_tree import root_of

_LEVEL = 34
_STARTS = ("startActivity", "startActivityForResult")


def find(code: Code) -> Iterator[Claim]:
    """It stands where the intent is made, if that is at hand, since the cure goes there."""
    for call in code.calls(STARTERS, *_STARTS):
        given = intent_argument(call)
        for intent in intents(given, call) if given and not (call.member and call.member.key) else ():
            action = intent.actions[-1].constant if intent.actions else None
            if not isinstance(action, str) or intent.has_component or intent.given("setPackage"):
                continue
            is_lost = not action.startswith(("android.", "com.android.")) and _is_hidden(code.context, action)
            if is_lost and runs_from(call, _LEVEL) and not call.is_caught("android.content.ActivityNotFoundException"):
                made = intent.steps[0]
                yield made.line if made.function is call.function else call, f"No exported activity takes `{action}`"


def _is_hidden(context: Context, action: str) -> bool:
    """Whether the app's own activities take it, and none of them is exported."""
    roots = (root_of(context, path) for path, parsed in context.manifests if any(e.name == action for e in parsed))
    screens = (tag for root in roots if root for tag in root.walk() if tag.name in ("activity", "activity-alias"))
    taking = [tag for tag in screens if any(each.get("android:name") == action for each in tag.walk())]
    return bool(taking) and all(tag.get("android:exported") == "false" for tag in taking)


RULE = Rule(
    name="unexported-implicit-intent",
    severity="error",
    exception="ActivityNotFoundException",
    about="With targetSdk 34 or later, an implicit intent does not reach the app's own activity unless that is "
    "exported.",
    cure="Call setPackage on the intent, or name the activity's class.",
    in_code=find,
    target_sdk=_LEVEL,
    source="com.android.server.pm.SaferIntentUtils.filterNonExportedComponents",
    calls=_STARTS,
)
