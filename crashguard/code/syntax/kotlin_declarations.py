"""Kotlin's classes and members."""

from collections.abc import Callable
from functools import partial

from ast_grep_py import SgNode

from crashguard.code.syntax import tree as t
from crashguard.code.syntax.kotlin_types import identifier, read_type, read_type_parameters, read_variable, type_among
from crashguard.code.syntax.lowering import MAX_DEPTH, Lowering, Modifiers, by_kind, children, named, words
from crashguard.symbols import Annotation, Class, Member, Parameter, Type

_CLASSES = ("class_declaration", "object_declaration", "companion_object")
_UNIT = Type("Unit", (), False)
Default = tuple[str, SgNode]  # a parameter's name and value


class KotlinLowering(Lowering):
    """What declarations and expressions share."""

    def block(self, at: SgNode, statements: SgNode | None) -> t.Block:
        listed = named(statements) if statements else []
        found, marks = [], list[SgNode]()
        for node in listed:
            if (kind := node.kind()) == "annotation":
                marks += named(node)
            elif kind != "label":
                statement = self.lower(node)
                found.append(
                    t.Annotated(node, tuple(self.annotations(tuple(marks))), statement) if marks else statement
                )
                marks = []
        return t.Block(at, tuple(found))

    def arguments(self, listed: SgNode | None) -> tuple[tuple[t.Node, ...], tuple[str, ...]]:
        """With their names, if any has one."""
        values, labels = [], []
        for argument in named(listed) if listed else ():
            *before, value = named(argument)
            values.append(self.lower(value))
            labels.append(identifier(before[-1]) if before and before[-1].kind() == "simple_identifier" else "")
        return tuple(values), tuple(labels) if any(labels) else ()

    def initial_value(self, declaration: SgNode) -> t.Node | None:
        parts = children(declaration)
        for position, part in enumerate(parts):
            if (kind := part.kind()) == "=":
                return self.lower(parts[position + 1])
            if kind == "property_delegate":
                return t.Call(part, self.lower(named(part)[0]), "getValue", form="delegate")
        return None

    def annotations(self, nodes: tuple[SgNode, ...]) -> list[t.Call]:
        return [t.Call(n, None, _annotation_name(n), *self.arguments(by_kind(n).get("value_arguments"))) for n in nodes]


def read_file(lowering: KotlinLowering, root: SgNode, file: t.FileTree) -> None:
    for node in root.named_children():
        kind = node.kind()
        if kind == "import_list":
            file.imports += [_read_import(line) for line in node.named_children() if line.kind() == "import_header"]
        elif kind == "package_header":
            file.package = _dotted(by_kind(node)["identifier"])
        elif kind == "file_annotation":
            file.annotations += lowering.annotations(tuple(named(node)))
        elif kind == "class_declaration":  # the one that `respell` put around the rest
            _read_members(lowering, by_kind(node)["class_body"], file)


def _dotted(node: SgNode) -> str:
    return "".join(node.text().replace("`", "").split())


def _read_import(node: SgNode) -> t.Import:
    keyword, _, name = node.text().strip().partition(" ")
    if keyword == "import" and name.replace(".", "").isidentifier():  # as nearly all are
        return t.Import(name, name.rpartition(".")[2], node)
    first, *rest = named(node)
    name = _dotted(first)
    return t.Import(name, _dotted(rest[0]).removeprefix("as") if rest else name.rpartition(".")[2], node)


def _annotation_name(node: SgNode) -> str:
    return node.text().partition("(")[0].partition("<")[0].rpartition(".")[2].strip()


def read_modifiers(node: SgNode | None) -> Modifiers:
    if node is None:
        return Modifiers()
    keywords, nodes = [], list[SgNode]()
    for child in named(node):
        if child.kind() == "annotation":
            nodes += [part for part in named(child) if part.kind() != "use_site_target"]
        else:
            keywords.append(child.text())
    return Modifiers(words(*keywords), tuple([Annotation(_annotation_name(each)) for each in nodes]), tuple(nodes))


def _define(
    lowering: KotlinLowering,
    node: SgNode,
    name: SgNode | None,
    member: Member,
    modifiers: Modifiers,
    lower: Callable[[], t.Node] | None,
    end: SgNode | None = None,
) -> t.Definition:
    if modifiers.words or modifiers.annotations:
        member = member._replace(modifiers=member.modifiers | modifiers.words, annotations=modifiers.annotations)
    return t.Definition(node, name or node, member, lower, partial(lowering.annotations, modifiers.nodes), end)


def _read_members(lowering: KotlinLowering, body: SgNode, owner: t.ClassTree | t.FileTree) -> None:
    nodes = named(body)
    lowering.depth += 1
    for position, node in enumerate(nodes):
        try:
            if lowering.depth > MAX_DEPTH:
                raise ValueError
            _read_member(lowering, node, nodes[position + 1 : position + 3], owner)
        except LookupError, ValueError:
            lowering.give_up(node)
    lowering.depth -= 1


