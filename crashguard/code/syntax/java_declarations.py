"""Java's types, classes and members."""

from collections.abc import Callable
from functools import partial

from ast_grep_py import SgNode

from crashguard.code.syntax import tree as t
from crashguard.code.syntax.lowering import MAX_DEPTH, Lowering, Modifiers, by_kind, named, words
from crashguard.symbols import ARRAY, Annotation, Class, Member, Parameter, Type

_KINDS = {
    "class_declaration": "class",
    "record_declaration": "class",
    "interface_declaration": "interface",
    "enum_declaration": "enum",
    "annotation_type_declaration": "annotation",
}
_NULLABLE = {"Nullable": True, "CheckForNull": True, "NonNull": False, "NotNull": False, "Nonnull": False}
_VOID = Type("void")


def part(node: SgNode, name: str) -> SgNode:
    if (found := node.field(name)) and not (found.is_leaf() and not found.text()):
        return found
    raise LookupError(name)


def read_file(lowering: Lowering, root: SgNode, file: t.FileTree) -> None:
    for node in root.named_children():
        kind = node.kind()
        if kind == "import_declaration":
            name = "".join((found := named(node))[0].text().split())
            file.imports.append(t.Import(name, "*" if len(found) > 1 else name.rpartition(".")[2], node))
        elif kind == "package_declaration":
            file.package = "".join(named(node)[-1].text().split())
        elif kind in _KINDS:
            file.classes.append(read_class(lowering, node))


def read_type(node: SgNode, depth: int = 0) -> Type:
    kind = node.kind()
    if depth > 20:
        return t.UNKNOWN
    if kind == "generic_type":
        name, arguments = named(node)
        return Type(read_type(name).name, tuple([read_type(argument, depth + 1) for argument in named(arguments)]))
    if kind == "array_type":
        return with_dimensions(read_type(part(node, "element"), depth + 1), node)
    if kind == "scoped_type_identifier":
        outer, *_, name = named(node)
        return Type(f"{read_type(outer, depth + 1).name}.{name.text()}")
    if kind in ("wildcard", "annotated_type"):
        return read_type(inner[-1], depth + 1) if (inner := named(node)) else t.UNKNOWN
    return Type(node.text())


def with_dimensions(element: Type, node: SgNode) -> Type:
    for _ in range(min(20, dimensions.text().count("[")) if (dimensions := node.field("dimensions")) else 0):
        element = Type(ARRAY, (element,))
    return element


def declared_type(node: SgNode, modifiers: Modifiers | None = None) -> Type:
    """With what its annotations say about null."""
    declared = read_type(part(node, "type"))
    for annotation in (modifiers or _modifiers(node)).annotations:
        if annotation.name in _NULLABLE:
            return Type(declared.name, declared.arguments, _NULLABLE[annotation.name])
    return declared


def read_parameters(listed: SgNode) -> tuple[Parameter, ...]:
    found = []
    for node in listed.named_children():
        if (kind := node.kind()) == "formal_parameter":
            found.append(Parameter(part(node, "name").text(), with_dimensions(declared_type(node), node)))
        elif kind == "spread_parameter":
            *_, element, name = named(node)
            found.append(Parameter(name.text(), read_type(element), variadic=True))
    return tuple(found)


def _modifiers(node: SgNode) -> Modifiers:
    first = node.child(0)
    if first is None or first.kind() != "modifiers":
        return Modifiers()
    keywords, annotations, nodes = [], [], []
    for child in first.children():
        if (kind := child.kind()).endswith("annotation"):
            annotations.append(Annotation(part(child, "name").text().rpartition(".")[2]))
            nodes.append(child)
        else:
            keywords.append(kind)
    if Annotation("Override") in annotations:
        keywords.append("override")
    return Modifiers(words(*keywords), tuple(annotations), tuple(nodes))


def annotations_of(lowering: Lowering, node: SgNode) -> list[t.Call]:
    return _annotator(lowering, _modifiers(node))()


def _annotator(lowering: Lowering, modifiers: Modifiers) -> Callable[[], list[t.Call]]:
    return lambda: [call for call in lowering.lower_all(modifiers.nodes) if isinstance(call, t.Call)]


def _type_parameters(node: SgNode) -> tuple[Parameter, ...]:
    found = []
    for parameter in named(listed) if (listed := node.field("type_parameters")) else ():
        parts = by_kind(parameter)
        bound = read_type(named(parts["type_bound"])[0]) if "type_bound" in parts else t.UNKNOWN
        found.append(Parameter(parts["type_identifier"].text(), bound))
    return tuple(found)


