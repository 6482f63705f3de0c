"""What in the code makes a null from the platform impossible, or unlikely."""

from crashguard.code.flow.use import CALL, READ, Use
from crashguard.code.flow.value import ELEMENT, PARAMETER, Value
from crashguard.code.syntax.tree import CONSTRUCTOR
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import HINT, WARNING, Severity
from crashguard.rules.nulls.shared.folders import tier_of_listing
from crashguard.rules.nulls.shared.intent_parts import is_from_launcher, is_optional_part, tier_of_action
from crashguard.rules.nulls.shared.null_suspects import source_of
from crashguard.rules.shared import keys
from crashguard.rules.shared.branching import deciding
from crashguard.rules.shared.null_tests import checked_by
from crashguard.rules.shared.surroundings import entries, has_tested, method_name, neighbours

_URI, _INTENT = "android.net.Uri", "android.content.Intent"
_RESOLVER = "android.content.ContentResolver"
_INFLATING = ("onCreate", "onCreateView", "onViewCreated")
_TYPING = ("onTextChanged", "afterTextChanged", "onEditorAction", "onKey")
_OF_CLIP, _OF_SIZE = ("hasPrimaryClip", "hasText"), ("isEmpty", "isNotEmpty", "size", "any")
# A test of one of these, before it, is taken to rule the null out.
_TESTS = {
    "getExtras": ("hasExtra", "getResultCode", "RESULT_OK"),
    "getData": ("RESULT_OK", "RESULT_CANCELED", "getResultCode", "getDataString", "getScheme"),
    "getQueryParameter": ("getQueryParameterNames",),
    "getPrimaryClip": (*_OF_CLIP, "getPrimaryClipDescription"),
    "getPrimaryClipDescription": (*_OF_CLIP, "getPrimaryClip"),
    "getText": (*_OF_CLIP, "hasMimeType"),
    "getString": ("isNull", "contains"),
    "getBlob": ("isNull",),
    "getStringSet": ("contains",),
    "errorBody": ("isSuccessful", "code"),
    "getChildAt": ("getChildCount",),
    "getSystemService": ("hasSystemFeature",),
    "getDefaultAdapter": ("hasSystemFeature",),
    "getDefaultSensor": ("hasSystemFeature", "getSensorList"),
    "readLine": ("ready",),
    **dict.fromkeys(("optJSONObject", "optJSONArray", "opt", "getAsJsonObject", "getAsJsonArray"), ("has", "isNull")),
    **dict.fromkeys(("poll", "peek", "pollFirst", "pollLast", "firstOrNull", "lastOrNull"), _OF_SIZE),
    **dict.fromkeys(("maxOrNull", "minOrNull", "maxByOrNull", "minByOrNull"), _OF_SIZE),
}
# These make it unlikely.
_WEAK_TESTS = {
    "body": ("isSuccessful", "isSuccess", "code"),
    "getBluetoothLeScanner": ("isEnabled", "getState"),
}
_OPTIONAL_SERVICES = ("BLUETOOTH", "NFC", "FINGERPRINT", "SHORTCUT", "USB", "WIFI_P2P", "WIFI_AWARE", "PRINT", "MIDI")
_SHOWN = (
    *(f"find{end}{how}VisibleItemPosition" for end in ("First", "Last") for how in ("", "Completely")),
    *("getChildAdapterPosition", "getChildLayoutPosition", "getAdapterPosition", "getBindingAdapterPosition"),
)
_WALKS = ("keySet", "keys", "keyAt", "entrySet", "entries", "iterator", "firstKey", "lastKey")
_FILLS = ("put", "set", "putIfAbsent", "getOrPut", "computeIfAbsent", "append")
_ANY_FAILURE = ("java.lang.Exception", "java.lang.Throwable", "java.lang.RuntimeException")


