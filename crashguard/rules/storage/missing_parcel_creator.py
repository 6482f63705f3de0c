from collections.abc import Iterator

from crashguard.code.names.program import Program
from crashguard.code.syntax.tree import ClassTree, line_of
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import HINT, Claim, Rule
from crashguard.rules.shared.saved_types import PARCELABLE, simple

_CREATOR = "CREATOR"


def find(code: Code) -> Iterator[Claim]:
    for name, tree in code.classes.items():
        symbol = tree.symbol
        writes = any(each.member.name == "writeToParcel" and each.body for each in tree.definitions)
        if not writes or symbol.kind == "interface" or not symbol.modifiers.isdisjoint(("abstract", "sealed")):
            continue
        if code.program.is_a(name, PARCELABLE) and not any("Parcelize" in each.name for each in symbol.annotations):
            yield from _claims(code, name, tree)


def _claims(code: Code, name: str, tree: ClassTree) -> Iterator[Claim]:
    companions = [each for each in tree.classes if "companion" in each.symbol.modifiers]
    if any(each.symbol.name == _CREATOR for each in companions):
        return
    declared = (each for holder in (tree, *companions) for each in holder.definitions)
    if creator := next((each for each in declared if each.member.name == _CREATOR), None):
        member, line = creator.member, line_of(creator.name_at)
        if not code.is_kotlin and not member.modifiers >= {"public", "static"}:
            yield line, f"The CREATOR of `{simple(name)}` is not public and static, so Android cannot find it"
        elif code.is_kotlin and not any(each.name == "JvmField" for each in member.annotations):
            yield line, f"The CREATOR of `{simple(name)}` lacks @JvmField, so Android cannot find it"
    elif not code.program.is_known(name):
        return
    elif not (parent := _inherited_from(code.program, name)):
        yield line_of(tree.name_at), f"`{simple(name)}` is Parcelable and has no CREATOR"
    else:
        detail = f"`{simple(name)}` writes its own fields, and is read back by the CREATOR of `{simple(parent)}`"
        line = line_of(tree.name_at)
        yield (line, detail, HINT) if code.program.home_of(parent) else (line, detail)


def _inherited_from(program: Program, name: str) -> str:
    for parent in list(program.ancestors(name))[1:]:
        companion = program.companion(parent) if program.home_of(parent) else ""
        if (
            any(program.declared(each, _CREATOR) for each in (parent, companion) if each)
            or simple(companion) == _CREATOR
        ):
            return parent
    return ""


RULE = Rule(
    name="missing-parcel-creator",
    severity="warning",
    exception="BadParcelableException",
    about="A Parcelable class has no public static field CREATOR of its own. It works until Android has to read one "
    "back, as after the process has died.",
    cure="Add the CREATOR, with @JvmField in Kotlin, or use @Parcelize.",
    in_code=find,
)