def read_class(lowering: Lowering, node: SgNode) -> t.ClassTree:
    modifiers, parts, name = _modifiers(node), by_kind(node), part(node, "name")
    extended = [read_type(named(parts["superclass"])[0])] if "superclass" in parts else []
    listed = parts.get("super_interfaces") or parts.get("extends_interfaces")
    supertypes = (*extended, *(map(read_type, named(named(listed)[0])) if listed else ()))
    keywords = modifiers.words | words("extends") if extended else modifiers.words
    symbol = Class(
        name.text(), _KINDS[node.kind()], supertypes, _type_parameters(node), keywords, modifiers.annotations
    )
    tree = t.ClassTree(node, name, symbol, _annotator(lowering, modifiers))
    if components := node.field("parameters"):
        parameters = read_parameters(components)
        members = [Member("", t.CONSTRUCTOR, None, parameters)]
        members += [Member("", p.name, p.type, shape) for p in parameters for shape in (None, ())]
        tree.definitions += [t.Definition(components, name, member) for member in members]
    _read_members(lowering, part(node, "body"), tree)
    return tree


def read_anonymous(lowering: Lowering, node: SgNode, body: SgNode, supertype: Type) -> t.ClassTree:
    tree = t.ClassTree(node, node, Class("", "class", (supertype,)))
    _read_members(lowering, body, tree)
    return tree


def _read_members(lowering: Lowering, body: SgNode, tree: t.ClassTree) -> None:
    lowering.depth += 1
    for node in body.named_children():
        try:
            if lowering.depth > MAX_DEPTH:
                raise ValueError
            _read_member(lowering, node, tree)
        except LookupError, ValueError:
            lowering.give_up(node)
    lowering.depth -= 1


def _read_member(lowering: Lowering, node: SgNode, tree: t.ClassTree) -> None:
    kind = node.kind()
    if kind in ("method_declaration", "constructor_declaration", "annotation_type_element_declaration"):
        tree.definitions.append(
            lowering.recall(node, tree.symbol.kind, partial(_read_function, lowering, node, tree.symbol))
        )
    elif kind in ("field_declaration", "constant_declaration"):
        modifiers = _modifiers(node)
        declared = declared_type(node, modifiers)
        keywords = modifiers.words | words("static", "final", "public") if kind[0] == "c" else modifiers.words
        for declarator in node.field_children("declarator"):
            name, value = part(declarator, "name"), declarator.field("value")
            field_type = with_dimensions(declared, declarator)
            member = Member("", name.text(), field_type, None, keywords, annotations=modifiers.annotations)
            lower = partial(lowering.lower, value) if value else None
            tree.definitions.append(t.Definition(node, name, member, lower, _annotator(lowering, modifiers)))
    elif kind in _KINDS:
        tree.classes.append(read_class(lowering, node))
    elif kind == "enum_body_declarations":
        _read_members(lowering, node, tree)
    elif kind == "enum_constant":
        name, own = part(node, "name"), Type(tree.symbol.name, (), False)
        member = Member("", name.text(), own, None, words("static", "final", "public", "entry"))
        tree.definitions.append(t.Definition(node, name, member, partial(_enum_constant, lowering, node, own)))
    elif kind in ("block", "static_initializer", "compact_constructor_declaration"):
        member = Member("", t.INITIALISER, _VOID, (), words("static") if kind[0] == "s" else words())
        tree.definitions.append(t.Definition(node, node, member, partial(lowering.lower, node.field("body") or node)))


def _read_function(lowering: Lowering, node: SgNode, owner: Class) -> t.Definition:
    modifiers, name, body, listed = _modifiers(node), part(node, "name"), node.field("body"), node.field("parameters")
    is_constructor, keywords = node.kind() == "constructor_declaration", modifiers.words
    if body is None and "native" not in keywords:
        keywords |= words("abstract")
    thrown = by_kind(node).get("throws")
    member = Member(
        "",
        t.CONSTRUCTOR if is_constructor else name.text(),
        None if is_constructor else declared_type(node, modifiers),
        read_parameters(listed) if listed else (),
        keywords | words("public") if owner.kind == "interface" and "private" not in keywords else keywords,
        _type_parameters(node),
        throws=tuple(read_type(exception).name for exception in named(thrown)) if thrown else (),
        annotations=modifiers.annotations,
    )
    lower = partial(lowering.lower, body) if body else None
    return t.Definition(node, name, member, lower, _annotator(lowering, modifiers))


def _enum_constant(lowering: Lowering, node: SgNode, own: Type) -> t.Node:
    listed, body = node.field("arguments"), node.field("body")
    arguments = lowering.lower_all(named(listed)) if listed else ()
    return t.New(node, own, arguments, (), read_anonymous(lowering, node, body, own) if body else None)
