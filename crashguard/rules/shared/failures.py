"""What one call of the platform or of a library throws in ordinary use."""

from typing import NamedTuple

from crashguard.code.flow.use import READ, Use
from crashguard.code.flow.value import RESOURCE, Value
from crashguard.code.names.program import Program
from crashguard.code.syntax.tree import CONSTRUCTOR
from crashguard.rules.shared import outside_text
from crashguard.rules.shared.constraints import is_refused_twice
from crashguard.rules.shared.recent_tests import recent_tests
from crashguard.rules.shared.throwers import (
    ANY,
    ARGUMENT,
    CANCELLED,
    DAMAGED,
    FILES,
    HTTP,
    IO,
    KOTLINX,
    MEDIA,
    NO_COUNTRY,
    OFFLINE,
    REFUSED,
    SECURITY,
    SYSTEM,
    TAKEN,
    UNINSTALLED,
    UNWRITTEN,
    throwers,
)
from crashguard.symbols import Member

_VERBS = frozenset(["GET", "POST", "PUT", "DELETE", "PATCH", "HEAD", "OPTIONS", "HTTP"])
_TASKS, _TEXT = "kotlinx.coroutines.tasks", "java.lang.String"
_DECODING = ("decodeFile", "decodeStream")
_DATE_FORMATS = ("java.text.SimpleDateFormat", "java.time.format.DateTimeFormatter")
_CREDENTIALS = {
    "getCredential": "androidx.credentials.exceptions.GetCredentialException",
    "createCredential": "androidx.credentials.exceptions.CreateCredentialException",
}
_INSTALLED = ("android", "com.android.systemui", "com.android.settings")
_PROVIDING = ("query", "insert", "update", "delete")
_UNTRUSTED = (outside_text.TYPED, outside_text.PICKED, outside_text.CLIPBOARD, outside_text.LINK, outside_text.SERVED)


class Failure(NamedTuple):
    exception: str
    when: str
    is_common: bool  # every user meets it some day
    path: tuple[str, ...] = ()  # the calls that lead to it, the outermost first
    by_retrofit: bool = False

    def through(self, call: Use) -> Failure:
        is_vouched_for = self.when == UNWRITTEN and call.tests  # any test may tell the first run from the others
        return self._replace(path=(call.title, *self.path), is_common=self.is_common and not is_vouched_for)

    def __str__(self) -> str:
        return f"`{' > '.join(self.path)}` throws `{self.exception.rpartition('.')[2]}` {self.when}"


def failures_of(call: Use) -> list[Failure]:
    return [failure.through(call) for failure in _failures(call)]


def _failures(call: Use) -> list[Failure]:
    member = call.member
    if member and member.key:
        if member.annotations and is_refused_twice(call):
            return [Failure("android.database.sqlite.SQLiteConstraintException", TAKEN, True)]
        if "suspend" in member.modifiers and call.receiver and call.receiver.type_name == "okhttp3.Call":
            return [Failure(IO, OFFLINE, True)] if _gives_plain_result(call) else []
        return request_failures(call) if "suspend" in member.modifiers else []
    for owners, exception, when in throwers().get(call.name, ()):
        if call.is_on(*owners):
            if not when:
                return _of_decoder(call, exception)
            if (when == OFFLINE and _stays_local(call)) or (when == FILES and _is_known_to_exist(call)):
                return []
            if when == MEDIA and _is_bundled(call):
                return []
            if when == MEDIA and exception == IO and not any(each.type_name == _TEXT for each in _sources(call)):
                when = DAMAGED  # a content URI was mostly picked from what the system can play
            if when == FILES and _reads_what_it_may_not_have_written(call):
                return [Failure(exception, UNWRITTEN, True)]
            return [Failure(exception, when, when == OFFLINE)]
    if call.name == "await" and (not member or member.owner == _TASKS) and _imports_task_await(call):
        return [Failure(ANY, "when the task fails", True)]
    if call.name in _CREDENTIALS and call.is_on("androidx.credentials.CredentialManager"):
        return [Failure(_CREDENTIALS[call.name], "when the user has none or declines", True)]
    if call.name in _PROVIDING and call.arguments and call.is_on("android.content.ContentResolver"):
        return [Failure(SECURITY, "when the system's provider refuses", False)] if _asks_the_system(call) else []
    if call.name in _DECODING and len(call.arguments) == 1 and call.is_on("android.graphics.BitmapFactory"):
        return [Failure("java.lang.OutOfMemoryError", "on a large picture, since it does not scale it down", False)]
    if call.name in (CONSTRUCTOR, "ofPattern") and call.arguments and call.is_on(*_DATE_FORMATS):
        made = call.arguments[0].origin
        is_translated = made and made.name == "getString" and any(each.form == RESOURCE for each in made.arguments)
        return [Failure(ARGUMENT, "on a pattern that a translator has changed", False)] if is_translated else []
    if call.name == "withTimeout" and call.is_on("kotlinx.coroutines"):
        return [Failure("kotlinx.coroutines.TimeoutCancellationException", "when the time is up", True)]
    if call.name == "getInstance" and call.is_on("java.util.Currency") and call.arguments:
        locale = call.arguments[0]
        is_open = locale.type_name == "java.util.Locale" and not (
            locale.origin and locale.origin.kind == READ and locale.origin.is_on("java.util.Locale")
        )
        return [Failure(ARGUMENT, NO_COUNTRY, False)] if is_open else []
    if member and member.throws and (thrown := next((each for each in member.throws if each in SYSTEM), None)):
        parts = (value.origin for each in call.arguments for value in each.ingredients() if value.origin)
        if not any(map(_names_the_app, parts)):
            return [Failure(thrown, _when_refused(call, thrown), False)]
    return []


