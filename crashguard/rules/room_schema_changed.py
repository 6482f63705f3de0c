from collections.abc import Iterator

from crashguard.findings import room
from crashguard.findings.context import Context
from crashguard.findings.rule import Fault, Place, Rule
from crashguard.source.file import Source


def find(context: Context) -> Iterator[Fault]:
    if not context.after:
        return
    altered = _altered_entities(context)
    own = [file.path for file in context.change.code_files if "@Database" in file.after.code]
    for database in room.databases(context, context.app.search(["@Database"]) if altered else own):
        earlier = room.earlier(context, database)
        if not earlier or database.version is None or database.version != earlier.version:
            continue
        unchanged = f"while {database.name} stays at version {database.version}"
        faults = [
            Fault(name, f"{name} changes column `{column}` {unchanged}", _places(context, column, place))
            for name, (place, column) in altered.items()
            if name in database.entities & earlier.entities
        ]
        # The same number of entities may be a class renamed, over the same table.
        if len(database.entities) != len(earlier.entities):
            name = min(database.entities ^ earlier.entities)
            places = _places(context, name, (database.path, database.line))
            faults.append(Fault(name, f"Table {name} is added or removed {unchanged}", places))
        if faults and room.builders(context, database):
            yield from faults


def _altered_entities(context: Context) -> dict[str, tuple[Place, str]]:
    """Where each is declared, and a column that differs."""
    files = context.change.code_files
    old = {name: columns for file in files for name, columns in room.entities(file.before).items()}
    # Inherited columns are not read, so those that move between a class and its superclass would look new.
    reparented = {
        name for file in files for name in old if _superclass(file.before, name) != _superclass(file.after, name)
    }
    return {
        name: ((file.path, file.after.line_at(file.after.class_names.get(name, 0))), column)
        for file in files
        for name, columns in room.entities(file.after).items()
        if name in old and name not in reparented and (column := _difference(old[name], columns))
    }


def _superclass(source: Source, name: str) -> str:
    declaration = source.find_class(name)
    return declaration.superclass if declaration else ""


def _places(context: Context, word: str, declaration: Place) -> tuple[Place, ...]:
    return (*(place for place in context.mentions(word) if place[0] == declaration[0]), declaration)


def _difference(old: dict[str, str], new: dict[str, str]) -> str:
    """A column that differs. One named by a constant cannot be compared, so then only the number of columns counts."""
    renamed = sorted(old.keys() ^ new.keys(), key=lambda name: (name not in new, name))
    if len(old) != len(new) or (renamed and not any(name.isupper() for name in renamed)):
        return renamed[0]
    return next((name for name in new if old.get(name) and new[name] and old[name] != new[name]), "")


RULE = Rule(
    name="room-schema-changed",
    severity="error",
    exception="IllegalStateException",
    about="A Room entity gains, loses or retypes a column, or the database gains or loses a table, and the "
    "version stays the same. Room then refuses to open what is on the device, even with a destructive "
    "fallback.",
    cure="Raise the @Database version, and add a migration.",
    in_app=find,
)
