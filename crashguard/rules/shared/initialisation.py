"""The reads of a field that can come before anything has set it."""

from collections.abc import Iterator
from typing import NamedTuple

from crashguard.code.flow.scope import Scope
from crashguard.code.flow.use import CALL, REFERENCE, Use
from crashguard.code.flow.value import PARAMETER, Value
from crashguard.code.syntax import tree as t
from crashguard.findings.changed_code import Code
from crashguard.findings.context import remembered
from crashguard.rules.shared import stages
from crashguard.rules.shared.branching import asks_own_state, branches, deciding, returns_before
from crashguard.rules.shared.dereferences import dereferenced
from crashguard.rules.shared.fields import (
    INJECTED,
    NULLABLE,
    VALUED,
    backing_of,
    injections,
    manner_of,
    set_elsewhere,
)
from crashguard.rules.shared.life import (
    LISTENER,
    OBSERVED,
    OUTSIDE,
    POSTED,
    UNKNOWN,
    Life,
    Moment,
    class_of,
    life_of,
)
from crashguard.rules.shared.lifecycle import ACTIVITY, FRAGMENTS
from crashguard.rules.shared.surroundings import neighbours, own_field, running_scope
from crashguard.rules.shared.widening import with_readers
from crashguard.symbols import Member

# Why the field may be unset.
NEVER, TOO_LATE, AWAITED, FROM_OUTSIDE, ON_EVENT = "never", "too late", "awaited", "from outside", "on event"
SKIPPED_STAGE, FINISHED, FIRST_START, ONE_PATH = "skipped stage", "finished", "first start", "one path"
_VARYING = ("checkSelfPermission", "SDK_INT", "hasExtra", "getBooleanExtra", "getBoolean", "isConnected")
_PRESENT = frozenset(["getContext", "getActivity", "getView", "getArguments", "isAdded"])  # in a lifecycle method
_FINISHES = ("finish", "finishAffinity", "finishAndRemoveTask", "stopSelf")


class Gap(NamedTuple):
    use: Use  # that throws
    owner: str  # the class whose life it is
    field: Member
    read: Moment
    cause: str
    write: Moment | None

    @property
    def is_plain(self) -> bool:
        """Whether nothing decides if the read is reached."""
        return not any(branches(use) or any(deciding(use)) for use in self.read.path)

    @property
    def varies_by_user(self) -> bool:
        """Whether the write depends on what differs between users, such as a permission or a setting."""
        path = self.write.path if self.write else ()
        values = (value for use in path for condition in deciding(use) for value in condition.ingredients())
        return any(value.origin and value.origin.name in _VARYING for value in values)


@remembered
def gaps(code: Code) -> list[Gap]:
    """For each field and each method that leads to a read, the first."""
    found: dict[tuple[int, str, str], Gap] = {}
    code = with_readers(code)
    for read, use, field in _needs(code):
        life = life_of(code, class_of(read))
        if field.owner not in life.lineage:
            continue
        for gap in _gaps_at(code, life, read, use, field):
            key = (field.key, life.owner, gap.read.title)
            if key not in found or gap.read.position < found[key].read.position:
                found[key] = gap
    return list({gap.use: gap for gap in sorted(found.values(), key=lambda g: -g.read.stage.rank)}.values())


def _needs(code: Code) -> Iterator[tuple[Use, Use, Member]]:
    """The first read of each field in each function or lambda that would throw, with the use that does."""
    seen, nullable = set(), []
    for read in code.uses:
        field = own_field(read) if read.member is not read.function else None
        if field and "computed" in field.modifiers and (backing := backing_of(code, field)):
            if (key := (backing.key, read.scope)) not in seen and read.is_null(_as_read(read, backing)) is not False:
                seen.add(key)
                yield read, read, backing
        elif field and (manner := manner_of(code, field)) and not (read.function and backing_of(code, read.function)):
            if manner == NULLABLE or (manner == INJECTED and "lateinit" not in field.modifiers):
                nullable.append(read)
            elif (key := (field.key, read.scope)) not in seen:
                seen.add(key)
                if manner != VALUED:
                    yield read, read, field
                elif uses := [each for each in read.result.uses if _needs_value(each, read)]:
                    yield read, uses[0], field
                elif "delegated" in field.modifiers:
                    yield read, read, field
    for read, use in dereferenced(code, nullable):
        if read.member and (key := (read.member.key, read.scope)) not in seen:
            seen.add(key)
            yield read, use, read.member