def _read_member(lowering: KotlinLowering, node: SgNode, later: list[SgNode], owner: t.ClassTree | t.FileTree) -> None:
    kind = node.kind()
    if kind in ("function_declaration", "secondary_constructor"):
        owner.definitions.append(lowering.recall(node, "", partial(read_function, lowering, node)))
    elif kind == "property_declaration":
        if "set(" in node.text() or (later and later[0].kind() in ("getter", "setter")):
            owner.definitions += _read_property(lowering, node, later)
        else:
            owner.definitions.append(lowering.recall(node, "", lambda: _read_property(lowering, node, [])[0]))
    elif kind in _CLASSES:
        owner.classes.append(read_class(lowering, node))
    elif kind == "anonymous_initializer":
        lower = partial(lowering.block, node, by_kind(node).get("statements"))
        owner.definitions.append(t.Definition(node, node, Member("", t.INITIALISER, _UNIT, ()), lower))
    elif kind == "enum_entry" and isinstance(owner, t.ClassTree):
        name, own = by_kind(node)["simple_identifier"], Type(owner.symbol.name, (), False)
        member = Member("", identifier(name), own, None, words("static", "final", "entry"))
        owner.definitions.append(t.Definition(node, name, member, partial(_enum_entry, lowering, node, own)))
    elif kind == "type_alias" and isinstance(owner, t.FileTree):
        parts = by_kind(node)
        owner.aliases[identifier(parts["type_identifier"])] = type_among(parts) or t.UNKNOWN
    elif kind == "ERROR":
        _read_members(lowering, node, owner)


def _enum_entry(lowering: KotlinLowering, node: SgNode, own: Type) -> t.Node:
    parts, tree = by_kind(node), None
    if body := parts.get("class_body"):
        _read_members(lowering, body, tree := t.ClassTree(node, node, Class("", "class", (own,))))
    return t.New(node, own, *lowering.arguments(parts.get("value_arguments")), tree)


def _read_parameters(listed: SgNode | None) -> tuple[tuple[Parameter, ...], list[Default]]:
    found: list[Parameter] = []
    defaults, variadic = [], False
    for node in named(listed) if listed else ():
        if (kind := node.kind()) == "parameter_modifiers":
            variadic = "vararg" in node.text().split()
        elif kind == "parameter":
            variable = read_variable(node)
            found.append(Parameter(variable.name, variable.type or t.UNKNOWN, False, variadic))
            variadic = False
        else:
            found[-1] = found[-1]._replace(optional=True)
            defaults.append((found[-1].name, node))
    return tuple(found), defaults


def _defaults(lowering: KotlinLowering, defaults: list[Default]) -> list[t.Node]:
    """A default value runs only when the caller gives none."""
    branches = {name: t.Branch(t.Unknown(value), lowering.lower(value)) for name, value in defaults}
    return [t.Choice(branch.body.at, "default", (branch,), parameter=name) for name, branch in branches.items()]


def read_function(lowering: KotlinLowering, node: SgNode) -> t.Definition:
    parts = by_kind(node)
    name, body, modifiers = (
        parts.get("simple_identifier"),
        parts.get("function_body"),
        read_modifiers(parts.get("modifiers")),
    )
    parameters, defaults = _read_parameters(parts.get("function_value_parameters"))
    is_constructor = node.kind() == "secondary_constructor"
    is_expression = bool(body and (first := body.child(0)) and first.kind() == "=")

    def lower() -> t.Node:
        before = _defaults(lowering, defaults)
        if delegation := parts.get("constructor_delegation_call"):
            own = t.This(delegation, is_super=delegation.text().startswith("super"))
            before.append(t.Call(delegation, own, t.CONSTRUCTOR, *lowering.arguments(named(delegation)[-1])))
        rest = lowering.lower(body) if body else lowering.block(node, parts.get("statements"))
        return t.Block(node, (*before, t.Jump(rest.at, "return", rest) if is_expression else rest)) if before else rest

    member = Member(
        "",
        t.CONSTRUCTOR if is_constructor else identifier(name) if name else "",
        type_among(parts) or (None if is_expression or is_constructor else _UNIT),
        parameters,
        words() if body or is_constructor else words("abstract"),
        read_type_parameters(parts.get("type_parameters")),
        read_type(parts["receiver_type"]) if "receiver_type" in parts else None,
        throws=_thrown(modifiers) if modifiers.nodes else (),
    )
    return _define(lowering, node, name, member, modifiers, lower if body or is_constructor else None)


def _thrown(modifiers: Modifiers) -> tuple[str, ...]:
    marks = [node for node, each in zip(modifiers.nodes, modifiers.annotations, strict=True) if each.name == "Throws"]
    listed = [each for mark in marks if (given := by_kind(mark).get("value_arguments")) for each in named(given)]
    return tuple(["".join(each.text().split()).removesuffix("::class") for each in listed if "=" not in each.text()])


