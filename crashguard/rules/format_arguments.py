from collections.abc import Iterator

from crashguard.findings.changed_code import Code
from crashguard.findings.context import Context
from crashguard.findings.rule import Fault, Rule
from crashguard.rules.shared import formats
from crashguard.rules.shared.format_strings import Format


def find(code: Code) -> Iterator[tuple[int, str]]:
    for call in formats.calls(code):
        if call.resource not in formats.edited(code.context.latest, translations=False):
            yield from ((call.line, detail) for _, detail in _misfit(code.context, call))


def across(context: Context) -> Iterator[Fault]:
    """A string changes under calls that may stay as they are."""
    for call in formats.calls_of(context, formats.edited(context.latest, translations=False)):
        for text, detail in _misfit(context, call):
            yield Fault(call.resource, detail, (text.place, (call.path, call.line)))


def _misfit(context: Context, call: formats.Call) -> Iterator[tuple[Format, str]]:
    texts = formats.texts(context, call.resource, translations=False)
    wrong = [(text, problem) for text in texts if (problem := call.problem(text))]
    # Modules can define one name each for themselves, and which of them the call gets cannot be told.
    if wrong and {text.entry.path for text in texts} == {text.entry.path for text, _ in wrong}:
        yield wrong[0][0], f"{call.title} {wrong[0][1]}"


RULE = Rule(
    name="format-arguments",
    severity="error",
    exception="IllegalFormatException",
    about="A call formats a string resource with too few arguments, or with one of the wrong type. A spare "
    "argument is harmless.",
    cure="Make the call and the string agree.",
    in_code=find,
    in_app=across,
    source="android.content.res.Resources.getQuantityString, through String.format",
)
