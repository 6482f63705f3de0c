from collections.abc import Iterator

from crashguard.findings import formats
from crashguard.findings.context import Context
from crashguard.findings.rule import Fault, Rule


def find(context: Context) -> Iterator[Fault]:
    edited = formats.edited_names(context, translations=False)
    for path, call in formats.affected_calls(context, edited):
        texts = formats.definitions(context, {call.resource}, translations=False)[call.resource]
        problems = [call.problem(text) for text in texts]
        # Modules can define one name each for themselves, and which of them the call gets cannot be told.
        if texts and {text.path for text in texts} == {
            text.path for text, why in zip(texts, problems, strict=True) if why
        }:
            text, problem = next(pair for pair in zip(texts, problems, strict=True) if pair[1])
            places = ((path, call.spot.line), (text.path, text.line))
            yield Fault(
                call.name, f"R.{call.kind}.{call.name} {problem}", places[::-1] if call.name in edited else places
            )


RULE = Rule(
    name="format-arguments",
    severity="error",
    exception="IllegalFormatException",
    about="A call formats a string resource with too few arguments, or with one of the wrong type. A spare "
    "argument is harmless.",
    cure="Make the call and the string agree.",
    in_app=find,
)
