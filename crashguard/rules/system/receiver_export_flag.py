from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.code.syntax.tree import CONSTRUCTOR
from crashguard.facts.platform import protected_broadcasts
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import Claim, Rule
from crashguard.rules.shared.intents import CONTEXT, flag_options, makings, runs_from
from crashguard.rules.system.shared.idle_code import tier_of

_LEVEL = 34
_FRAMEWORK = "android.intent.action."
_EXPORT_FLAGS = 2 | 4
_FLAGS_AT = {3: 2, 5: 4}  # by the number of arguments


def find(code: Code) -> Iterator[Claim]:
    for call in code.calls(CONTEXT, "registerReceiver"):
        if len(call.arguments) < 2 or call.arguments[0].null or _may_have_flag(call):
            continue
        action = next(filter(_is_unprotected, _actions(call)), None)
        if action and runs_from(call, _LEVEL) and not call.is_caught("java.lang.SecurityException"):
            yield call, f"A receiver for `{action}` is registered without an export flag", tier_of(code, call)


def _may_have_flag(call: Use) -> bool:
    if (place := _FLAGS_AT.get(len(call.arguments))) is None:
        return False
    options = flag_options(call.arguments[place], _LEVEL)
    return not options or any(flags & _EXPORT_FLAGS for flags in options)


def _actions(call: Use) -> Iterator[str]:
    for steps in makings(call.arguments[1], call):
        for step in steps:
            if (
                step.name in (CONSTRUCTOR, "addAction")
                and step.arguments
                and step.is_on("android.content.IntentFilter")
            ):
                action = step.arguments[0].constant
                if isinstance(action, str) and step.state.highest >= _LEVEL:
                    yield action


def _is_unprotected(action: str) -> bool:
    """Modules of the system, such as the media scanner, protect more of `android.*` than the framework lists."""
    if action in protected_broadcasts():
        return False
    is_frameworks = action.startswith(_FRAMEWORK) and not action.startswith(f"{_FRAMEWORK}MEDIA_SCANNER_")
    return is_frameworks or not action.startswith("android.")


RULE = Rule(
    name="receiver-export-flag",
    severity="error",
    exception="SecurityException",
    about="With targetSdk 34 or later, a receiver for the app's own broadcasts must say whether it is exported."
    " System broadcasts need no flag.",
    cure="Use ContextCompat.registerReceiver with RECEIVER_NOT_EXPORTED or RECEIVER_EXPORTED.",
    in_code=find,
    target_sdk=34,
    source="com.android.server.am.BroadcastController.registerReceiverWithFeatureTraced",
    calls=("registerReceiver",),
)
