"""When an intent is bound to lack its action, its data or an extra."""

from crashguard.code.flow.use import Use
from crashguard.code.flow.value import Value
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import HINT, WARNING, Severity
from crashguard.rules.nulls.shared.null_suspects import source_of
from crashguard.rules.nulls.shared.passed_on import may_be_given
from crashguard.rules.shared.branching import deciding
from crashguard.rules.shared.lifecycle import ACTIVITY
from crashguard.rules.shared.surroundings import method_name

_INTENT = "android.content.Intent"
_STARTING = ("onCreate", "onStart", "onResume")


def is_from_launcher(code: Code, call: Use, use: Use) -> bool:
    """The launcher's intent holds nothing."""
    getter = call.receiver and call.receiver.origin
    if not getter or getter.name != "getIntent" or method_name(use) not in _STARTING or any(deciding(use)):
        return False
    context = code.context
    return any(
        context.component_class(path, entry.name) == use.scope.owner
        and any(each.name == "android.intent.category.LAUNCHER" and each.lines[0] in entry.lines for each in parsed)
        for path, parsed in context.manifests
        for entry in parsed
        if entry.tag == "activity" and entry.name
    )


def is_optional_part(call: Use) -> bool:
    """Of what another app shares."""
    key = call.arguments[0].origin if call.arguments else None
    return bool(key and key.name in ("EXTRA_SUBJECT", "EXTRA_TEXT", "EXTRA_TITLE") and key.is_on(_INTENT))


def tier_of_action(code: Code, call: Use) -> Severity | None:
    """A nested receiver is registered in code, with a filter that lets only actions through."""
    classes = [scope.owner for scope in call.scope if scope.kind in ("class", "object")]
    if any(call.file.program.is_a(name, "android.content.BroadcastReceiver") for name in classes):
        return None if len(classes) > 1 else HINT
    if method_name(call) == "onNewIntent" and not any(deciding(call)):
        return WARNING  # as from a notification, which only names the class
    # What a screen, service or listener is sent depends on its senders, and so does what they hand to a helper.
    intent = call.receiver
    if not intent or call.tests or call.is_in("android.content.Context") or len(classes) != 1:
        return HINT
    return WARNING if may_be_given(code, intent, call, _is_unfiltered) else HINT


def _is_unfiltered(intent: Value, call: Use) -> bool:
    """An activity's own, as opposed to one that came through a filter, or was built or tested before."""
    return (
        call.is_in(ACTIVITY)
        and not call.tests
        and (source_of(intent) == "getIntent" or method_name(call) == "onNewIntent")
    )
