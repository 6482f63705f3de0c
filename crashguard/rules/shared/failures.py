"""What one call of the platform or of a library throws in ordinary use."""

from functools import cache

from crashguard.code.flow.use import READ, Use
from crashguard.code.names.program import Program
from crashguard.code.syntax.tree import CONSTRUCTOR
from crashguard.rules.shared import outside_text
from crashguard.symbols import Member

IO, HTTP, ANY = "java.io.IOException", "retrofit2.HttpException", "java.lang.Exception"
RUNTIME, SECURITY = "java.lang.RuntimeException", "java.lang.SecurityException"
OFFLINE, REFUSED = "when the network fails", "when the server answers with an error"
_ARGUMENT, _STATE = "java.lang.IllegalArgumentException", "java.lang.IllegalStateException"
_JSON, _GSON = "org.json.JSONException", "com.google.gson.JsonSyntaxException"
_MOSHI, _KOTLINX = "com.squareup.moshi.JsonDataException", "kotlinx.serialization.SerializationException"
_PARENTS = {  # of the exceptions that the facts may lack
    HTTP: RUNTIME,
    _GSON: "com.google.gson.JsonParseException",
    "com.google.gson.JsonParseException": RUNTIME,
    _MOSHI: RUNTIME,
    _KOTLINX: _ARGUMENT,
}
_VERBS = frozenset(["GET", "POST", "PUT", "DELETE", "PATCH", "HEAD", "OPTIONS", "HTTP"])
_CONNECTING = "connect getInputStream getOutputStream getResponseCode"
_NETWORK = (
    ("okhttp3.Call retrofit2.Call", "execute executeAsync await awaitResponse"),
    ("java.net.URL", "openStream readText readBytes"),
    ("java.net.URLConnection", _CONNECTING),
    ("java.net.Socket android.bluetooth.BluetoothSocket", "connect"),
    ("org.jsoup.Connection", "get post execute"),
    ("io.ktor.client.HttpClient", "get post put delete patch head request submitForm webSocket"),
    ("android.location.Geocoder", "getFromLocation getFromLocationName"),
)
_DECODERS = (
    (_JSON, "org.json.JSONObject org.json.JSONArray", CONSTRUCTOR),
    (_GSON, "com.google.gson.Gson com.google.gson.JsonParser", "fromJson parseString parseReader"),
    (_MOSHI, "com.squareup.moshi.JsonAdapter", "fromJson"),
    (_KOTLINX, "kotlinx.serialization.json.Json", "decodeFromString decodeFromStream parseToJsonElement"),
)
_FILES, _MEDIA = "when the file cannot be opened", "on media that it cannot read"
_MOODY = (  # these throw on some devices, or in some states of one
    (IO, _FILES, "java.io.FileInputStream java.io.FileOutputStream java.util.zip.ZipFile", CONSTRUCTOR),
    (IO, _FILES, "java.io.File", "copyTo createNewFile readText readLines readBytes inputStream"),
    (IO, _MEDIA, "android.media.ExifInterface androidx.exifinterface.media.ExifInterface", CONSTRUCTOR),
    (IO, _MEDIA, "android.media.MediaPlayer android.media.MediaExtractor", "setDataSource prepare"),
    (IO, _MEDIA, "android.graphics.ImageDecoder android.provider.MediaStore.Images.Media", "decodeBitmap getBitmap"),
    (_ARGUMENT, _MEDIA, "android.media.MediaMetadataRetriever", "setDataSource"),
    (RUNTIME, "when nothing has been recorded yet", "android.media.MediaRecorder", "stop"),
    (RUNTIME, "when another app holds the camera", "android.hardware.Camera", "open"),
    (_ARGUMENT, "on a file outside the provider's paths", "androidx.core.content.FileProvider", "getUriForFile"),
    (_ARGUMENT, "on a link that is not HTTP, or with downloads off", "android.app.DownloadManager", "enqueue"),
    (
        _STATE,
        "in a locked profile, or once another launcher is the default",
        "android.content.pm.LauncherApps",
        "startShortcut getShortcuts getShortcutIconDrawable pinShortcuts",
    ),
    (
        _ARGUMENT,
        "beyond the launcher's number of shortcuts",
        "android.content.pm.ShortcutManager androidx.core.content.pm.ShortcutManagerCompat",
        "setDynamicShortcuts addDynamicShortcuts",
    ),
)
_SYSTEM = (  # the checked exceptions that report a state of the device
    *("android.content.pm.PackageManager.NameNotFoundException", "android.app.PendingIntent.CanceledException"),
    *("android.provider.Settings.SettingNotFoundException", "android.security.KeyChainException"),
    *("android.hardware.camera2.CameraAccessException", "android.accounts.AuthenticatorException"),
)
_TASKS = "kotlinx.coroutines.tasks"
_PROVIDING = ("query", "insert", "update", "delete")
_UNTRUSTED = (outside_text.TYPED, outside_text.PICKED, outside_text.CLIPBOARD, outside_text.LINK, outside_text.SERVED)