def tier_of(code: Code, call: Use, use: Use, tier: Severity) -> Severity | None:
    """For a call of which `platform_results` says `tier`, and whose result `use` needs."""
    name = call.name
    if name in _TESTS and has_tested(use, *_TESTS[name]):
        return None
    if name in _WEAK_TESTS and has_tested(use, *_WEAK_TESTS[name]):
        return HINT
    if name in ("get", "remove") and call.receiver and call.arguments:
        return _of_entry(call, use, call.receiver, call.arguments[0])
    if name in ("getData", "getDataString", "getExtras") and is_from_launcher(code, call, use):
        return WARNING
    if name == "getStringExtra" and is_optional_part(call) and not has_tested(use, "hasExtra"):
        return WARNING
    if name.endswith("Extra") or name == "getExtras":
        return None if has_tested(use, "hasExtra", "containsKey", "RESULT_OK") or is_supplied(code, call) else tier
    if call.is_on(_URI):
        return _of_address(call, use, tier)
    if call.is_on("android.content.SharedPreferences"):
        return _of_preference(code, call, use)
    if name in ("listFiles", "list") and call.receiver:
        return tier_of_listing(code, call.receiver, use)
    if name == "body" and call.receiver and call.receiver.form == PARAMETER and call.scope.nearest("lambda"):
        return HINT  # in a stream, whose error handler takes the exception
    return _of_other(code, call, use, tier)


def _of_other(code: Code, call: Use, use: Use, tier: Severity) -> Severity | None:
    name, given = call.name, [source_of(each) for each in call.arguments]
    if name == "getDialog":  # a dialog fragment has its dialog for as long as it is shown
        return None if call.is_on_this and call.callback is None else tier
    if name in ("getName", "getUuids") and call.receiver and call.receiver.form == ELEMENT:
        return HINT  # the devices that are listed are mostly the paired ones
    if name == "getNetworkCapabilities" and call.arguments and call.arguments[0].form == ELEMENT:
        return HINT  # a network that was just listed
    if name == "getBluetoothLeScanner" and use.name == "startScan" and _asks_adapter(code):
        return HINT  # a scan starts soon after the test; Bluetooth may be off by the time that it stops
    if name == "getAction":
        return tier_of_action(code, call)
    if name == "getString" and call.receiver and (query := call.receiver.origin) and query.kind == CALL:
        return tier if query.is_on(_RESOLVER) else None  # the app knows its own tables
    if name == "findFragmentById":  # the layout that was just inflated holds it
        return None if any(method_name(entry) in _INFLATING for entry in entries(call)) else tier
    if name == "getSystemService":
        return tier if any(each.removesuffix("_SERVICE") in _OPTIONAL_SERVICES for each in given) else None
    if name == "getLaunchIntentForPackage":
        return None if given[:1] in (["getPackageName"], ["APPLICATION_ID"]) else tier
    if name.startswith("findView") and any(
        source_of(v) in _SHOWN for each in call.arguments for v in each.ingredients()
    ):
        return None
    if name == "getCurrentFocus":
        return None if any(method_name(entry) in _TYPING for entry in entries(call)) else tier
    if name == "extractMetadata" and given[:1] == ["METADATA_KEY_DURATION"]:  # whatever plays has one
        return HINT
    if name == "getDefaultSensor":
        return None if given[:1] == ["TYPE_ACCELEROMETER"] else tier
    if name in ("getCause", "cause"):  # one that only wraps others has a cause
        return tier if call.receiver and call.receiver.type_name in _ANY_FAILURE and not use.tests else None
    if name == "query":  # the app's own provider is always there
        return None if call.arguments and any(map(_is_own_address, call.arguments[0].ingredients())) else tier
    return tier


def _asks_adapter(code: Code) -> bool:
    return any(use.is_on("android.bluetooth.BluetoothAdapter") for use in code.flow.uses_named("isEnabled"))


def _is_own_address(value: Value) -> bool:
    member = value.origin.member if value.origin and value.type_name == _URI else None
    return bool(member and member.key and member.parameters is None and member.modifiers >= {"static", "final"})


