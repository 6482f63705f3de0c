from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.code.syntax.tree import line_of
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import Claim, Rule
from crashguard.rules.shared import saved_types
from crashguard.rules.shared.saved_types import PARCELABLE, SERIALIZABLE, simple
from crashguard.rules.shared.weakened import classes_losing

_OWNERS = ("android.content.Intent", "android.os.Bundle", "android.os.Parcel")
_PUTS = ("putExtra", "putSerializable", "writeSerializable")
_MAX_FILES = 30


def find(code: Code) -> Iterator[Claim]:
    program = code.program
    for put in code.calls(_OWNERS, *_PUTS):
        for known in saved_types.types_of(put.arguments[-1]) if _serialises(put) else ():
            check = (
                saved_types.not_serialisable if put.name == "writeSerializable" else saved_types.refused_when_written
            )
            if not program.is_a(known.name, SERIALIZABLE) and saved_types.refused_at_once(program, known):
                yield put, f"`{simple(known.name)}` is cast to Serializable, and does not implement it"
                break
            if culprit := check(program, known):
                yield (
                    put,
                    f"`{simple(known.name)}` is written with all that it holds, and `{culprit}` is not Serializable",
                )
                break
    for put in code.calls(_OWNERS, "putExtra", "putParcelable"):
        for value in (each for each in put.arguments[-1:] if each.type_name == PARCELABLE):
            names = (saved_types.refused_at_once(program, known) for known in saved_types.types_of(value))
            if (name := next(filter(None, names), "")) and not put.is_caught("java.lang.ClassCastException"):
                yield put, f"`{name}` is cast to Parcelable, and does not implement it"
    for name, tree in code.classes.items() if code.context.change.revision.span.base else ():
        if tree.symbol.supertypes and program.is_a(name, SERIALIZABLE) and not program.is_a(name, PARCELABLE):
            bad = {field.name for field in saved_types.bad_fields(program, name) if field.owner == name}
            lines = {each.member.name: line_of(each.name_at) for each in tree.definitions if each.member.name in bad}
            chosen = [f.scope.member.name for f in code.functions if f.scope.member and f.scope.member.name in lines]
            if chosen and (old := _old_put(code, name)):
                place = f"{old.file.path.rpartition('/')[2]}:{old.line + 1}"
                for field in chosen:
                    yield lines[field], f"`{field}` is not Serializable, and its class is put in a Bundle at `{place}`"


def _serialises(put: Use) -> bool:
    if not put.arguments or put.is_caught("java.lang.RuntimeException"):
        return False
    return put.name != "putExtra" or any(each.type.name == SERIALIZABLE for each in put.parameters)


def _old_put(code: Code, name: str) -> Use | None:
    """One that the change does not add, and that is therefore not reported itself."""
    app = code.context.app
    added = {(file.path, line) for file in code.context.change.code_files for line in file.added if code.context.after}
    for path in app.users([simple(name)])[:_MAX_FILES]:
        if any(word in app.source(path).text for word in _PUTS):
            for put in (use for word in _PUTS for use in app.flow(path).uses_named(word)):
                is_of_class = put.is_on(*_OWNERS) and _serialises(put) and put.arguments[-1].type_name == name
                if is_of_class and (path, put.line) not in added:
                    return put
    return None


RULE = Rule(
    name="unserializable-extra",
    severity="warning",
    exception="NotSerializableException or ClassCastException",
    about="A Serializable object is put in an Intent or a Bundle, and a field of it, an element or the instance around "
    "an inner class is not Serializable. A Bundle fails only when it is written, as on leaving the app.",
    cure="Make that Serializable or transient, or pass an id.",
    in_code=find,
    breaks=lambda context: classes_losing(context, "Serializable"),
)