class Failure:
    """`is_common` if every user meets it some day. `path` names the calls that lead to it, the outermost first."""

    __slots__ = ("exception", "is_common", "path", "when")

    def __init__(self, exception: str, when: str, is_common: bool, path: tuple[str, ...] = ()) -> None:
        self.exception, self.when, self.is_common, self.path = exception, when, is_common, path

    def through(self, call: Use) -> Failure:
        return Failure(self.exception, self.when, self.is_common, (call.title, *self.path))

    def __str__(self) -> str:
        return f"`{' > '.join(self.path)}` throws `{self.exception.rpartition('.')[2]}` {self.when}"


def takes(program: Program, catches: tuple[str, ...], exception: str) -> bool:
    while exception in _PARENTS and exception not in catches:
        exception = _PARENTS[exception]
    if program.is_a(exception, *catches) or ANY in catches or "java.lang.Throwable" in catches:
        return True
    return not program.is_known(exception)  # any of them may be its supertype


@cache
def _table() -> dict[str, list[tuple[list[str], str, str]]]:
    table: dict[str, list[tuple[list[str], str, str]]] = {}
    network = ((IO, OFFLINE, owners, names) for owners, names in _NETWORK)
    decoders = ((exception, "", owners, names) for exception, owners, names in _DECODERS)
    for exception, when, owners, names in (*network, *decoders, *_MOODY):
        for name in names.split():
            table.setdefault(name, []).append((owners.split(), exception, when))
    return table


def failures_of(call: Use) -> list[Failure]:
    return [failure.through(call) for failure in _failures(call)]


def _failures(call: Use) -> list[Failure]:
    member = call.member
    if member and member.key:
        if "suspend" in member.modifiers and call.receiver and call.receiver.type_name == "okhttp3.Call":
            return [Failure(IO, OFFLINE, True)] if _gives_plain_result(call) else []
        return request_failures(call) if "suspend" in member.modifiers else []
    for owners, exception, when in _table().get(call.name, ()):
        if call.is_on(*owners):
            if not when:
                return _of_decoder(call, exception)
            if (when == OFFLINE and _stays_local(call)) or (when == _FILES and _is_known_to_exist(call)):
                return []
            return [Failure(exception, when, when == OFFLINE)]
    if call.name == "await" and (not member or member.owner == _TASKS) and _imports_task_await(call):
        return [Failure(ANY, "when the task fails", True)]
    if call.name in ("getCredential", "createCredential") and call.is_on("androidx.credentials.CredentialManager"):
        return [
            Failure(
                f"androidx.credentials.exceptions.{call.name[0].upper()}{call.name[1:]}Exception",
                "when the user has none or declines",
                True,
            )
        ]
    if call.name in _PROVIDING and call.arguments and call.is_on("android.content.ContentResolver"):
        return [Failure(SECURITY, "when the system's provider refuses", False)] if _asks_the_system(call) else []
    if call.name == "withTimeout" and call.is_on("kotlinx.coroutines"):
        return [Failure("kotlinx.coroutines.TimeoutCancellationException", "when the time is up", True)]
    if call.name == "getInstance" and call.is_on("java.util.Currency") and call.arguments:
        locale = call.arguments[0]
        is_open = locale.type_name == "java.util.Locale" and not (
            locale.origin and locale.origin.kind == READ and locale.origin.is_on("java.util.Locale")
        )
        return [Failure(_ARGUMENT, "for a locale without a country", False)] if is_open else []
    if member and member.throws and (thrown := next((each for each in member.throws if each in _SYSTEM), None)):
        parts = (value.origin for each in call.arguments for value in each.ingredients() if value.origin)
        if not any(map(_names_the_app, parts)):
            return [Failure(thrown, "when the system lacks or refuses what it asks for", False)]
    return []


