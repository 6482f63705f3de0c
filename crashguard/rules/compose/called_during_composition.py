from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import HINT, Claim, Rule
from crashguard.rules.shared import compose
from crashguard.rules.shared.library_versions import throws_on_focus

_LAUNCHER = "androidx.activity.compose.ManagedActivityResultLauncher"
_REQUESTER = "androidx.compose.ui.focus.FocusRequester"


def find(code: Code) -> Iterator[Claim]:
    for call in code.calls((_LAUNCHER, _REQUESTER), "launch", "requestFocus"):
        made = call.receiver.origin if call.receiver else None
        if not made or made.name not in ("rememberLauncherForActivityResult", "remember", "<init>"):
            continue
        between = compose.composed_between(made, call)
        if between is None or compose.is_in_preview(call) or call.is_caught("java.lang.IllegalStateException"):
            continue
        if call.name == "launch":
            detail = "The launcher is launched during composition, and is registered only after the first one"
        elif throws_on_focus(code.context):
            detail = "Focus is requested during composition, before any node has the requester"
        else:
            continue
        is_conditional = any(scope.kind in ("if", "switch") for scope in between) or compose.returns_between(made, call)
        yield (call, detail, HINT) if is_conditional and not _asks_platform(call) else (call, detail)


def _asks_platform(call: Use) -> bool:
    """A permission may well be missing at the first composition, whereas the app's own flags mostly wait for a tap."""
    tested = [each for condition in call.conditions() for each in condition.ingredients()]
    is_asked = any(each.origin and each.origin.name == "checkSelfPermission" for each in tested)
    return is_asked and not any(each.form in ("by", "&&") for each in tested)


RULE = Rule(
    name="called-during-composition",
    severity="warning",
    exception="IllegalStateException",
    about="A composable launches its own result launcher, or requests focus, while it is being composed. Neither is "
    "ready before the composition has been applied. From Compose 1.8 the request for focus only fails.",
    cure="Move the call into a LaunchedEffect or a click handler.",
    in_code=find,
)
