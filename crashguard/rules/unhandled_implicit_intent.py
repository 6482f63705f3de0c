from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.code.flow.value import Value
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import HINT, WARNING, Claim, Rule, Severity
from crashguard.rules.shared import outside_text
from crashguard.rules.shared.fates import CAUGHT, fate_of
from crashguard.rules.shared.intents import STARTERS, Intent, intent_argument, intents
from crashguard.rules.shared.recent_tests import recent_tests, was_asked

_NOT_FOUND, _ACTION = "android.content.ActivityNotFoundException", "android.intent.action."
_ALWAYS_HANDLED = (
    *(f"{_ACTION}MAIN", f"{_ACTION}CHOOSER", f"{_ACTION}DELETE", f"{_ACTION}UNINSTALL_PACKAGE"),
    *("android.settings.SETTINGS", "android.settings.APPLICATION_DETAILS_SETTINGS", "android.settings.WIFI_SETTINGS"),
    *("android.settings.APP_NOTIFICATION_SETTINGS", "android.settings.CHANNEL_NOTIFICATION_SETTINGS"),
    *(
        "android.settings.INPUT_METHOD_SETTINGS",
        "android.settings.ACCESSIBILITY_SETTINGS",
        "android.content.pm.action.CONFIRM_INSTALL",
    ),
)
_OFTEN_LACKING = (
    *(f"{_ACTION}SENDTO", f"{_ACTION}EDIT", f"{_ACTION}INSERT", f"{_ACTION}TRANSLATE", f"{_ACTION}WEB_SEARCH"),
    *("android.speech.action.RECOGNIZE_SPEECH", "android.provider.MediaStore.RECORD_SOUND"),
    *("android.speech.tts.engine.INSTALL_TTS_DATA", "android.speech.tts.engine.CHECK_TTS_DATA"),
    *("android.media.action.DISPLAY_AUDIO_EFFECT_CONTROL_PANEL", "android.settings.NFC_SETTINGS"),
)
_WEB = ("http", "https", "package", "content", "file")
_CONTRACTS = (
    *("OpenDocument", "OpenDocumentTree", "OpenMultipleDocuments", "CreateDocument", "GetContent"),
    *("TakePicture", "TakePicturePreview", "CaptureVideo", "PickContact"),
)
_TABS = "androidx.browser.customtabs.CustomTabsIntent"
_STARTS = ("startActivity", "startActivityForResult")
_ASKING = ("resolveActivity", "resolveActivityInfo", "queryIntentActivities")


def find(code: Code) -> Iterator[Claim]:
    launches = list(code.calls("androidx.activity.result.ActivityResultLauncher", "launch"))
    starts = [each for each in code.named(*_STARTS) if not each.member or each.is_on(*STARTERS)]
    for call in (*starts, *launches):
        given = intent_argument(call) if not _is_overridden_to_catch(call) else None
        doubts = [doubt for each in intents(given, call) if (doubt := _doubt(code, call, each))] if given else []
        if (
            not doubts
            or was_asked(call, *_ASKING)
            or fate_of(call, _NOT_FOUND).outcome == CAUGHT
            or call.is_caught(_NOT_FOUND)
        ):
            continue
        what, tier = min(doubts, key=lambda doubt: doubt[1] == HINT)
        yield call, f"No app may handle {what}", HINT if _is_vetted(call) else tier
    for call in launches:
        made = (each.origin for each in call.receiver.defined.ingredients()) if call.receiver else ()
        contract = next(
            (each.title for each in made if each and each.title in _CONTRACTS and each.name == "<init>"), ""
        )
        if contract and not call.is_caught(_NOT_FOUND):
            yield call, f"No app may handle `{contract}`", HINT
    for call in code.named("launchUrl"):
        parts = call.receiver.ingredients() if call.receiver else ()
        if any(each.type_name.startswith(_TABS) for each in parts) and not call.is_caught(_NOT_FOUND):
            yield call, "No app may handle this link", HINT
    for call in code.calls("androidx.compose.ui.platform.UriHandler", "openUri"):
        if (
            call.arguments
            and not _scheme(call.arguments[0])
            and not call.is_caught("java.lang.IllegalArgumentException")
        ):
            yield call, "No app may handle this link", HINT


def _is_overridden_to_catch(call: Use) -> bool:
    home = call.file.program.file_of(call.member) if call.member else None
    inner = call.file.analysis.file(home.path).uses_named(call.name) if home else []
    return any(each.function and each.function.name in _STARTS and each.is_caught(_NOT_FOUND) for each in inner)


