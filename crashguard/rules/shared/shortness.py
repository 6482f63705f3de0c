"""Why a list, an array or a text may have fewer elements than the code takes from it."""

from crashguard.code.flow.scope import Scope
from crashguard.code.flow.use import CALL, READ, Use
from crashguard.code.flow.value import EITHER, ELEMENT, PARAMETER, Value
from crashguard.findings.rule import HINT, WARNING, Severity
from crashguard.rules.shared.accesses import CONTAINERS, GROWTH, TEXT, done_to, is_handled
from crashguard.rules.shared.bounds import is_asked, is_searched
from crashguard.rules.shared.containers import (
    BUILDERS,
    KEEPS_SIZE,
    is_listed,
    is_new_and_empty,
    lineage,
    outside_source,
    source_of,
)
from crashguard.symbols import Member

Reason = tuple[str, Severity]
SHORT_LINK = "a link's path can have too few segments"
_FILTERS = ("filter", "filterNot", "filterIsInstance", "filterNotNull", "mapNotNull", "takeWhile", "dropWhile", "drop")
_ANSWERS = {  # which are empty in ordinary use
    "android.location.Geocoder": "getFromLocation getFromLocationName",
    "android.content.pm.PackageManager": "queryIntentActivities queryIntentServices queryBroadcastReceivers",
    "android.accounts.AccountManager": "getAccounts",
    "android.media.session.MediaSessionManager": "getActiveSessions",
    "android.app.NotificationManager": "getActiveNotifications",
    "android.net.wifi.WifiManager": "getScanResults getConfiguredNetworks",
    "android.bluetooth.BluetoothAdapter": "getBondedDevices",
    "android.hardware.SensorManager": "getSensorList",
    "android.telephony.SubscriptionManager": "getActiveSubscriptionInfoList",
    "android.telephony.TelephonyManager": "getAllCellInfo",
    "java.io.File": "listFiles list",
    "androidx.documentfile.provider.DocumentFile": "listFiles",
}
_OWN_ANSWERS = {  # whose content the app has mostly seen to
    "android.accounts.AccountManager": "getAccountsByType",
    "android.app.ActivityManager": "getAppTasks",
    "android.text.Spanned": "getSpans",
    "androidx.recyclerview.widget.ListAdapter": "getCurrentList",
    "kotlin.text.Regex": "findAll",
    "org.jsoup.nodes.Element": "select getElementsByTag getElementsByClass",
}
_SELDOM_EMPTY = ("getName", "getPath", "getHost", "getLastPathSegment", "getPathSegments", "getDataString")
_STREAMS = ("observe", "observeForever", "collect", "collectLatest", "subscribe", "addOnSuccessListener")
QUERIES = ("Query", "GET", "POST")
_MAX_DEPTH = 2


def is_unprotected(use: Use, container: Value) -> bool:
    values = lineage(container)
    source = source_of(container)
    is_thinned = source in values[:-1] and source.origin is not None and source.origin.name in ("split", *_FILTERS)
    own = values[: values.index(source) + 1] if is_thinned else values
    alike = [each.result for each in own[-1].uses if each.name in KEEPS_SIZE]
    if request := _permission_request(use, values[-1]):
        alike += request.parameters[1:]
    if is_asked(use, own + alike) or is_searched(use, values[len(own) :]) or is_handled(use):
        return False
    return not any(each.order < use.order and each.scope in use.scope for each in done_to(values[-1], use, GROWTH))


def _permission_request(use: Use, value: Value) -> Scope | None:
    scope = next((scope for scope in use.scope if value in scope.parameters), None) if value.form == PARAMETER else None
    return scope if scope and scope.member and scope.member.name == "onRequestPermissionsResult" else None


def why_short(use: Use, container: Value, needed: int, depth: int = 0) -> Reason | None:
    """The reason goes on a sentence about what is taken."""
    value = source_of(container)
    made = value.origin
    if (source := outside_source(use, value)) and (source not in _SELDOM_EMPTY or needed > 1):
        return f"the text from `{source}` can be too short", WARNING
    if _permission_request(use, value):
        return "the arrays of a permission request are empty when it is interrupted", WARNING
    if (whole := _split_into(use, value)) and value.type_name == "java.lang.String":
        source = outside_source(use, whole)
        return "a split leaves an empty part for an empty text or a doubled separator", WARNING if source else HINT
    if stream := next((scope for scope in use.scope if value in scope.parameters and scope.name in _STREAMS), None):
        return f"`{stream.name}` is also given empty ones", HINT
    if not made or not made.member:
        return None
    if made.member.key:
        return _of_own(made, made.member, needed, depth)
    if made.name == "split" and made.inputs:
        return _of_split(use, made, needed)
    if made.name == "getPathSegments" and made.receiver and made.receiver.origin:  # a provider's own is matched first
        is_received = made.receiver.origin.name == "getData" and not is_asked(use, [made.receiver])
        return SHORT_LINK, WARNING if is_received else HINT
    if (is_foreign := is_listed(_ANSWERS, made)) or is_listed(_OWN_ANSWERS, made):
        return f"`{made.name}` can give too few", WARNING if is_foreign else HINT
    if made.name in _FILTERS and made.is_on(*CONTAINERS):
        return f"`{made.name}` may leave too few", HINT
    if is_new_and_empty(value):
        return _of_new(use, value)
    return None


