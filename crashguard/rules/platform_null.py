from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import Rule
from crashguard.rules.shared.dereferences import dereferenced
from crashguard.rules.shared.surroundings import entries, has_tested, is_guarded, method_name

_INTENT, _URI = "android.content.Intent", "android.net.Uri"
_NULLABLE = {
    (_INTENT,): ("getStringExtra", "getExtras", "getAction", "getData"),
    (_URI,): ("getQueryParameter", "getScheme", "getHost", "getPath", "getLastPathSegment"),
    ("java.io.File",): ("listFiles", "list"),
    ("java.lang.Throwable",): ("getMessage", "message", "getLocalizedMessage", "getCause", "cause"),
    ("android.content.Context",): ("getExternalFilesDir", "getExternalCacheDir"),
    ("android.app.Activity", "android.app.Dialog", "android.view.Window"): ("getCurrentFocus",),
    ("androidx.fragment.app.FragmentManager", "android.app.FragmentManager"): ("findFragmentByTag", "findFragmentById"),
    ("androidx.fragment.app.DialogFragment", "android.app.DialogFragment"): ("getDialog",),
    ("android.content.pm.PackageManager",): ("getLaunchIntentForPackage",),
    ("android.content.ContentResolver",): ("getType",),
    ("android.net.ConnectivityManager",): ("getActiveNetworkInfo", "getNetworkInfo", "getNetworkCapabilities"),
    ("android.location.LocationManager",): ("getLastKnownLocation",),
    ("android.bluetooth.BluetoothAdapter", "android.nfc.NfcAdapter"): ("getDefaultAdapter",),
    ("android.content.ClipboardManager",): ("getPrimaryClip", "getPrimaryClipDescription"),
    ("android.content.ClipData.Item",): ("getText",),
    ("androidx.documentfile.provider.DocumentFile",): ("findFile", "createFile", "createDirectory"),
    ("androidx.recyclerview.widget.RecyclerView",): (
        "findViewHolderForAdapterPosition",
        "findViewHolderForLayoutPosition",
        "findViewHolderForItemId",
    ),
    ("androidx.recyclerview.widget.RecyclerView.LayoutManager",): ("findViewByPosition",),
    ("retrofit2.Response",): ("body",),
}
_INFLATING = ("onCreate", "onCreateView", "onViewCreated")
_PROMISED_BY = {
    "getStringExtra": {"hasExtra": True, "containsKey": True},
    "getExtras": {"hasExtra": True},
    "getQueryParameter": {"contains": True},
    "getPrimaryClip": {"hasPrimaryClip": True, "getPrimaryClipDescription": True},
    "getPrimaryClipDescription": {"hasPrimaryClip": True, "getPrimaryClip": True},
    "getText": {"hasMimeType": True},
    "body": {"isSuccessful": True},
}


def find(code: Code) -> Iterator[tuple[Use, str]]:
    calls = [call for owners, names in _NULLABLE.items() for call in code.calls(owners, *names)]
    for call, use in dereferenced(code, [call for call in calls if not (call.member and call.member.key)]):
        if use.is_null(call.result) or not _is_promised(code, call, use):
            yield use, f"{call.name}() can return null" if call.kind == "call" else f"{call.name} can be null"


def _is_promised(code: Code, call: Use, use: Use) -> bool:
    if call.name in _PROMISED_BY and is_guarded(use, _PROMISED_BY[call.name]):
        return True
    if call.name == "getDialog":  # a dialog fragment has its dialog for as long as it is shown
        return call.is_on_this and call.callback is None
    if (
        call.name == "getAction"
    ):  # a nested receiver is registered in code, with a filter that lets only actions through
        return method_name(call) == "onReceive" and sum(s.kind in ("class", "object") for s in call.scope) > 1
    if call.name == "findFragmentById":  # the layout that was just inflated holds it
        return any(method_name(entry) in _INFLATING for entry in entries(call))
    if call.name == "getData":  # a picker that succeeds names its pick
        return has_tested(use, "RESULT_OK")
    if call.is_on(_URI):
        return _has_known_shape(call, use)
    return call.name in ("getStringExtra", "getExtras") and _is_supplied(code, call)


def _has_known_shape(call: Use, use: Use) -> bool:
    made = {value.origin.name for value in call.receiver.ingredients() if value.origin} if call.receiver else set()
    if call.name == "getQueryParameter":
        return "appendQueryParameter" in made
    if call.is_in("android.content.ContentProvider") or not made.isdisjoint(("fromFile", "build", "getUriForFile")):
        return True
    if call.name != "getPath":
        return False
    # Only an opaque one, such as `mailto:`, has no path, and those come from outside.
    asks_scheme = has_tested(use, "getScheme")
    return asks_scheme or made.isdisjoint(("getData", "parse", "toUri"))


def _is_supplied(code: Code, call: Use) -> bool:
    """Whether the extra is put by this file or by the one that declares its key, as a screen's own factory does."""
    key = call.arguments[0] if call.arguments else None
    home = code.program.file_of(key.origin.member) if key and key.origin and key.origin.member else None
    for flow in [code.flow, *([code.context.app.flow(home.path)] if home else [])]:
        for put in flow.uses_named("putExtra"):
            if key is None or (key.constant is not None and any(key.constant == a.constant for a in put.arguments[:1])):
                return True
    return False


RULE = Rule(
    name="platform-null",
    severity="warning",
    exception="NullPointerException",
    about="Android returns null from this call in ordinary use, and the result is dereferenced or forced with `!!`.",
    cure="Check it for null.",
    in_code=find,
)
