"""Why a list, an array or a text may have fewer elements than the code takes from it."""

from crashguard.code.flow.scope import Scope
from crashguard.code.flow.use import CALL, READ, Use
from crashguard.code.flow.value import EITHER, PARAMETER, Value
from crashguard.code.syntax.tree import CONSTRUCTOR
from crashguard.findings.rule import HINT, WARNING, Severity
from crashguard.rules.shared.accesses import CONTAINERS, GROWTH, TEXT, done_to, is_handled
from crashguard.rules.shared.bounds import is_asked, is_searched, whole_number
from crashguard.symbols import Member

Reason = tuple[str, Severity]
_KEEPS_SIZE = (
    *("map", "mapIndexed", "sorted", "sortedBy", "sortedByDescending", "sortedDescending", "sortedWith", "reversed"),
    *("toList", "toMutableList", "toTypedArray", "toArray", "toSet", "distinct", "shuffled", "asSequence", "asList"),
    *("toString", "trim", "toLowerCase", "toUpperCase", "lowercase", "uppercase", "toCharArray", "orEmpty", "stream"),
)
_FILTERS = ("filter", "filterNot", "filterIsInstance", "filterNotNull", "mapNotNull", "takeWhile", "dropWhile", "drop")
_MAKERS = ("listOf", "mutableListOf", "arrayListOf", "arrayOf", "intArrayOf", "setOf", "mutableSetOf", "emptyList")
_ANSWERS = {  # which are empty in ordinary use
    "android.location.Geocoder": "getFromLocation getFromLocationName",
    "android.content.pm.PackageManager": "queryIntentActivities queryIntentServices queryBroadcastReceivers",
    "android.accounts.AccountManager": "getAccounts getAccountsByType",
    "android.media.session.MediaSessionManager": "getActiveSessions",
    "android.app.NotificationManager": "getActiveNotifications",
    "android.app.ActivityManager": "getAppTasks",
    "android.net.wifi.WifiManager": "getScanResults getConfiguredNetworks",
    "android.bluetooth.BluetoothAdapter": "getBondedDevices",
    "android.hardware.SensorManager": "getSensorList",
    "android.telephony.SubscriptionManager": "getActiveSubscriptionInfoList",
    "android.telephony.TelephonyManager": "getAllCellInfo",
    "android.text.Spanned": "getSpans",
    "java.io.File": "listFiles list",
    "androidx.documentfile.provider.DocumentFile": "listFiles",
    "androidx.recyclerview.widget.ListAdapter": "getCurrentList",
    "kotlin.text.Regex": "findAll",
    "org.jsoup.nodes.Element": "select getElementsByTag getElementsByClass",
}
_OUTSIDE = {
    "android.widget.TextView": "getText getEditableText",
    "android.widget.SearchView androidx.appcompat.widget.SearchView": "getQuery",
    "android.net.Uri": "getPath getLastPathSegment getQueryParameter getQuery getFragment",
    "android.content.Intent": "getDataString",
    "android.content.ClipData.Item": "getText coerceToText",
    "java.io.File androidx.documentfile.provider.DocumentFile": "getName",
}
_TYPED = ("afterTextChanged", "onTextChanged", "onQueryTextChange", "doAfterTextChanged", "doOnTextChanged")
_QUERIES = ("Query", "GET", "POST")
_MAX_DEPTH = 2
_MAX_CHAIN = 12


def _is_in(table: dict[str, str], use: Use) -> bool:
    return any(
        use.name in names and use.name in names.split() and use.is_on(*owners.split())
        for owners, names in table.items()
    )


def _made_from(value: Value) -> Value | None:
    """What has the same size."""
    use = value.origin
    if value.form == "?:":
        return value.operands[0]
    if not use or (use.member and use.member.key):
        return None
    if use.name in (CONSTRUCTOR, "asList") and len(use.arguments) == 1:
        given = use.arguments[0]
        return given if use.file.program.is_a(given.type_name or "?", *CONTAINERS) and given.form != "literal" else None
    return use.receiver if use.name in _KEEPS_SIZE else None


def lineage(container: Value) -> list[Value]:
    """Itself, and the collections and texts that it was made from."""
    found = [container]
    while len(found) < _MAX_CHAIN:
        use = found[-1].origin
        is_derived = use and use.receiver and use.is_on(*CONTAINERS, "java.util.Map") and use.name != "get"
        if (earlier := _made_from(found[-1]) or (use.receiver if use and is_derived else None)) is None:
            break
        found.append(earlier)
    return found


def source_of(container: Value) -> Value:
    for _ in range(_MAX_CHAIN):
        container = _made_from(container) or container
    return container


def outside_source(use: Use, text: Value) -> str:
    """The call or callback through which the user, a file's name or another app gave the text."""
    text = source_of(text)
    if text.origin:
        return text.origin.name if _is_in(_OUTSIDE, text.origin) else ""
    scope = next((scope for scope in use.scope if text in scope.parameters), None)
    return scope.name if scope and scope.name in _TYPED else ""


