"""The resources and classes that a file names, by its tree. A search for words only chooses the files to look at."""

import re
from collections.abc import Iterable, Iterator

from crashguard.code.syntax import tree as t
from crashguard.findings.context import Context
from crashguard.project.layout import CODE_SUFFIXES
from crashguard.source.file import Source

_IN_XML = r"@([a-z]+)/([\w.]+)"
_ID_CLASSES = ("R", "R2")  # the second is Butter Knife's copy


def of_kind(source: Source, kind: str) -> list[str]:
    """The names of the layouts, say, that Java or Kotlin names."""
    found = _resources(source.syntax, _holding(source.syntax, kind))
    return sorted({name.partition("/")[2] for name, _ in found if name.startswith(f"{kind}/")})


def among(sources: Iterable[Source], resources: set[str]) -> set[str]:
    """Those of the resources that one of the files names."""
    found, words = set(), {resource.partition("/")[2] for resource in resources}
    for source in sources if resources else ():
        if not source.is_code:
            found |= _in_xml(source.bare_text)
        elif held := words.intersection(re.findall(r"\.\s*(\w+)", source.text)):
            found.update(name for name, _ in _resources(source.syntax, _holding(source.syntax, *held)))
    return found & resources


def on_lines(source: Source, lines: list[int]) -> set[str]:
    if not source.is_code or not lines:
        return _in_xml("\n".join([source.bare_lines[line] for line in lines]))
    syntax, chosen = source.syntax, set(lines)
    likely = [each for each in _holding(syntax, *_ID_CLASSES) if not chosen.isdisjoint(each.lines)]
    return {name for name, node in _resources(syntax, likely) if t.line_of(node.at) in chosen}


def names_class(source: Source, simple: str) -> bool:
    """In an import or an expression."""
    is_imported = simple in source.text and any(simple in each.name.split(".") for each in source.syntax.imports)
    return is_imported or in_expression(source, simple)


def in_expression(source: Source, name: str) -> bool:
    """Where a part of the file does not parse, it may be there."""
    nodes = _nodes(source.syntax, _holding(source.syntax, name)) if name in source.text else ()
    if any(name == _last_name(node) for node in nodes):
        return True
    return name in source.text and any(
        name in words for span in source.syntax.unread for words in source.tokens[span.start : span.stop]
    )


def _last_name(node: t.Node) -> str:
    if isinstance(node, t.New):
        return node.type.name.rpartition(".")[2]
    return node.name if isinstance(node, t.Name | t.Select | t.Call | t.Reference) else ""


def spells_class(source: Source, simple: str) -> bool:
    """In XML, or in a string of the code, as one does to reach a class that the compiler cannot see."""
    if not source.is_code:
        return re.search(rf'[.$]{re.escape(simple)}["<]', source.bare_text) is not None
    texts = (
        node.value for node in _nodes(source.syntax, _holding(source.syntax, simple)) if isinstance(node, t.Literal)
    )
    return any(isinstance(text, str) and text.endswith((f".{simple}", f"${simple}")) for text in texts)


def is_used(context: Context, resource: str) -> bool:
    """A layout may also be reached through the binding class that the build makes of it."""
    kind, _, name = resource.partition("/")
    binding = ["".join(part[:1].upper() + part[1:] for part in name.split("_")) + "Binding"] if kind == "layout" else []
    paths = context.app.users([*spellings(resource), f"@{resource}", *binding], (*CODE_SUFFIXES, ".xml"))
    return any(
        among([source], {resource}) or any(names_class(source, each) for each in binding)
        for _, source in context.app.sources(paths)
    )


def used_among(context: Context, resources: set[str]) -> set[str]:
    return among(map(context.app.source, likely_users(context, resources, (*CODE_SUFFIXES, ".xml"))), resources)


def likely_users(context: Context, resources: Iterable[str], suffixes: tuple[str, ...] = CODE_SUFFIXES) -> list[str]:
    words = [word for resource in resources for word in spellings(resource)]
    return context.app.users([*words, *(f"@{each}" for each in resources if ".xml" in suffixes)], suffixes)


def spellings(resource: str) -> list[str]:
    """One of these is on a line of any code that names it, even if a formatter has broken the name at a dot."""
    kind, _, name = resource.partition("/")
    return [f"{kind}.{name}", f" .{name}", f"\t.{name}"]


def resource_at(qualified: list[str]) -> str:
    """What a name such as `x.R.string.title` stands for, if it is one of the app's resources."""
    is_id = len(qualified) > 2 and qualified[-3] in _ID_CLASSES and qualified[:-3] != ["android"]
    return "/".join(qualified[-2:]) if is_id else ""


def _in_xml(text: str) -> set[str]:
    return {f"{kind}/{name.replace('.', '_')}" for kind, name in re.findall(_IN_XML, text)}


def _holding(syntax: t.FileTree, *words: str) -> list[t.Definition]:
    """Those that have one of the words, or a name under which an import brings it in."""
    aliases = (each.alias for each in syntax.imports if not set(each.name.split(".")).isdisjoint(words))
    indices = {index for each in (*words, *aliases) for index in syntax.words.naming(each)}
    return [syntax.all_definitions[index][1] for index in sorted(indices)]


def _nodes(syntax: t.FileTree, definitions: list[t.Definition]) -> Iterator[t.Node]:
    marks = [mark for each in (*syntax.all_classes.values(), *definitions) for mark in each.annotations]
    return (node for top in (*marks, *(each.body for each in definitions)) for node in t.walk(top))


def _resources(syntax: t.FileTree, definitions: list[t.Definition]) -> Iterator[tuple[str, t.Node]]:
    imported = {each.alias: each.name.split(".") for each in syntax.imports}
    for node in _nodes(syntax, definitions):
        if (parts := _written(node)) and (name := resource_at([*imported.get(parts[0], parts[:1]), *parts[1:]])):
            yield name, node


def _written(node: t.Node) -> list[str]:
    """The parts of a dotted name; none for any other expression."""
    parts = []
    while isinstance(node, t.Select):
        parts.append(node.name)
        node = node.receiver
    return [node.name, *reversed(parts)] if isinstance(node, t.Name) else []
