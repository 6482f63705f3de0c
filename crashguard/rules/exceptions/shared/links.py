"""Whether the link that is opened may be one that no app handles."""

from itertools import islice

from crashguard.code.flow.use import Use
from crashguard.code.flow.value import CLASS, EITHER, PARAMETER, Value
from crashguard.findings.changed_code import Code
from crashguard.findings.handlers import far_calls
from crashguard.findings.rule import HINT, WARNING, Severity
from crashguard.rules.shared import outside_text
from crashguard.rules.shared.bounds import given_for
from crashguard.rules.shared.recent_tests import was_asked

WEB = ("http", "https", "package", "content", "file")
_MAX_DEPTH = 2
_MAX_CALLERS = 4


def of_link(code: Code, call: Use, uri: Value) -> tuple[str, Severity]:
    if scheme := scheme_of(uri):
        schemes = (each.attributes.get("android:scheme") for _, each in code.context.components("data"))
        return f"a `{scheme}:` link", HINT if scheme in WEB or scheme in schemes else WARNING
    trail = outside_text.trail_of(_text_of(uri), call)
    if trail and trail.kind in (outside_text.TYPED, outside_text.CLIPBOARD):
        return f"a link that is {trail.kind}", WARNING
    if call.function and call.function.name == "shouldOverrideUrlLoading":
        return "a link of a web page, which may have any scheme", WARNING
    is_data = not was_asked(call, "getScheme", "startsWith", "isNetworkUrl") and _is_data(code, call, uri, 0)
    return "this link", WARNING if is_data else HINT


def _is_data(code: Code, user: Use, uri: Value, depth: int) -> bool:
    """Whether it is a property of one of the app's objects, and so any text that a server or a user gave."""
    text = _text_of(uri)
    if text.constant is not None or depth > _MAX_DEPTH:
        return False
    if text.form in (EITHER, "?:", "?."):
        return any(_is_data(code, user, each, depth + 1) for each in text.operands[:2])
    if text.form == PARAMETER:
        scope = next((each for each in user.scope if text in each.parameters), None)
        if scope and scope.inline:
            return any(_is_data(code, call, call.receiver, depth) for call in scope.calls if call.receiver)
        if not scope or not (function := scope.member):
            return False
        if given := list(given_for(user, text)):
            return any(_is_data(code, user, each, depth + 1) for each in given)
        calls = islice(far_calls(code.context, user, function), _MAX_CALLERS) if not depth else ()
        return any((each := call.argument(text.name)) and _is_data(code, call, each, depth + 1) for call in calls)
    made = text.origin
    if not made or not made.member or made.arguments or not made.receiver or made.receiver.form in ("this", CLASS):
        return False
    if made.member.key:  # what is kept as a Uri has mostly been looked at
        return not made.member.receiver and text.type_name != "android.net.Uri"
    return made.is_on("android.text.style.URLSpan", "android.webkit.WebView.HitTestResult")


def _text_of(uri: Value) -> Value:
    made = uri.defined.origin
    return made.inputs[-1] if made and made.name in ("parse", "toUri") and made.inputs else uri


def scheme_of(uri: Value) -> str:
    text = _text_of(uri)
    if (made := text.origin) and made.name == "format":
        text = next((each for each in made.inputs if isinstance(each.constant, str)), text)
    while text.constant is None and text.form in ("+", "template") and text.operands:
        text = text.operands[0]
    scheme, colon, _ = str(text.constant or "").partition(":")
    return scheme.lower() if colon and scheme.isalpha() else ""
