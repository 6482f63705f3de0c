"""String resources as java.util.Formatter reads them, and the calls that format them."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from crashguard.findings.code import Region, Spot
from crashguard.findings.context import Context
from crashguard.source.file import Source

_SPECIFIER = r"%(?:(\d+)\$)?([-#+ 0,(<]*)(\d+)?(\.\d+)?([tT]?)([\s\S]?)"
_NEEDS = (
    dict.fromkeys("sSbBhH", "anything") | dict.fromkeys("doxXcC", "an integer") | dict.fromkeys("feEgGaA", "a float")
)
_NO_STRINGS = ("colors.xml", "dimens.xml", "styles.xml", "themes.xml", "attrs.xml", "ids.xml", "integers.xml")
_CALL_LINES = 6  # how far above a changed line its call may start
_CALL = (
    r"\b(?:getString|stringResource|getQuantityString|pluralStringResource)\("
    r"(?=\s*(?:id = )?(?<![\w.])R\.(string|plurals)\.(\w+)\s*,)"
    r"|\bString\.format\((?=\s*(?:Locale[\w.()]*,\s*)?[\w.()]*getString\(R\.(string)\.(\w+)\)\s*,)"
)

Resource = tuple[str, str]  # its kind and name


class Format(NamedTuple):
    path: str
    line: int
    needs: dict[int, str]  # what each argument must be, from 1
    flaw: str  # a specifier that no arguments can satisfy

    @property
    def folder(self) -> str:
        return self.path.split("/")[-2]


class Call(NamedTuple):
    spot: Spot
    kind: str
    name: str
    values: list[str]

    @property
    def resource(self) -> Resource:
        return self.kind, self.name

    def problem(self, text: Format) -> str:
        """Why formatting this text throws, if it does. A spare argument is harmless."""
        if text.flaw:
            return f"has the invalid specifier `{text.flaw}`"
        if (needed := max(text.needs, default=0)) > len(self.values):
            return f"needs {needed} format argument{'s' if needed > 1 else ''} and gets {len(self.values)}"
        for position, wanted in text.needs.items():
            if wanted != "anything" and (given := _type_of(self.values[position - 1], self.spot.source)) not in (
                "",
                wanted,
            ):
                return f"needs {wanted} as argument {position} and gets {given}"
        return ""


def _calls(region: Region) -> Iterator[Call]:
    for spot in region.spots(_CALL):
        arguments, kind = spot.arguments, spot[1] or spot[3]
        first = next((i for i, argument in enumerate(arguments) if f"R.{kind}." in argument), 0)
        values = arguments[first + (2 if kind == "plurals" else 1) :]
        spread = any(re.match(r"\*|\w+ = |new \w+\[", v) or spot.source.type_of(v) == "Array" for v in values[-1:])
        if values and not spread and not spot.is_caught("IllegalFormatException", "IllegalArgumentException"):
            yield Call(spot, kind, spot[2] or spot[4], values)


def affected_calls(context: Context, edited: set[str]) -> Iterator[tuple[str, Call]]:
    """Those that the change touches, and those that format a string that it edits."""
    changed = [f for f in context.change.code_files if "R.string" in f.after.code or "R.plurals" in f.after.code]
    for file in changed:
        path, source = context.side(file)
        for hunk in file.hunks:
            lines = hunk.new if context.after else hunk.old
            start, end = source.offsets[max(0, lines.start - _CALL_LINES)], source.offsets[lines.stop]
            for call in _calls(Region(context, path, source, start, min(len(source.code), end + 200))):
                touched = call.spot.start < end and source.line_at(call.spot.call_end) >= lines.start
                if touched and call.name not in edited:
                    yield path, call
    words = [f"R.{kind}.{name}" for name in edited for kind in ("string", "plurals")]
    for path, source in context.app.sources(context.app.users(words)):
        yield from ((path, call) for call in _calls(Region.whole(context, path, source)) if call.name in edited)


def edited_names(context: Context, translations: bool) -> set[str]:
    """The strings whose specifiers the change alters; of translations, those that then differ from the default."""
    names = set()
    for file in context.changed("resource"):
        if "/values" not in file.path or "%" not in file.added_text or ("/values/" in file.path) == translations:
            continue
        for line in file.added:
            if "%" in file.after.code_lines[line] and (entry := _entry_at(file.after, line)):
                new = [text[2:] for text in _formats(file.path, file.after, *entry)]
                old = [text[2:] for text in _formats(file.path, file.before, *entry)]
                if new != old and (_strays(context, new, *entry) if translations else old):
                    names.add(entry[1])
    return names


def _strays(context: Context, texts: list[tuple[Any, ...]], kind: str, name: str) -> bool:
    defaults = definitions(context.latest, {(kind, name)}, translations=False)[kind, name]
    offered = {pair for default in defaults for pair in default.needs.items()}
    offered |= {(position, "anything") for position, _ in offered}
    return bool(offered) and any(flaw or not offered.issuperset(needs.items()) for needs, flaw in texts)


def _entry_at(source: Source, line: int) -> tuple[str, str] | None:
    end = source.offsets[line + 1]
    start = max(
        source.code.rfind("<string ", max(0, end - 3000), end), source.code.rfind("<plurals ", max(0, end - 3000), end)
    )
    found = re.compile(r'<(\w+)[^>]*?\bname="(\w+)"').match(source.code, max(0, start))
    return (found[1], found[2]) if found else None


def definitions(context: Context, resources: set[Resource], translations: bool) -> dict[Resource, list[Format]]:
    found: dict[Resource, list[Format]] = {resource: [] for resource in resources}
    for path in context.resources.value_files if resources else ():
        if ("/values/" in path) != translations and not path.endswith(_NO_STRINGS):
            source = context.app.source(path)
            for resource in resources:
                found[resource] += _formats(path, source, *resource)
    return found


def _formats(path: str, source: Source, kind: str, name: str) -> list[Format]:
    """One for a string, and one for each quantity of a plural."""
    start = source.text.find(f'name="{name}"')
    while start >= 0:
        opening = source.code.rfind("<", 0, start)
        if source.code.startswith(f"<{kind} ", opening) and source.code[start] == "n":
            body = source.code.find(">", start) + 1
            end = body if source.code[body - 2] == "/" else source.code.find(f"</{kind}>", body)
            items = re.finditer(
                r"(?s)<item[^>]*>(.*?)</item>" if kind == "plurals" else r"(?s)(.+)", source.code[body:end]
            )
            return [_parse(path, source.line_at(body + item.start()), item[1]) for item in items]
        start = source.text.find(f'name="{name}"', start + 1)
    return []


def _parse(path: str, line: int, text: str) -> Format:
    needs: dict[int, str] = {}
    following = previous = 0
    for found in re.finditer(_SPECIFIER, re.sub(r"<!\[CDATA\[|\]\]>|</?[a-zA-Z][^<>]*>|\\(?=[%$])", "", text)):
        index, flags, _, precision, date, conversion = found.groups()
        if conversion in ("%", "n") and not flags.strip("-"):
            continue
        wanted = "anything" if date else _NEEDS.get(conversion)
        if not wanted or (conversion in "sSbBhH" and flags.strip("-<")) or (wanted == "an integer" and precision):
            return Format(path, line, {}, found[0].strip())
        following += not index and "<" not in flags
        previous = max(1, int(index[:4]) if index else previous if "<" in flags else following)
        needs[previous] = wanted if needs.get(previous, "anything") == "anything" else needs[previous]
    return Format(path, line, needs, "")


def _type_of(value: str, source: Source) -> str:
    """ "" unless it is plain to see."""
    declarations = rf"\b(?:(?:va[lr] |set\(){value}\b|{value} ?(?::|->)|(?!return)\w+>? {value} ?[=;,):])"
    is_plain = value.isidentifier() and source.type_of(value) and len(re.findall(declarations, source.code)) == 1
    declared = source.type_of(value).lower() if is_plain else ""
    if (
        re.fullmatch(r'"#*"|[\w.()]*\.toString\(\)|(?:getString|String\.valueOf)\([^()]*\)', value)
        or declared == "string"
    ):
        return "a string"
    if re.fullmatch(r"\d+L?|[\w.()]+\.(?:size|length|count)(?:\(\))?", value) or declared in ("int", "integer", "long"):
        return "an integer"
    return "a float" if re.fullmatch(r"\d+\.\d+f?", value) or declared in ("float", "double") else ""
