from collections.abc import Iterator
from typing import NamedTuple

from crashguard.code.flow.use import CALL, Use
from crashguard.code.flow.value import LITERAL, PARAMETER
from crashguard.code.syntax.tree import CONSTRUCTOR
from crashguard.findings.changed_code import Code
from crashguard.findings.context import Context
from crashguard.findings.rule import Fault, Rule
from crashguard.rules.shared import mentions
from crashguard.rules.storage.shared import room

_MIGRATION = "androidx.room.migration.Migration"


class _Step(NamedTuple):
    start: int
    end: int
    holder: str = ""  # the field or class that code must name, or nothing registers it


def find(context: Context) -> Iterator[Fault]:
    for before, after in room.databases(context):
        old, new = before.version, after.version
        if old < new and not _can_migrate(context, after, old) and room.is_on_disk(context, after):
            detail = f"`{after.simple_name}` goes from version {old} to {new}, and no migrations lead all the way"
            causes = [(file.path, file.hunks[0].new.start) for file in room.with_edited_constants(context)]
            yield Fault(after.name, detail, (after.place, *context.mentions(f"= {new}"), *causes))


def _can_migrate(context: Context, database: room.Database, old: int) -> bool:
    if database.auto_migrations is None:
        return True
    steps = [_Step(*pair) for pair in database.auto_migrations]
    if database.version in _reached(old, steps):
        return True
    paths = {*context.app.search(["Migration"]), *(file.path for file in context.change.code_files if file.after.text)}
    for use in (use for path in sorted(paths) for use in Code(context, path).uses if use.kind == CALL):
        if _falls_back(use, database, old) or _adds_unknown(use):
            return True
        versions = [value for value in use.arguments if value.type_name in ("int", "")] if _builds(use) else []
        numbers = [number for value in versions if isinstance(number := value.constant, int)]
        if len(numbers) == 2:
            start, end = sorted(numbers) if use.labels else numbers
            steps += [_Step(start, end, _holder(use))] if old <= start < end else []
        elif any(value.form != PARAMETER for value in versions):  # they are worked out at run time
            return True
    return database.version in _reached(old, [step for step in steps if _is_named(context, step.holder)])


def _is_named(context: Context, holder: str) -> bool:
    sources = context.app.sources(context.app.search([holder])) if holder else ()
    return not holder or any(mentions.in_expression(source, holder) for _, source in sources)


def _reached(old: int, steps: list[_Step]) -> set[int]:
    reached = {old}
    for step in sorted(steps):
        if step.start in reached:
            reached.add(step.end)
    return reached


def _falls_back(use: Use, database: room.Database, old: int) -> bool:
    if use.name == "fallbackToDestructiveMigrationFrom":
        if not any(value.constant in (old, None) and value.constant is not True for value in use.arguments):
            return False
    elif use.name != "fallbackToDestructiveMigration":
        return False
    named = {value.name for value in use.receiver.ingredients() if value.form == LITERAL} if use.receiver else set()
    is_a = use.file.program.is_a
    return database.name in named or not any(is_a(name, room.DATABASE) for name in named if name)


def _adds_unknown(use: Use) -> bool:
    """Migrations from a library, or from code that cannot be followed."""
    given = use.arguments if use.name == "addMigrations" else ()
    return any(value.origin and not value.origin.member for each in given for value in each.ingredients())


def _builds(use: Use) -> bool:
    """Migration's constructor, or one of the app's own constructors and functions that gives a migration."""
    is_made = use.name == CONSTRUCTOR or bool(use.member and use.member.key)
    return is_made and use.file.program.is_a(use.result.type_name or "?", _MIGRATION)


def _holder(use: Use) -> str:
    """Empty where it is built within a function, or is injected."""
    member = [scope.member for scope in use.scope if scope.member][-1]
    if member.annotations and member.name == CONSTRUCTOR:
        return ""
    if member.name == CONSTRUCTOR:
        return member.owner.rpartition(".")[2] if use.file.program.is_a(member.owner, _MIGRATION) else ""
    is_handed_on = any(
        other.name == "addMigrations" for other in use.file.uses_named("addMigrations") if other.function == member
    )
    return member.name if member.parameters is None and not is_handed_on else ""


RULE = Rule(
    name="room-migration-missing",
    severity="error",
    exception="IllegalStateException",
    about="A Room database gets a new version that no path of registered migrations and auto-migrations "
    "leads to from the old one, and it has no destructive fallback.",
    cure="Add a Migration or an AutoMigration to the new version, and register it.",
    in_app=find,
    source="androidx.room.RoomOpenHelper.onUpgrade",
)
