from collections.abc import Iterator

from crashguard.code.flow.fates import LEAVES, MAY_CRASH, is_caught
from crashguard.code.flow.use import CALL, Use
from crashguard.code.flow.value import Value
from crashguard.code.syntax.tree import CONSTRUCTOR
from crashguard.findings.changed_code import Code
from crashguard.findings.handlers import far_calls, outcome_in_app
from crashguard.findings.rule import HINT, WARNING, Claim, Rule, Severity
from crashguard.rules.exceptions.shared.forms import (
    EMPTINESS,
    EXAMINING,
    is_checked_elsewhere,
    is_short,
    name_of,
    typed_settings,
)
from crashguard.rules.exceptions.shared.links import is_data
from crashguard.rules.shared import outside_text as outside
from crashguard.rules.shared.deep_links import is_browsable
from crashguard.rules.shared.recent_tests import recent_tests
from crashguard.rules.shared.text_fields import calls_on_typed_state

_NUMBER, _ARGUMENT = "java.lang.NumberFormatException", "java.lang.IllegalArgumentException"
_PATTERN, _URL = "java.util.regex.PatternSyntaxException", "java.net.MalformedURLException"
_BOXES = " ".join(f"java.lang.{name}" for name in ("Integer", "Long", "Float", "Double", "Short", "Byte"))
_TIMES = " ".join(
    f"java.time.{name}"
    for name in ("Instant", "LocalDate", "LocalTime", "LocalDateTime", "ZonedDateTime", "OffsetDateTime")
)
_PARSERS = (
    (_NUMBER, _BOXES, "parseInt parseLong parseFloat parseDouble parseShort parseByte valueOf decode"),
    (_NUMBER, "kotlin.text", "toInt toLong toFloat toDouble toShort toBigDecimal toBigInteger"),
    (_NUMBER, "java.math.BigDecimal java.math.BigInteger", CONSTRUCTOR),
    (_ARGUMENT, "java.util.UUID android.graphics.Color androidx.core.graphics", "fromString parseColor toColorInt"),
    (_ARGUMENT, "android.util.Base64 java.util.Base64.Decoder java.nio.charset.Charset", "decode forName"),
    (_PATTERN, "java.util.regex.Pattern kotlin.text kotlin.text.Regex", f"compile toRegex toPattern {CONSTRUCTOR}"),
    ("java.time.format.DateTimeParseException", _TIMES, "parse"),
    ("java.text.ParseException", "java.text.DateFormat java.text.NumberFormat", "parse"),
)
_ADDRESSES = (  # these fail on much of what passes for a link
    (_ARGUMENT, "java.net.URLDecoder java.net.URI", "decode create"),
    (_ARGUMENT, "java.lang.String", "toHttpUrl"),
    (_URL, "java.net.URL", CONSTRUCTOR),
    ("java.net.URISyntaxException", "java.net.URI", CONSTRUCTOR),
)
_REQUESTS = ((_ARGUMENT, "okhttp3.Request.Builder retrofit2.Retrofit.Builder", "url baseUrl"),)
_TEXTS = ("java.lang.String", "java.lang.CharSequence", outside.EDITABLE)
_TYPED_SETTING = "a setting that the user types"
_RENAMED = "a name that a later version may lack"
_CUTS = ("split", "substring", "substringAfter", "substringBefore", "substringAfterLast", "substringBeforeLast")


def find(code: Code) -> Iterator[Claim]:
    seen = set()
    for call, text, exception, is_address in sorted(_parses(code), key=lambda each: each[0].order):
        if (
            text.type_name not in _TEXTS
            or text.constant is not None
            or (found := _judge(code, call, text, exception, is_address)) is None
        ):
            continue
        function, (source, tier) = call.function, found
        passes_on = function and any(code.program.is_a(exception, each) for each in function.throws)
        if ((tier == HINT or source == _TYPED_SETTING) and function in seen) or passes_on or is_caught(call, exception):
            continue
        seen.add(function)
        yield call, f"`{call.title}` is given {source}, and throws if it is malformed", tier


def _parses(code: Code) -> Iterator[tuple[Use, Value, str, bool]]:
    for row in (*_PARSERS, *_ADDRESSES, *_REQUESTS):
        exception, owners, names = row
        if code.is_kotlin or code.program.is_a(exception, "java.lang.RuntimeException"):
            for call in code.calls(tuple(owners.split()), *names.split()):
                is_extension = call.name.startswith("to")
                if text := call.receiver if is_extension else call.arguments[0] if call.arguments else None:
                    yield call, text, exception, row in _ADDRESSES and len(call.arguments) <= 2
    for call in code.named("valueOf", "enumValueOf"):
        if call.arguments and code.program.is_a(call.result.type_name or "?", "java.lang.Enum"):
            yield call, call.arguments[-1], _ARGUMENT, False


