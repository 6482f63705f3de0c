"""The definitions that a change touches on one side of a file, read once for every feature that needs them."""

from functools import lru_cache
from typing import NamedTuple

from crashguard.code.syntax import tree as t
from crashguard.code.syntax.complexity import decisions
from crashguard.source.change import FileChange
from crashguard.symbols import Type


class Touched(NamedTuple):
    complexities: list[int]  # of each function
    functions: list[tuple[str, range]]  # with those of anonymous classes, by name and lines
    declared: dict[str, str]  # the simple name of each field's and variable's type, where the source spells it out


@lru_cache(maxsize=64)
def touched(file: FileChange, after: bool) -> Touched:
    source, found = file.after if after else file.before, Touched([], [], {})
    if not source.text or not source.is_code:
        return found
    for _, definition in source.syntax.all_definitions:
        if definition.member.parameters is None:
            _declare(found, definition.member.name, definition.member.type, None)
    for _, _, definition in source.syntax.touched_by([hunk.new if after else hunk.old for hunk in file.hunks]):
        paths = 1
        _enter(found, definition)
        for node in t.walk(definition.body):
            paths += decisions(node)
            if type(node) is t.Local:
                _declare(found, node.variable.name, node.variable.type, node.value)
            elif type(node) is t.New and node.body:
                for inner in node.body.definitions:
                    _enter(found, inner)
        member = definition.member
        is_function = member.parameters is not None or "computed" in member.modifiers
        if is_function and member.modifiers.isdisjoint(("primary", "implicit")):
            found.complexities.append(paths)
    return found


def _enter(found: Touched, definition: t.Definition) -> None:
    found.functions.append((definition.member.name, definition.lines))
    for parameter in definition.member.parameters or ():
        _declare(found, parameter.name, parameter.type, None)


def _declare(found: Touched, name: str, written: Type | None, value: t.Node | None) -> None:
    if written:
        found.declared[name] = written.name.rpartition(".")[2]
    elif type(value) is t.Call and value.name[:1].isupper():
        found.declared[name] = value.name
