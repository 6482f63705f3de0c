from collections.abc import Iterator

from crashguard.code.flow.fates import CAUGHT, CRASHES, fate_of
from crashguard.code.flow.use import Use
from crashguard.code.flow.value import EITHER, Value
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import HINT, WARNING, Claim, Rule
from crashguard.rules.shared.recent_tests import recent_tests
from crashguard.rules.shared.surroundings import entries
from crashguard.rules.shared.throwers import SECURITY
from crashguard.rules.system.shared.permissions import EXACT_ALARMS, declared, needs

_AT_RUN_TIME = (
    *("ACCESS_FINE_LOCATION", "CAMERA", "RECORD_AUDIO", "SEND_SMS", "CALL_PHONE", "READ_PHONE_STATE"),
    *("READ_PHONE_NUMBERS", "BLUETOOTH_CONNECT", "BLUETOOTH_SCAN", "READ_CONTACTS", "WRITE_CONTACTS"),
    *("READ_CALENDAR", "WRITE_CALENDAR", "READ_CALL_LOG", "WRITE_CALL_LOG"),
)
_CHECKS = ("checkSelfPermission", "checkCallingOrSelfPermission", "checkPermission", "canScheduleExactAlarms")
_ASKING = (*_CHECKS, "requestPermissions", "RequestPermission", "RequestMultiplePermissions", "rememberPermissionState")
_MAX_DEPTH = 3
_VOUCHING = ("RequiresPermission", "NeedsPermission", "AfterPermissionGranted")


def find(code: Code) -> Iterator[Claim]:
    context, said = code.context, set()
    for call, permissions in needs(code):
        wanted, held = permissions[0], declared(context).intersection(permissions)
        is_alarm = permissions == EXACT_ALARMS.split()
        if (wanted, call.function) in said or not held or not (wanted in _AT_RUN_TIME or is_alarm):
            continue
        if (
            held & {"USE_EXACT_ALARM", "READ_BASIC_PHONE_STATE"}
            or context.targets_below(code.path, 23)
            or _is_checked(call, permissions)
        ):
            continue
        if (fate := fate_of(call, SECURITY)).outcome == CAUGHT:
            continue
        said.add((wanted, call.function))
        start = f"`{call.name}` needs the permission {wanted}"
        if not context.app.project.level(code.path, "targetSdk"):
            yield call, f"{start}, which the user must grant if targetSdk is 23 or later", HINT
        elif not context.app.search(["canScheduleExactAlarms"] if is_alarm else permissions):
            yield call, f"{start}, which the user must grant, and the app never asks or checks", WARNING
        elif (
            fate.outcome == CRASHES
            and fate.place
            and not any(any(each.conditions()) for each in entries(call))
            and not _file_knows(code, permissions)
        ):
            yield call, f"{start}, which the user can revoke, and `{fate.place.name}` runs it with no check", WARNING
        elif not _file_knows(code, permissions):
            yield call, f"{start}, which the user can revoke, and nothing in this file checks it", HINT


def _is_checked(call: Use, permissions: list[str]) -> bool:
    marks = (each.name for scope in call.scope if scope.member for each in scope.member.annotations)
    if any(name in _VOUCHING for name in marks):
        return True
    return any(_checks(value, permissions, 0) for value in recent_tests(call))


def _checks(value: Value, permissions: list[str], depth: int) -> bool:
    """By itself, or as one of the app's helpers."""
    if (test := value.origin) is None:
        return False
    if test.name in _CHECKS or test.name in permissions:
        return True
    member = test.member
    if not member or not member.key or value.type_name != "boolean" or depth >= _MAX_DEPTH:
        return False
    result = test.file.analysis.result_of(member)
    if result is None or result.form == EITHER:  # what it tests is out of sight
        return member.parameters is not None
    return any(_checks(part, permissions, depth + 1) for part in result.ingredients())


def _file_knows(code: Code, permissions: list[str]) -> bool:
    """Its own request may be what leads to the call."""
    words = {token for line in code.context.app.source(code.path).tokens for token in line}
    return not words.isdisjoint((*_ASKING, *permissions, "onRequestPermissionsResult"))


RULE = Rule(
    name="unchecked-permission",
    severity="warning",
    exception="SecurityException",
    about="A call needs a permission that the user grants and can revoke, such as location, contacts, Bluetooth or "
    "exact alarms, and nothing has checked it.",
    cure="Check and request the permission first, or catch SecurityException.",
    in_code=find,
)
