from collections.abc import Callable, Iterator

from crashguard.code.flow.use import CALL, Use
from crashguard.code.flow.value import LITERAL, RESOURCE
from crashguard.code.syntax import tree as t
from crashguard.facts import platform
from crashguard.findings.changed_code import Code
from crashguard.findings.context import Context
from crashguard.findings.rule import HINT, Claim, Rule
from crashguard.rules.shared.resources import folder_of
from crashguard.rules.shared.views_in_xml import all_views, class_of
from crashguard.rules.shared.xml_tree import referred, variants

_WORLD_MODES = 1 | 2
_LEFT_BOUNCY_CASTLE = ("AES", "SHA", "MD5", "HMAC", "RSA", "X.509", "X509", "DESEDE")
_REMOTE = (
    *("FrameLayout", "GridLayout", "GridView", "LinearLayout", "ListView", "RelativeLayout", "StackView", "ViewStub"),
    *("AdapterViewFlipper", "ViewFlipper", "AnalogClock", "Button", "Chronometer", "ImageButton", "ImageView"),
    *("ProgressBar", "TextClock", "TextView", "AbsoluteLayout"),
)
_REMOTE_FROM_31 = ("CheckBox", "Switch", "RadioButton", "RadioGroup")
_BACK_CALLBACK = "androidx.activity.OnBackPressedCallback"
_DISPATCHER = "androidx.activity.OnBackPressedDispatcher"
_DISABLING = ("setEnabled", "isEnabled", "remove")
_MAX_TAG = 23
_MAX_INCLUDES = 3


def find(code: Code) -> Iterator[Claim]:
    for owners, names, check in _CHECKS:
        for call in code.named(*names.split()):
            if call.is_on(*owners.split()) or _is_imported(code, call, owners):
                yield from check(code, call)


def _is_imported(code: Code, call: Use, package: str) -> bool:
    """A top-level function of a library that we have no facts for."""
    names = code.flow.names
    is_named = f"{package}.{call.name}" in names.imports.get(call.name, ()) or package in names.wildcards
    return is_named and not call.member and not call.explicit


def _applies(code: Code, call: Use, level: int) -> bool:
    """For what Android refuses to apps that target this level, on devices that have it."""
    return call.versions.stop > level and code.context.level(code.path, "targetSdk") >= level


def _world_mode(code: Code, call: Use) -> Iterator[Claim]:
    mode = call.arguments[1].constant if len(call.arguments) > 1 else None
    is_open = isinstance(mode, int) and mode & _WORLD_MODES
    if is_open and not call.is_caught("java.lang.SecurityException") and _applies(code, call, 24):
        yield call, f"From Android 7, {call.name} refuses a mode that lets other apps in"


def _provider(code: Code, call: Use) -> Iterator[Claim]:
    if len(call.arguments) != 2 or call.is_caught(
        "java.security.NoSuchProviderException", "java.security.NoSuchAlgorithmException"
    ):
        return
    algorithm, given = call.arguments
    source = given.defined.origin
    provider = (source.arguments[0] if source and source.name == "getProvider" and source.arguments else given).constant
    is_gone = provider == "BC" and str(algorithm.constant).upper().startswith(_LEFT_BOUNCY_CASTLE)
    is_refused = (provider == "Crypto" or is_gone) and _applies(code, call, 28)
    if is_refused and not code.context.app.users(["BouncyCastleProvider"]):
        yield call, f"From Android 9, the provider `{provider}` does not offer this algorithm"


def _collapse(code: Code, call: Use) -> Iterator[Claim]:
    is_intent = bool(call.arguments) and call.arguments[0].type_name == "android.content.Intent"
    if is_intent and not call.is_caught("java.lang.UnsupportedOperationException") and _applies(code, call, 34):
        yield call, "From Android 14, startActivityAndCollapse takes only a PendingIntent"


