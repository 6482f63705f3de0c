from collections.abc import Iterator

from crashguard.code.flow.use import CAST, Use
from crashguard.code.flow.value import Value
from crashguard.findings.changed_code import Code
from crashguard.findings.context import remembered
from crashguard.findings.rule import Claim, Rule
from crashguard.rules.shared import keys
from crashguard.rules.shared.casts import CLASS_CAST, cannot_be, is_unchecked, simple
from crashguard.source.app import App

_PREFERENCES = "android.content.SharedPreferences"
_MAX_WRITERS = 4
_KINDS = ("String", "Int", "Long", "Float", "Boolean", "StringSet")
# By the tag, since the platform's classes and AndroidX's have the same names.
_STORED_BY = {
    **dict.fromkeys(("EditTextPreference", "ListPreference", "DropDownPreference", "RingtonePreference"), "String"),
    **dict.fromkeys(("CheckBoxPreference", "SwitchPreference", "SwitchPreferenceCompat"), "Boolean"),
    "MultiSelectListPreference": "StringSet",
    "SeekBarPreference": "Int",
}


def find(code: Code) -> Iterator[Claim]:
    for read in code.calls(_PREFERENCES, *(f"get{kind}" for kind in _KINDS)):
        key = keys.key_of(read.arguments[0]) if read.arguments else ""
        if (
            key
            and not read.scope.nearest("catch")
            and (writer := _other_writer(code, read, key))
            and not read.is_caught(CLASS_CAST)
        ):
            yield read, f"The preference `{key}` is read with {read.name}, and {writer}"
    for lookup in code.named("findPreference"):
        if lookup.arguments and not (lookup.member and lookup.member.key):
            yield from _check_entry(code, lookup)
    for read in code.named("getSerializableExtra", "getSerializable", "getParcelableExtra", "getParcelable"):
        if read.is_on("android.content.Intent", "android.os.Bundle") and len(read.arguments) == 1:
            yield from _check_extra(code, read)


def _other_writer(code: Code, read: Use, key: str) -> str:
    app, kind = code.context.app, read.name[3:]
    entries = [each for _, each in keys.preferences(app).get(key, ()) if "false" not in _persistence(each.attributes)]
    stored = {_STORED_BY.get(entry.tag.removeprefix("androidx.preference.")) for entry in entries}
    if stored and not stored & {None, kind} and not app.users(["PreferenceDataStore"]):
        return f"its {simple(entries[0].tag)} stores a {stored.pop()}"
    if stored:
        return ""
    kinds = _written_with(app, keys.near_files(code, read.arguments[0]), read.arguments[0])
    if not kinds and (words := keys.spellings(read.arguments[0])):
        paths = [path for path, text in _editors(app).items() if any(word in text for word in words)]
        kinds = _written_with(app, paths[:_MAX_WRITERS], read.arguments[0])
    # One that is written in both ways is being migrated, or lies in two files.
    return f"written with {min(kinds)}" if kinds and f"put{kind}" not in kinds else ""


def _written_with(app: App, paths: list[str], key: Value) -> set[str]:
    writes = (use for path in paths if "put" in app.source(path).text for use in keys.mentions(app, path, key))
    return {use.name for use in writes if use.name.startswith("put") and use.is_on(f"{_PREFERENCES}.Editor")}


@remembered
def _editors(app: App) -> dict[str, str]:
    """One search serves all keys."""
    return {path: app.source(path).text for path in app.users([".edit(", ".edit {"])}


def _persistence(attributes: dict[str, str]) -> tuple[str | None, str | None]:
    return attributes.get("android:persistent"), attributes.get("app:persistent")


def _taken_as(lookup: Use) -> tuple[Use, str]:
    use = next(iter(lookup.result.uses), lookup)
    if use.kind == CAST:
        return use, use.result.type_name if is_unchecked(use) else ""
    return lookup, next(
        (each.type_name for each in use.inputs if each.key == lookup.result.key), lookup.result.type_name
    )


def _check_entry(code: Code, lookup: Use) -> Iterator[Claim]:
    use, target = _taken_as(lookup)
    if simple(target) == "Preference" or not target.startswith(("android.preference.", "androidx.preference.")):
        return
    tags = [each.tag for _, each in keys.preferences(code.context.app).get(keys.key_of(lookup.arguments[0]), ())]
    classes = [tag if "." in tag else f"{target.rpartition('.')[0]}.{tag}" for tag in tags]
    if classes and all(cannot_be(code.program, name, target) for name in classes) and not use.is_caught(CLASS_CAST):
        yield use, f"The preference is a `{simple(tags[0])}` in its screen, and is cast to `{simple(target)}`"


def _check_extra(code: Code, read: Use) -> Iterator[Claim]:
    (use, target), program = _taken_as(read), code.program
    if not program.home_of(target or "?") or not keys.key_of(key := read.arguments[0]):
        return
    puts = [use for path in keys.near_files(code, key) for use in keys.mentions(code.context.app, path, key)]
    given = [use.arguments[1].type_name for use in puts if use.name.startswith("put") and len(use.arguments) == 2]
    classes = [program.find_class(name) for name in (target, *given)]
    if (
        not given
        or not all(each and each.kind != "interface" and program.home_of(each.name) for each in classes)
        or use.is_caught(CLASS_CAST)
    ):
        return
    if all(cannot_be(program, name, target) and cannot_be(program, target, name) for name in given):
        yield use, f"`{keys.key_of(key)}` is put as `{simple(given[0])}`, and is read as `{simple(target)}`"


RULE = Rule(
    name="stored-type-mismatch",
    severity="warning",
    exception="ClassCastException",
    about="A preference or an extra is read as another type than the app's code or its preference screen stores "
    "under that key.",
    cure="Read it as the type that is stored, and convert it.",
    in_code=find,
)
