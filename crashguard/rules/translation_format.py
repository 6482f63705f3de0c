from collections.abc import Iterator

from crashguard.findings.changed_code import Code
from crashguard.findings.context import Context
from crashguard.findings.rule import Fault, Rule
from crashguard.rules.shared import formats, resources
from crashguard.rules.shared.format_strings import FLOAT, INTEGER, Format


def find(code: Code) -> Iterator[tuple[int, str]]:
    """A new use of an old string. Reading every translation is too slow to do for each call."""
    latest = code.context.latest
    for call in formats.calls(code) if latest.change.revision.span.base else ():
        edits = resources.edits(latest)
        is_new_use = call.resource not in edits.named_before and call.resource not in edits.added
        if is_new_use and not any(call.resource in formats.edited(latest, translations=t) for t in (False, True)):
            yield from [(call.line, detail) for _, detail in _misfits(code.context, call)][:1]


def across(context: Context) -> Iterator[Fault]:
    edited = formats.edited(context.latest, translations=True) | formats.edited(context.latest, translations=False)
    for call in formats.calls_of(context, edited):
        for text, detail in _misfits(context, call):
            yield Fault(f"{text.entry.folder}/{call.resource}", detail, (text.place, (call.path, call.line)))


def _misfits(context: Context, call: formats.Call) -> Iterator[tuple[Format, str]]:
    defaults = formats.texts(context, call.resource, translations=False)
    if defaults and not any(map(call.problem, defaults)):
        for text in formats.texts(context, call.resource, translations=True):
            if problem := call.problem(text) or _other_number(text, defaults[-1]):
                yield text, f"{call.title} in {text.entry.folder} {problem}"


def _other_number(text: Format, default: Format) -> str:
    for position, wanted in text.needs.items():
        if {wanted, given := default.needs.get(position)} == {INTEGER, FLOAT}:
            return f"needs {wanted} as argument {position} and gets {given}"
    return ""


RULE = Rule(
    name="translation-format",
    severity="error",
    exception="IllegalFormatException",
    about="A translation's format specifiers do not fit the call that formats it, so the app crashes in that "
    "language only.",
    cure="Give the translation the specifiers of the default string, and write a percent sign as %%.",
    in_code=find,
    in_app=across,
    source="android.content.res.Resources.getQuantityString, through String.format",
)