def _of_entry(call: Use, use: Use, table: Value, key: Value) -> Severity | None:
    if has_tested(use, "containsKey", "contains", "has", "indexOfKey") or any(v.form == "in" for v in use.tested()):
        return None
    if is_filled(call) or _follows(call, _WALKS):
        return None
    if _is_still_empty(call, table) and not any(deciding(use)):
        return WARNING
    known = call.file.program.find_class(key.type_name or "?")
    is_fixed = (known and known.kind == "enum") or (
        key.constant is not None and table.defined.origin is not table.origin
    )
    return None if is_fixed or (key.form == ELEMENT and source_of(key.operands[0]) in _WALKS) else HINT


def is_filled(lookup: Use) -> bool:
    """The function has put something into the map, which outdates an earlier test of the entry."""
    return _follows(lookup, _FILLS)


def _follows(call: Use, names: tuple[str, ...]) -> bool:
    earlier = (each.receiver for each in neighbours(call) if each.order < call.order and each.name in names)
    return any(each and call.receiver and each.key == call.receiver.key for each in earlier)


def _is_still_empty(call: Use, table: Value) -> bool:
    """A new map, which nothing fills but the update that needs this entry."""
    made, uses = table.defined.origin, table.uses
    if not made or made.arguments or made.name not in (CONSTRUCTOR, "mutableMapOf", "hashMapOf"):
        return False
    if (read := table.origin) and read is not made:
        if not read.member or "private" not in read.member.modifiers or made.result.uses:
            return False
        reads = call.file.callers(read.member)
        if not all(each.result.uses for each in reads if each.kind == READ):
            return False
        uses = [use for each in reads for use in each.result.uses]
    elif not call.scope.nearest("loop"):
        uses = [use for use in uses if use.order < call.order]
    later = (use for use in uses if use.name not in ("get", "containsKey", "clear", "return", "for", *_WALKS))
    return all(use.name in _FILLS and use.order > call.order and use.function is call.function for use in later)


def _of_address(call: Use, use: Use, tier: Severity) -> Severity | None:
    made = {value.origin.name for value in call.receiver.ingredients() if value.origin} if call.receiver else set()
    if call.name == "getQueryParameter":
        is_foreign = not made.isdisjoint(("getData", "parse", "toUri", "getUrl"))
        return None if "appendQueryParameter" in made else tier if is_foreign and not _has_asked(use) else HINT
    if call.is_in("android.content.ContentProvider") or not made.isdisjoint(("fromFile", "build", "getUriForFile")):
        return None
    # Only an opaque one, such as `mailto:`, has no path, and those come from outside.
    has_path = has_tested(use, "getScheme") or made.isdisjoint(("getData", "parse", "toUri"))
    return None if call.name == "getPath" and has_path else tier


def _has_asked(use: Use) -> bool:
    """Anything but whether a value is there."""
    return any(not any(checked_by(condition)) for condition in deciding(use))


def _of_preference(code: Code, call: Use, use: Use) -> Severity | None:
    if len(call.arguments) != 2 or not call.arguments[1].null:
        return None
    key = keys.key_of(call.arguments[0])
    if any(
        name.endswith(":defaultValue")
        for _, entry in keys.preferences(code.context.app).get(key, ())
        for name in entry.attributes
    ):
        return None
    is_first = any(method_name(way) in _INFLATING and not way.tests for way in entries(use)) and not use.tests
    return WARNING if key and (is_first or _is_never_stored(code, call.arguments[0])) else HINT


def _is_never_stored(code: Code, key: Value) -> bool:
    app = code.context.app
    paths = keys.files_naming(code.context, key) if keys.key_of(key) not in keys.preferences(app) else None
    return bool(paths) and all(use.name == "getString" for path in paths or () for use in keys.mentions(app, path, key))


def is_supplied(code: Code, call: Use) -> bool:
    """Whether the extra is put by this file or by the one that declares its key, as a screen's own factory does."""
    app = code.context.app
    if not call.arguments:
        return bool(code.flow.uses_named("putExtra")) and call.is_on(_INTENT)
    key = call.arguments[0]
    uses = (use for path in keys.near_files(code, key) for use in keys.mentions(app, path, key))
    return bool(keys.key_of(key)) and any(use.name.startswith("put") or use.name == "to" for use in uses)