def is_unprotected(use: Use, container: Value) -> bool:
    values = lineage(container)
    source = source_of(container)
    is_thinned = source in values[:-1] and source.origin is not None and source.origin.name in ("split", *_FILTERS)
    own = values[: values.index(source) + 1] if is_thinned else values
    alike = [each.result for each in own[-1].uses if each.name in _KEEPS_SIZE]
    if request := _permission_request(use, values[-1]):
        alike += request.parameters[1:]
    if is_asked(use, own + alike) or is_searched(use, values[len(own) :]) or is_handled(use):
        return False
    return not any(each.order < use.order and each.scope in use.scope for each in done_to(values[-1], use, GROWTH))


def _permission_request(use: Use, value: Value) -> Scope | None:
    scope = next((scope for scope in use.scope if value in scope.parameters), None) if value.form == PARAMETER else None
    return scope if scope and scope.member and scope.member.name == "onRequestPermissionsResult" else None


def is_new_and_empty(value: Value) -> bool:
    made = value.origin
    if not made or not made.member or made.member.key or made.kind != CALL:
        return False
    is_made = made.name in _MAKERS or (made.name == CONSTRUCTOR and made.is_on("java.util.Collection"))
    return is_made and not made.arguments


def written_size(container: Value) -> int | None:
    """Of an array or a list that is made with all its elements."""
    value = container.defined
    if value.form == "array":
        return len(value.operands)
    made = value.origin
    if made and made.name == CONSTRUCTOR and value.type_name == "kotlin.Array" and made.arguments:
        return whole_number(made.arguments[0])
    is_listed = made and made.name in ("listOf", "arrayOf", "intArrayOf") and made.member and not made.member.key
    return len(made.arguments) if made and is_listed and all(each.form != "*" for each in made.arguments) else None


def why_short(use: Use, container: Value, needed: int, depth: int = 0) -> Reason | None:
    """The reason goes on a sentence about what is taken."""
    value = source_of(container)
    made = value.origin
    if (source := outside_source(use, value)) and (source != "getName" or needed > 1):
        return f"the text from `{source}` can be too short", WARNING
    if _permission_request(use, value):
        return "the arrays of a permission request are empty when it is interrupted", WARNING
    if not made or not made.member:
        return None
    if made.member.key:
        return _of_own(made, made.member, needed, depth)
    if made.name == "split" and made.inputs:
        return _of_split(use, made, needed)
    if made.name == "getPathSegments" and made.receiver and (link := made.receiver.origin):
        is_link = link.name in ("getData", "getUrl") and link.is_on(
            "android.content.Intent", "android.webkit.WebResourceRequest"
        )
        return "a link's path can have too few segments", WARNING if is_link else HINT
    if _is_in(_ANSWERS, made):
        return f"`{made.name}` can give too few", WARNING
    if made.name in _FILTERS and made.is_on(*CONTAINERS):
        return f"`{made.name}` may leave too few", HINT
    if is_new_and_empty(value):
        return _of_new(use, value)
    return None


def _of_split(use: Use, split: Use, needed: int) -> Reason | None:
    text = split.arguments[0] if split.arguments and not split.is_on(TEXT) else split.inputs[0]
    if not split.file.is_kotlin and split.arguments and split.arguments[0].constant == ".":
        return "`split` takes a regular expression, so a bare dot leaves no parts", WARNING
    if needed < 2 or text.constant is not None:
        return None
    if source := outside_source(use, text):
        return f"the text from `{source}` need not hold the separator that it is split at", WARNING
    return "the text need not hold the separator that it is split at", HINT


def _of_new(use: Use, made: Value) -> Reason | None:
    earlier = [each for each in made.uses if each.order < use.order or each.scope.nearest("loop")]
    if any(each.receiver is None or each.receiver.key != made.key for each in earlier if each.kind == CALL):
        return None  # it is handed to what may fill it
    growth = [each for each in earlier if each.name in GROWTH]
    if not growth:
        return "nothing has been added to it", WARNING if not use.scope.nearest("lambda", "object") else HINT
    is_conditional = all(each.scope.kind == "if" and each.scope.nearest("loop") for each in growth)
    return ("the loop that fills it may add nothing", HINT) if is_conditional else None


def _of_own(use: Use, member: Member, needed: int, depth: int) -> Reason | None:
    if any(annotation.name in _QUERIES for annotation in member.annotations):
        return f"the query `{member.name}` can give too few", WARNING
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


def name_of_foreign(container: Value) -> str:
    """Of a list or a text whose size is settled outside the function: by a caller, a field or another function."""
    value = source_of(container)
    made = value.origin
    if made is None or written_size(value) is not None or value.constant is not None:
        return value.name if value.form == PARAMETER else ""
    if made.name in ("getValue", "value") and made.receiver and made.receiver.origin:  # LiveData and StateFlow
        return made.receiver.origin.name
    is_platforms_text = made.name.startswith("get") and made.name != "get" and value.type_name == "java.lang.String"
    is_own = made.member and made.member.key and made.name not in (CONSTRUCTOR, "values", "entries")
    return made.name if is_own or is_platforms_text else ""