def _is_vetted(call: Use) -> bool:
    """One of the app's own tests may ask whether the other app is there."""
    tests = (value.origin for value in recent_tests(call) if value.origin and value.type_name == "boolean")
    is_asked = was_asked(
        call, "getPackageInfo", "getLaunchIntentForPackage", "hasSystemFeature", "isRecognitionAvailable"
    )
    return is_asked or any(test.member and test.member.key and test.member.parameters is not None for test in tests)


def _doubt(code: Code, call: Use, intent: Intent) -> tuple[str, Severity] | None:
    if intent.has_component or any(step.name in (*_ASKING, "createChooser") for step in intent.steps):
        return None
    packages = intent.given("setPackage")
    parts = (part.origin for value in packages for part in value.ingredients())
    if any(use and use.name in ("getPackageName", "APPLICATION_ID") for use in parts):
        return None
    if not intent.actions:
        return ("this link", HINT) if intent.given("setData", "setDataAndType") else None
    action = intent.actions[-1].constant
    if not isinstance(action, str):
        return "this intent", HINT
    if not action.startswith(("android.", "com.android.")):
        return _own_action(code, action, bool(packages))
    if packages and isinstance(packages[0].constant, str):
        return f"an intent for the package `{packages[0].constant}`", WARNING
    if action == f"{_ACTION}VIEW":
        return _viewed(code, call, intent)
    if action in _ALWAYS_HANDLED:
        return None
    is_lacking = action in _OFTEN_LACKING and all(each.name != action for _, each in code.context.components("action"))
    return f"`{action}`", WARNING if is_lacking else HINT


def _own_action(code: Code, action: str, has_package: bool) -> tuple[str, Severity] | None:
    exported = []
    for _, parsed in code.context.manifests:
        component = None
        for element in parsed:
            component = element if element.tag in ("activity", "activity-alias", "service", "receiver") else component
            if element.tag == "action" and element.name == action and component:
                exported.append(component.attributes.get("android:exported") != "false")
    if not exported:
        return f"`{action}`", WARNING
    is_hidden = not any(exported) and not has_package and not code.context.targets_below(code.path, 34)
    return (
        (f"`{action}`: from targetSdk 34 on, it does not reach an activity that is not exported", WARNING)
        if is_hidden
        else None
    )


def _viewed(code: Code, call: Use, intent: Intent) -> tuple[str, Severity]:
    uris = [*intent.steps[0].arguments[1:2], *intent.given("setData", "setDataAndType")]
    if scheme := _scheme(uris[-1]) if uris else "":
        is_own = scheme in _WEB or any(
            each.attributes.get("android:scheme") == scheme for _, each in code.context.components("data")
        )
        return f"a `{scheme}:` link", HINT if is_own else WARNING
    types = [
        step.arguments[-1].constant
        for step in intent.steps
        if step.name in ("setType", "setDataAndType") and step.arguments
    ]
    if types and not str(types[-1]).startswith(("image/", "video/", "text/", "audio/")):
        return "a file of this type", WARNING
    trail = outside_text.trail_of(_text_of(uris[-1]), call) if uris else None
    if trail and trail.kind in (outside_text.TYPED, outside_text.CLIPBOARD):
        return f"a link that is {trail.kind}", WARNING
    if call.function and call.function.name == "shouldOverrideUrlLoading":
        return "a link of a web page, which may have any scheme", WARNING
    return "this link", HINT


def _text_of(uri: Value) -> Value:
    made = uri.defined.origin
    return made.inputs[-1] if made and made.name in ("parse", "toUri") and made.inputs else uri


def _scheme(uri: Value) -> str:
    text = _text_of(uri)
    if (made := text.origin) and made.name == "format":
        text = next((each for each in made.inputs if isinstance(each.constant, str)), text)
    while text.constant is None and text.form in ("+", "template") and text.operands:
        text = text.operands[0]
    scheme, colon, _ = str(text.constant or "").partition(":")
    return scheme.lower() if colon and scheme.isalpha() else ""


RULE = Rule(
    name="unhandled-implicit-intent",
    severity="warning",
    exception="ActivityNotFoundException",
    about="An implicit intent is started, and the device may have no app for it. It is a warning for what many "
    "phones lack, such as a map, a mail client, a store or a viewer, and a hint for a browser, a picker or a setting.",
    cure="Catch ActivityNotFoundException.",
    in_code=find,
)