def _long_tag(code: Code, call: Use) -> Iterator[Claim]:
    tag = call.arguments[0].constant if call.arguments else None
    is_long = isinstance(tag, str) and len(tag) > _MAX_TAG
    if is_long and call.versions.start < 24 and 0 < code.context.level(code.path, "minSdk") < 24:
        yield call, f"Before Android 7, isLoggable refuses a tag of over {_MAX_TAG} characters"


def _remote_layout(code: Code, call: Use) -> Iterator[Claim]:
    for value in call.arguments[1].defined.alternatives() if len(call.arguments) > 1 else ():
        if value.form == RESOURCE and (view := next(_not_remote(code.context, call, value.name, _MAX_INCLUDES), "")):
            yield call, f"RemoteViews cannot show the `{view}` in `{value.name}`"


def _not_remote(context: Context, call: Use, layout: str, depth: int) -> Iterator[str]:
    for root in variants(context, layout) if depth else ():
        is_new = call.versions.start >= 31 or "-v3" in folder_of(root.path)
        for tag in all_views(root):
            simple = class_of(tag).removeprefix("android.widget.").removeprefix("android.view.")
            if tag.name == "include":
                yield from _not_remote(context, call, referred(tag.get("layout")), depth - 1)
            elif simple in _REMOTE_FROM_31:
                yield from [] if is_new or not 0 < context.level(root.path, "minSdk") < 31 else [simple]
            elif simple and simple not in _REMOTE:
                yield simple


def _hidden_member(code: Code, call: Use) -> Iterator[Claim]:
    owner, name = call.receiver and call.receiver.defined, call.arguments[0].constant if call.arguments else None
    if not owner or owner.form != LITERAL or not owner.name.startswith("android.") or not isinstance(name, str):
        return
    if not platform.find_class(owner.name) or code.program.members(owner.name, name):
        return
    throws = (use for use in code.named("throw") if use.function is call.function and use.order > call.order)
    is_passed_on = any(use.scope.kind == "catch" for use in throws)
    is_handled = call.is_caught(f"java.lang.NoSuch{call.name.removeprefix('get').removeprefix('Declared')}Exception")
    if (is_passed_on or (code.is_kotlin and not is_handled)) and _applies(code, call, 28):
        yield call, f"`{name}` is no part of Android's API, and from Android 9 reflection may not find it", HINT


def _back_again(code: Code, call: Use) -> Iterator[Claim]:
    """The dispatcher hands the event to the same callback, unless that is switched off first."""
    scope = call.scope.nearest("function", "lambda")
    while scope and scope.inline and scope.parent:
        scope = scope.parent.nearest("function", "lambda")
    if not scope:
        return
    added = (use for use in scope.calls if use.name == "addCallback")
    is_callback = scope.member is not None and code.program.is_a(scope.owner, _BACK_CALLBACK)
    if is_callback or any(use.is_on(_DISPATCHER) for use in added):
        earlier = (use for use in code.uses if use.order < call.order and scope in use.scope)
        if not any(use.name in _DISABLING or (use.kind == CALL and use.member and use.member.key) for use in earlier):
            yield call, "A back callback that is still enabled presses back again, and so calls itself"


def _unsupported_feature(code: Code, call: Use) -> Iterator[Claim]:
    asks = ("isFeatureSupported", "getExtensionVersion", "extensionVersion")
    tests = [value.origin for value in call.tested() if value.origin]
    if not any(use.name in asks or (use.member and use.member.key) for use in tests):
        is_alone = not any(code.flow.uses_named(name) for name in asks)
        if is_alone and not call.is_caught("java.lang.UnsupportedOperationException"):
            yield call, f"Not every device supports {call.name}, and nothing in this file asks", HINT


def _block(code: Code, call: Use) -> t.Lambda | None:
    """The lambda that is written as its last argument."""
    definitions = code.flow.syntax.touched_by([range(call.line, call.line + 1)])
    nodes = (node for *_, definition in definitions for node in t.walk(definition.body))
    calls = (node for node in nodes if isinstance(node, t.Call) and node.at.range() == call.at.range())
    return next((last for node in calls for last in node.arguments[-1:] if isinstance(last, t.Lambda)), None)


