"""The texts that are compiled as regular expressions."""

from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.code.flow.value import Value
from crashguard.code.syntax.tree import CONSTRUCTOR
from crashguard.findings.changed_code import Code


def expressions(code: Code) -> Iterator[tuple[Use, Value]]:
    """Without those that come with flags, which may make them literal or allow comments."""
    calls = [
        *code.calls("java.util.regex.Pattern", "compile", "matches"),
        *code.calls("kotlin.text.Regex", CONSTRUCTOR),
        *(() if code.is_kotlin else code.calls("java.lang.String", "split", "replaceAll", "replaceFirst", "matches")),
    ]
    for call in calls:
        flags = call.arguments[1:] if call.name in ("compile", CONSTRUCTOR) else ()
        if call.arguments and all(_is_harmless(flag) for flag in flags):
            yield call, call.arguments[0]
    for call in code.calls("kotlin.text", "toRegex", "toPattern"):
        if call.receiver and all(map(_is_harmless, call.arguments)):
            yield call, call.receiver


def _is_harmless(flag: Value) -> bool:
    return bool(flag.origin and flag.origin.name in ("CASE_INSENSITIVE", "IGNORE_CASE", "MULTILINE", "DOTALL"))
