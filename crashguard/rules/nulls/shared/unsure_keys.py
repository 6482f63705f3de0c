"""Whether what a lookup seeks may well be absent: it comes from outside, or was noted down some time ago."""

from crashguard.code.flow.use import CALL, Use
from crashguard.code.flow.value import FUNCTION, Value
from crashguard.findings.changed_code import Code
from crashguard.rules.shared import keys
from crashguard.rules.shared import outside_text as outside
from crashguard.rules.shared.lifecycle import ACTIVITY, FRAGMENTS
from crashguard.rules.shared.surroundings import neighbours

_FOREIGN = (outside.TYPED, outside.LINK, outside.CLIPBOARD, outside.SERVED, outside.PICKED, outside.SCRIPTED)
_NOTED = (
    ("a stored preference", "android.content.SharedPreferences", ("getString", "getLong", "getInt")),
    ("a worker's input", "androidx.work.Data", ("getString", "getLong", "getInt")),
    ("an intent's extra", "android.content.Intent", ("getStringExtra", "getLongExtra", "getIntExtra")),
)
_SERVICE = "android.app.Service"
_CONVERSIONS = ("toInt", "toLong", "parseInt", "parseLong", "valueOf", "toString", "trim")


def unsure_key(code: Code, lookup: Use) -> str:
    """Where one of its arguments comes from, or what its predicate compares with. Empty if that is not known."""
    for key in lookup.arguments or (lookup.inputs if lookup.is_on("kotlin.text") else ()):
        for value in _compared(lookup, key):
            if found := unsure_source(code, value, lookup):
                return found
    return ""


def _compared(lookup: Use, key: Value) -> tuple[Value, ...]:
    if key.form != FUNCTION:
        return (key,)
    inner = (scope for use in neighbours(lookup) for scope in use.scope if scope.value is key)
    result = next((scope.result for scope in inner), None)
    if result and result.origin and result.origin.name in ("equals", "equalsIgnoreCase", "contains", "startsWith"):
        return result.origin.inputs
    return result.operands if result and result.form == "==" else ()


def unsure_source(code: Code, value: Value, user: Use, may_follow: bool = True) -> str:
    while (made := value.origin) and made.name in _CONVERSIONS and made.inputs:
        value = made.arguments[0] if made.arguments else made.inputs[0]
    if made:
        for text, owner, names in _NOTED:
            if made.name in names and made.is_on(owner):
                return "" if _is_fresh(code, made) else text
        member = made.member
        is_getter = (
            member and member.key and not made.arguments and (made.kind == CALL or "computed" in member.modifiers)
        )
        if may_follow and member and is_getter and _knows_preferences(made):
            result = made.file.analysis.result_of(member)
            return unsure_source(code, result, result.origin, may_follow=False) if result and result.origin else ""
    may_be_foreign = value.type_name in (
        "java.lang.String",
        "java.lang.CharSequence",
        outside.EDITABLE,
        "java.io.InputStream",
        "",
    )
    trail = outside.trail_of(value, user) if may_be_foreign else None
    if trail and trail.kind == outside.LINK and user.is_in("android.content.ContentProvider"):
        return ""  # the app has handed out that address itself
    return trail.kind if trail and trail.kind in _FOREIGN else ""


def _is_fresh(code: Code, read: Use) -> bool:
    """What the app itself hands to a screen or service was there a moment ago. Shared text is another app's."""
    if not read.name.endswith("Extra") or not read.arguments or not read.is_in(ACTIVITY, *FRAGMENTS, _SERVICE):
        return False
    key = read.arguments[0]
    if read.name == "getStringExtra" and keys.key_of(key).startswith("android."):
        return False
    paths = keys.files_naming(code.context, key) if keys.key_of(key) else None
    uses = (use for path in paths or () for use in keys.mentions(code.context.app, path, key))
    return paths is None or any(use.name.startswith("put") for use in uses)


def _knows_preferences(call: Use) -> bool:
    """By the summary, which spares parsing the file of every getter."""
    home = call.member and call.file.program.file_of(call.member)
    return bool(home and not {"SharedPreferences", "PreferenceManager"}.isdisjoint(home.summary.imports))