def _judge(code: Code, call: Use, text: Value, exception: str, is_address: bool) -> tuple[str, Severity] | None:
    trail = outside.trail_of(text, call) or _from_a_screen(code, call, text)
    if trail is None and code.is_kotlin and (names := calls_on_typed_state(call)):
        is_checked = any(name not in (call.name, "trim", "toString") for name in names)
        return outside.TYPED, HINT if is_checked else WARNING
    if trail is None:
        if _checks(call, [text], []) - set(EMPTINESS):
            return None
        if not (doubt := _doubt(call, text, exception, is_address)):
            return None
        return doubt, WARNING if is_address and _is_fatal_address(code, call, text, exception) else HINT
    checks = _checks(call, trail.values, trail.calls)
    if checks - set(EMPTINESS) or (exception == _PATTERN and trail.kind != outside.TYPED):
        return None
    source = trail.values[-1].origin
    if trail.kind == outside.SETTING:
        key = source.arguments[0] if source and source.arguments else None
        if key and name_of(key) in typed_settings(code.context):
            return _TYPED_SETTING, HINT if checks else WARNING
        return None
    if trail.kind == outside.TYPED:
        # A field for numbers takes only digits, so there it is enough that it is neither empty nor long.
        is_checked = (checks and exception == _NUMBER and is_short(code, source)) or is_checked_elsewhere(call, source)
        return trail.kind, HINT if is_checked else WARNING
    if trail.kind == outside.CLIPBOARD and any(
        each.origin and each.origin.is_on("android.view.DragEvent") for each in trail.values[-1].ingredients()
    ):
        return "the text that was dragged", HINT  # mostly by the app itself
    if trail.kind == outside.LINK:
        parts = (each.origin for each in trail.values[-1].ingredients() if each.origin)
        is_received = any(
            each.name in ("getData", "getDataString") and each.is_on("android.content.Intent") for each in parts
        )
        part = source.name if source else ""
        is_open = part not in ("getHost", "getPathSegments", "getDataString") and (
            part != "getLastPathSegment" or is_browsable(code.context, call)
        )
        is_own = call.is_in("android.content.BroadcastReceiver")  # no browser sends a broadcast
        return trail.kind, WARNING if is_received and is_open and not is_own else HINT
    return trail.kind, WARNING if trail.kind in (outside.LOCALISED, outside.CLIPBOARD, outside.DOCUMENT) else HINT


def _from_a_screen(code: Code, call: Use, text: Value) -> outside.Trail | None:
    """A view model is handed its text from another file."""
    function = call.function
    if not function or "private" in function.modifiers or not call.is_in("androidx.lifecycle.ViewModel"):
        return None
    values = [text, *(text.origin.inputs[:1] if text.origin and text.origin.name == "trim" else ())]
    if values[-1].form != "parameter" or not (name := values[-1].name):
        return None
    for caller in far_calls(code.context, call, function):
        if (given := caller.argument(name)) and (trail := outside.trail_of(given, caller)):
            trail.values[:0] = values
            trail.calls.append(caller)
            return trail
    return None


def _is_fatal_address(code: Code, call: Use, text: Value, exception: str) -> bool:
    """A URL is mostly made for a request, and the handler for that takes a malformed one too."""
    # Only a text that someone else has written needs decoding.
    if is_caught(call, exception) or not (call.name == "decode" or is_data(code, call, text)):
        return False
    is_opened = any(each.name.startswith(("open", "read")) for each in call.result.uses)
    least = MAY_CRASH if is_opened or exception == _URL or call.name == "toHttpUrl" else LEAVES
    return outcome_in_app(code.context, call, exception) >= least


def _doubt(call: Use, text: Value, exception: str, is_address: bool) -> str:
    """About a text whose source is out of sight."""
    if is_address:
        return "an address that nothing has checked" if text.form not in ("+", "template") else ""
    made = [each.origin for each in text.ingredients() if each.origin]
    if exception == _NUMBER:
        mapped = [each.receiver for each in call.scope.calls if each.receiver and text.form == "parameter"]
        made += [each.origin for each in mapped if each.origin]
        is_own = any(each.is_on("android.content.SharedPreferences", "android.content.res.Resources") for each in made)
        return "a piece that was cut from a text" if not is_own and any(each.name in _CUTS for each in made) else ""
    # A name that is handed in is mostly one that a database has kept.
    is_handed = any(each.form == "parameter" for each in (text, *(text.origin.inputs[:1] if text.origin else ())))
    return _RENAMED if is_handed and call.name in ("valueOf", "enumValueOf") else ""


def _checks(call: Use, values: list[Value], callers: list[Use]) -> set[str]:
    """The names of the tests that the text has been through: a pattern, its characters, or the app's own function."""
    keys = {value.key for value in values}
    tested = [value for each in (call, *callers) for value in recent_tests(each)]
    tests = [value.origin for value in tested if value.origin and any(each.key in keys for each in value.origin.inputs)]
    tests += [value.origin for value in values if value.origin and value.origin.name in ("ifEmpty", "takeIf")]
    names = {
        "isEmpty" if test.name in ("ifEmpty", "takeIf") else test.name
        for test in tests
        if test.name in (*EXAMINING, *EMPTINESS, "ifEmpty", "takeIf")
        or test.name.endswith("OrNull")
        or not test.member
        or (test.member.key and test.kind == CALL)
    }
    compared = (
        value for value in tested if value.form in ("==", "!=") and any(each.key in keys for each in value.operands)
    )
    return names | {"equals" for value in compared if any(each.constant == "" for each in value.operands)}


RULE = Rule(
    name="unchecked-parse",
    severity="warning",
    exception="NumberFormatException or IllegalArgumentException",
    about="Text that the user typed, or that comes from a link or another locale, is parsed as a number, a date, a "
    "colour, a pattern or an address, and nothing handles text of another form.",
    cure="Use toIntOrNull or the like, or catch the exception.",
    in_code=find,
)
