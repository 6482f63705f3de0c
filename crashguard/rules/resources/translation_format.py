from collections import Counter
from collections.abc import Iterator

from crashguard.findings.changed_code import Code
from crashguard.findings.context import Context
from crashguard.findings.rule import HINT, WARNING, Fault, Rule
from crashguard.rules.resources.shared import formats
from crashguard.rules.resources.shared.format_strings import ANYTHING, FLOAT, INTEGER, Format
from crashguard.rules.shared import mentions, resources

_MAX_LANGUAGES = 2


def find(code: Code) -> Iterator[tuple[int, str]]:
    """A new use of an old string. Reading every translation is too slow to do for each call."""
    latest = code.context.latest
    for call in formats.calls(code) if latest.change.revision.span.base else ():
        is_new_use = call.resource in resources.newly_used(latest)
        if is_new_use and not any(call.resource in formats.edited(latest, translations=t) for t in (False, True)):
            yield from [(call.line, detail) for _, detail in _misfits(code.context, call)][:1]


def across(context: Context) -> Iterator[Fault]:
    """A mistake in the default is copied into every language, and a few of them are enough to show it."""
    now = {fault.key: fault for fault in reversed(list(_faults(context)))} if context.after else {}
    old = {fault.key for fault in _faults(context.earlier)} if now else set()
    told = Counter[str]()
    for key in sorted(now.keys() - old):
        told[resource := key.partition("/")[2]] += 1
        if told[resource] <= _MAX_LANGUAGES:
            yield now[key]


def _faults(context: Context) -> Iterator[Fault]:
    edited = formats.edited(context.latest, translations=True) | formats.edited(context.latest, translations=False)
    calls = list(formats.calls_of(context, edited))
    unseen = formats.edited(context.latest, translations=True) - {call.resource for call in calls}
    yield from _without_a_call(context, unseen)
    for call in calls:
        for text, detail in _misfits(context, call):
            yield Fault(f"{text.entry.folder}/{call.resource}", detail, (text.place, (call.path, call.line)))


def _without_a_call(context: Context, names: set[str]) -> Iterator[Fault]:
    """A helper or a layout formats them, presumably with what the default asks for."""
    used = mentions.used_among(context, names)
    for name in sorted(names):
        defaults = formats.texts(context, name, translations=False)
        needs = {place: need for text in defaults for place, need in text.needs.items()}
        if needs and not any(
            text.flaw or "% " in text.entry.text[text.offset :].partition("</")[0] for text in defaults
        ):
            kinds = (
                "" if (need := needs.get(place + 1, ANYTHING)) == ANYTHING else need for place in range(max(needs))
            )
            for text, detail in _misfits(context, formats.Call("", 0, name, tuple(kinds))):
                severity = WARNING if name in used else HINT
                yield Fault(f"{text.entry.folder}/{name}", detail, (text.place,), severity=severity)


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
    "language only. At most two languages are named for one string.",
    cure="Give the translation the specifiers of the default string, and write a percent sign as %%.",
    in_code=find,
    in_app=across,
    source="android.content.res.Resources.getString and getQuantityString, through java.util.Formatter",
)