def _reads_what_it_may_not_have_written(call: Use) -> bool:
    """A file of a fixed name, which the first run of the app lacks."""
    if call.name == "openFileInput":
        return bool(call.arguments) and call.arguments[0].constant is not None
    made = call.receiver.defined.origin if call.receiver and call.name.startswith("read") else None
    if not made or made.name != CONSTRUCTOR or len(made.arguments) != 2 or made.arguments[1].constant is None:
        return False
    folder = made.arguments[0].origin
    is_touched = any(each.order < call.order for each in made.result.uses if each.function is call.function)
    return bool(folder and folder.name in ("getFilesDir", "getCacheDir")) and not is_touched


def _sources(call: Use) -> list[Value]:
    """What a player or a reader is given."""
    steps = call.receiver.history() if call.receiver and call.name == "prepare" else [call]
    return [each for step in steps for each in step.arguments]


def _is_bundled(call: Use) -> bool:
    given = [part for each in _sources(call) for part in each.ingredients()]
    return any(each.form == RESOURCE or each.type_name == "android.content.res.AssetFileDescriptor" for each in given)


def _when_refused(call: Use, thrown: str) -> str:
    name = call.arguments[0].constant if call.arguments else None
    is_own = isinstance(name, str) and name.split(".")[:2] == call.file.names.prefix.split(".")[:2]
    if thrown == SYSTEM[0] and call.arguments and not is_own and name not in _INSTALLED:
        trail = outside_text.trail_of(call.arguments[0], call)
        is_unvouched = isinstance(name, str) or (trail and trail.kind == outside_text.SETTING)
        return UNINSTALLED if is_unvouched else "once that app is uninstalled"  # mostly, the system has just listed it
    return CANCELLED if thrown == SYSTEM[1] else "when the system lacks or refuses what it asks for"


def _names_the_app(use: Use) -> bool:
    is_asked = use.name in ("getPackageName", "getComponentName", "packageName")
    return use.name == "APPLICATION_ID" or (is_asked and (not use.member or use.is_on("android.content.Context")))


def _asks_the_system(call: Use) -> bool:
    parts = (each.origin.member for each in call.arguments[0].defined.ingredients() if each.origin)
    is_systems = any(
        each and each.owner.startswith("android.provider.") and "uri" in each.name.lower() for each in parts
    )
    return is_systems and not any(
        each.origin and each.origin.name == "checkSelfPermission" for each in recent_tests(call)
    )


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
    offline = Failure(IO, OFFLINE, True, by_retrofit=True)
    if result and result.name == "retrofit2.Response":
        return [offline]
    if result and _may_hold_failure(call.file.program, result.name, bool(result.arguments)):
        return []
    return [offline, Failure(HTTP, REFUSED, True)]


def _gives_plain_result(call: Use) -> bool:
    return call.result.type_name == "okhttp3.Response"


def _may_hold_failure(program: Program, name: str, is_generic: bool) -> bool:
    """A call adapter gives such a type in place of throwing."""
    if name.startswith("java.") or not is_generic:
        return False
    known = program.find_class(name) if program.home_of(name) else None
    return not known or known.kind != "class" or not known.modifiers.isdisjoint(("sealed", "abstract"))


def _of_decoder(call: Use, exception: str) -> list[Failure]:
    text = call.arguments[-1 if exception == KOTLINX else 0] if call.arguments else None
    trail = outside_text.trail_of(text, call) if text else None
    if not trail or trail.kind == outside_text.SETTING:
        return []
    return [Failure(exception, f"when {trail.kind} is malformed", trail.kind in _UNTRUSTED)]


def _stays_local(call: Use) -> bool:
    if call.is_on("android.location.Geocoder"):
        return any(
            each.form == "function" or each.type_name.endswith("Listener") or "$" in each.type_name
            for each in call.arguments
        )
    made = call.receiver.ingredients() if call.receiver else ()
    return any(value.origin and value.origin.name in ("getResource", "toURI") for value in made)


def _is_known_to_exist(call: Use) -> bool:
    return any(each.origin and each.origin.name in ("exists", "isFile", "canRead") for each in recent_tests(call))


def _imports_task_await(call: Use) -> bool:
    return bool(call.member) or f"{_TASKS}.await" in call.file.names.imports.get("await", ())
