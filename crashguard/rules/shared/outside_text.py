"""Whether a text comes from somewhere that the app does not control."""

from crashguard.code.flow.use import CALL, Use
from crashguard.code.flow.value import EITHER, ELEMENT, PARAMETER, Value
from crashguard.code.syntax.tree import CONSTRUCTOR
from crashguard.rules.shared.text_fields import TEXT_FIELDS

TYPED, LINK, CLIPBOARD = "what the user typed", "a part of a link", "the clipboard's text"
SERVED, PICKED, SCRIPTED = "a server's answer", "a file from outside the app", "what a web page sent"
LOCALISED, SETTING, STORED = "a number in the user's locale", "a setting", "text that was stored or sent"
SHOWN, DOCUMENT = "the text of a view", "a document's id, which can start with `raw:` or `msf:`"
EDITABLE = "android.text.Editable"
_FIELDS = ("android.widget.EditText", "android.widget.SearchView", "androidx.appcompat.widget.SearchView")
_URI_PARTS = "getQueryParameter getLastPathSegment getPathSegments getPath getHost getFragment getQuery"
_ROWS = (
    (TYPED, " ".join(_FIELDS), "getText getEditableText getQuery text"),
    (TYPED, "androidx.preference.EditTextPreference android.preference.EditTextPreference", "getText text"),
    (TYPED, "androidx.compose.ui.text.input.TextFieldValue", "text getText"),
    (TYPED, "androidx.compose.foundation.text.input.TextFieldState", "text"),
    (LINK, "android.net.Uri", _URI_PARTS),
    (LINK, "android.content.Intent", "getDataString"),
    (CLIPBOARD, "android.content.ClipData.Item", "getText coerceToText"),
    (SERVED, "okhttp3.ResponseBody", "string charStream byteStream source"),
    (SERVED, "okhttp3.Response okhttp3.Headers retrofit2.Response", "header get body errorBody"),
    (SERVED, "java.net.URLConnection java.net.URL", "getInputStream getHeaderField openStream readText"),
    (SERVED, "com.google.firebase.messaging.RemoteMessage", "getData data"),
    (PICKED, "android.content.ContentResolver", "openInputStream"),
    (SETTING, "android.content.SharedPreferences", "getString getStringSet"),
    (STORED, "android.media.MediaMetadataRetriever", "extractMetadata"),
    (STORED, "android.media.ExifInterface androidx.exifinterface.media.ExifInterface", "getAttribute"),
    (STORED, "org.xmlpull.v1.XmlPullParser org.xml.sax.Attributes", "getAttributeValue nextText getText getValue"),
    (STORED, "java.io.File", "readText readLines"),
    (DOCUMENT, "android.provider.DocumentsContract", "getDocumentId"),
    (SHOWN, "android.widget.TextView", "getText"),
    (LOCALISED, "java.text.NumberFormat", "format"),
)
_SOURCES = tuple((kind, owners.split(), names.split()) for kind, owners, names in _ROWS)
_KEEPING = (  # what these give is their receiver's text, or a part of it
    *("toString", "trim", "strip", "orEmpty", "split", "substring", "get", "first", "last", "firstOrNull", "string"),
    *("substringAfter", "substringBefore", "substringAfterLast", "substringBeforeLast", "removePrefix", "takeIf"),
    *("toLowerCase", "toUpperCase", "lowercase", "uppercase", "replace", "getString", "optString", "lastOrNull"),
    *("bufferedReader", "reader", "readText", "readLine", "readBytes", "decodeToString", "getValue", "ifEmpty"),
)
_WRAPPERS = ("java.io.Reader", "java.io.InputStream", "java.lang.String", "org.json.JSONObject", "org.json.JSONArray")
_LISTENERS = ("onTextChanged", "afterTextChanged", "doOnTextChanged", "onQueryTextChange", "onQueryTextSubmit")

_MAX_STEPS = 14
_MAX_CALLERS = 4


