"""The Room databases that a change may bear on, before and after it."""

from collections.abc import Iterator
from typing import NamedTuple

from crashguard.code.syntax import tree as t
from crashguard.findings.context import Context, remembered
from crashguard.findings.rule import Place
from crashguard.rules.shared import mentions
from crashguard.rules.shared.annotations import arguments, constant, nested
from crashguard.source.app import App
from crashguard.source.change import FileChange
from crashguard.source.file import Source
from crashguard.symbols import Member

DATABASE = "androidx.room.RoomDatabase"
_MARKS = ("@Database", "@Entity", "@ColumnInfo", "@Embedded", "@PrimaryKey")
_NOT_STORED = frozenset(["static", "transient", "computed", "delegated"])
_NEVER_STORED = (
    *("android.content.Context", "android.content.ComponentCallbacks", "android.view.View"),
    *("androidx.lifecycle.ViewModel", "androidx.recyclerview.widget.RecyclerView.Adapter"),
)


class Database(NamedTuple):
    name: str
    path: str
    line: int  # of the version
    version: int
    tables: tuple[str, ...]  # the classes of its entities and views
    auto_migrations: list[tuple[int, int]] | None  # None if they cannot be read

    @property
    def simple_name(self) -> str:
        return self.name.rpartition(".")[2]

    @property
    def place(self) -> Place:
        return self.path, self.line


@remembered
def databases(context: Context) -> list[tuple[Database, Database]]:
    pairs = []
    for path in _candidates(context) if context.after else ():
        if "@Database" in context.app.source(path).text:
            former = context.change.former_paths.get(path, path)
            before = {each.simple_name: each for each in declared(context.earlier.app, former)}
            now = declared(context.app, path) if before else ()
            pairs += [(before[each.simple_name], each) for each in now if each.simple_name in before]
    return pairs


def _candidates(context: Context) -> list[str]:
    """Searching the app takes a while, so it is done only for a change that may alter a table or a version."""
    files = [file for file in context.change.code_files if file.before.text]
    is_marked = any(mark in file.before.text for file in files for mark in _MARKS)
    may_matter = is_marked or _edits_a_number(context) or any(_may_alter_columns(context, file) for file in files)
    return context.app.search(["@Database"]) if may_matter else []


def _may_alter_columns(context: Context, file: FileChange) -> bool:
    """A class without Room's annotations may be embedded or inherited, unless it is a screen or the like."""
    before, after = _stored(file.before), _stored(file.after)
    for owner in (owner for owner in before if before[owner] != after.get(owner, before[owner])):
        flow = context.app.flow(file.path)
        if not flow.program.is_a(flow.names.prefix + owner, *_NEVER_STORED):
            return True
    return False


def _stored(source: Source) -> dict[str, list[Member]]:
    """The fields that each class's objects hold."""
    classes = source.syntax.all_classes.items() if source.text else ()
    members = {
        name: [each.member for each in tree.definitions] for name, tree in classes if tree.symbol.kind == "class"
    }
    return {name: list(filter(_is_stored, each)) for name, each in members.items()}


def _is_stored(member: Member) -> bool:
    return member.parameters is None and _NOT_STORED.isdisjoint(member.modifiers)


def _fields(file: FileChange, after: bool) -> list[t.Definition]:
    """Those that the change touches."""
    source, places = (file.after, [h.new for h in file.hunks]) if after else (file.before, [h.old for h in file.hunks])
    touched = source.syntax.touched_by([place for place in places if place]) if source.text else []
    return [definition for _, _, definition in touched if definition.member.parameters is None]


def _constants(file: FileChange) -> Iterator[bool]:
    """For each constant that stays and gets another value, whether that may be a number."""
    kept = {each.member.name: each.body for each in _fields(file, after=True)} if file.deleted else {}
    for definition in _fields(file, after=False) if kept else ():
        modifiers, old, new = definition.member.modifiers, definition.body, kept.get(definition.member.name)
        is_constant = "const" in modifiers or modifiers >= {"static", "final"}
        if is_constant and old and new and old.at.text().split() != new.at.text().split():
            declared = definition.member.type
            is_number = not declared or declared.name.lower() == "int"
            yield type(new.value) is int if isinstance(new, t.Literal) else is_number


def _edits_a_number(context: Context) -> bool:
    return any(any(_constants(file)) for file in context.change.code_files)


def with_edited_constants(context: Context) -> list[FileChange]:
    return [file for file in context.change.code_files if list(_constants(file))]


def declared(app: App, path: str) -> Iterator[Database]:
    if "@Database" not in app.source(path).text:
        return
    flow = app.flow(path)
    for inner, tree in flow.syntax.all_classes.items():
        name = flow.names.prefix + inner
        given = arguments(flow, name, tree, "Database", "entities") or {}
        if isinstance(version := constant(given, "version", None), int) and flow.program.is_a(name, DATABASE):
            call = next(each for each in tree.annotations if each.name == "Database")
            line = t.line_of(call.arguments[call.labels.index("version")].at)
            tables = tuple(value.name for key in ("entities", "views") for value in given.get(key, ()))
            steps = [nested(value, "from", "to", "spec") for value in given.get("autoMigrations", ())]
            pairs = [(constant(step, "from", None), constant(step, "to", None)) for step in steps]
            known = [(start, end) for start, end in pairs if isinstance(start, int) and isinstance(end, int)]
            yield Database(name, path, line, version, tables, known if known == pairs else None)


def is_on_disk(context: Context, database: Database) -> bool:
    """A builder in a file that does not name the database may be a helper for any."""
    app = context.app
    paths = app.search(["atabaseBuilder"])
    naming = [path for path in paths if mentions.names_class(app.source(path), database.simple_name)]
    return any(app.flow(path).uses_named("databaseBuilder") for path in naming or paths)
