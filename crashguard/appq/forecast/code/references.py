"""The classes, methods and fields that a file's code refers to, by their qualified names."""

from collections.abc import Iterable
from sys import intern
from typing import TYPE_CHECKING

from crashguard.appq.forecast.code.units import Call, Mention, Unit
from crashguard.code.flow.file import FileFlow
from crashguard.code.flow.value import CLASS
from crashguard.code.syntax import tree as t
from crashguard.symbols import Member, Type

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_STANDARD = ("java.", "javax.", "kotlin.")


def signature(member: Member) -> str:
    types = (member.receiver or t.UNKNOWN, *(parameter.type for parameter in member.parameters or ()))
    return intern(f"{member.owner}#{member.name} {' '.join([each.name for each in types])}")


class References:
    """What the flow found at a node is kept under the node's `at`."""

    def __init__(self, flow: FileFlow) -> None:
        self._names = flow.names
        functions = [flow.function(index) for index in range(len(flow.syntax.all_definitions))]
        self._uses = {id(use.at): use for function in functions for use in function.uses}
        scopes = [scope for function in functions for scope in function.scopes]
        self._classes = {id(scope.at): scope.owner for scope in scopes if scope.kind in ("class", "object")}
        self._members = {id(scope.at): scope.member for scope in scopes if scope.kind == "function"}
        self._mentions: dict[tuple[str, str], Mention | None] = {}
        self._qualifiers: set[int] = set()  # the nodes of `a.B` in `a.B.C`, which is a use of `C` alone

    def local_name(self, tree: t.ClassTree) -> str:
        """Of a class within a function."""
        return self._classes.get(id(tree.at), "")

    def signature_of(self, definition: t.Definition) -> str:
        return signature(member) if (member := self._members.get(id(definition.at))) else ""

    def qualified(self, written: Type, owner: str) -> str:
        return self._names.find_class(written.name, owner) or ""

    def note(self, node: t.Node, unit: Unit, owner: str) -> None:
        """`owner` is the class around the node."""
        match node:
            case t.Name(at, name):
                if name[:1].isupper() and id(node) not in self._qualifiers:
                    self._mention(name, at, unit, owner)
                if id(at) in self._uses:
                    unit.free_names.add(intern(name))
            case t.Call():
                self._call(node, unit, owner)
            case t.Select(_, t.This(), name):
                unit.free_names.add(intern(name))
            case t.Select(_, _, name) if name[:1].isupper():
                self._mention_dotted(node, unit, owner)
            case t.Local(at, variable) | t.Loop(at, variable=t.Variable() as variable):
                self.note_types([variable.type], at, unit, owner)
            case t.New(at, created):
                self.note_types([created], at, unit, owner)
            case t.Cast(at, operator, _, target):
                self.note_types([target], at, unit, owner)
                if operator == "is":
                    unit.tested_types += (self.qualified(target, owner),)
            case t.Lambda(at, parameters):
                self.note_types([parameter.type for parameter in parameters or ()], at, unit, owner)
            case t.Try(catches=catches):
                for catch in catches:
                    self.note_types(catch.types, catch.at, unit, owner)

    def note_types(self, types: Iterable[Type | None], at: SgNode, unit: Unit, owner: str) -> None:
        for written in filter(None, types):
            self._mention(written.name, at, unit, owner)
            self.note_types(written.arguments, at, unit, owner)

    def _mention_dotted(self, node: t.Select | t.Call, unit: Unit, owner: str) -> None:
        if id(node) in self._qualifiers:
            return
        parts: list[t.Select | t.Name] = []
        before = node.receiver
        while isinstance(before, t.Select | t.Name):
            parts.append(before)
            before = before.receiver if isinstance(before, t.Select) else None
        if before is None:
            self._qualifiers.update(map(id, parts))
            self._mention(".".join([part.name for part in (*reversed(parts), node)]), node.at, unit, owner)

    def _mention(self, written: str, at: SgNode, unit: Unit, owner: str) -> None:
        if (written, owner) not in self._mentions:
            self._mentions[written, owner] = self._resolve(written, at, owner)
        if (mention := self._mentions[written, owner]) and mention not in unit.mentions:
            unit.mentions[mention] = t.line_of(at) + 1

    def _resolve(self, written: str, at: SgNode, owner: str) -> Mention | None:
        if written.islower() or not written:
            return None
        names, head = self._names, written.partition(".")[0]
        may_be_library = head[:1].isupper() and not head.isupper()
        if found := names.find_class(written, owner):
            if "." not in found and not names.program.home_of(found):
                return None  # one of Kotlin's names for a primitive
            library = names.find_class(head, owner) if may_be_library else None
            return None if found.startswith(_STANDARD) else Mention(intern(found), intern(library or ""))
        if (use := self._uses.get(id(at))) and use.member:
            is_top_level = use.member.key and not use.receiver
            return Mention(intern(f"{use.member.owner}.{use.member.name}"), "") if is_top_level else None
        return Mention("", head) if may_be_library and not names.knows_all_imports() else None

    def _call(self, node: t.Call, unit: Unit, owner: str) -> None:
        """Only what is written with brackets or a lambda counts as a call."""
        self.note_types(node.type_arguments, node.at, unit, owner)
        is_capital = node.name[:1].isupper()
        if is_capital:
            self._mention_dotted(node, unit, owner)
        use = self._uses.get(id(node.at))
        if use is None or node.form not in ("", "trailing") or use.name == t.CONSTRUCTOR:
            return
        holder = use.receiver.name if node.receiver and use.receiver and use.receiver.form == CLASS else ""
        if use.member and use.member.key:
            call = Call(intern(node.name), len(node.arguments), "", signature(use.member))
        elif is_capital:
            return
        else:
            call = Call(intern(node.name), len(node.arguments), intern(holder))
        if call not in unit.calls:
            unit.calls[call] = t.line_of(node.at) + 1
