"""Whether the link that is opened may be one that no app handles."""

from itertools import islice

from crashguard.code.flow.use import Use
from crashguard.code.flow.value import CLASS, EITHER, PARAMETER, Value
from crashguard.findings.changed_code import Code
from crashguard.findings.handlers import far_calls
from crashguard.findings.rule import HINT, WARNING, Severity
from crashguard.rules.shared import outside_text
from crashguard.rules.shared.bounds import given_for
from crashguard.rules.shared.recent_tests import recent_tests

WEB = ("http", "https", "package", "content", "file")
_IN_A_PAGE = ("android.text.style.URLSpan", "android.webkit.WebView.HitTestResult")
_OF_SCHEME = ("getScheme", "startsWith", "isNetworkUrl")
_MAX_DEPTH = 2
_MAX_CALLERS = 4


def of_link(code: Code, call: Use, uri: Value) -> tuple[str, Severity]:
    if scheme := scheme_of(uri):
        schemes = (each.attributes.get("android:scheme") for _, each in code.context.components("data"))
        return f"a `{scheme}:` link", HINT if scheme in WEB or scheme in schemes else WARNING
    trail = outside_text.trail_of(_text_of(uri), call)
    if trail and trail.kind in (outside_text.TYPED, outside_text.CLIPBOARD):
        return f"a link that is {trail.kind}", WARNING
    made, tests = _text_of(uri).origin, {each.origin.name for each in recent_tests(call) if each.origin}
    is_clicked = call.function and call.function.name == "shouldOverrideUrlLoading"
    is_a_site = not tests.isdisjoint(("getHost", "equals"))  # which a mail address or a phone number lacks
    if (is_clicked and not is_a_site) or (made and made.is_on(*_IN_A_PAGE) and tests.isdisjoint(_OF_SCHEME)):
        return "a link of a web page, which may have any scheme", WARNING
    return "this link", HINT  # most are web addresses, and few phones lack a browser


def is_data(code: Code, user: Use, uri: Value, depth: int = 0) -> bool:
    """Whether it is a property of one of the app's objects, or a page's address, and so any text at all."""
    text = _text_of(uri)
    if text.constant is not None or depth > _MAX_DEPTH:
        return False
    if text.form in (EITHER, "?:", "?."):
        return any(is_data(code, user, each, depth + 1) for each in text.operands[:2])
    if text.form == PARAMETER:
        scope = next((each for each in user.scope if text in each.parameters), None)
        if scope and scope.inline:
            return any(is_data(code, call, call.receiver, depth) for call in scope.calls if call.receiver)
        if not scope or not (function := scope.member):
            return False
        if user.file.program.is_a(function.owner, "android.webkit.WebViewClient") and "override" in function.modifiers:
            return True
        if given := list(given_for(user, text)):
            return any(is_data(code, user, each, depth + 1) for each in given)
        calls = islice(far_calls(code.context, user, function), _MAX_CALLERS) if not depth else ()
        return any((each := call.argument(text.name)) and is_data(code, call, each, depth + 1) for call in calls)
    made = text.origin
    if not made or not made.member or made.arguments or not made.receiver or made.receiver.form in ("this", CLASS):
        return False
    if made.member.key:  # what is kept as a Uri has mostly been looked at
        return not made.member.receiver and text.type_name != "android.net.Uri"
    return made.is_on(*_IN_A_PAGE)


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