class Trail:
    """`values` lead from the text back to its source, and `calls` are those of the functions that it went through."""

    __slots__ = ("calls", "kind", "values")

    def __init__(self, kind: str, source: Value) -> None:
        self.kind, self.values = kind, [source]
        self.calls: list[Use] = []


def trail_of(text: Value, user: Use, steps: int = 0) -> Trail | None:
    if steps > _MAX_STEPS or text.form == "literal":
        return None
    if kind := _kind(text, user):
        return Trail(SHOWN if kind == TYPED and _is_from_a_menu(text, user) else kind, text)
    for earlier, at, cost in _earlier(text, user):
        if trail := trail_of(earlier, at, steps + cost):
            trail.values.insert(0, text)
            trail.calls += [at] if at is not user and text.form == PARAMETER else []
            return trail
    return None


def _is_from_a_menu(text: Value, user: Use) -> bool:
    """Material's drop-down menu is a text field, mostly with its keyboard switched off."""
    calls = [text.origin] if text.origin else [call for scope in user.scope for call in scope.calls]
    return any(call.is_on("android.widget.AutoCompleteTextView") for call in calls)


def _kind(text: Value, user: Use) -> str:
    if text.type_name == EDITABLE:
        return TYPED
    if text.form == PARAMETER:
        return _kind_of_parameter(text, user)
    if (made := text.origin) is None:
        return ""
    if made.name == "format" and made.is_on("java.lang.String", "kotlin.text"):
        has_locale = any(
            value.type_name == "java.util.Locale" and "getDefault" not in value.key for value in made.inputs
        )
        pattern = next((each.constant for each in made.inputs if isinstance(each.constant, str)), "")
        return LOCALISED if not has_locale and pattern.startswith("%.") and pattern[2:] not in ("0f", "") else ""
    return next((kind for kind, owners, names in _SOURCES if made.name in names and made.is_on(*owners)), "")


def _kind_of_parameter(text: Value, user: Use) -> str:
    scope = next((each for each in user.scope if any(given.key == text.key for given in each.parameters)), None)
    if scope is None:
        return ""
    if scope.member and any(each.name == "JavascriptInterface" for each in scope.member.annotations):
        return SCRIPTED
    if scope.name in _LISTENERS and (not scope.member or "override" in scope.member.modifiers):
        return TYPED
    return (
        TYPED if any(call.name in TEXT_FIELDS and not (call.member and call.member.key) for call in scope.calls) else ""
    )


def _earlier(text: Value, user: Use) -> list[tuple[Value, Use, int]]:
    """What it was made from, each with a use that sees it and the steps that it costs."""
    if text.form in (EITHER, ELEMENT, "?:", "?.", "as?", "+", "template"):
        return [(operand, user, 3) for operand in text.operands[:3]]
    if text.form == PARAMETER:
        return _handed_in(text, user)
    if (made := text.origin) is None:
        return []
    member = made.member
    if member and member.key:
        is_short = member.receiver or made.file.program.file_of(member) is made.file.names
        is_fixed = made.kind == CALL or not member.modifiers.isdisjoint(("final", "computed"))
        result = made.file.analysis.result_of(member) if is_short and is_fixed and member.name != CONSTRUCTOR else None
        return [(result, result.origin or user, 5)] if result else []
    if made.name in (CONSTRUCTOR, "valueOf") and made.arguments and made.is_on(*_WRAPPERS):
        return [(made.arguments[0], user, 1)]
    return [(made.receiver, user, 1)] if made.receiver and made.name in _KEEPING else []


def _handed_in(text: Value, user: Use) -> list[tuple[Value, Use, int]]:
    for scope in user.scope:
        if all(given.key != text.key for given in scope.parameters):
            continue
        if scope.member is None:
            mapped = (call.receiver for call in scope.calls if scope.inline and call.name in ("map", "mapNotNull"))
            return [(each, user, 1) for each in mapped if each]
        calls = user.file.callers(scope.member)[:_MAX_CALLERS]
        return [(given, call, 5) for call in calls if (given := call.argument(text.name))]
    return []