def _names_the_app(use: Use) -> bool:
    is_asked = use.name in ("getPackageName", "getComponentName", "packageName")
    return use.name == "APPLICATION_ID" or (is_asked and (not use.member or use.is_on("android.content.Context")))


def _asks_the_system(call: Use) -> bool:
    parts = (each.origin.member for each in call.arguments[0].defined.ingredients() if each.origin)
    is_systems = any(
        each and each.owner.startswith("android.provider.") and "uri" in each.name.lower() for each in parts
    )
    return is_systems and not any(each.origin and each.origin.name == "checkSelfPermission" for each in call.tested())


def is_request(member: Member) -> bool:
    """Whether Retrofit implements it."""
    return any(annotation.name in _VERBS for annotation in member.annotations)


def request_failures(call: Use) -> list[Failure]:
    """Those of a suspending method of Retrofit, or of the stream that another one returns."""
    if not call.member or not is_request(call.member):
        return []
    result = call.member.type
    if result and result.arguments and "suspend" not in call.member.modifiers:
        result = result.arguments[0]
    if result and result.name == "retrofit2.Response":
        return [Failure(IO, OFFLINE, True)]
    if result and _may_hold_failure(call.file.program, result.name, bool(result.arguments)):
        return []
    return [Failure(IO, OFFLINE, True), Failure(HTTP, REFUSED, True)]


def _gives_plain_result(call: Use) -> bool:
    return call.result.type_name == "okhttp3.Response"


def _may_hold_failure(program: Program, name: str, is_generic: bool) -> bool:
    """A call adapter gives such a type in place of throwing."""
    if name.startswith("java.") or not is_generic:
        return False
    known = program.find_class(name) if program.home_of(name) else None
    return not known or known.kind != "class" or not known.modifiers.isdisjoint(("sealed", "abstract"))


def _of_decoder(call: Use, exception: str) -> list[Failure]:
    text = call.arguments[-1 if exception == _KOTLINX else 0] if call.arguments else None
    trail = outside_text.trail_of(text, call) if text else None
    if not trail:
        is_handed = text and text.form == "parameter" and text.type_name == "java.lang.String" and call.function
        marks = [each.name for each in call.function.annotations] if call.function else []
        is_open = is_handed and "TypeConverter" not in marks
        return [Failure(exception, "when the text that it is handed has another form", False)] if is_open else []
    if trail.kind == outside_text.SETTING:
        return []
    return [Failure(exception, f"when {trail.kind} has another form", trail.kind in _UNTRUSTED)]


def _stays_local(call: Use) -> bool:
    if call.is_on("android.location.Geocoder"):
        return any(
            each.form == "function" or each.type_name.endswith("Listener") or "$" in each.type_name
            for each in call.arguments
        )
    made = call.receiver.ingredients() if call.receiver else ()
    return any(value.origin and value.origin.name in ("getResource", "toURI") for value in made)


def _is_known_to_exist(call: Use) -> bool:
    return any(each.origin and each.origin.name in ("exists", "isFile", "canRead") for each in call.tested())


def _imports_task_await(call: Use) -> bool:
    return bool(call.member) or f"{_TASKS}.await" in call.file.names.imports.get("await", ())
