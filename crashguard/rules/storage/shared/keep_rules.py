"""What R8 leaves as it is. In doubt, a class counts as kept."""

import re
from fnmatch import fnmatchcase
from typing import NamedTuple

from crashguard.findings.context import Context, remembered
from crashguard.project.layout import KEEP_SUFFIXES
from crashguard.project.script import strings
from crashguard.symbols import Class

MINIFIES = r"inifyEnabled\b\W*(?:set\W*)?true"
_RULE = r"-keep(?:classmembers|classeswithmembers|names|classmembernames|classeswithmembernames)?\b([^-{]*)(\{[^}]*\})?"
_HEAD = r"(?:@(\S+)\s+)?(?:!?[a-z]+\s+)*?(?:class|interface|enum)\s+(.+?)(?:\s+(?:extends|implements)\s+(\S+))?\s*$"


class _Keep(NamedTuple):
    annotation: str
    patterns: list[str]
    parent: str
    members: str


def is_minified(context: Context, path: str) -> bool:
    statements = (each for app in context.app.project.apps_of(path) for each in app.configuration.statements)
    return any("debug" not in each.scope and re.search(MINIFIES, each.text) for each in statements)


@remembered
def _rules(context: Context) -> list[_Keep] | None:
    """None if names are kept throughout."""
    listed = context.tree.at(context.change.revision.span.base).by_extension
    paths = {path for suffix in KEEP_SUFFIXES for path in listed.get(suffix.rpartition(".")[2], ())}
    paths |= {file.path for file in context.change.diff.listed}
    paths = {path for path in paths if path.endswith(KEEP_SUFFIXES)}
    text = re.sub(r"#.*", "", "\n".join(context.app.source(path).text for path in sorted(paths)))
    if "-dontobfuscate" in text or _names_other_files(context):
        return None
    heads = ((re.search(_HEAD, " ".join(head.split())), members) for head, members in re.findall(_RULE, text))
    return [_Keep(m[1] or "", m[2].replace(",", " ").split(), m[3] or "", members) for m, members in heads if m]


def _names_other_files(context: Context) -> bool:
    statements = (each.text for app in context.app.project.apps for each in app.configuration.statements)
    named = (name for text in statements if "roguardFile" in text for name in strings(text))
    return any("." in name and "proguard-android" not in name and not name.endswith(KEEP_SUFFIXES) for name in named)


def is_kept(context: Context, known: Class, *members: str) -> bool:
    """Whether a rule or an annotation keeps the names of its fields, or of these members."""
    rules, program = _rules(context), context.app.program
    marks = {each.name for each in known.annotations}
    if rules is None or "Keep" in marks:
        return True
    for rule in rules:
        if rule.annotation and rule.annotation.rpartition(".")[2] not in marks:
            continue
        if rule.parent and not any(_matches(each, rule.parent) for each in list(program.ancestors(known.name))[1:]):
            continue
        deciding = next((each for each in rule.patterns if _matches(known.name, each.lstrip("!"))), None)
        is_named = not deciding.startswith("!") if deciding else all(each[0] == "!" for each in rule.patterns)
        if is_named and _covers(rule, members):
            return True
    return False


def may_keep_under(context: Context, start: str) -> bool:
    """Whether a class may be kept whose name starts so."""
    rules = _rules(context)
    stems = (each.partition("*")[0] for rule in rules or () for each in rule.patterns if each.strip("*") or rule.parent)
    return rules is None or any(stem.startswith(start) or start.startswith(stem) for stem in stems)


def _covers(rule: _Keep, names: tuple[str, ...]) -> bool:
    """A rule keeps only the members that it lists. One for all classes mostly lists what a compiler writes."""
    listed = [each.strip() for each in rule.members.strip("{}").split(";")]
    listed = [each for each in listed if each and each[0] != "@"]
    is_for_all = not any(each.strip("*$.<1>") for each in rule.patterns) and not rule.parent and not rule.annotation
    return any(not is_for_all or each.split()[-1] in ("*", "<fields>", *names) for each in listed)


def keeps_marked(context: Context, annotations: set[str]) -> bool:
    """Whether a rule keeps the members that have one of these."""
    listed = (mark for rule in _rules(context) or () for mark in re.findall(r"@([\w.*]+)", rule.members))
    return any(mark.endswith("*") or mark.rpartition(".")[2] in annotations for mark in listed) and bool(annotations)


def _matches(name: str, pattern: str) -> bool:
    return fnmatchcase(name, pattern.replace("$", "."))
