from collections.abc import Iterator

from crashguard.code.flow.base import UNBOX
from crashguard.code.flow.use import READ, Use
from crashguard.code.names.summary import NEAR_NULL
from crashguard.findings.changed_code import Code
from crashguard.findings.context import Context
from crashguard.findings.lessons import Lessons
from crashguard.findings.rule import HINT, WARNING, Claim, Place, Rule, Severity
from crashguard.rules.nulls.shared.null_beliefs import FEW, belief_in, may_be_checked
from crashguard.rules.nulls.shared.null_changes import is_newly_null, newly_null
from crashguard.rules.nulls.shared.null_checks import is_contradicted
from crashguard.rules.nulls.shared.null_habits import INJECTED, habit_of, tell
from crashguard.rules.nulls.shared.null_suspects import Suspect, suspects
from crashguard.rules.nulls.shared.taught import taught_nulls
from crashguard.rules.shared.fields import backing_of
from crashguard.rules.shared.surroundings import always_runs, clearings, method_name, running_scope
from crashguard.symbols import Member

_CREATION = ("<init>", "<block>", "onAttach", "onCreate", "onCreateView", "onViewCreated", "onActivityCreated")
_MAPPED = ("SerializedName", "Expose", "Json", "JsonProperty", "JsonField", "ColumnInfo", "DatabaseField")


def find(code: Code) -> Iterator[Claim]:
    seen = set()
    for suspect in suspects(code):
        read = suspect.root.origin
        field = read.member if read and read.kind == READ else None
        if not read or not field or not field.key or not field.modifiers.isdisjoint(("lateinit", "computed")):
            continue
        if (place := (field.key, running_scope(suspect.use))) in seen:
            continue
        if (getter := read.function) and backing_of(code, getter):
            continue  # it is judged where the getter is called
        if (found := _judge(code, suspect, read, field)) and suspect.throws():
            seen.add(place)
            if not is_contradicted(code, suspect):
                yield suspect.use, *found


def _judge(code: Code, suspect: Suspect, read: Use, field: Member) -> tuple[str, Severity] | None:
    is_own = read.is_on_this or "static" in field.modifiers
    name, annotations = f"`{field.name}`", {annotation.name for annotation in field.annotations}
    is_declared = bool(field.type and field.type.nullable)
    if is_declared and not code.is_kotlin and is_newly_null(code, field):
        return f"{name} is declared nullable, and is used unchecked", WARNING
    is_home = code.program.file_of(field) is code.flow.names
    if not is_home and (habit := habit_of(code, suspect)):
        return f"{name} is used unchecked, though {tell(habit)}", HINT
    if is_declared and not is_own:
        is_relied_on = belief_in(code, read).trusts > FEW
        return None if is_relied_on else (f"{name} is declared nullable, and is used unchecked", HINT)
    if not is_own and field.type and field.type.nullable is None and "final" not in field.modifiers:
        if not annotations.isdisjoint(_MAPPED) and code.flow.analysis.result_of(field) is None:
            return f"{name} is filled from stored or received data, and is null where that lacks it", HINT
        if suspect.use.name == UNBOX and code.flow.analysis.result_of(field) is None:
            return f"{name} starts as null, and is unboxed", HINT
    may_be_cleared = is_home and NEAR_NULL in field.modifiers
    if not (
        is_declared or may_be_cleared or may_be_checked(code.context.app.source(code.path), field.name)
    ) or not annotations.isdisjoint(INJECTED):
        return None
    belief = belief_in(code, read)
    if belief.trusts > FEW or (is_own and _is_set_before(suspect, field)):
        return None
    cleared = [each for each in clearings(read, field) if each.function is not read.function] if is_home else []
    writes = [each for each in code.flow.writes(field) if not each.arguments[0].null] if is_home else []
    early = _CREATION if belief.trusts > 1 else _CREATION[:2]
    if is_home and not cleared and _is_always_set(code, field, writes, early):
        return None
    member = running_scope(suspect.use).member
    is_entry = not member or "private" not in member.modifiers
    if belief.checks and (belief.trusts <= 1 or (is_entry and belief.trusts <= len(belief.checks) + 1)):
        return f"{name} is used unchecked, though this file checks it for null elsewhere (`{belief.lines}`)", HINT
    if belief.trusts > 1:
        return None
    if is_declared:
        return f"{name} is declared nullable, and is used unchecked", HINT
    if cleared and is_entry:
        return f"{name} is used unchecked, and is set to null on line `{cleared[0].line + 1}`", HINT
    return None


def _is_always_set(code: Code, field: Member, writes: list[Use], methods: tuple[str, ...]) -> bool:
    initial = code.flow.analysis.result_of(field)
    if initial and initial.null is False and all(write.arguments[0].null is False for write in writes):
        return True
    early = (write for write in writes if method_name(write) in methods and always_runs(write))
    return any(write.arguments[0].null is False or method_name(write)[0] != "<" for write in early)


def _is_set_before(suspect: Suspect, field: Member) -> bool:
    """By a function that this one has called."""
    setters = {write.function for write in suspect.use.file.writes(field) if not write.arguments[0].null}
    return bool(setters) and any(call.is_on_this and call.member in setters for call in suspect.calls_since(0))


def _broken(context: Context) -> Iterator[tuple[str, Place]]:
    for member, place in newly_null(context):
        if member.parameters is None and "computed" not in member.modifiers:
            yield member.name, place


def _taught(code: Code, lessons: Lessons) -> Iterator[Claim]:
    for suspect, read, lesson, detail in taught_nulls(code, lessons):
        field = read.member if read.kind == READ else None
        if field and field.key and not (read.is_on_this and _is_set_before(suspect, field)):
            is_home = read.is_on_this and code.program.file_of(field) is code.flow.names
            writes = [each for each in code.flow.writes(field) if not each.arguments[0].null] if is_home else []
            # What a class sets up as it starts is mostly missing only where the lesson's own callback runs.
            is_set_up = is_home and not suspect.use.callback and _is_always_set(code, field, writes, _CREATION)
            yield lesson.claim(suspect.use, detail, HINT if is_set_up else WARNING)


RULE = Rule(
    name="null-field",
    severity="warning",
    exception="NullPointerException",
    about="A field or property is used unchecked, though it is declared nullable, set to null, filled from data that"
    " may lack it, or checked in most other places of the file or the app. It is a warning where the change makes it"
    " nullable.",
    cure="Check it for null.",
    in_code=find,
    taught=_taught,
    breaks=_broken,
)
