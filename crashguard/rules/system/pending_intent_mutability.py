from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.findings.changed_code import Code
from crashguard.findings.context import Context
from crashguard.findings.reporting import is_silenced
from crashguard.findings.rule import Fault, Rule, Severity
from crashguard.rules.shared.intents import flag_options, intents, runs_from
from crashguard.rules.system.shared.idle_code import tier_of

_MAKERS = ("getActivity", "getActivities", "getBroadcast", "getService", "getForegroundService")
_IMMUTABLE, _MUTABLE, _NO_CREATE, _ALLOW_IMPLICIT = 1 << 26, 1 << 25, 1 << 29, 1 << 24
_MUST_SAY, _MUST_AIM = 31, 34
_IMPLICIT = "is mutable and has an implicit intent, which needs a package or a component from targetSdk 34 on"


def find(code: Code) -> Iterator[tuple[Use, str, Severity]]:
    return ((call, detail, tier_of(code, call)) for call, detail in _refused(code))


def _refused(code: Code) -> Iterator[tuple[Use, str]]:
    for call in code.calls("android.app.PendingIntent", *_MAKERS):
        if len(call.arguments) < 4 or call.is_caught("java.lang.IllegalArgumentException"):
            continue
        options = _flags(call, _MUST_SAY)
        if options and not any(flags & (_IMMUTABLE | _MUTABLE) for flags in options):
            yield call, f"PendingIntent.{call.name} has neither FLAG_IMMUTABLE nor FLAG_MUTABLE"
        elif options and all(flags & _IMMUTABLE and flags & _MUTABLE for flags in options):
            yield call, f"PendingIntent.{call.name} has both FLAG_IMMUTABLE and FLAG_MUTABLE"
        elif _is_mutable_and_implicit(call) and code.context.level(code.path, "targetSdk") >= _MUST_AIM:
            yield call, f"PendingIntent.{call.name} {_IMPLICIT}"


def find_raised(context: Context) -> Iterator[Fault]:
    """Old code starts to throw a second time, at targetSdk 34."""
    cause = context.raising_target_sdk_to(_MUST_AIM)
    if cause and context.after and not context.raising_target_sdk_to(_MUST_SAY):
        for path in context.app.users(["FLAG_MUTABLE"]):
            for call, detail, severity in find(Code(context, path)):
                if detail.endswith(_IMPLICIT) and not is_silenced(RULE, context.app.source(path), call.line):
                    yield Fault(detail, detail, ((path, call.line), *cause), True, severity)


def _flags(call: Use, level: int) -> set[int]:
    options = flag_options(call.arguments[3], max(level, call.versions.start)) if runs_from(call, level) else None
    return options or set()


def _is_mutable_and_implicit(call: Use) -> bool:
    options = _flags(call, _MUST_AIM)
    if any(flags & (_IMMUTABLE | _NO_CREATE | _ALLOW_IMPLICIT) for flags in options):
        return False
    made = intents(call.arguments[2], call) if any(flags & _MUTABLE for flags in options) else []
    return bool(made) and not any(intent.has_component or intent.given("setPackage") for intent in made)


RULE = Rule(
    name="pending-intent-mutability",
    severity="error",
    exception="IllegalArgumentException",
    about="With targetSdk 31 or later, a PendingIntent must say whether it is mutable.",
    cure="Add PendingIntent.FLAG_IMMUTABLE, or FLAG_MUTABLE if another app has to fill it in.",
    in_code=find,
    target_sdk=31,
    in_app=find_raised,
    source="android.app.PendingIntent.checkFlags and isNewMutableDisallowedImplicitPendingIntent",
    calls=("PendingIntent",),
)
