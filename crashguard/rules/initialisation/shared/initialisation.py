"""The reads of a field that can come before anything has set it."""

from collections.abc import Iterator
from typing import NamedTuple

from crashguard.code.flow.use import CALL, REFERENCE, Use
from crashguard.code.flow.value import Value
from crashguard.findings.changed_code import Code
from crashguard.findings.context import remembered
from crashguard.rules.initialisation.shared.early import may_precede
from crashguard.rules.initialisation.shared.ways_around import FINISHED, FIRST_START, ONE_PATH, share_loop, way_around
from crashguard.rules.shared import stages
from crashguard.rules.shared.branching import asks_own_state, branches, deciding, returns_before
from crashguard.rules.shared.dereferences import dereferenced
from crashguard.rules.shared.fields import (
    INJECTED,
    NULLABLE,
    VALUED,
    backing_of,
    injections,
    is_new,
    manner_of,
    set_elsewhere,
)
from crashguard.rules.shared.life import (
    AT_ONCE,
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
from crashguard.rules.shared.surroundings import own_field, running_scope
from crashguard.rules.shared.widening import with_readers
from crashguard.symbols import Member

# Why the field may be unset.
NEVER, TOO_LATE, AWAITED, FROM_OUTSIDE, ON_EVENT = "never", "too late", "awaited", "from outside", "on event"
SKIPPED_STAGE = "skipped stage"
_DIALOG = "android.app.Dialog"
_VARYING = ("checkSelfPermission", "SDK_INT", "hasExtra", "getBooleanExtra", "getBoolean", "isConnected")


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
        scopes = (scope for use in path for each in (use, *returns_before(use)) for scope in branches(each))
        values = (value for scope in scopes if scope.value for value in scope.value.ingredients())
        return any(value.origin and value.origin.name in _VARYING for value in values)


@remembered
def gaps(code: Code) -> list[Gap]:
    """For each field and each method that leads to a read, the first."""
    found: dict[tuple[int, str, str], Gap] = {}
    code = with_readers(code)
    for read, use, field in needs(code):
        life = life_of(code, class_of(read))
        if field.owner not in life.lineage:
            continue
        for gap in _gaps_at(code, life, read, use, field):
            key = (field.key, life.owner, gap.read.title)
            if key not in found or gap.read.position < found[key].read.position:
                found[key] = gap
    return list({gap.use: gap for gap in sorted(found.values(), key=lambda g: -g.read.stage.rank)}.values())


def needs(code: Code) -> Iterator[tuple[Use, Use, Member]]:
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
    is_open = "private" not in field.modifiers and not code.program.is_a(life.owner, *stages.COMPONENTS, _DIALOG)
    if is_open or manner == VALUED or "final" in field.modifiers:  # then only its constructor shows what is too early
        moments = life.moments(read) if may_precede(code, life, read) else ()
        if not any(each.stage.rank <= stages.BUILT and not each.wait for each in moments):
            return
    writes = writes_of(code, life, field)
    sure = min(filter(_is_sure, writes), key=lambda write: write.position, default=None)
    if sure and not may_precede(code, life, read, sure):
        return
    for moment in life.moments(read):
        if manner in (VALUED, INJECTED) and (moment.wait or moment.stage.rank > stages.VIEW_MADE):
            continue
        cause, write = _judge(life, field, moment, writes)
        if not cause or any(map(asks_own_state, moment.path)) or is_handled(moment):
            continue
        if manner in (VALUED, INJECTED):
            if cause == TOO_LATE:
                yield Gap(use, life.owner, field, moment, cause, write)
        elif moment.stage == stages.CONSTRUCTION and not moment.wait:
            yield Gap(use, life.owner, field, moment, cause if cause in (NEVER, ONE_PATH, AWAITED) else TOO_LATE, write)
        elif moment.wait not in (AT_ONCE, LISTENER) and "private" not in field.modifiers and cause == FROM_OUTSIDE:
            continue  # too weak to be worth a search of the app
        elif (others := set_elsewhere(code, field)) == []:
            yield Gap(use, life.owner, field, moment, cause, write)
        elif others and cause in (NEVER, FROM_OUTSIDE) and all(is_new(each.receiver) for each in others):
            yield Gap(
                use,
                life.owner,
                field,
                moment,
                FROM_OUTSIDE,
                Moment(stages.EVENT, (), (others[0],), OUTSIDE, _name(others[0])),
            )


def _is_sure(write: Moment) -> bool:
    is_regular = not write.wait and write.stage.is_regular and write.stage.rank <= stages.RESUMED
    return is_regular and not any(branches(use) or returns_before(use) for use in write.path)


def _name(use: Use) -> str:
    return use.function.name if use.function else ""


def is_handled(read: Moment) -> bool:
    exceptions = ("java.lang.NullPointerException", "kotlin.UninitializedPropertyAccessException")
    is_asked = any(v.origin and v.origin.kind == REFERENCE for use in read.path for v in use.tested())
    return is_asked or any(use.is_caught(*exceptions, "java.lang.RuntimeException") for use in read.path)


@remembered
def writes_of(code: Code, life: Life, field: Member) -> list[Moment]:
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
                    Moment(stages.EVENT, (), (write,), OUTSIDE if is_new(write.receiver) else UNKNOWN, _name(write))
                )
    return found


def _is_set_up_by(write: Use, read: Moment) -> bool:
    """Whether the callback that reads is written down in the one that writes."""
    writer = running_scope(write)
    return any(writer in use.scope for use in read.path)


def _is_in_menu(write: Moment) -> bool:
    return write.stage.name in ("onCreateOptionsMenu", "onPrepareOptionsMenu")


def _judge(life: Life, field: Member, read: Moment, writes: list[Moment]) -> tuple[str, Moment | None]:
    if not writes:
        return NEVER, None
    stage = stages.EVENT if read.wait else read.stage
    if read.wait == OBSERVED and read.stage.rank <= stages.STARTED and all(map(_is_in_menu, writes)):
        return TOO_LATE, writes[0]  # a value that is at hand, as after a rotation, comes as the screen starts
    is_starting = (stage.rank < stages.IN_USE and stage.is_regular) or stage.rank < stages.ATTACHED
    reasons: dict[str, Moment] = {}
    for write in writes:
        if write.wait and write.wait == read.wait and write.callback == read.callback:
            return "", None  # one callback has both
        if write.callback == "doInBackground" and read.callback in ("onPostExecute", "onProgressUpdate"):
            return "", None
        if write.wait and read.wait and write.path and _is_set_up_by(write.path[-1], read):
            return "", None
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
            if share_loop(write, read):
                return "", None
            reasons.setdefault(TOO_LATE if is_starting else ON_EVENT, write)
        elif skip := way_around(life, field, write, read, writes):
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