def _read_property(lowering: KotlinLowering, node: SgNode, later: list[SgNode]) -> list[t.Definition]:
    parts, end = by_kind(node), None
    for accessor in later:
        if accessor.kind() not in ("getter", "setter"):
            break
        parts[accessor.kind()] = accessor
        end = accessor if accessor.kind() == "getter" else end
    variable = read_variable(name := parts["variable_declaration"])
    getter = by_kind(parts["getter"]).get("function_body") if "getter" in parts else None
    keywords = ["final"] if parts["binding_pattern_kind"].text() == "val" else []
    keywords += ["computed"] if getter else ["delegated"] if "property_delegate" in parts else []
    receiver = read_type(parts["receiver_type"]) if "receiver_type" in parts else None
    type_parameters = read_type_parameters(parts.get("type_parameters"))
    member = Member("", variable.name, variable.type, None, words(*keywords), type_parameters, receiver)

    def lower() -> t.Node:
        return lowering.lower(getter) if getter else lowering.initial_value(node) or t.Unknown(node)

    has_value = getter or "=" in parts or "property_delegate" in parts
    modifiers = read_modifiers(parts.get("modifiers"))
    for kind in ("getter", "setter"):  # a setter without a body is there for its marks, as in `@Inject set`
        if (inner := by_kind(parts[kind]) if kind in parts else {}) and (kind == "getter") == (
            "function_body" in inner
        ):
            marks = read_modifiers(inner.get("modifiers"))
            modifiers = Modifiers(
                modifiers.words, modifiers.annotations + marks.annotations, modifiers.nodes + marks.nodes
            )
    found = [_define(lowering, node, name, member, modifiers, lower if has_value else None, end)]
    if (setter := parts.get("setter")) and (body := (inner := by_kind(setter)).get("function_body")):
        value = Parameter(read_variable(inner["parameter_with_optional_type"]).name, variable.type or t.UNKNOWN)
        member = Member("", t.SETTER + variable.name, _UNIT, (value,), receiver=receiver)
        found.append(t.Definition(setter, setter, member, partial(lowering.lower, body)))
    return found


def read_class(lowering: KotlinLowering, node: SgNode, body: SgNode | None = None) -> t.ClassTree:
    parts, kind = by_kind(node), node.kind()
    modifiers, name = read_modifiers(parts.get("modifiers")), parts.get("type_identifier")
    specifiers = [named(part)[-1] for part in node.named_children() if part.kind() == "delegation_specifier"]
    specifiers.sort(key=lambda specifier: specifier.kind() != "constructor_invocation")
    supertypes = tuple(read_type(each if each.kind().endswith("type") else named(each)[0]) for each in specifiers)
    keywords = modifiers.words | words("companion") if kind == "companion_object" else modifiers.words
    if specifiers and specifiers[0].kind() == "constructor_invocation":
        keywords |= words("extends")
    said = [word for word in ("interface", "enum", "annotation") if word in parts or word in keywords]
    symbol = Class(
        identifier(name) if name else "Companion" if kind == "companion_object" else "",
        "object" if kind in _CLASSES[1:] else said[0] if said else "class",
        supertypes,
        read_type_parameters(parts.get("type_parameters")),
        keywords,
        modifiers.annotations,
    )
    tree = t.ClassTree(node, name or node, symbol, partial(lowering.annotations, modifiers.nodes))
    if "primary_constructor" in parts or any(not each.kind().endswith("type") for each in specifiers):
        _read_constructor(lowering, parts.get("primary_constructor"), specifiers, tree)
    if body := body or parts.get("class_body") or parts.get("enum_class_body"):
        _read_members(lowering, body, tree)
    return tree


def _read_constructor(lowering: KotlinLowering, node: SgNode | None, supers: list[SgNode], tree: t.ClassTree) -> None:
    parameters, defaults = [], []
    for parameter in node.named_children() if node else ():
        if parameter.kind() != "class_parameter":
            continue
        listed = children(parameter)
        if has_default := listed[-2].kind() == "=":
            *listed, _, default = listed
        parts = {part.kind(): part for part in listed}
        name, declared = parts["simple_identifier"], type_among(parts) or t.UNKNOWN
        modifiers = read_modifiers(parts.get("modifiers"))
        parameters.append(Parameter(identifier(name), declared, has_default, "vararg" in modifiers.words))
        defaults += [(identifier(name), default)] if has_default else []
        if keyword := parts.get("binding_pattern_kind"):
            keywords = words("final", "component") if keyword.text() == "val" else words("component")
            member = Member("", identifier(name), declared, None, keywords)
            tree.definitions.append(_define(lowering, parameter, name, member, modifiers, None))
    at = node or supers[0]

    def lower() -> t.Node:
        steps = _defaults(lowering, defaults)
        for specifier in supers:
            if specifier.kind() == "constructor_invocation":
                arguments = lowering.arguments(named(specifier)[-1])
                steps.append(t.Call(specifier, t.This(specifier, is_super=True), t.CONSTRUCTOR, *arguments))
            elif specifier.kind() == "explicit_delegation":
                steps.append(lowering.lower(named(specifier)[-1]))
        return t.Block(at, tuple(steps))

    member = Member("", t.CONSTRUCTOR, None, tuple(parameters), words("primary" if node else "implicit"))
    modifiers = read_modifiers(by_kind(node).get("modifiers") if node else None)
    tree.definitions.append(
        _define(lowering, at, tree.name_at, member, modifiers, lower, supers[-1] if supers else None)
    )