def _split_into(use: Use, part: Value) -> Value | None:
    """The text of which it is a part."""
    parts = part.operands[0] if part.form == ELEMENT else None
    if part.origin and part.origin.name in ("get", "first", "last"):
        parts = part.origin.receiver
    elif part.form == PARAMETER:
        calls = (call for scope in use.scope if part in scope.parameters for call in scope.calls)
        parts = next((call.receiver for call in calls), None)
    while parts and parts.origin and parts.origin.name == "take":
        parts = parts.origin.receiver
    split = source_of(parts).origin if parts else None
    return split.receiver if split and split.name == "split" and split.is_on(TEXT) else None


def _of_split(use: Use, split: Use, needed: int) -> Reason | None:
    text = split.arguments[0] if split.arguments and not split.is_on(TEXT) else split.inputs[0]
    if not split.file.is_kotlin and split.arguments and split.arguments[0].constant == ".":
        return "`split` takes a regular expression, so a bare dot leaves no parts", WARNING
    if needed < 2 or text.constant is not None:
        return None
    if source := outside_source(use, text):
        return f"the text from `{source}` may lack the separator that it is split at", WARNING
    read = source_of(text).origin
    is_property = read and read.member and read.member.key and not read.arguments and read.explicit
    if read and is_property and not read.is_on_this and [each.constant for each in split.arguments] == [" "]:
        return f"`{read.name}` can be a single word", WARNING
    return "the text may lack the separator that it is split at", HINT


def _of_new(use: Use, made: Value) -> Reason | None:
    earlier = [each for each in made.uses if each.order < use.order or each.scope.nearest("loop")]
    if any(each.receiver is None or each.receiver.key != made.key for each in earlier if each.kind == CALL):
        return None  # it is handed to what may fill it
    if growth := [each for each in earlier if each.name in GROWTH]:
        is_looped = all(any(s.kind == "loop" or s.name == "forEach" for s in each.scope) for each in growth)
        return ("the loop that fills it may add nothing", HINT) if is_looped and made.type_name in BUILDERS else None
    return "nothing has been added to it", HINT if use.scope.nearest("lambda", "object") else WARNING


def tier_of_query(query: Member | None) -> Severity:
    """One that is given a number asks by an id, mostly for the rows of something that is known to have some."""
    types = [parameter.type.name for parameter in query.parameters or ()] if query else []
    return WARNING if all(name == "java.lang.String" for name in types) else HINT


def _of_own(use: Use, member: Member, needed: int, depth: int) -> Reason | None:
    if any(annotation.name in QUERIES for annotation in member.annotations):
        return f"the query `{member.name}` can give too few", tier_of_query(member)
    if use.kind == READ and "computed" not in member.modifiers:
        return _of_field(use, member)
    result = use.file.analysis.result_of(member) if depth < _MAX_DEPTH and "abstract" not in member.modifiers else None
    for each in (result.operands if result.form == "?:" else result.alternatives()) if result else ():
        is_given_up = each.constant == "" or (is_new_and_empty(each) and all(u.kind != CALL for u in each.uses))
        if is_given_up and result and result.form in (EITHER, "?:"):
            return f"`{member.name}` can return an empty one", HINT
        if (
            each.origin
            and each.origin.kind == CALL
            and (reason := why_short(_last_use(each, each.origin), each, needed, depth + 1))
        ):
            return reason[0], HINT
    return None


def _last_use(value: Value, made: Use) -> Use:
    return value.uses[-1] if value.uses else made


def _of_field(read: Use, field: Member) -> Reason | None:
    if read.file.program.file_of(field) is not read.file.names:
        return None
    start = read.file.analysis.result_of(field)
    return (f"`{field.name}` starts empty", HINT) if start and is_new_and_empty(start) else None
