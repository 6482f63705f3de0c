from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.code.flow.value import EITHER, Value
from crashguard.code.syntax.tree import CONSTRUCTOR
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import ERROR, HINT, WARNING, Claim, Rule, Severity
from crashguard.rules.shared.casts import CLASS_CAST, cannot_be, is_unchecked, simple
from crashguard.rules.shared.inflation import resource
from crashguard.rules.shared.lifecycle import ACTIVITY, FRAGMENTS
from crashguard.source.xml import elements
from crashguard.symbols import ARRAY

type _Reason = tuple[str, Severity] | None
_CONTEXT, _APPLICATION = "android.content.Context", "android.app.Application"
_LOCAL = "LocalBroadcastManager"  # which hands over the intent itself
_BITMAP = "android.graphics.drawable.BitmapDrawable"
# The other services' classes are named after their constants: ALARM_SERVICE gives an AlarmManager.
_SERVICES = {
    "LAYOUT_INFLATER": "LayoutInflater",
    "VIBRATOR": "Vibrator",
    "VIBRATOR_MANAGER": "VibratorManager",
    "JOB_SCHEDULER": "JobScheduler",
}
_REGULAR = (
    "ACCESSIBILITY ACCOUNT ACTIVITY ALARM APP_OPS AUDIO BATTERY BLUETOOTH CAMERA CLIPBOARD CONNECTIVITY DEVICE_POLICY"
    " DISPLAY DOWNLOAD INPUT INPUT_METHOD KEYGUARD LOCATION NFC NOTIFICATION POWER PRINT SEARCH SENSOR SHORTCUT"
    " STORAGE TELECOM TELEPHONY UI_MODE USAGE_STATS USB USER WALLPAPER WIFI WINDOW"
)
_CONCRETE = tuple(f"java.util.{name}" for name in ("ArrayList", "LinkedList", "HashMap", "HashSet"))
_READ_ONLY = (
    *("asList", "emptyList", "emptyMap", "emptySet", "singletonList", "singleton", "singletonMap", "subList"),
    *("unmodifiableList", "unmodifiableMap", "unmodifiableSet", "listOf", "of", "keySet", "keys", "values"),
)
_SOMETIMES_READ_ONLY = (
    "toList",
    "toSet",
    "toMap",
    "sorted",
    "sortedBy",
    "sortedByDescending",
    "sortedWith",
)


def find(code: Code) -> Iterator[Claim]:
    for cast in code.named("as"):
        value, target = cast.receiver, cast.result.type_name
        if not value or "." not in target:
            continue
        if reason := _by_test(code, cast, value):
            if not cast.is_caught(CLASS_CAST):
                yield cast, f"{reason[0]}, and is cast to `{simple(target)}`", reason[1]
            continue
        for option in value.defined.alternatives():
            source = option.origin
            is_theirs = source and (source.name == CONSTRUCTOR or (source.member and not source.member.key))
            if source and is_theirs and (reason := _by_source(code, cast, source)) and is_unchecked(cast):
                if value.defined.form != EITHER:
                    yield cast, f"{reason[0]}, and is cast to `{_title(cast)}`", reason[1]
                elif not cast.scope.nearest("if", "switch"):
                    yield cast, f"{reason[0]}, and is cast to `{_title(cast)}`", WARNING
                break


def _title(cast: Use) -> str:
    known = cast.result.type
    is_array = known and known.name == ARRAY and known.arguments
    return f"{simple(known.arguments[0].name)}[]" if known and is_array else simple(cast.result.type_name)


def _by_test(code: Code, cast: Use, value: Value) -> _Reason:
    shown, target = cast.state.type_of(value), cast.result.type_name
    test = cast.scope.value.operands[0] if cast.scope.value and cast.scope.value.form == "!" else None
    if test and test.form == "is" and test.operands[0].key == value.key and test.operands[1].type_name == target:
        return f"The value has been shown to be no `{simple(target)}`", WARNING
    if not shown or shown.name == target or not any(each.form == "is" for each in cast.tested()):
        return None
    classes = [code.program.find_class(name) for name in (shown.name, target)]
    if not all(each and each.kind != "interface" and not each.name.startswith("kotlin.") for each in classes):
        return None
    if cannot_be(code.program, shown.name, target) and cannot_be(code.program, target, shown.name):
        return f"The value is known to be of type `{simple(shown.name)}`", WARNING
    return None


