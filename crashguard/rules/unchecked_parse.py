from collections.abc import Iterator

from crashguard.code.flow.use import CALL, Use
from crashguard.code.flow.value import Value
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import Rule

_NUMBERS = tuple(f"java.lang.{name}" for name in ("Integer", "Long", "Float", "Double", "Short", "Byte"))
_PARSERS = {
    _NUMBERS: ("parseInt", "parseLong", "parseFloat", "parseDouble", "parseShort", "parseByte", "valueOf", "decode"),
    ("kotlin.text",): ("toInt", "toLong", "toFloat", "toDouble", "toShort", "toBigDecimal"),
    ("java.net.URLDecoder",): ("decode",),
    ("java.util.UUID",): ("fromString",),
    ("android.graphics.Color",): ("parseColor",),
}
_OUTSIDE = (
    *("android.widget.EditText", "android.text.Editable", "android.net.Uri", "android.content.ClipData.Item"),
    *("java.io.BufferedReader", "java.io.File", "org.json.JSONObject", "org.json.JSONArray"),
    *("org.xmlpull.v1.XmlPullParser", "org.xml.sax.Attributes", "org.w3c.dom.Node", "java.net.URLConnection"),
    *("okhttp3.Response", "okhttp3.Headers", "okhttp3.HttpUrl", "android.media.MediaMetadataRetriever"),
    *("android.media.ExifInterface", "androidx.exifinterface.media.ExifInterface"),
)
_CUTS = ("split", "substring", "substringAfter", "substringBefore", "substringAfterLast", "substringBeforeLast")
# The app wrote these itself, or has matched them against a pattern.
_OWN = (
    *("android.content.SharedPreferences", "android.content.res.Resources", "android.database.Cursor"),
    *("java.util.regex.MatchResult", "kotlin.text.MatchResult"),
)
_EXAMINING = ("matches", "matcher", "isDigitsOnly", "all", "toIntOrNull", "toLongOrNull", "toDoubleOrNull")
_EMPTINESS = ("equals", "isEmpty", "isNotEmpty", "isNullOrEmpty", "isBlank", "isNotBlank", "isNullOrBlank")
_TYPED = "android.text.Editable"
_THROWN = "java.lang.NumberFormatException"
_TEXTS = ("java.lang.String", "java.lang.CharSequence")


def find(code: Code) -> Iterator[tuple[Use, str]]:
    for owners, names in _PARSERS.items():
        for call in code.calls(owners, *names):
            text = call.receiver if owners == ("kotlin.text",) else next(iter(call.arguments), None)
            if not text or text.type_name not in _TEXTS or text.constant is not None:
                continue
            if not (call.name == "decode" or _is_from_outside(text)) or _is_examined(call, text):
                continue
            passes_on = call.function and any(code.program.is_a(_THROWN, each) for each in call.function.throws)
            if not passes_on and not call.is_caught(_THROWN):
                yield call, f"{call.name} throws on text that it cannot read"


def _is_from_outside(text: Value) -> bool:
    parts = list(text.ingredients())
    calls = [part.origin for part in parts if part.origin]
    if any(call.is_on(*_OWN) or (call.name == "toString" and call.is_on(*_NUMBERS)) for call in calls):
        return False
    return any(call.name in _CUTS or (call.kind == CALL and call.is_on(*_OUTSIDE)) for call in calls)


def _is_examined(call: Use, text: Value) -> bool:
    """By a pattern, a test of its characters or one of the app's own functions."""
    keys = {part.key for part in text.ingredients() if part.type_name in (*_TEXTS, _TYPED) and part.constant is None}
    # A field for numbers takes only digits, so there it is enough that it is not empty.
    is_typed = any(part.type_name == _TYPED for part in text.ingredients())
    enough = _EXAMINING + _EMPTINESS if is_typed else _EXAMINING
    tests = (value.origin for value in call.tested() if value.origin)
    return any(
        (test.name in enough or not test.member or test.member.key) and any(each.key in keys for each in test.inputs)
        for test in tests
    )


RULE = Rule(
    name="unchecked-parse",
    severity="warning",
    exception="NumberFormatException or IllegalArgumentException",
    about="Text that comes from outside the code is parsed, and nothing handles text of another form.",
    cure="Use toIntOrNull or the like, or catch the exception.",
    in_code=find,
)
