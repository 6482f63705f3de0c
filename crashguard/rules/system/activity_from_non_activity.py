from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.code.flow.value import PARAMETER, Value
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import Rule
from crashguard.rules.shared.intents import CONTEXT, intent_argument, intents

_NEW_TASK = 0x10000000
_THROWN = "android.util.AndroidRuntimeException"
_WITHOUT_TASK = ("android.app.Service", "android.app.Application")


def find(code: Code) -> Iterator[tuple[Use, str]]:
    for call in code.calls((CONTEXT, "androidx.core.content.ContextCompat"), "startActivity"):
        starter = call.receiver if call.is_on(CONTEXT) else next(iter(call.arguments), None)
        intent = intent_argument(call)
        if not starter or not intent or not _has_no_task(call, starter):
            continue
        made = intents(intent, call)
        flags = [value.constant for each in made for value in each.given("addFlags", "setFlags")]
        lacks_flag = made and all(isinstance(each, int) and not each & _NEW_TASK for each in flags)
        if lacks_flag and not call.is_caught(_THROWN):
            yield call, "An activity is started outside an activity without FLAG_ACTIVITY_NEW_TASK"


def _has_no_task(call: Use, context: Value, depth: int = 0) -> bool:
    is_a, origin = call.file.program.is_a, context.defined.origin
    if is_a(context.type_name or "?", *_WITHOUT_TASK) or (origin and origin.name == "getApplicationContext"):
        return True
    if origin and origin.member and any(each.name == "ApplicationContext" for each in origin.member.annotations):
        return True
    if context.form == PARAMETER and call.function and "override" not in call.function.modifiers and depth < 2:
        callers = (each for each in call.file.callers(call.function) if not each.is_caught(_THROWN))
        return any((given := each.argument(context.name)) and _has_no_task(each, given, depth + 1) for each in callers)
    # A receiver that an activity registers is given that activity.
    return any(
        scope.name == "onReceive"
        and is_a(scope.owner, "android.content.BroadcastReceiver")
        and scope.parameters[0].key == context.key
        and scope.parent
        and scope.parent.kind == "class"
        and not call.is_in("android.app.Activity", "androidx.fragment.app.Fragment")
        for scope in call.scope
        if scope.member and scope.parameters
    )


RULE = Rule(
    name="activity-from-non-activity",
    severity="warning",
    exception="AndroidRuntimeException",
    about="An activity is started from a service, a receiver or the application context without a new task.",
    cure="Add Intent.FLAG_ACTIVITY_NEW_TASK.",
    in_code=find,
)
