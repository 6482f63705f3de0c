from collections.abc import Iterator

from crashguard.code.flow.use import CALL, Use
from crashguard.code.flow.value import Value
from crashguard.code.syntax.tree import CONSTRUCTOR
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import Claim, Rule

_MANAGERS = ("android.app.NotificationManager", "androidx.core.app.NotificationManagerCompat")
_BUILDERS = ("android.app.Notification.Builder", "androidx.core.app.NotificationCompat.Builder")


def find(code: Code) -> Iterator[Claim]:
    for call in code.calls(_MANAGERS, "notify"):
        built = _made(call.arguments[-1]) if call.arguments else None
        if built and built.name == "build" and built.receiver and _lacks_icon(built.receiver):
            is_set_elsewhere = built.file.uses_named("setSmallIcon") and any(
                u.kind == "write" for u in built.receiver.history()
            )
            if not is_set_elsewhere and not call.is_caught("java.lang.IllegalArgumentException"):
                yield call, "The notification is built without a small icon"


def _made(value: Value) -> Use | None:
    use = value.origin
    result = (
        use.file.analysis.result_of(use.member) if use and use.kind == CALL and use.member and use.member.key else value
    )
    return result.origin if result else None


def _lacks_icon(builder: Value) -> bool:
    history = builder.history()
    if not history or history[0].name != CONSTRUCTOR or history[0].result.type_name not in _BUILDERS:
        return False
    if any(each.type_name == "android.app.Notification" for each in history[0].arguments):
        return False
    for use in history[1:]:
        is_builders_own = use.member and not use.member.key and (use.is_on(*_BUILDERS) or use.member.owner == "kotlin")
        if use.name == "setSmallIcon" or (use.kind == CALL and not is_builders_own):
            return False
    return True


RULE = Rule(
    name="notification-without-icon",
    severity="warning",
    exception="IllegalArgumentException",
    about="A notification is posted that has no small icon.",
    cure="Call setSmallIcon on its builder.",
    in_code=find,
)
