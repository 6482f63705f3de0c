from collections.abc import Iterator

from crashguard.code.flow.fates import CAUGHT, is_caught
from crashguard.code.flow.use import READ, Use
from crashguard.code.syntax import tree as t
from crashguard.findings.changed_code import Code
from crashguard.findings.handlers import outcome_in_app
from crashguard.findings.rule import HINT, WARNING, Claim, Rule, Severity
from crashguard.rules.exceptions.shared.links import WEB, of_link, scheme_of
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
_OFTEN_LACKING = (  # by the last part of their name: apps that many phones lack, and screens that makers leave out
    *("SENDTO", "EDIT", "INSERT", "WEB_SEARCH", "SET_ALARM", "SET_TIMER", "SHOW_ALARMS", "CROP", "RECORD_SOUND"),
    *("RECOGNIZE_SPEECH", "INSTALL_TTS_DATA", "DISPLAY_AUDIO_EFFECT_CONTROL_PANEL", "MEDIA_PLAY_FROM_SEARCH"),
    *("REQUEST_IGNORE_BATTERY_OPTIMIZATIONS", "NFC_SETTINGS", "USAGE_ACCESS_SETTINGS"),
    *("MANAGE_APP_ALL_FILES_ACCESS_PERMISSION", "APP_LOCALE_SETTINGS", "APPLICATION_DEVELOPMENT_SETTINGS"),
    *("VPN_SETTINGS", "CAST_SETTINGS", "USER_DICTIONARY_SETTINGS", "DATA_ROAMING_SETTINGS"),
)
_VIEWED = ("image/", "video/", "text/", "audio/", "*/*")
_CONTRACTS = (
    *("OpenDocument", "OpenDocumentTree", "OpenMultipleDocuments", "CreateDocument", "GetContent"),
    *("TakePicture", "TakePicturePreview", "CaptureVideo", "PickContact"),
)
_TABS = "androidx.browser.customtabs.CustomTabsIntent"
_STARTS = ("startActivity", "startActivityForResult")
_ASKING = ("resolveActivity", "resolveActivityInfo", "queryIntentActivities")
_PROBING = (
    *(*_ASKING, "getPackageInfo", "getApplicationInfo", "getLaunchIntentForPackage", "getInstalledPackages"),
    *("hasSystemFeature", "isRecognitionAvailable", "isRoleAvailable"),
)


def find(code: Code) -> Iterator[Claim]:
    warned = set[str]()
    for call, what, tier in sorted(_doubts(code), key=lambda each: each[0].order):
        exception = "java.lang.IllegalArgumentException" if call.name == "openUri" else _NOT_FOUND
        if was_asked(call, *_ASKING) or is_caught(call, exception):
            continue
        if tier == WARNING and outcome_in_app(code.context, call, exception) == CAUGHT:
            continue
        is_sure = tier == WARNING and what not in warned and not _is_vetted(call)
        warned.update([what] if is_sure else ())
        yield call, f"No app may handle {what}", WARNING if is_sure else HINT


def _doubts(code: Code) -> Iterator[tuple[Use, str, Severity]]:
    launches = list(code.calls("androidx.activity.result.ActivityResultLauncher", "launch"))
    starts = [each for each in code.named(*_STARTS) if not each.member or each.is_on(*STARTERS)]
    for call in (*starts, *launches):
        given = intent_argument(call)
        doubts = [doubt for each in intents(given, call) if (doubt := _doubt(code, call, each))] if given else []
        if doubts and not _is_overridden_to_catch(call):
            yield call, *min(doubts, key=lambda doubt: doubt[1] == HINT)
    for call in launches:
        made = (each.origin for each in call.receiver.defined.ingredients()) if call.receiver else ()
        if contract := next(
            (each for each in made if each and each.name == "<init>" and each.title in _CONTRACTS), None
        ):
            yield call, f"`{contract.title}`", HINT
    for call in code.named("launchUrl"):
        parts = call.receiver.ingredients() if call.receiver and call.arguments else ()
        if any(each.type_name.startswith(_TABS) for each in parts):
            yield call, *of_link(code, call, call.arguments[-1])
    for call in code.calls("androidx.compose.ui.platform.UriHandler", "openUri"):
        if call.arguments and scheme_of(call.arguments[0]) not in WEB:
            yield call, *of_link(code, call, call.arguments[0])


def _is_overridden_to_catch(call: Use) -> bool:
    home = call.file.program.file_of(call.member) if call.member else None
    inner = call.file.analysis.file(home.path).uses_named(call.name) if home else []
    return any(each.function and each.function.name in _STARTS and each.is_caught(_NOT_FOUND) for each in inner)


def _is_vetted(call: Use) -> bool:
    """A test, or one of the app's own, asks whether the other app is there; or its file does for the same field."""
    given = intent_argument(call)
    field = given.origin.member if given and given.origin and given.origin.kind == READ else None
    asked = (each for name in _ASKING if field for use in call.file.uses_named(name) for each in use.inputs)
    if any(each.origin and each.origin.member is field for each in asked):
        return True
    tests = [value.origin for value in recent_tests(call) if value.origin]
    return any(test.name in _PROBING or _probes(test) for test in tests)


def _probes(test: Use) -> bool:
    member = test.member
    if not member or not member.key or test.result.type_name != "boolean":
        return False
    if not (definition := test.file.program.definition(member)) or not definition.body:
        return member.parameters is not None
    return any(isinstance(node, t.Call) and node.name in _PROBING for node in t.walk(definition.body))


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
    is_own = any(each.name == action for _, each in code.context.components("action"))
    if not action.startswith(("android.", "com.android.")):
        return None if is_own else (f"`{action}`", WARNING)
    if packages and isinstance(packages[0].constant, str):
        return f"an intent for the package `{packages[0].constant}`", WARNING
    if action == f"{_ACTION}VIEW":
        return _viewed(code, call, intent)
    if action in _ALWAYS_HANDLED:
        return None
    is_lacking = action.rpartition(".")[2] in _OFTEN_LACKING and not is_own and not packages
    return f"`{action}`", WARNING if is_lacking else HINT


def _viewed(code: Code, call: Use, intent: Intent) -> tuple[str, Severity]:
    uris = [*intent.steps[0].arguments[1:2], *intent.given("setData", "setDataAndType")]
    typed = [
        step.arguments[-1] for step in intent.steps if step.name in ("setType", "setDataAndType") and step.arguments
    ]
    if typed and not (uris and scheme_of(uris[-1]) not in ("", *WEB)):
        is_shown = all(str(each.constant).startswith(_VIEWED) for each in typed[-1].alternatives())
        return "a file of this type", HINT if is_shown else WARNING
    return of_link(code, call, uris[-1]) if uris else ("this link", HINT)


RULE = Rule(
    name="unhandled-implicit-intent",
    severity="warning",
    exception="ActivityNotFoundException",
    about="An implicit intent is started, and the device may have no app for it. It is a warning for what many "
    "phones lack, such as a map, a mail client or a viewer, and for a link that is typed or lies in a page. It is a "
    "hint for a picker, the camera or a web address.",
    cure="Catch ActivityNotFoundException.",
    in_code=find,
)
