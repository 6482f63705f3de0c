"""The flow of one file's functions, each worked out when it is first asked for."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from crashguard.code.flow.conditions import Conditions
from crashguard.code.flow.definitions import Function, Walker
from crashguard.code.flow.lookup import Lookup
from crashguard.code.flow.scope import Scope
from crashguard.code.flow.use import WRITE, Use
from crashguard.code.flow.value import Value
from crashguard.code.syntax import tree as t
from crashguard.symbols import Member

if TYPE_CHECKING:
    from crashguard.code.flow.analysis import Analysis


class FileFlow:
    def __init__(self, analysis: Analysis, path: str) -> None:
        self.analysis, self.program, self.path = analysis, analysis.program, path
        self.names = self.program.names(path)
        self.lookup, self.is_kotlin = Lookup(self.names), self.names.is_kotlin
        self.syntax = self.program.files.syntax(path)
        self.conditions = Conditions(analysis)
        self.functions: dict[int, Function] = {}  # those that have been worked out
        self._by_name: dict[int, dict[str, list[Use]]] = {}
        self._writes: dict[int, list[Use]] = {}
        self._callers: dict[int, list[Use]] = {}
        self._named: dict[str, list[Use]] = {}

    def function(self, index: int) -> Function:
        """By its place in the file's `all_definitions`."""
        if index not in self.functions:
            definition, member = self.syntax.all_definitions[index][1], self.program.member_at(self.names, index)
            self.functions[index] = self.walker(definition).run(member, definition)
        return self.functions[index]

    def walker(self, declared: t.Definition | t.ClassTree) -> Walker:
        return Walker(self, Scope("file", declared.at, None))

    def named_in(self, index: int, name: str) -> list[Use]:
        """The uses of this name in one function."""
        if (by_name := self._by_name.get(index)) is None:
            by_name = {}
            for use in self.function(index).uses:
                by_name.setdefault(use.name, []).append(use)
            self._by_name[index] = by_name
        return by_name.get(name, [])

    def writes(self, field: Member) -> list[Use]:
        """The assignments to one of the file's own fields. Functions that only read it are not worked out."""
        if field.key not in self._writes:
            uses = (use for i in self.syntax.words.assigning(field.name) for use in self.named_in(i, field.name))
            self._writes[field.key] = [use for use in uses if use.kind == WRITE and use.member is field]
        return self._writes[field.key]

    def uses_named(self, name: str) -> list[Use]:
        """All over the file, in the functions whose text has the word: so not Kotlin's `a.b` for `getB`."""
        if name not in self._named:
            self._named[name] = [use for index in self.syntax.words.naming(name) for use in self.named_in(index, name)]
        return self._named[name]

    def callers(self, member: Member) -> list[Use]:
        """The uses of one of the file's own members."""
        if not member.key or member.key not in self._callers:
            self._callers[member.key] = list(self.each_caller(member))
        return self._callers[member.key]

    def each_caller(self, member: Member) -> Iterator[Use]:
        """For a question that the first one may settle: the functions of the others are then not worked out."""
        word = member.owner.rpartition(".")[2] if member.name == t.CONSTRUCTOR else member.name
        for index in self.syntax.words.naming(word):
            for use in self.named_in(index, member.name):
                if use.member and use.member.key == member.key:
                    yield use

    def annotations(
        self, owner: str, declared: t.Definition | t.ClassTree, name: str
    ) -> Iterator[tuple[t.Call, Value]]:
        """Those of this name on a class or member. The operands of each value are its arguments."""
        for annotation in declared.annotations:
            if annotation.name == name:
                walker = self.walker(declared)
                walker.enter(owner)
                yield annotation, walker.annotation(annotation)
