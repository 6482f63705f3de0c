"""What lowering a tree takes in either language."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from typing import Any, ClassVar, NamedTuple

from ast_grep_py import SgNode

from crashguard.code.syntax.tree import Assign, Definition, FileTree, Literal, Name, Node, Select, Unknown, lines_of
from crashguard.symbols import Annotation, Member

MAX_DEPTH = 400
COMMENTS = frozenset(["line_comment", "block_comment", "multiline_comment"])
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "s": " ", "0": "\0"}


_MEMBERS_KEPT = 50_000
_members: dict[int, Member] = {}


class Recalled(Definition):
    def __init__(self, at: SgNode, member: Member, read: Callable[[], Definition]) -> None:
        self.at, self.member, self.end, self._read = at, member, None, read

    def __getattr__(self, name: str) -> Any:
        """What lowers its body and its annotations is only worked out if either is asked for."""
        if name not in ("name_at", "_lower", "_annotate"):
            raise AttributeError(name)
        vars(self).update(vars(self._read()))
        return vars(self)[name]


class Modifiers(NamedTuple):
    words: frozenset[str] = frozenset()
    annotations: tuple[Annotation, ...] = ()  # by name alone
    nodes: tuple[SgNode, ...] = ()  # of the annotations


class Lowering:
    """A subclass has a method `_KIND` for each kind of the grammar's nodes that it knows."""

    _handlers: ClassVar[dict[str, Callable[[Any, SgNode], Node]]]

    def __init_subclass__(cls) -> None:
        cls._handlers = {name[1:]: getattr(cls, name) for name in dir(cls) if name[0] == "_" and name[1] != "_"}

    def __init__(self, file: FileTree) -> None:
        self.unread, self.too_deep, self.depth = file.unread, file.too_deep, 0  # not the file, which would be a cycle
        self.assigned: list[str] = []

    def lower(self, node: SgNode) -> Node:
        handler = self._handlers.get(node.kind())
        if handler is None:
            return Unknown(node)
        if self.depth > MAX_DEPTH:
            return self.give_up(node)
        self.depth += 1
        try:
            return handler(self, node)
        except LookupError, ValueError:  # the parser's recovery leaves nodes that lack a part
            return self.give_up(node)
        finally:
            self.depth -= 1

    def lower_all(self, nodes: Iterable[SgNode]) -> tuple[Node, ...]:
        return tuple([self.lower(node) for node in nodes])

    def recall(self, node: SgNode, context: str, read: Callable[[], Definition]) -> Definition:
        """Most members are the same from one version of a file to the next, and need not be read again."""
        key = hash((type(self), context, node.text()))
        if member := _members.get(key):
            return Recalled(node, member, read)
        if len(_members) >= _MEMBERS_KEPT:
            _members.clear()
        definition = read()
        _members[key] = definition.member
        return definition

    def give_up(self, node: SgNode) -> Node:
        self.unread.append(lines := lines_of(node))
        self.too_deep.extend([lines] if self.depth > MAX_DEPTH else [])
        return Unknown(node)

    def assign(self, at: SgNode, target: Node, value: Node, operator: str, is_postfix: bool = False) -> Node:
        if isinstance(target, Name | Select):
            self.assigned.append(target.name)
        return Assign(at, target, value, operator, is_postfix)

    def assigned_since(self, mark: int) -> frozenset[str]:
        return frozenset(self.assigned[mark:])


def named(node: SgNode) -> list[SgNode]:
    return [child for child in node.named_children() if child.kind() not in COMMENTS]


def children(node: SgNode) -> list[SgNode]:
    return [child for child in node.children() if child.kind() not in COMMENTS]


def by_kind(node: SgNode) -> dict[str, SgNode]:
    """The last child of each kind."""
    return {child.kind(): child for child in node.children()}


@cache
def words(*names: str) -> frozenset[str]:
    return frozenset(names)


def unescape(text: str) -> str:
    def meaning(escape: re.Match[str]) -> str:
        return chr(int(escape[1], 16)) if escape[1] else _ESCAPES.get(escape[2], escape[2])

    return re.sub(r"\\(?:u+([0-9a-fA-F]{4})|(.))", meaning, text) if "\\" in text else text


def number(node: SgNode) -> Node:
    text = node.text().lower().replace("_", "")
    with suppress(ValueError):
        return Literal(node, int(text.rstrip("lu")[:40], 0), "long" if text[-1] == "l" else "int")
    with suppress(ValueError):
        if text.isdigit():
            return Literal(node, int(text[:40], 8), "int")
        return Literal(node, float(text.rstrip("fd")), "float" if text[-1] == "f" else "double")
    return Unknown(node)
