from collections.abc import Iterator

from crashguard.findings import formats
from crashguard.findings.context import Context
from crashguard.findings.rule import Fault, Rule


def find(context: Context) -> Iterator[Fault]:
    edited = formats.edited_names(context, translations=True) | formats.edited_names(context, translations=False)
    suspects = []
    for path, call in formats.affected_calls(context, edited):
        if call.name in edited or _is_new_use(context, call):
            defaults = formats.definitions(context, {call.resource}, translations=False)[call.resource]
            if defaults and not any(map(call.problem, defaults)):
                suspects.append((path, call, defaults[-1]))
    translations = formats.definitions(context, {call.resource for _, call, _ in suspects}, translations=True)
    for path, call, default in suspects:
        for text in translations[call.resource]:
            if problem := call.problem(text) or _other_number(text, default):
                places = ((text.path, text.line), (path, call.spot.line))
                yield Fault(
                    f"{text.folder}/{call.name}", f"R.{call.kind}.{call.name} in {text.folder} {problem}", places
                )


def _is_new_use(context: Context, call: formats.Call) -> bool:
    """Of a string that may have translations: reading them all is too slow to do for every call."""
    is_new_string = any(
        f'"{call.name}"' in file.added_text for file in context.changed("resource") if "/values/" in file.path
    )
    was_used = any(f".{call.name}," in file.before.code for file in context.change.code_files)
    return not is_new_string and not was_used


def _other_number(text: formats.Format, default: formats.Format) -> str:
    for position, wanted in text.needs.items():
        if {wanted, given := default.needs.get(position)} == {"an integer", "a float"}:
            return f"needs {wanted} as argument {position} and gets {given}"
    return ""


RULE = Rule(
    name="translation-format",
    severity="error",
    exception="IllegalFormatException",
    about="A translation's format specifiers do not fit the call that formats it, so the app crashes in that "
    "language only.",
    cure="Give the translation the specifiers of the default string, and write a percent sign as %%.",
    in_app=find,
)
