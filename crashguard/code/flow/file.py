"""The flow of one file's functions, each worked out when it is first asked for."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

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
        self._functions: dict[int, Function] = {}
        self._writes: dict[int, list[Use]] = {}
        self._named: dict[str, list[Use]] = {}

    def function(self, index: int) -> Function:
        """By its place in the file's `all_definitions`."""
        if index not in self._functions:
            definition, member = self.syntax.all_definitions[index][1], self.program.member_at(self.names, index)
            self._functions[index] = self.walker(definition).run(member, definition)
        return self._functions[index]

    def walker(self, declared: t.Definition | t.ClassTree) -> Walker:
        return Walker(self, Scope("file", declared.at, None))

    @cached_property
    def _texts(self) -> list[str]:
        return [
            definition.at.text() + (definition.end.text() if definition.end else "")
            for _, definition in self.syntax.all_definitions
        ]

    def writes(self, field: Member) -> list[Use]:
        """The assignments to one of the file's own fields. Functions that only read it are not worked out."""
        if field.key not in self._writes:
            may_assign = re.compile(rf"{re.escape(field.name)}`?\s*=(?!=)").search
            uses = (use for i, text in enumerate(self._texts) if may_assign(text) for use in self.function(i).uses)
            self._writes[field.key] = [use for use in uses if use.kind == WRITE and use.member is field]
        return self._writes[field.key]

    def uses_named(self, name: str) -> list[Use]:
        """All over the file, in the functions whose text has the name: so not Kotlin's `a.b` for `getB`."""
        if name not in self._named:
            indices = [index for index, text in enumerate(self._texts) if name in text]
            self._named[name] = [use for index in indices for use in self.function(index).uses if use.name == name]
        return self._named[name]

    def callers(self, member: Member) -> list[Use]:
        """The uses of one of the file's own members."""
        name = member.owner.rpartition(".")[2] if member.name == t.CONSTRUCTOR else member.name
        indices = (index for index, text in enumerate(self._texts) if name in text)
        uses = self.uses_named(name) if name == member.name else [u for i in indices for u in self.function(i).uses]
        return [use for use in uses if use.member and use.member.key == member.key]

    def annotations(
        self, owner: str, declared: t.Definition | t.ClassTree, name: str
    ) -> Iterator[tuple[t.Call, Value]]:
        """Those of this name on a class or member. The operands of each value are its arguments."""
        for annotation in declared.annotations:
            if annotation.name == name:
                walker = self.walker(declared)
                walker.enter(owner)
                yield annotation, walker.annotation(annotation)
