"""The annotations of a function's parameters. Few rules ask, so they are read apart from the declaration."""

from crashguard.code.syntax.lowering import by_kind, named
from crashguard.code.syntax.tree import Call, Definition, FileTree


def parameter_annotations(file: FileTree, definition: Definition) -> list[list[Call]]:
    """For each of the member's parameters, in order."""
    found = _of_java(file, definition) if file.language == "java" else _of_kotlin(file, definition)
    return [found[place] if place < len(found) else [] for place in range(len(definition.member.parameters or ()))]


def _of_java(file: FileTree, definition: Definition) -> list[list[Call]]:
    from crashguard.code.syntax import java, java_declarations

    listed, lowering = definition.at.field("parameters"), java.Java(file)
    nodes = [node for node in named(listed) if node.kind() != "receiver_parameter"] if listed else []
    return [java_declarations.annotations_of(lowering, node) for node in nodes]


def _of_kotlin(file: FileTree, definition: Definition) -> list[list[Call]]:
    from crashguard.code.syntax import kotlin, kotlin_declarations

    lowering, found, modifiers = kotlin.Kotlin(file), [], None
    for node in named(by_kind(definition.at).get("function_value_parameters") or definition.at):
        if (kind := node.kind()) == "parameter_modifiers":
            modifiers = node
        elif kind in ("parameter", "class_parameter"):
            marks = kotlin_declarations.read_modifiers(modifiers or by_kind(node).get("modifiers"))
            found.append(lowering.annotations(marks.nodes))
            modifiers = None
    return found
