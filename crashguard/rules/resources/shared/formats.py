"""The calls that format a string resource, and the strings whose specifiers a change alters."""

from collections.abc import Iterator
from typing import NamedTuple

from crashguard.code.flow.use import Use
from crashguard.code.flow.value import CLASS, Value
from crashguard.findings.changed_code import Code
from crashguard.findings.context import Context, remembered
from crashguard.rules.resources.shared.format_strings import ANYTHING, CHARACTER, FLOAT, INTEGER, Format, formats_of
from crashguard.rules.shared import mentions, resources
from crashguard.source.change import FileChange
from crashguard.symbols import ARRAY

# How many of their arguments come before those to format.
_GETTERS = {"getString": 1, "stringResource": 1, "getQuantityString": 2, "pluralStringResource": 2}
_TYPES = {
    INTEGER: "int long short byte java.lang.Integer java.lang.Long java.lang.Short java.lang.Byte",
    FLOAT: "float double java.lang.Float java.lang.Double",
    CHARACTER: "char java.lang.Character",
    "a string": "java.lang.String java.lang.CharSequence",
    "a boolean": "boolean java.lang.Boolean",
}
_GIVES = {name: given for given, names in _TYPES.items() for name in names.split()}


class Call(NamedTuple):
    path: str
    line: int
    resource: str
    values: tuple[str, ...]  # what each argument is, or "" if that is unknown

    @property
    def title(self) -> str:
        return resources.title(self.resource)

    def problem(self, text: Format) -> str:
        """Why formatting this text throws, if it does. A spare argument is harmless."""
        if text.flaw:
            return f"has the invalid specifier `{text.flaw}`"
        if (needed := max(text.needs, default=0)) > len(self.values):
            return f"needs {needed} format argument{'s' if needed > 1 else ''} and gets {len(self.values)}"
        for position, wanted in text.needs.items():
            given = self.values[position - 1]
            if wanted != ANYTHING and given not in ("", wanted) and (wanted, given) != (CHARACTER, INTEGER):
                return f"needs {wanted} as argument {position} and gets {given}"
        return ""


def calls(code: Code) -> Iterator[Call]:
    for getter in code.named(*_GETTERS):
        if (
            not getter.arguments
            or (getter.member and getter.member.key)
            or getter.labels[:1] not in ((), ("",), ("id",))
        ):
            continue
        given = getter.arguments[_GETTERS[getter.name] :]
        for use, values in [(getter, given)] if given else _formatted_later(getter.result):
            for value in getter.arguments[0].defined.alternatives() if can_be_judged(use, values) else ():
                if (name := resources.name_of(code, value)).startswith(("string/", "plurals/")):
                    yield call_with(use, name, values)


def can_be_judged(use: Use, values: tuple[Value, ...]) -> bool:
    is_spread = any(value.form in ("*", "array") or value.type_name == ARRAY for value in values)
    return not (is_spread or "formatArgs" in use.labels or use.is_caught("java.util.IllegalFormatException"))


def call_with(use: Use, resource: str, values: tuple[Value, ...]) -> Call:
    return Call(use.file.path, use.line, resource, tuple(map(_what_is, values)))


def formatted_by(use: Use) -> tuple[Value, ...]:
    """The text and its arguments, of `String.format(text, a)` or `text.format(a)`, each with or without a locale."""
    if use.name not in ("format", "formatted") or not use.is_on("java.lang.String", "kotlin.text"):
        return ()
    values = [value for value in use.inputs if value.form != CLASS]
    locales = [value for value in values[:2] if value.type_name.endswith(".Locale") or value.null]
    return tuple(value for value in values if value not in locales[:1])


def _formatted_later(text: Value) -> Iterator[tuple[Use, tuple[Value, ...]]]:
    for use in text.uses:
        if (values := formatted_by(use)) and values[0].key == text.key:
            yield use, values[1:]


def _what_is(value: Value) -> str:
    kinds = {_GIVES.get(each.type_name, "") for each in value.alternatives()}
    return kinds.pop() if len(kinds) == 1 else ""


def calls_of(context: Context, edited: set[str]) -> Iterator[Call]:
    """All over the app."""
    for path in mentions.likely_users(context, edited):
        yield from (call for call in calls(Code(context, path)) if call.resource in edited)


def texts(context: Context, resource: str, translations: bool) -> list[Format]:
    entries = resources.of(context.app).entries(resource, translations)
    return [text for entry in entries for text in formats_of(entry, resource)]


@remembered
def edited(context: Context, translations: bool) -> set[str]:
    """The strings whose specifiers the change alters; of translations, those that then differ from the default."""
    names = set()
    for file in context.changed("resource"):
        if "/values" not in file.path or ("/values/" in file.path) == translations or "%" not in file.added_text:
            continue
        now = resources.entries_in(file.path, file.after, _with_percent(file))
        before = resources.entries_in(file.old_path, file.before, set(now))
        for name, entry in now.items():
            new, was = formats_of(entry, name), before.get(name)
            if [text[2:4] for text in new] == [text[2:4] for text in (formats_of(was, name) if was else [])]:
                continue
            if _strays(context, new, name) if translations else was:
                names.add(name)
    return names


def _with_percent(file: FileChange) -> set[str]:
    """The strings and plurals around the added lines that hold a percent sign."""
    lines, found = file.after.bare_lines, set()
    for row in (row for row in file.added if "%" in lines[row]):
        start = next((i for i in range(row, -1, -1) if "<string" in lines[i] or "<plurals" in lines[i]), row)
        found |= resources.defined_in("\n".join(lines[start : row + 1]))
    return {name for name in found if name.startswith(("string/", "plurals/"))}


def _strays(context: Context, translated: list[Format], resource: str) -> bool:
    offered = {pair for default in texts(context, resource, translations=False) for pair in default.needs.items()}
    offered |= {(position, ANYTHING) for position, _ in offered}
    return bool(offered) and any(text.flaw or not offered.issuperset(text.needs.items()) for text in translated)
