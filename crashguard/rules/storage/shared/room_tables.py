"""What Room's identity hash covers of a table or a view. Whatever cannot be worked out is None."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from crashguard.code.flow.file import FileFlow
from crashguard.code.flow.value import Value
from crashguard.code.syntax import tree as t
from crashguard.findings.rule import Place
from crashguard.rules.shared.annotations import Arguments, arguments, constant, nested
from crashguard.source.app import App
from crashguard.symbols import ARRAY, PRIMITIVES, Member, Type

_TYPES = {
    "INTEGER": "int long short byte char boolean Integer Long Short Byte Character Boolean",
    "REAL": "float double Float Double",
    "TEXT": "String",
}
_AFFINITIES = {name: affinity for affinity, names in _TYPES.items() for name in names.split()}
_FOREIGN_KEY = ("entity", "parentColumns", "childColumns", "onDelete", "onUpdate", "deferred")
_ACTIONS = {"NO_ACTION": 1, "RESTRICT": 2, "SET_NULL": 3, "SET_DEFAULT": 4, "CASCADE": 5}
_MAX_EMBEDDED = 6  # within one another


class Fact(NamedTuple):
    kind: str
    name: str
    parts: tuple[object, ...]
    place: Place
    word: str  # what the code that declares it is likely to say

    def may_be(self, other: Fact) -> bool:
        return all(a is None or b is None or a == b for a, b in zip(self.parts, other.parts, strict=True))


class Table(NamedTuple):
    name: str  # empty if it is unknown
    place: Place
    facts: list[Fact]
    unread: set[str]  # classes of libraries that may give it columns


def files(app: App, classes: Iterable[str]) -> set[str]:
    """Those that declare the classes, and all that they extend or embed. It parses none that has a summary."""
    program, pending, seen, paths = app.program, list(classes), set(), set()
    while pending:
        if (name := pending.pop()) and name not in seen and (home := program.home_of(name)):
            seen.add(name)
            paths.add(home.path)
            members = (
                m for each in home.summary.members(name[len(home.prefix) :]) for m in program.declared(name, each)
            )
            pending += [member.type.name for member in members if member.type and _has(member, "Embedded")]
            pending += program.ancestors(name)
    return paths


def read(app: App, name: str) -> Table | None:
    if not name or not (found := app.program.class_tree(name)):
        return None
    flow, tree = app.flow(found[0].path), found[1]
    place = flow.path, t.line_of(tree.name_at)
    if (view := arguments(flow, name, tree, "DatabaseView", "value", "viewName")) is not None:
        query = constant(view, "value", "")
        fact = Fact("query", "", (query.strip() if isinstance(query, str) else None,), place, "DatabaseView")
        return Table(str(constant(view, "viewName", tree.symbol.name) or ""), place, [fact], set())
    entity = arguments(flow, name, tree, "Entity", "tableName") or {}
    table = Table(str(constant(entity, "tableName", tree.symbol.name) or ""), place, [], set())
    ignored = _names(entity.get("ignoredColumns", []))
    if ignored is None:
        return None
    facts = _columns(app, table, name, "", True, 0)
    table.facts.extend(fact for fact in facts if fact.kind != "column" or fact.name not in ignored)
    table.facts.extend(_of_entity(app, table, entity))
    for version in ("Fts3", "Fts4"):
        if (options := arguments(flow, name, tree, version, "tokenizer")) is not None:
            content = _table_of(app, options["contentEntity"]) if "contentEntity" in options else ""
            parts = (version, constant(options, "tokenizer", "simple"), _names(options.get("notIndexed", [])), content)
            table.facts.append(Fact("full-text search", "", parts, place, version))
    # A key of the entity's own overrides one that it inherits or embeds.
    keys = [fact for fact in table.facts if fact.kind == "primary key"]
    return table._replace(facts=[fact for fact in table.facts if len(keys) < 2 or fact not in keys])


def _has(member: Member, *annotations: str) -> bool:
    return any(annotation.name in annotations for annotation in member.annotations)


def _names(values: list[Value]) -> tuple[object, ...] | None:
    names = tuple(value.constant for value in values)
    return None if None in names else names


def _table_of(app: App, literals: list[Value]) -> object:
    name = literals[0].name if literals else ""
    if not name or not (found := app.program.class_tree(name)):
        return None
    entity = arguments(app.flow(found[0].path), name, found[1], "Entity", "tableName") or {}
    return constant(entity, "tableName", found[1].symbol.name)


def _of_entity(app: App, table: Table, entity: Arguments) -> Iterator[Fact]:
    def fact(kind: str, value: Value, parts: tuple[object, ...], word: str) -> Fact:
        return Fact(kind, "", parts, (table.place[0], value.origin.line) if value.origin else table.place, word)

    if keys := entity.get("primaryKeys"):
        yield Fact("primary key", "", (_names(keys), False), table.place, "primaryKeys")
    for value in entity.get("indices", ()):
        index = nested(value)
        columns = _names(index.get("value", [])) if index else None
        name = constant(index, "name", _index_name(table, columns))
        yield fact("indices", value, (columns, constant(index, "unique", False), name), "Index")
    for value in entity.get("foreignKeys", ()):
        key = nested(value, *_FOREIGN_KEY)
        columns_of_both = [_names(key.get(side, [])) for side in _FOREIGN_KEY[1:3]]
        actions = [_action(key[event][0]) if key.get(event) else 1 for event in _FOREIGN_KEY[3:5]]
        parts = (_table_of(app, key.get("entity", [])), *columns_of_both, *actions, constant(key, "deferred", False))
        yield fact("foreign keys", value, parts, "ForeignKey")


def _action(value: Value) -> object:
    return value.constant or (_ACTIONS.get(value.origin.name) if value.origin else None)


def _index_name(table: Table, columns: tuple[object, ...] | None) -> str | None:
    return "_".join(map(str, ("index", table.name, *columns))) if columns else None


def _columns(app: App, table: Table, name: str, prefix: object, required: bool, depth: int) -> Iterator[Fact]:
    for flow, owner, field in _fields(app, table, name):
        member, place = field.member, (flow.path, t.line_of(field.name_at))
        declared = flow.program.declared(owner, member.name)
        known = next((each.type or flow.analysis.type_of(each) for each in declared if each.parameters is None), None)
        not_null = _is_not_null(flow, known) if required else False
        if (embedded := arguments(flow, owner, field, "Embedded", "prefix")) is not None:
            own = constant(embedded, "prefix", "")
            if known and None not in (own, prefix, not_null) and depth < _MAX_EMBEDDED:
                yield from _columns(app, table, known.name, f"{prefix}{own}", bool(not_null), depth + 1)
            else:
                table.unread.add(member.name)
            continue
        info = arguments(flow, owner, field, "ColumnInfo", "name", "typeAffinity") or {}
        written = constant(info, "name", member.name)
        column = written and f"{prefix}{member.name if written == '[field-name]' else written}"
        parts = (column, _affinity(known), not_null, constant(info, "defaultValue", ()))
        yield Fact("column", str(column or member.name), parts, place, member.name)
        columns = (column,) if column else None
        if not depth and (key := arguments(flow, owner, field, "PrimaryKey", "autoGenerate")) is not None:
            yield Fact("primary key", "", (columns, constant(key, "autoGenerate", False)), place, "PrimaryKey")
        if not depth and owner == name and constant(info, "index", False):
            yield Fact("indices", "", (columns, False, _index_name(table, columns)), place, "index")


def _fields(app: App, table: Table, name: str) -> Iterator[tuple[FileFlow, str, t.Definition]]:
    """Those that Room stores, with the inherited ones."""
    seen = set()
    for owner in app.program.ancestors(name):
        if not (found := app.program.class_tree(owner)):
            known = app.program.find_class(owner)
            table.unread.update([owner] if not known or (known.kind == "class" and owner != "java.lang.Object") else [])
        elif found[1].symbol.kind != "interface":
            for field in found[1].definitions:
                if field.member.parameters is None and field.member.name not in seen and _is_stored(field):
                    seen.add(field.member.name)
                    yield app.flow(found[0].path), owner, field


def _is_stored(field: t.Definition) -> bool:
    member = field.member
    if _has(member, "Ignore", "Relation") or member.receiver or member.modifiers & {"static", "abstract", "delegated"}:
        return False
    if "computed" in member.modifiers:
        return any(isinstance(node, t.Name) and node.name == "field" for node in t.walk(field.body))
    is_transient = "transient" in member.modifiers or _has(member, "Transient")
    return not is_transient or _has(member, "ColumnInfo", "Embedded")


def _is_not_null(flow: FileFlow, known: Type | None) -> bool | None:
    if known is None or (flow.is_kotlin and known.nullable is None):
        return None
    return known.nullable is False or (not flow.is_kotlin and known.name in PRIMITIVES)


def _affinity(known: Type | None) -> str | None:
    """A converter decides that of any other type."""
    if known and known.name == ARRAY:
        return "BLOB" if [each.name for each in known.arguments] == ["byte"] else None
    return _AFFINITIES.get(known.name.removeprefix("java.lang.")) if known else None
