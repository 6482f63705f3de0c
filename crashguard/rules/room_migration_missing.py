import re
from collections.abc import Iterator

from crashguard.findings import room
from crashguard.findings.context import Context
from crashguard.findings.rule import Fault, Rule
from crashguard.source.file import Source

_SETS_VERSION = r"(?i)version\w*(?:: Int)? ?= ?\d"
_FALLS_BACK = r"fallbackToDestructiveMigration(?!OnDowngrade)"
_MIGRATION = r"(Auto)?(?:Migration\w*|super)\s*\(\s*(?:\w+ = )?[\w.]+\s*,\s*(?:\w+ = )?(\d+|[A-Z][\w.]*)"
_NAMED = r"(\w+)(?:: \w+)? =\s*(?:new|object ?:) *$|object (\w+) ?: *$"
_OTHER_MENTION = r"(?i)migrat\w*+(?!\s*(?::\s*\w+\s*)?=|\(\w+: |\(@|\(Supp)"


def find(context: Context) -> Iterator[Fault]:
    files = [file for file in context.change.code_files if re.search(_SETS_VERSION, file.deleted_text)]
    if not context.after or not files:
        return
    own = [file.path for file in files if "@Database" in file.after.code]
    for database in room.databases(context, own or context.app.search(["@Database"])):
        earlier, version = room.earlier(context, database), database.version
        if not (earlier and earlier.version and version and version > earlier.version):
            continue
        builders = "".join(source.code for source in room.builders(context, database))
        if builders and not re.search(_FALLS_BACK, builders) and not _can_migrate(context, version):
            detail = f"{database.name} goes from version {earlier.version} to {version} without a migration"
            yield Fault(database.name, detail, ((database.path, database.line), *context.mentions(f"= {version}")))


def _can_migrate(context: Context, version: int) -> bool:
    for _, source in context.app.sources(context.app.search(["Migration"])):
        for found in re.finditer(_MIGRATION, source.code):
            leads_there = room.number(context, source, found[2]) == version
            if leads_there and (found[1] or _is_registered(context, source, found.start())):
                return True
    # The app's own helpers may build migrations in ways that cannot be followed.
    added = (file.after.code_lines[line] for file in context.change.code_files for line in file.added_code)
    return any(re.search(_OTHER_MENTION, line) for line in added if "Migration(" not in line)


def _is_registered(context: Context, source: Source, offset: int) -> bool:
    """A migration that is given a name must be mentioned a second time."""
    named = re.search(_NAMED, source.code[max(0, offset - 100) : offset])
    if not named:
        return True
    name = named[1] or named[2]
    return sum(user.code.count(name) for _, user in context.app.sources(context.app.search([name]))) > 1


RULE = Rule(
    name="room-migration-missing",
    severity="error",
    exception="IllegalStateException",
    about="A Room database gets a new version that no registered migration, auto-migration or destructive "
    "fallback leads to.",
    cure="Add a Migration or an AutoMigration to the new version, and register it.",
    in_app=find,
)
