"""Which results of the platform are null in ordinary use, and when.

`@Nullable` alone does not tell. The tiers come from the training apps: how often a crash fix adds a check of the
result, beside how often it goes unchecked without harm.
"""

from crashguard.code.flow.use import Use
from crashguard.findings.rule import HINT, WARNING, Severity

_INTENT, _URI, _FILE = "android.content.Intent", "android.net.Uri", "java.io.File"
_RESOLVER, _PACKAGES = "android.content.ContentResolver", "android.content.pm.PackageManager"
_RECYCLER = "androidx.recyclerview.widget.RecyclerView"
_MAPS = "java.util.Map android.util.SparseArray android.util.LongSparseArray androidx.collection.SimpleArrayMap"
_NO_MATCH, _OFF_SCREEN = "if nothing matches", "for a row that is off the screen"
# The owners, the members, and when they give null.
_OFTEN = (
    (_INTENT, "getAction", "for an intent that only names its class"),
    (_FILE, "listFiles list", "for a folder that is missing or cannot be read"),
    (_URI, "getQueryParameter", "if the link lacks the parameter"),
    ("android.app.Activity android.app.Dialog android.view.Window", "getCurrentFocus", "if no view has the focus"),
    (_PACKAGES, "getLaunchIntentForPackage", "for an app that is not installed or has no launcher icon"),
    ("android.net.ConnectivityManager", "getActiveNetworkInfo getActiveNetwork", "while the device is offline"),
    ("android.net.ConnectivityManager", "getNetworkCapabilities getLinkProperties", "while the device is offline"),
    ("android.location.LocationManager", "getLastKnownLocation", "if no location is known"),
    ("android.nfc.NfcAdapter", "getDefaultAdapter", "on a device without NFC"),
    ("android.hardware.SensorManager", "getDefaultSensor", "on a device without the sensor"),
    ("android.bluetooth.BluetoothAdapter", "getBluetoothLeScanner getBluetoothLeAdvertiser", "while Bluetooth is off"),
    ("android.bluetooth.BluetoothDevice", "getName getUuids", "for a device that has not told it"),
    ("android.content.ClipboardManager", "getPrimaryClip getPrimaryClipDescription getText", "if nothing was copied"),
    ("android.content.ClipData.Item", "getText", "if what was copied is no text"),
    ("android.content.SharedPreferences", "getString getStringSet", "as its default, until the preference is stored"),
    ("androidx.documentfile.provider.DocumentFile", "findFile", "if there is no such file"),
    (_RECYCLER, "findViewHolderForAdapterPosition findViewHolderForLayoutPosition", _OFF_SCREEN),
    (f"{_RECYCLER} {_RECYCLER}.LayoutManager", "findViewHolderForItemId findViewByPosition", _OFF_SCREEN),
    (_RECYCLER, "findChildViewUnder", "for a point between rows"),
    ("android.media.MediaMetadataRetriever", "extractMetadata getEmbeddedPicture", "for a file without that tag"),
    ("android.webkit.MimeTypeMap", "getMimeTypeFromExtension getExtensionFromMimeType", "for an unknown type"),
    ("retrofit2.Response", "body", "if the server answers with an error"),
    ("androidx.activity.result.ActivityResult", "getData", "when the user cancels"),
    ("com.google.firebase.auth.FirebaseAuth", "getCurrentUser", "while nobody is signed in"),
)
_SOMETIMES = (
    (_INTENT, "getExtras getData getDataString getType getCategories getClipData", "for an intent without one"),
    (_URI, "getScheme getHost getAuthority getPath getLastPathSegment", "for an address without that part"),
    ("java.net.URI", "getScheme getHost getPath", "for an address without that part"),
    (_MAPS, "get remove", "for a key that is absent"),
    ("android.database.Cursor", "getString getBlob", "for a column that holds NULL"),
    (f"{_RESOLVER} android.content.ContentProviderClient", "query insert", "if the provider is missing or fails"),
    (_RESOLVER, "getType", "if the provider does not know the type"),
    ("android.content.Context", "getExternalFilesDir getExternalCacheDir", "while the storage is unavailable"),
    ("android.content.Context", "getSystemService", "on a device without that feature"),
    ("android.bluetooth.BluetoothAdapter", "getDefaultAdapter", "on a device without Bluetooth"),
    ("android.bluetooth.BluetoothManager", "getAdapter openGattServer", "if Bluetooth is missing or off"),
    ("android.bluetooth.BluetoothGatt", "getService", "if the device does not offer it"),
    ("android.bluetooth.BluetoothGattService", "getCharacteristic", "if the device does not offer it"),
    ("android.net.ConnectivityManager", "getNetworkInfo", "on a device without that kind of network"),
    ("androidx.fragment.app.FragmentManager android.app.FragmentManager", "findFragmentByTag", "unless it is shown"),
    ("androidx.fragment.app.FragmentManager android.app.FragmentManager", "findFragmentById", "unless it is shown"),
    ("androidx.fragment.app.DialogFragment android.app.DialogFragment", "getDialog", "once it is dismissed"),
    ("android.view.ViewGroup", "getChildAt", "for a child that is not there"),
    ("android.widget.AdapterView", "getSelectedItem getSelectedView", "while the list is empty"),
    ("android.view.View", "getDrawingCache", "if the view is too large or not laid out"),
    ("android.webkit.WebView", "getUrl getTitle getOriginalUrl", "until a page is loaded"),
    ("android.preference.ListPreference androidx.preference.ListPreference", "getEntry", "while nothing is chosen"),
    ("android.preference.EditTextPreference", "getText", "until something is entered"),
    ("androidx.lifecycle.LiveData", "getValue", "until a value is set"),
    ("java.lang.ref.Reference", "get", "once the object has been collected"),
    ("java.io.BufferedReader", "readLine", "at the end of the input"),
    ("java.util.Queue", "poll peek pollFirst pollLast", "for an empty queue"),
    ("java.lang.Throwable", "getMessage message getLocalizedMessage", "for an exception without a message"),
    ("java.lang.Throwable", "getCause cause", "for an exception without a cause"),
    ("java.time.zone.ZoneRules", "nextTransition previousTransition", "in a zone without summer time"),
    ("org.json.JSONObject org.json.JSONArray", "optJSONObject optJSONArray opt", "if the member is absent"),
    ("com.google.gson.JsonObject", "get getAsJsonObject getAsJsonArray", "if the member is absent"),
    ("org.xml.sax.Attributes org.xmlpull.v1.XmlPullParser", "getValue getAttributeValue", "if the tag lacks it"),
    ("android.media.RingtoneManager", "getRingtone getActualDefaultRingtoneUri", "if the sound is missing or off"),
    ("android.media.MediaPlayer", "create", "for a sound that cannot be played"),
    ("android.appwidget.AppWidgetManager", "getAppWidgetInfo", "for a widget that was removed"),
    ("android.app.ActivityManager", "getRunningAppProcesses", "on some devices"),
    ("android.graphics.drawable.AdaptiveIconDrawable", "getForeground getBackground", "if the icon lacks that layer"),
    ("android.content.pm.PackageItemInfo", "metaData", "if the manifest has none"),
    ("android.widget.Filter.FilterResults", "values", "if the filter has failed"),
    ("android.provider.Settings.Secure android.provider.Settings.System", "getString", "if the setting is absent"),
    ("kotlin.text", "toIntOrNull toLongOrNull toDoubleOrNull toFloatOrNull", "for text that is no number"),
    ("okhttp3.HttpUrl", "parse", "for text that is no web address"),
    ("org.json.JSONObject", "names", "for an object without members"),
    ("kotlin.text.Regex", "find matchEntire", _NO_MATCH),
    ("kotlin.collections kotlin.sequences", "find findLast firstOrNull lastOrNull singleOrNull", _NO_MATCH),
    ("kotlin.collections", "maxOrNull minOrNull maxByOrNull minByOrNull", "for an empty collection"),
)
# Declared nullable, and used unchecked all over without harm, or left to another rule.
_HARMLESS = (
    *("getActivity", "getContext", "getView", "getParentFragment", "getTargetFragment", "getFragmentManager"),
    *("getActionBar", "getSupportActionBar", "findViewById", "findPreference", "getArguments", "getWindow", "getText"),
    *("getItem", "getLayoutManager", "getActionView", "getSubMenu", "getMenuInfo", "getTitle", "getIntent", "group"),
    *("getDrawable", "getEditText", "getSharedPreferences", "getParent", "getParentFile", "invoke", "obtain", "get"),
    *("parse", "openInputStream", "openOutputStream", "getSystemService", "getTabAt", "put", "getClassLoader"),
    *("getCanonicalName", "getEnumConstants", "getBehavior", "getColorStateList", "getFont", "getHost", "getAdapter"),
    *("findViewTreeLifecycleOwner", "findViewTreeViewModelStoreOwner", "getAddress"),
)
_DECLARING = ("android.", "androidx.", "com.google.android.", "org.json.")
_NOT_BY_DECLARATION = ("android.os.BaseBundle", "android.os.Bundle", "android.os.Parcel", "androidx.compose.")
_by_name: dict[str, list[tuple[list[str], str, Severity]]] = {}


def null_when(use: Use) -> tuple[str, Severity] | None:
    """Whatever the code has checked."""
    if not _by_name:
        for rows, tier in ((_OFTEN, WARNING), (_SOMETIMES, HINT)):
            for owners, names, when in rows:
                for name in names.split():
                    _by_name.setdefault(name, []).append((owners.split(), when, tier))
    member = use.member
    if member and member.key:
        return None
    for classes, when, tier in _by_name.get(use.name, ()):
        if use.is_on(*classes):
            return when, tier
    if not member or not member.type or not member.type.nullable or use.name in _HARMLESS:
        return None
    is_declared = member.owner.startswith(_DECLARING) and not member.owner.startswith(_NOT_BY_DECLARATION)
    when = "if the sender has left it out" if use.name.endswith("Extra") else "as its declaration says"
    return (when, HINT) if is_declared and ".databinding." not in member.owner else None
