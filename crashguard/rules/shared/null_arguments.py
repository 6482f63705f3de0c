"""The arguments with which a method of the platform throws if they are null.

`@NonNull` does not tell: most methods that carry it only store the value, and many that throw do not carry it.
"""

from collections.abc import Sequence

from crashguard.code.flow.use import Use

_FIRST, _SECOND, _BOTH, _LAST = (0,), (1,), (0, 1), (-1,)
_STRING, _CONTEXT = "java.lang.String", "android.content.Context"
_NUMBERS = "java.lang.Integer java.lang.Long java.lang.Float java.lang.Double java.lang.Short"
_STREAMS = (
    "java.io.FileInputStream java.io.FileOutputStream java.io.FileReader java.io.FileWriter java.io.InputStreamReader"
    " java.io.OutputStreamWriter java.io.BufferedReader java.io.StringReader java.io.ByteArrayInputStream"
    " java.io.RandomAccessFile java.io.ObjectInputStream java.util.Scanner java.util.zip.ZipInputStream"
    " java.util.zip.ZipOutputStream java.util.zip.ZipFile java.util.zip.GZIPInputStream"
)
_COPIES = "java.util.ArrayList java.util.LinkedList java.util.HashSet java.util.LinkedHashSet java.util.HashMap"
_DIALOGS = (
    "android.app.AlertDialog.Builder androidx.appcompat.app.AlertDialog.Builder android.app.ProgressDialog"
    " com.google.android.material.dialog.MaterialAlertDialogBuilder android.app.Dialog android.widget.ArrayAdapter"
)
_TAKE_A_CONTEXT = (
    "androidx.core.content.ContextCompat androidx.preference.PreferenceManager android.preference.PreferenceManager"
    " android.view.LayoutInflater androidx.localbroadcastmanager.content.LocalBroadcastManager"
    " androidx.appcompat.content.res.AppCompatResources android.view.animation.AnimationUtils"
    " androidx.core.app.NotificationManagerCompat android.text.format.DateFormat"
)
# The owners, the methods, and the places of the arguments.
_ROWS: tuple[tuple[str, str, tuple[int, ...]], ...] = (
    ("android.net.Uri", "parse fromFile withAppendedPath", _FIRST),
    ("java.io.File", "<init>", _LAST),
    (f"{_STREAMS} {_COPIES} {_DIALOGS} {_STRING} java.lang.StringBuilder", "<init>", _FIRST),
    ("java.math.BigDecimal java.math.BigInteger java.util.Locale java.util.Date", "<init>", _FIRST),
    ("org.json.JSONObject org.json.JSONArray android.text.SpannableString", "<init>", _FIRST),
    ("android.text.SpannableStringBuilder java.util.StringTokenizer java.text.SimpleDateFormat", "<init>", _FIRST),
    (_NUMBERS, "parseInt parseLong parseFloat parseDouble parseShort valueOf decode", _FIRST),
    (_STRING, "contains startsWith endsWith indexOf lastIndexOf concat split matches", _FIRST),
    (_STRING, "compareTo compareToIgnoreCase contentEquals", _FIRST),
    (_STRING, "replace replaceAll replaceFirst join", _BOTH),
    ("java.util.Collection java.util.Map", "addAll removeAll retainAll containsAll putAll", _LAST),
    ("java.util.Collections", "sort reverse shuffle unmodifiableList unmodifiableSet unmodifiableMap min max", _FIRST),
    ("java.util.Collections", "addAll", _FIRST),
    ("java.util.Arrays", "sort stream copyOf copyOfRange", _FIRST),
    ("java.util.concurrent.ConcurrentHashMap java.util.Hashtable", "get containsKey remove put", _BOTH),
    ("java.util.regex.Pattern", "compile matcher quote", _FIRST),
    ("java.util.UUID java.util.Optional java.util.Locale", "fromString of forLanguageTag", _FIRST),
    ("java.util.Date java.util.Calendar", "before after compareTo setTime", _FIRST),
    ("java.text.DateFormat java.time.Instant java.time.LocalDate java.time.OffsetDateTime", "parse format", _FIRST),
    ("java.net.URLEncoder java.net.URLDecoder android.util.Base64", "encode decode encodeToString", _FIRST),
    ("android.text.Html androidx.core.text.HtmlCompat", "fromHtml", _FIRST),
    ("android.text.TextUtils", "split htmlEncode isDigitsOnly", _FIRST),
    ("android.text.TextUtils", "join", _SECOND),
    ("android.graphics.Color", "parseColor", _FIRST),
    ("android.graphics.Bitmap", "createBitmap createScaledBitmap", _FIRST),
    ("android.graphics.BitmapFactory", "decodeByteArray", _FIRST),
    ("android.graphics.Canvas", "<init> drawBitmap drawText", _FIRST),
    ("android.widget.Toast", "makeText", _FIRST),
    ("com.google.android.material.snackbar.Snackbar", "make", _FIRST),
    ("com.bumptech.glide.Glide", "with", _FIRST),
    (_TAKE_A_CONTEXT, "getColor getDrawable getColorStateList getDefaultSharedPreferences from getInstance", _FIRST),
    (_TAKE_A_CONTEXT, "checkSelfPermission loadAnimation is24HourFormat getTimeFormat getDateFormat", _FIRST),
    (f"{_CONTEXT} androidx.fragment.app.Fragment", "startActivity startActivityForResult startService", _FIRST),
    ("android.content.ContentResolver", "query openInputStream openOutputStream openFileDescriptor getType", _FIRST),
    ("android.content.ContentResolver", "takePersistableUriPermission insert update delete", _FIRST),
    ("android.content.Intent android.os.Bundle", "putExtras putAll", _FIRST),
    ("android.view.ViewGroup", "addView", _FIRST),
    ("androidx.fragment.app.FragmentTransaction", "remove hide show detach attach", _FIRST),
)
_by_name: dict[str, list[tuple[list[str], tuple[int, ...]]]] = {}


def needed_places(call: Use) -> Sequence[int]:
    if not _by_name:
        for owners, names, places in _ROWS:
            for name in names.split():
                _by_name.setdefault(name, []).append((owners.split(), places))
    for classes, places in _by_name.get(call.name, ()):
        if call.result.type_name in classes if call.name == "<init>" else call.is_on(*classes):
            return [place for place in places if place < len(call.arguments)]
    # Log throws "println needs a message".
    is_log = len(call.arguments) == 2 and call.member and call.member.owner == "android.util.Log"
    return _SECOND if is_log and len(call.name) == 1 and call.arguments[1].type_name == _STRING else ()
