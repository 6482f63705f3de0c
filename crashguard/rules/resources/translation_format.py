import re
from collections import Counter
from collections.abc import Iterator

from crashguard.findings.changed_code import Code
from crashguard.findings.context import Context
from crashguard.findings.rule import ERROR, HINT, SEVERITIES, WARNING, Claim, Fault, Rule, Severity
from crashguard.project.script import strings
from crashguard.rules.resources.shared import formats
from crashguard.rules.resources.shared.format_strings import ANYTHING, FLOAT, INTEGER, Format, language_of
from crashguard.rules.shared import mentions, resources

_MAX_LANGUAGES = 2  # that are named for one string
_MAX_TOLD = 5  # of one change
_MANY = 3  # languages
_FILTER = r"""(?:resConfigs?|resourceConfigurations|localeFilters)(?:[^\w"']|addAll|[a-zA-Z]+Of|(["'])[\w+-]+\1)++"""


def find(code: Code) -> Iterator[Claim]:
    """A new use of an old string. Reading every translation is too slow to do for each call."""
    latest = code.context.latest
    for call in formats.calls(code) if latest.change.revision.span.base else ():
        if call.resource in resources.newly_used(latest) and call.resource not in _edited(latest):
            misfits = list(_misfits(code.context, call))
            yield from ((call.line, detail, _by_reach(misfits)) for _, detail in misfits[:1])


def across(context: Context) -> Iterator[Fault]:
    """An import of translations interrupts once, and a few of its other faults are hints. A scan lists each string."""
    now = {fault.key: fault for fault in reversed(list(_faults(context)))} if context.after else {}
    old = {fault.key for fault in _faults(context.earlier)} if now else set()
    new = [now[key] for key in sorted(now.keys() - old)]
    new.sort(key=lambda fault: SEVERITIES.index(fault.severity or ERROR))
    others, told = sum(fault.severity != HINT for fault in new) - 1, Counter[str]()
    is_scan, shown = not context.change.revision.span.base, list[Fault]()
    for fault in new:
        told[resource := fault.key.partition("/")[2]] += 1
        if told[resource] <= _MAX_LANGUAGES:
            is_first = told[resource] == 1 if is_scan else not shown
            shown.append(fault if is_first else fault._replace(severity=HINT))
    if others > 0 and not is_scan:
        shown[0] = shown[0]._replace(detail=f"{shown[0].detail} (and {others} more, which `crashguard scan` lists)")
    yield from shown if is_scan else shown[:_MAX_TOLD]


def _edited(context: Context) -> set[str]:
    return formats.edited(context, translations=True) | formats.edited(context, translations=False)


def _faults(context: Context) -> Iterator[Fault]:
    calls = list(formats.calls_of(context, _edited(context.latest)))
    unseen = formats.edited(context.latest, translations=True) - {call.resource for call in calls}
    yield from _without_a_call(context, unseen)
    for call in calls:
        misfits = list(_misfits(context, call))
        for text, detail in misfits:
            places = (text.place, (call.path, call.line))
            yield Fault(f"{text.entry.folder}/{call.resource}", detail, places, severity=_by_reach(misfits))


def _by_reach(misfits: list[tuple[Format, str]]) -> Severity:
    return ERROR if len({language_of(text.entry.folder) for text, _ in misfits}) >= _MANY else WARNING


def _without_a_call(context: Context, names: set[str]) -> Iterator[Fault]:
    """A helper or a layout may format them, presumably with what the default asks for."""
    broken = [(call, *misfit) for call in _presumed_calls(context, names) for misfit in _misfits(context, call)]
    given = _given_arguments(context, {call.resource: len(call.values) for call, *_ in broken})
    for call, text, detail in broken:
        severity = WARNING if call.resource in given else HINT
        yield Fault(f"{text.entry.folder}/{call.resource}", detail, (text.place,), severity=severity)


def _presumed_calls(context: Context, names: set[str]) -> Iterator[formats.Call]:
    for name in sorted(names):
        defaults = formats.texts(context, name, translations=False)
        needs = {place: need for text in defaults for place, need in text.needs.items()}
        if needs and not any(text.flaw or text.is_prose for text in defaults):
            kinds = (needs.get(place + 1, ANYTHING) for place in range(max(needs)))
            yield formats.Call("", 0, name, tuple("" if kind == ANYTHING else kind for kind in kinds))


def _given_arguments(context: Context, counts: dict[str, int]) -> set[str]:
    """The strings that data binding formats, or that as many arguments as they need follow in some call."""
    found = set()
    for path, source in context.app.sources(mentions.likely_users(context, counts, (".java", ".kt", ".xml"))):
        if not source.is_code:
            found |= {name for name in counts if f"@{name}(" in source.bare_text}
            continue
        code = Code(context, path)
        for use in code.uses:
            names = enumerate(resources.name_of(code, value) for value in reversed(use.arguments))
            found |= {name for following, name in names if name in counts and following >= counts[name]}
    return found


def _misfits(context: Context, call: formats.Call) -> Iterator[tuple[Format, str]]:
    defaults = formats.texts(context, call.resource, translations=False)
    if defaults and not any(map(call.problem, defaults)):
        for text in formats.texts(context, call.resource, translations=True):
            problem = call.problem(text) or _other_number(text, defaults[-1])
            if problem and _ships(context, text):
                yield text, f"{call.title} in {text.entry.folder} {problem}"


def _ships(context: Context, text: Format) -> bool:
    """An app may list the languages that it keeps. A flavour's list, or one that is worked out, is not relied on."""
    language, apps = language_of(text.entry.folder), context.app.project.apps_of(text.entry.path)
    for app in apps:
        statements = (each for each in app.configuration.statements if "productFlavors" not in each.scope)
        lists = [each.text for each in statements if each.text.startswith(("resConfig", "resourceConf", "localeFil"))]
        kept = {language_of(f"values-{name}") for each in lists for name in strings(each)} - {""}
        if not kept or not language or language in kept or not all(re.fullmatch(_FILTER, each) for each in lists):
            return True
    return not apps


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
    "language only. It is an error where one string fails in three languages or more, and otherwise a warning. A "
    "change gets one finding, and up to four hints. A language that the build leaves out does not count.",
    cure="Give the translation the specifiers of the default string, and write a percent sign as %%.",
    in_code=find,
    in_app=across,
    source="android.content.res.Resources.getString and getQuantityString, through java.util.Formatter",
)
