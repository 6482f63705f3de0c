from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import Rule
from crashguard.rules.shared.dereferences import dereferenced
from crashguard.rules.shared.surroundings import entries, is_guarded, method_name

_INTENT = "android.content.Intent"
_NULLABLE = {
    (_INTENT,): ("getStringExtra", "getExtras", "getAction", "getData"),
    ("android.net.Uri",): ("getQueryParameter", "getScheme", "getHost", "getPath", "getLastPathSegment"),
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
_RESULT_OK = -1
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
    if call.name == "getAction":  # a filter lets only its actions through to a receiver that is registered in code
        return method_name(call) == "onReceive" and call.scope.nearest("object") is not None
    if call.name == "findFragmentById":  # the layout that was just inflated holds it
        return any(method_name(entry) in _INFLATING for entry in entries(call))
    if call.name == "getData" and method_name(call) == "onActivityResult":  # a picker that succeeds names its pick
        return any(value.constant == _RESULT_OK for value in use.tested())
    return call.name in ("getStringExtra", "getExtras") and _is_supplied(code, call)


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
