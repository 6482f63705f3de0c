from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.code.flow.value import Value
from crashguard.findings.changed_code import Code
from crashguard.findings.context import Context
from crashguard.findings.rule import ERROR, HINT, WARNING, Claim, Fault, Rule
from crashguard.rules.resources.shared import formats
from crashguard.rules.resources.shared.format_strings import Format, read_format

_ENCODED = ("android.net.Uri", "java.net.URL", "java.net.URI", "okhttp3.HttpUrl", "java.io.File")
_TIMBER = ("timber.log.Timber", "timber.log.Timber.Tree", "timber.log.Timber.Forest")


def find(code: Code) -> Iterator[Claim]:
    yield from _written_in_code(code)
    for call in formats.calls(code):
        if call.resource not in formats.edited(code.context.latest, translations=False):
            yield from ((call.line, detail) for _, detail in _misfit(code.context, call))


def _written_in_code(code: Code) -> Iterator[Claim]:
    for use in code.named("format", "formatted", "v", "d", "i", "w", "e", "wtf"):
        given = formats.formatted_by(use) if len(use.name) > 3 else _logged(use)
        if not given or (text := given[0].defined).type_name != "java.lang.String":
            continue
        if isinstance(text.constant, str):
            problem = formats.call_with(use, "", given[1:]).problem(read_format(text.constant))
            if problem and formats.can_be_judged(use, given[1:]):
                yield use, f"The format {problem}", ERROR if len(use.name) > 3 else WARNING
        elif any(map(_may_hold_percent, _parts(text))) and formats.can_be_judged(use, ()):
            yield use, "An address or a file's name is joined into the format, and may hold a percent sign", HINT


def _logged(use: Use) -> tuple[Value, ...]:
    """Timber formats a message only if it has arguments, and only where a tree is planted."""
    if len(use.arguments) < 2 or not use.is_on(*_TIMBER):
        return ()
    given = use.arguments if use.arguments[0].type_name == "java.lang.String" else use.arguments[1:]
    return given if len(given) > 1 else ()


def _parts(text: Value) -> list[Value]:
    return [part for each in text.operands for part in _parts(each) or [each]] if text.form in ("+", "template") else []


def _may_hold_percent(part: Value) -> bool:
    source = part.origin.receiver if part.origin and part.origin.receiver else part
    return not {part.type_name, source.type_name}.isdisjoint(_ENCODED) and part.type_name not in (
        "int",
        "long",
        "boolean",
    )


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
    about="A call formats a string resource or a constant with too few arguments, or with one of the wrong "
    "type. A spare argument is harmless.",
    cure="Make the call and the string agree.",
    in_code=find,
    in_app=across,
    source="android.content.res.Resources.getString and getQuantityString, through java.util.Formatter",
)