def _by_source(code: Code, cast: Use, source: Use) -> _Reason:
    program, name, target = code.program, source.name, cast.result.type_name
    if name == CONSTRUCTOR:
        is_other = cannot_be(program, source.result.type_name, target) and not target.startswith(
            ("kotlin.", "java.lang")
        )
        return (f"The value is a new `{source.title}`", WARNING) if is_other else None
    if name == "getSystemService" and source.arguments and (constant := source.arguments[0].origin):
        service = constant.name.removesuffix("_SERVICE") if constant.is_on(_CONTEXT) else ""
        actual = f"{service.title().replace('_', '')}Manager" if service in _REGULAR.split() else _SERVICES.get(service)
        known = program.find_class(target)
        if actual and known and known.kind == "class" and target.startswith("android") and simple(target) != actual:
            return f"{constant.name} gives a {actual}", ERROR
    elif target == ARRAY and cast.result.type and cast.result.type.arguments:
        element = cast.result.type.arguments[0].name
        if "." in element and element not in ("java.lang.Object", "android.os.Parcelable"):
            if name == "toArray" and not source.arguments and source.is_on("java.util.Collection"):
                if (made := source.receiver and source.receiver.origin) and made.name == "asList":
                    return None  # on Android, that list copies its array with the array's class
                return "toArray() gives an array of Object", WARNING
            if name in ("getParcelableArray", "getParcelableArrayExtra") and len(source.arguments) == 1:
                is_local = (
                    source.is_in("android.content.BroadcastReceiver", anonymous=True)
                    and _LOCAL in code.flow.names.imports
                )
                return (
                    f"Once it has been through a parcel, {name} gives an array of Parcelable",
                    HINT if is_local else WARNING,
                )
    elif target in _CONCRETE or (target == "java.util.List" and name in ("keySet", "values")):
        owner = source.member.owner if source.member else ""
        if owner.startswith(("java.util.", "kotlin.collections")) and name in _READ_ONLY:
            return f"{name} gives a collection of a class of its own", WARNING
        if owner == "kotlin.collections" and name in _SOMETIMES_READ_ONLY:
            return f"For a short list, {name} gives a collection of a class of its own", WARNING
    elif target == "java.lang.String" and name == "getText" and source.is_on("android.widget.EditText"):
        return "The text of an EditText is an Editable", ERROR
    elif target == _BITMAP:
        return _of_drawable(code, source)
    elif name in ("getApplicationContext", "getApplication", "getBaseContext", "getContext", "requireContext"):
        return _of_context(code, source, target)
    return None


def _of_drawable(code: Code, source: Use) -> _Reason:
    if source.name in ("getApplicationIcon", "getActivityIcon", "loadIcon") and source.versions.stop > 26:
        return "From Android 8, most apps' icon is an AdaptiveIconDrawable", WARNING
    app = code.context.app
    names = [resource(each, kind) for each in source.arguments for kind in ("drawable", "mipmap")]
    for name in filter(None, names) if source.name == "getDrawable" else ():
        for path in app.named(name, ".xml"):
            root = (
                next(iter(elements(app.source(path)) or ()), None) if "/drawable" in path or "/mipmap" in path else None
            )
            if root and root.tag in ("vector", "shape", "selector", "layer-list", "adaptive-icon", "ripple"):
                return f"`{name}` is a <{root.tag}>", WARNING
    return None


def _of_context(code: Code, source: Use, target: str) -> _Reason:
    program = code.program
    if source.name in ("getContext", "requireContext"):
        fragment = (
            program.find_class(source.receiver.type_name) if source.receiver and source.is_on(*FRAGMENTS) else None
        )
        is_wrapped = fragment and any(each.name == "AndroidEntryPoint" for each in fragment.annotations)
        is_wrong = is_wrapped and program.is_a(target, ACTIVITY)
        return ("Hilt wraps the context of a fragment that it injects", WARNING) if is_wrong else None
    if program.is_a(target, ACTIVITY, "android.app.Service"):
        if source.name == "getBaseContext":
            return (
                ("The base context of an activity is not the activity", ERROR)
                if source.is_on_this and source.is_on(ACTIVITY)
                else None
            )
        return (f"{source.name} gives the application", ERROR) if source.is_on(_CONTEXT) else None
    if source.name == "getBaseContext" or not program.home_of(target) or not program.is_a(target, _APPLICATION):
        return None
    context = code.context
    entries = [(path, element.name) for path, element in context.components("application")]
    named = [context.component_class(path, name) for path, name in entries if name]
    # A name that is relative to an unknown package, or is filled in by the build, has no class.
    if not entries or not all(cannot_be(program, name, target) for name in named):
        return None
    if not context.app.project.apps_of(code.path) or context.manifests_hide("<application", code.path):
        return None
    return f"The manifest names `{simple(named[0]) if named else 'Application'}` as the application", WARNING


RULE = Rule(
    name="impossible-cast",
    severity="error",
    exception="ClassCastException",
    about="A value is cast to a class that it is known not to have: by the call that gave it, by the manifest, by a "
    "resource or by an earlier test.",
    cure="Cast it to the class that it has, or convert it.",
    in_code=find,
    source="The Java Language Specification, 5.1.6.3; SystemServiceRegistry; EditText.getText",
)
