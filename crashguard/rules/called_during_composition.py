from collections.abc import Iterator

from crashguard.code.flow.scope import Scope
from crashguard.code.flow.use import Use
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import HINT, Claim, Rule
from crashguard.rules.shared import compose
from crashguard.rules.shared.library_versions import throws_on_focus

_LAUNCHER = "androidx.activity.compose.ManagedActivityResultLauncher"
_REQUESTER = "androidx.compose.ui.focus.FocusRequester"
_AT_ONCE = ("Box", "Column", "Row", "Surface", "Card", "CompositionLocalProvider", "key", "remember")


def find(code: Code) -> Iterator[Claim]:
    for call in code.calls((_LAUNCHER, _REQUESTER), "launch", "requestFocus"):
        made = call.receiver.origin if call.receiver else None
        if not made or made.name not in ("rememberLauncherForActivityResult", "remember", "<init>"):
            continue
        between = _between(call, made)
        if between is None or compose.is_in_preview(call) or call.is_caught("java.lang.IllegalStateException"):
            continue
        if call.name == "launch":
            detail = "The launcher is launched during composition, and is registered only after the first one"
        elif throws_on_focus(code.context):
            detail = "Focus is requested during composition, before any node has the requester"
        else:
            continue
        is_conditional = any(scope.kind in ("if", "switch") for scope in between) or compose.returns_between(made, call)
        yield (call, detail, HINT) if is_conditional else (call, detail)


def _between(call: Use, made: Use) -> list[Scope] | None:
    """The scopes that lead from where it was made to the call. None if one of them runs later."""
    found: list[Scope] = []
    for scope in call.scope:
        if scope is made.scope:
            return found
        runs_at_once = scope.inline or any(each.name in _AT_ONCE and _is_content(each, scope) for each in scope.calls)
        if scope.kind in ("lambda", "function", "object") and not runs_at_once:
            return None
        found.append(scope)
    return None


def _is_content(call: Use, scope: Scope) -> bool:
    return compose.is_of_compose(call) and compose.slot_of(call, scope.value) in ("content", "block", "calculation")


RULE = Rule(
    name="called-during-composition",
    severity="warning",
    exception="IllegalStateException",
    about="A composable launches its own result launcher, or requests focus, while it is being composed. Neither is "
    "ready before the composition has been applied. From Compose 1.8 the request for focus only fails.",
    cure="Move the call into a LaunchedEffect or a click handler.",
    in_code=find,
)