def _as_read(read: Use, field: Member) -> Value:
    return Value(key=f"{read.receiver.key if read.receiver else ''}.{field.name}")


def _needs_value(use: Use, read: Use) -> bool:
    if use.receiver and use.receiver.key == read.result.key:
        return not use.safe and use.kind != "cast" and not (use.member and use.member.owner == "kotlin")
    # Kotlin checks the arguments of a function that others can call.
    pairs = zip(use.parameters, use.arguments, strict=False)
    is_checked = use.kind == CALL and use.member and "private" not in use.member.modifiers and use.file.is_kotlin
    return bool(is_checked) and any(p.type.nullable is False and a.key == read.result.key for p, a in pairs)


def _gaps_at(code: Code, life: Life, read: Use, use: Use, field: Member) -> Iterator[Gap]:
    manner = manner_of(code, field)
    if manner != VALUED and not code.program.is_a(life.owner, *stages.COMPONENTS, "android.app.Dialog"):
        is_early = any(each.stage == stages.CONSTRUCTION and not each.wait for each in life.moments(read))
        if not is_early and "private" not in field.modifiers:
            return
    writes = _writes(code, life, field)
    for moment in life.moments(read):
        if manner in (VALUED, INJECTED) and (moment.wait or moment.stage.rank > stages.VIEW_MADE):
            continue
        cause, write = _judge(life, field, moment, writes)
        if not cause or any(map(asks_own_state, moment.path)) or _is_handled(moment):
            continue
        if manner in (VALUED, INJECTED):
            if cause == TOO_LATE:
                yield Gap(use, life.owner, field, moment, cause, write)
        elif moment.stage == stages.CONSTRUCTION and not moment.wait:
            yield Gap(use, life.owner, field, moment, cause if cause in (NEVER, ONE_PATH, AWAITED) else TOO_LATE, write)
        elif (others := set_elsewhere(code, field)) == []:
            yield Gap(use, life.owner, field, moment, cause, write)
        elif others and cause in (NEVER, FROM_OUTSIDE) and all(_is_on_new(each) for each in others):
            yield Gap(
                use,
                life.owner,
                field,
                moment,
                FROM_OUTSIDE,
                Moment(stages.EVENT, (), (others[0],), OUTSIDE, _name(others[0])),
            )


def _name(use: Use) -> str:
    return use.function.name if use.function else ""


def _is_on_new(write: Use) -> bool:
    """Whether the object was made there, by a constructor or a factory."""
    made = write.receiver.origin if write.receiver else None
    return bool(made and made.kind == CALL and made.member and (made.member.key or made.name == t.CONSTRUCTOR))


def _is_handled(read: Moment) -> bool:
    exceptions = ("java.lang.NullPointerException", "kotlin.UninitializedPropertyAccessException")
    is_asked = any(v.origin and v.origin.kind == REFERENCE for use in read.path for v in use.tested())
    return is_asked or any(use.is_caught(*exceptions, "java.lang.RuntimeException") for use in read.path)


@remembered
def _writes(code: Code, life: Life, field: Member) -> list[Moment]:
    manner = manner_of(code, field)
    if manner == VALUED:
        return [Moment(stages.CONSTRUCTION, (*life.start_of(field)[:2], life.start_of(field)[2] + 1), ())]
    found = injections(life) if manner == INJECTED else []
    for file in life.files(field.name):
        for write in file.writes(field):
            if write.is_on_this and not write.arguments[0].null:
                found += life.moments(write)
            elif not write.arguments[0].null:
                found.append(
                    Moment(stages.EVENT, (), (write,), OUTSIDE if _is_on_new(write) else UNKNOWN, _name(write))
                )
    return found


