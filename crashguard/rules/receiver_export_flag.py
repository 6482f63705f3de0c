import re
from collections.abc import Iterator

from crashguard.findings.code import Region, Spot
from crashguard.findings.rule import Rule

_CALL = r"(?<![\w.)])(?<!fun )(?<!void )((?:[\w.?!]|\([\w.()]*\)){0,80}\.)?registerReceiver\("
_CONTEXT = r"(?i)(?:this|context|activity|application|app|service|ctx)(?:\(\))?[?!]*\.$"
_SYSTEM = ('"android.', '"com.android.')
_ACTION = r'(?:IntentFilter|addAction)\(\s*("#*"|[\w.]+)'


def find(region: Region) -> Iterator[tuple[Spot, str]]:
    for spot in region.spots(_CALL):
        arguments = spot.arguments
        on_context = re.search(_CONTEXT, spot[1]) if spot[1] else not spot.before.rstrip().endswith(".")
        if not on_context or "ocalBroadcast" in spot[1] or len(arguments) != 2 or arguments[0] == "null":
            continue
        if (
            not spot.checks_version
            and not spot.is_caught("SecurityException")
            and (action := _own_action(spot, arguments[1]))
        ):
            yield spot, f"A receiver for {action} is registered without an export flag"


def _own_action(spot: Spot, intent_filter: str) -> str:
    """An action of the filter that is plainly not the system's."""
    source = spot.source
    if intent_filter.isidentifier():
        start = source.code.rfind(f"{intent_filter} = ", spot.region.start, spot.start)
        end = spot.start if start >= 0 else start
    else:
        start, end = spot.end, source.code.find(intent_filter, spot.end) + len(intent_filter)
    for found in re.compile(_ACTION).finditer(source.code, max(0, start), max(0, end)):
        action = source.text[found.start(1) : found.end(1)]
        if not _value_of(spot, action).startswith(_SYSTEM):
            return action
    return ""


def _value_of(spot: Spot, action: str) -> str:
    """The literal, looked up in the app's own constants. What is not found there is taken for the system's."""
    if action.startswith('"') or "DownloadManager.ACTION" in action:  # those are not protected broadcasts
        return action
    owner, _, name = action.rpartition(".")
    app = spot.region.context.app
    sources = (
        [source for _, source in app.sources(app.class_files(owner.partition(".")[0]))] if owner else [spot.source]
    )
    values = (re.search(rf"\b{name}(?:: String)? =\s*(.*)", source.text) for source in sources)
    return next((value[1] for value in values if value and '"' in value[1]), _SYSTEM[0])


RULE = Rule(
    name="receiver-export-flag",
    severity="error",
    exception="SecurityException",
    about="With targetSdk 34 or later, a receiver for the app's own broadcasts must say whether it is exported."
    " System broadcasts need no flag.",
    cure="Use ContextCompat.registerReceiver with RECEIVER_NOT_EXPORTED or RECEIVER_EXPORTED.",
    triggers=("registerReceiver(",),
    in_code=find,
    target_sdk=34,
)
