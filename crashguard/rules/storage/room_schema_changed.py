from collections.abc import Iterator

from crashguard.code.flow.scope import Scope
from crashguard.code.syntax.tree import lines_of
from crashguard.findings.changed_code import Code, select
from crashguard.findings.context import Context
from crashguard.findings.rule import ERROR, HINT, WARNING, Fault, Rule, Severity
from crashguard.rules.storage.shared import releases, room, room_tables
from crashguard.rules.storage.shared.room_tables import Fact, Table


def find(context: Context) -> Iterator[Fault]:
    for before, after in room.databases(context):
        if before.version == after.version and (before.tables != after.tables or _is_edited(context, after)):
            faults = list(_faults(context, before, after))
            if faults and room.is_on_disk(context, after):
                severity, doubt = _who_has(context, after)
                yield from (fault._replace(detail=fault.detail + doubt, severity=severity) for fault in faults)


def _who_has(context: Context, database: room.Database) -> tuple[Severity, str]:
    """A version that no release has had is only on its developers' devices."""
    unreleased = ", which may not have been released"
    if _edits_migration(context):
        return HINT, unreleased
    release = releases.last_release(context)
    with releases.app_at(context, release or releases.first_commit(context)) as app:
        versions = {each.version for path in app.users(["@Database"]) for each in room.declared(app, path)}
    return (ERROR, "") if database.version in versions else (HINT if release else WARNING, unreleased)


def _edits_migration(context: Context) -> bool:
    """Then the version is still being written, and only its developers' devices have it."""
    for file in context.change.code_files:
        uses = Code(context, file.path, select(context, file)).uses if "Migration" in file.before.text else ()
        spans = [lines_of(scope.at) for use in uses for scope in use.scope if _is_migrate(scope)]
        if any(span.start not in file.added and not set(span).isdisjoint(file.added) for span in set(spans)):
            return True
    return False


def _is_migrate(scope: Scope) -> bool:
    return scope.member is not None and scope.member.name == "migrate" and "override" in scope.member.modifiers


def _is_edited(context: Context, database: room.Database) -> bool:
    changed = {file.path for file in context.change.code_files}
    return bool(room.with_edited_constants(context)) or not changed.isdisjoint(
        room_tables.files(context.app, database.tables)
    )


def _faults(context: Context, before: room.Database, after: room.Database) -> Iterator[Fault]:
    old = [room_tables.read(context.earlier.app, name) for name in before.tables]
    new = [room_tables.read(context.app, name) for name in after.tables]
    was, now = ({table.name: table for table in tables if table and table.name} for tables in (old, new))
    unchanged = f"while `{after.simple_name}` stays at version {after.version}"
    if len(old) != len(new) or (len(was) == len(old) and len(now) == len(new) and was.keys() != now.keys()):
        classes = sorted(name.rpartition(".")[2] for name in {*before.tables} ^ {*after.tables})
        places = [place for name in classes[:1] for place in context.mentions(name) if place[0] == after.path]
        places.sort(key=lambda place: abs(place[1] - after.line))  # not the import
        places += [table.place for name, table in now.items() if name not in was]
        name = min(now.keys() - was.keys() or was.keys() - now.keys() or classes, default="")
        yield Fault(name, f"Table `{name}` is added, removed or renamed {unchanged}", (*places, after.place))
    for name, table in now.items():
        if name in was and (fact := _difference(was[name], table)):
            places = [fact.place] if fact in table.facts else []
            places += [place for place in context.mentions(fact.word) if place[0] == fact.place[0]]
            what = f"{fact.kind} `{fact.name}`" if fact.name else f"its {fact.kind}"
            causes = [(file.path, file.hunks[0].new.start) for file in room.with_edited_constants(context)]
            yield Fault(name, f"Table `{name}` changes {what} {unchanged}", (*places, table.place, *causes))


def _difference(old: Table, new: Table) -> Fact | None:
    """Of facts that cannot be read in full, only the number and the known parts count."""
    if old.unread != new.unread:
        return None
    for kind in dict.fromkeys(fact.kind for fact in (*new.facts, *old.facts)):
        was, now = ([fact for fact in table.facts if fact.kind == kind] for table in (old, new))
        for these, others in ((now, was), (was, now)):
            if odd := next((fact for fact in these if not any(map(fact.may_be, others))), None):
                return odd
        if len(was) != len(now):
            return max(was, now, key=len)[-1]
    return None


RULE = Rule(
    name="room-schema-changed",
    severity="error",
    exception="IllegalStateException",
    about="A table, column, key, index or view of a Room database changes, and the "
    "version stays the same. Room then refuses to open what is on the device, even with a destructive "
    "fallback. It is a hint if that version is under 90 days old and newer than the app's own versionCode.",
    cure="Raise the @Database version, and add a migration.",
    in_app=find,
    source="androidx.room.RoomOpenHelper.checkIdentity",
)
