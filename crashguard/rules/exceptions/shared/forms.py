"""What limits the text that a user types into a field or a setting."""

from crashguard.code.flow.use import CALL, Use
from crashguard.code.flow.value import Value
from crashguard.code.names.view_binding import field_name
from crashguard.findings.changed_code import Code
from crashguard.findings.context import Context, remembered
from crashguard.rules.shared.recent_tests import recent_tests
from crashguard.source.xml import elements

EXAMINING = ("matches", "matcher", "isDigitsOnly", "all", "isValidUrl", "toHttpUrlOrNull", "contains", "startsWith")
EMPTINESS = ("equals", "isEmpty", "isNotEmpty", "isNullOrEmpty", "isBlank", "isNotBlank", "isNullOrBlank", "length")


def is_short(code: Code, source: Use | None) -> bool:
    """Whether the layout or the file limits the length of the field."""
    if code.flow.uses_named("setFilters") or code.flow.uses_named("filters"):
        return True
    field = source.receiver if source else None
    read = field.origin if field else None
    is_own = read and read.member and read.kind != CALL and code.program.file_of(read.member) is code.flow.names
    given = [each.arguments[0] for each in code.flow.writes(read.member)] if read and read.member and is_own else []
    parts = [part for each in (*given, *([field.defined] if field else [])) for part in each.ingredients()]
    names = {field_name(each.name.rpartition("/")[2]) if not each.origin else each.origin.name for each in parts}
    return not names.isdisjoint(_limited_fields(code.context))


@remembered
def _limited_fields(context: Context) -> set[str]:
    sources = context.app.sources(context.app.users(["android:maxLength"], (".xml",)))
    limited = (
        each for _, source in sources for each in elements(source) or () if "android:maxLength" in each.attributes
    )
    return {field_name(each.attributes.get("android:id", "?").rpartition("/")[2]) for each in limited}


def is_checked_elsewhere(call: Use, source: Use | None) -> bool:
    """A form is often validated in one function, and read in another."""
    field = source.receiver.origin if source and source.receiver else None
    if field is None or not field.member or field.kind == CALL:
        return False
    for other in call.file.uses_named(field.name):
        if other.function is not call.function and any(_is_examined(each, 3) for each in other.result.uses):
            return True
    return any(
        each.result.type_name == "boolean"
        and each.is_on_this
        and not each.arguments
        and each.member
        and each.member.key
        for each in (value.origin for value in recent_tests(call))
        if each
    )


def _is_examined(use: Use, depth: int) -> bool:
    if use.name in (
        *EXAMINING,
        *EMPTINESS,
        "setError",
        "addTextChangedListener",
        "doAfterTextChanged",
    ) or use.name.endswith("OrNull"):
        return True
    return depth > 0 and any(_is_examined(each, depth - 1) for each in use.result.uses)


def name_of(key: Value) -> str:
    resource = next((each.name for each in key.defined.ingredients() if each.form == "resource"), "")
    return str(key.constant) if key.constant is not None else f"@{resource}"


@remembered
def typed_settings(context: Context) -> set[str]:
    """The keys of the EditTextPreferences."""
    sources = context.app.sources(context.app.present(context.app.paths(".xml", containing="/xml/")))
    found = (each for _, source in sources if "EditTextPreference" in source.text for each in elements(source) or ())
    plain = (each for each in found if each.tag in ("EditTextPreference", "androidx.preference.EditTextPreference"))
    return {each.attributes.get("android:key") or each.attributes.get("app:key", "") for each in plain}
