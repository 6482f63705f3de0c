from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import HINT, Claim, Rule
from crashguard.rules.shared import compose
from crashguard.rules.shared.library_versions import throws_on_focus

_EFFECTS = ("LaunchedEffect", "DisposableEffect", "SideEffect")
_COMPOSED_LATER = (*compose.ITEMS, *compose.PAGERS, "AnimatedVisibility", "AlertDialog", "Dialog", "ModalBottomSheet")


def find(code: Code) -> Iterator[Claim]:
    for call in code.calls("androidx.compose.ui.focus.FocusRequester", "requestFocus"):
        requester = call.receiver
        made = compose.unwrapped(requester).origin if requester else None
        if not requester or not made or made.name != "<init>" or call.is_caught("java.lang.IllegalStateException"):
            continue
        others = [use for use in requester.uses if any(each.key == requester.key for each in use.arguments)]
        others = [use for use in others if use.name not in _EFFECTS]
        if not others and not _escapes(call) and throws_on_focus(code.context):
            yield call, "No modifier is given this FocusRequester"
        is_eager = any(scope.name in _EFFECTS for scope in call.scope) and not call.tests
        may_be_absent = all(use.name == "focusRequester" and _may_be_absent(use, call) for use in others)
        if others and is_eager and may_be_absent and throws_on_focus(code.context):
            yield call, "An effect requests focus for a node that may not be composed yet", HINT


def _escapes(call: Use) -> bool:
    """It may be the result of its function or lambda, or be chosen by a branch."""
    function, key = compose.function_of(call), call.receiver.key if call.receiver else ""
    if not function or not compose.is_marked(function.scope.member, "Composable"):
        return True
    made = [function.result, *(each for use in function.uses if use is not call for each in use.arguments)]
    return any(each.key == key for value in made for each in (value, *value.operands))


def _may_be_absent(attached: Use, call: Use) -> bool:
    apart = (scope for scope in attached.scope if scope not in call.scope)
    return any(scope.kind in ("if", "switch") or scope.name in _COMPOSED_LATER for scope in apart)


RULE = Rule(
    name="unattached-focus-requester",
    severity="warning",
    exception="IllegalStateException",
    about="Focus is requested through a FocusRequester that no composed node has. Compose throws up to version 1.7.",
    cure="Attach it with Modifier.focusRequester, and request focus from an effect beside that node.",
    in_code=find,
)