def _empty_link(code: Code, call: Use) -> Iterator[Claim]:
    block = _block(code, call) if len(call.arguments) == 1 else None
    if block and not any(isinstance(node, t.Assign | t.Call) for node in t.walk(block)):
        yield call, "A deep link has no URI, action or MIME type"


def _uncollected(code: Code, call: Use) -> Iterator[Claim]:
    if block := _block(code, call):
        progress = block.parameters[0].name if block.parameters else "it"
        if not any(isinstance(node, t.Name) and node.name == progress for node in t.walk(block)):
            yield call, "PredictiveBackHandler demands that its progress is collected"


def _back_stack_entry(code: Code, call: Use) -> Iterator[Claim]:
    scope = call.scope.nearest("function", "lambda")
    is_composed = scope and scope.member and any(each.name == "Composable" for each in scope.member.annotations)
    if (is_composed or (scope and scope.name == "composable")) and not call.is_caught(
        "java.lang.IllegalArgumentException"
    ):
        yield call, "Without `remember`, the entry is looked up again as the screen leaves, when it may be gone", HINT


def _retained_observer(code: Code, call: Use) -> Iterator[Claim]:
    scopes = [scope for function in code.functions for scope in function.scopes if call in scope.calls]
    last = [use.result.type_name for use in code.uses if use.scope in scopes][-1:]
    for name in last:
        kinds = {each.rpartition(".")[2].lstrip("?") for each in code.program.ancestors(name or "?")}
        if "RememberObserver" in kinds and "RetainObserver" not in kinds:
            yield call, "`retain` refuses a RememberObserver that is no RetainObserver"


_CHECKS: tuple[tuple[str, str, Callable[[Code, Use], Iterator[Claim]]], ...] = (
    ("android.content.Context", "getSharedPreferences openFileOutput getDir openOrCreateDatabase", _world_mode),
    ("java.security.SecureRandom java.security.MessageDigest java.security.KeyFactory", "getInstance", _provider),
    ("javax.crypto.Cipher javax.crypto.Mac javax.crypto.KeyGenerator", "getInstance", _provider),
    ("android.service.quicksettings.TileService", "startActivityAndCollapse", _collapse),
    ("android.util.Log", "isLoggable", _long_tag),
    ("android.widget.RemoteViews", "<init>", _remote_layout),
    ("java.lang.Class", "getDeclaredField getDeclaredMethod getField getMethod", _hidden_member),
    ("android.app.Activity androidx.activity.OnBackPressedDispatcher", "onBackPressed", _back_again),
    (
        "androidx.webkit.WebSettingsCompat",
        "setForceDark setForceDarkStrategy setAlgorithmicDarkeningAllowed setSafeBrowsingEnabled",
        _unsupported_feature,
    ),
    (
        "androidx.webkit.WebViewCompat",
        "addWebMessageListener addDocumentStartJavaScript postWebMessage setProfile",
        _unsupported_feature,
    ),
    (
        "androidx.window.layout.WindowInfoTracker",
        "getSupportedPostures supportedPostures getCurrentWindowLayoutInfo",
        _unsupported_feature,
    ),
    ("androidx.navigation.NavController", "getBackStackEntry", _back_stack_entry),
    ("androidx.navigation", "navDeepLink", _empty_link),
    ("androidx.activity.compose", "PredictiveBackHandler", _uncollected),
    ("androidx.activity.compose.PredictiveBackHandler", "<init>", _uncollected),
    ("androidx.compose.runtime.retain", "retain", _retained_observer),
)

RULE = Rule(
    name="refused-call",
    severity="warning",
    exception="SecurityException, UnsupportedOperationException or the like",
    about="A call compiles, but Android or AndroidX refuses it in this form: a file mode or a security provider that "
    "was withdrawn, a view that RemoteViews cannot show, or a back callback that calls itself.",
    cure="Use the form that the method's documentation asks for.",
    in_code=find,
    reads_min_sdk=True,
)
