"""One pass over a file's tree, which leaves its classes and methods."""

from typing import TYPE_CHECKING

from crashguard.appq.forecast.code import declarations
from crashguard.appq.forecast.code.app_code import AppCode
from crashguard.appq.forecast.code.counting import check_name, count, is_assigned
from crashguard.appq.forecast.code.references import References
from crashguard.appq.forecast.code.text import measure_text
from crashguard.appq.forecast.code.units import Declaration, Field, File, Unit
from crashguard.code.flow.file import FileFlow
from crashguard.code.syntax import tree as t
from crashguard.code.syntax.lowering import by_kind
from crashguard.source.paths import stem_of
from crashguard.symbols import Type

if TYPE_CHECKING:
    from ast_grep_py import SgNode


def read_file(path: str, code: AppCode) -> File:
    flow = code.flow(path)
    tree, prefix = flow.syntax, flow.names.prefix
    file = File(path, tree.language, package=tree.package)
    file.import_lines = {each.name + ".*" * (each.alias == "*"): t.line_of(each.at) + 1 for each in tree.imports}
    reader, whole = _Reader(flow, file), Unit(Declaration("file", f"{stem_of(path)}Kt"), file, None, 1)
    if tree.definitions:
        file.units.append(whole)
        file.declares = dict.fromkeys([prefix + each.member.name for each in tree.definitions], whole)
        file.declares[prefix + whole.declared.name] = whole
    for definition in tree.definitions:
        reader.read_definition(definition, whole, "", is_static=True)
    for declared in tree.classes:
        reader.read_class(declared, None, prefix + declared.symbol.name)
    measure_text(file, code.sources[path].text, reader.places, whole)
    reader.note_annotations()
    return file


class _Reader:
    """`owner` is always the qualified name of the class around what is read."""

    def __init__(self, flow: FileFlow, file: File) -> None:
        self._file, self._is_kotlin, self._references = file, flow.is_kotlin, References(flow)
        self.places: dict[Unit, SgNode] = {}

    def _open(self, declared: Declaration, parent: Unit | None, at: SgNode, name_at: SgNode) -> Unit:
        unit = Unit(declared, self._file, parent, t.line_of(name_at) + 1)
        self._file.units.append(unit)
        self.places[unit] = at
        if parent:
            parent.members.append(unit)
        return unit

    def read_class(self, tree: t.ClassTree, parent: Unit | None, name: str) -> None:
        symbol = tree.symbol
        if parent and "companion" in symbol.modifiers:
            unit = parent
        else:
            at = tree.at if symbol.name else by_kind(tree.at).get("class_body", tree.at)
            unit = self._open(declarations.of_class(tree, self._is_kotlin), parent, at, tree.name_at)
            outer = name.rpartition(".")[0]
            unit.supertypes = tuple([self._references.qualified(each, outer) for each in symbol.supertypes])
            if parent:
                parent.counts["inner_classes" if symbol.name else "anonymous_classes"] += 1
        self._file.declares.setdefault(name, unit)
        if symbol.name:
            bounds = [parameter.type for parameter in symbol.type_parameters]
            self._references.note_types([*symbol.supertypes, *bounds], tree.name_at, unit, name)
            self._walk(list(tree.annotations), unit, name)
        for definition in tree.definitions:
            if not declarations.is_implied(definition):
                self.read_definition(definition, unit, name, is_static=symbol.kind == "object")
        for inner in tree.classes:
            self.read_class(inner, unit, f"{name}.{inner.symbol.name}")

    def read_definition(self, definition: t.Definition, holder: Unit, owner: str, is_static: bool) -> None:
        member, unit = definition.member, holder
        modifiers = declarations.modifiers_of(definition, self._is_kotlin, is_static)
        if member.parameters is None and "entry" not in modifiers:
            self._add_field(definition, holder, modifiers)
        if at := self._place_of_method(definition, holder):
            declared = declarations.of_function(definition, holder.declared.name, modifiers)
            unit = self._open(declared, holder, at, definition.name_at)
            unit.counts["wmc"] = 1
            self._file.declares.setdefault(self._references.signature_of(definition), unit)
        self._walk(self._note_header(definition, unit, owner), unit, owner)

    def _add_field(self, definition: t.Definition, holder: Unit, modifiers: frozenset[str]) -> None:
        name, row = definition.member.name, t.line_of(definition.name_at)
        if self._is_kotlin and any(_accessor(definition, kind) for kind in ("getter", "setter")):
            modifiers |= {"guarded"}
        holder.fields.append(Field(name, modifiers, row + 1))
        holder.counts["variables"] += 1
        holder.counts["assignments"] += "computed" not in modifiers and is_assigned(definition.body)
        check_name(holder, name, row)

    def _place_of_method(self, definition: t.Definition, holder: Unit) -> SgNode | None:
        """None for what counts as the class's own code, such as a field's value or a primary constructor."""
        member = definition.member
        if member.parameters is None:
            return definition.end or _accessor(definition, "getter") if "computed" in member.modifiers else None
        if self._is_kotlin:
            return definition.at if member.modifiers.isdisjoint(("primary", "implicit")) else None
        return None if member.name == t.INITIALISER or holder.declared.kind == "annotation" else definition.at

    def _note_header(self, definition: t.Definition, unit: Unit, owner: str) -> list[t.Node]:
        """Returns the definition's code."""
        member = definition.member
        types = [each.type for each in (*(member.parameters or ()), *member.type_parameters)]
        types += filter(None, (member.type, member.receiver, *map(Type, member.throws)))
        self._references.note_types(types, definition.name_at, unit, owner)
        fields = {field.name for field in unit.fields} if "primary" in member.modifiers else set()
        for parameter in member.parameters or ():
            if parameter.name not in fields:
                check_name(unit, parameter.name, t.line_of(definition.name_at))
        return [*definition.annotations, *filter(None, [definition.body])]

    def note_annotations(self) -> None:
        """From the tokens, since the tree leaves out those of parameters and variables."""
        for unit, at in self.places.items():
            self._references.note_types(map(Type, unit.annotations), at, unit, "")

    def _walk(self, nodes: list[t.Node], unit: Unit, owner: str) -> None:
        """A local function is part of the one around it, as a lambda is."""
        pending = nodes[::-1]
        while pending:
            node = pending.pop()
            self._references.note(node, unit, owner)
            if type(node) is t.Name:
                continue
            count(node, unit)
            declared = node.body if type(node) is t.New else node.declared if type(node) is t.Declaration else None
            if isinstance(declared, t.Definition):
                parts = self._note_header(declared, unit, owner)
            elif declared:
                self.read_class(declared, unit, self._references.local_name(declared))
                parts = list(node.arguments) if type(node) is t.New else []
            else:
                parts = [part for part in t.parts_of(node) if part]
            pending += reversed(parts)


def _accessor(definition: t.Definition, kind: str) -> SgNode | None:
    """Kotlin's grammar puts it within its property or after it."""
    after = definition.at.next()
    return after if after and after.kind() == kind else by_kind(definition.at).get(kind)
