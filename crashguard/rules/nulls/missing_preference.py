from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import HINT, Claim, Rule
from crashguard.rules.shared import keys, mentions
from crashguard.rules.shared.dereferences import dereferenced
from crashguard.rules.shared.inflation import homes_of
from crashguard.source.paths import stem_of

_CHANGES = ("setKey", "addPreference")


def find(code: Code) -> Iterator[Claim]:
    lookups = [use for use in code.named("findPreference") if use.arguments and not (use.member and use.member.key)]
    seen = set()
    for lookup, use in dereferenced(code, lookups):
        key = lookup.arguments[0]
        if lookup.is_on_this and (text := keys.key_of(key)) and (screen := _lacking(code, lookup, text)):
            yield use, f"The screen `{screen}` has no preference `{text}`"
        elif key.form == "parameter" and lookup.function not in seen:
            seen.add(lookup.function)
            yield use, "findPreference gives null for a key that is on another screen", HINT


def _lacking(code: Code, lookup: Use, key: str) -> str:
    app, homes = code.context.app, homes_of(code, lookup.scope.owner) or [code.path]
    named = {name for path in homes for name in mentions.of_kind(app.source(path), "xml")}
    all_keys = keys.preferences(app) if named else {}
    shown = {text: path for text, entries in all_keys.items() for path, _ in entries if stem_of(path) in named}
    if not shown or key in shown:
        return ""
    # A key may be written out on one side and be a string resource on the other.
    if key not in all_keys and any(text.startswith("@") or key.startswith("@") for text in shown):
        return ""
    is_built = any(app.flow(path).uses_named(name) for path in homes for name in _CHANGES)
    known = code.program.find_class(lookup.scope.owner)
    return "" if is_built or not known or "abstract" in known.modifiers else stem_of(min(shown.values()))


RULE = Rule(
    name="missing-preference",
    severity="warning",
    exception="NullPointerException",
    about="A preference is looked up by a key that its screen does not have, and is used unchecked.",
    cure="Use the key that the screen has, or check it for null.",
    in_code=find,
)