def _judge(life: Life, field: Member, read: Moment, writes: list[Moment]) -> tuple[str, Moment | None]:
    if not writes:
        return NEVER, None
    stage = stages.EVENT if read.wait else read.stage
    is_starting = (stage.rank < stages.IN_USE and stage.is_regular) or stage.rank < stages.ATTACHED
    reasons: dict[str, Moment] = {}
    for write in writes:
        if write.wait and write.wait == read.wait and write.callback == read.callback:
            return "", None  # one callback has both
        if (
            write.wait == UNKNOWN
            and (stage.rank > stages.BUILT or write.position < read.position)
            and (write.stage == stages.EVENT or write.position < read.position or read.wait)
        ):
            return "", None
        if write.wait == OBSERVED and stage.rank >= stages.STARTED and stage.rank < stages.IN_USE:
            return "", None
        if write.wait in (POSTED, OBSERVED):
            reasons.setdefault(AWAITED, write)
        elif write.wait == OUTSIDE:
            reasons.setdefault(FROM_OUTSIDE, write)
        elif write.wait == LISTENER or (not write.stage.is_regular and write.stage != stage):
            if not is_starting or write.stage.rank > stage.rank or write.wait:
                reasons.setdefault(TOO_LATE if is_starting else ON_EVENT, write)
            else:
                return "", None
        elif write.position > (read.position if not read.wait else (stage.rank,)):
            if _share_loop(write, read):
                return "", None
            reasons.setdefault(TOO_LATE if is_starting else ON_EVENT, write)
        elif skip := _skip(life, field, write, read, writes):
            reasons.setdefault(skip, write)
        elif write.stage.rank > stage.after and write.stage != stage:
            reasons.setdefault(SKIPPED_STAGE, write)
        else:
            return "", None
    order = (SKIPPED_STAGE, ONE_PATH, FINISHED, FIRST_START, FROM_OUTSIDE, AWAITED, ON_EVENT, TOO_LATE)
    cause = next(each for each in order if each in reasons)
    if cause == FIRST_START and (len(reasons) > 1 or len({each.path[-1:] for each in writes}) > 1):
        return "", None  # another write restores it
    return cause, reasons[cause]


def _share_loop(write: Moment, read: Moment) -> bool:
    loops = {scope for use in read.path for scope in use.scope if scope.kind == "loop"}
    return any(scope in loops for use in write.path for scope in use.scope)


def _skip(life: Life, field: Member, write: Moment, read: Moment, writes: list[Moment]) -> str:
    """How the read can be reached around a write that comes before it."""
    shared = {scope for use in read.path for scope in use.scope}
    rivals = {scope for other in writes if other is not write for use in other.path for scope in branches(use)}
    conditions, functions = [], []
    for use in write.path:
        own = [scope for scope in branches(use) if scope not in shared]
        exits = [] if running_scope(use) in shared and not read.wait else returns_before(use)
        ways = [*own, *(scope for jump in exits for scope in branches(jump)[:1])]
        if any(a.at is b.at and a is not b for a in own for b in rivals) or any(
            scope in rivals for scope in ways if scope not in own
        ):
            continue  # the other way sets it too
        if own and not exits and all(_others_leave(scope, use, running_scope(use) in shared) for scope in own):
            continue
        if own or exits:
            conditions += [(use, value) for each in deciding(use) for value in each.ingredients()]
            functions.append(use)
    if not functions or any(value.origin and value.origin.name == field.name for _, value in conditions):
        return ""
    if any(value.key.startswith(f"{life.owner}@") and value.key.endswith(f".{field.name}") for _, value in conditions):
        return ""
    asked = {value.origin.name for _, value in conditions if value.origin}
    if asked and asked <= _PRESENT and not any(value.form == PARAMETER for _, value in conditions):
        return ""
    if any(each.name in _FINISHES for use in write.path for each in neighbours(use)):
        return FINISHED if write.stage.rank == stages.CREATED else ONE_PATH
    saved = (use.is_null(v) for use, v in conditions if v.form == PARAMETER and v.type_name == "android.os.Bundle")
    is_screen = life.program.is_a(life.owner, ACTIVITY, *FRAGMENTS)
    return FIRST_START if is_screen and any(saved) else ONE_PATH


def _others_leave(branch: Scope, write: Use, return_counts: bool) -> bool:
    """Whether what is done instead of a branch, or when a `try` fails, ends in a throw."""
    for use in neighbours(write):
        is_exit = use.name == "throw" or (use.name == "return" and return_counts)
        if is_exit or (use.member and use.member.type and use.member.type.name == "kotlin.Nothing"):
            other = use.scope
            if (
                other is not branch
                and other.parent is branch.parent
                and (other.at is branch.at or (branch.catches and other.kind == "catch"))
            ):
                return True
    return False
