"""Files, classes and methods, as the reader leaves them."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Body = Literal["none", "empty", "throws", "block", "expression"]


class Declaration(NamedTuple):
    kind: str  # class, interface, enum, annotation, anonymous, file, method or constructor
    name: str
    modifiers: frozenset[str] = frozenset()  # in Java's words, implicit ones included
    supertypes: int = 0
    parameters: int = 0
    body: Body = "none"


class Field(NamedTuple):
    name: str
    modifiers: frozenset[str]
    line: int


class Mention(NamedTuple):
    name: str  # qualified; it may go on to a member
    library: str  # the class that it counts as unless it is the app's, if any


class Call(NamedTuple):
    name: str
    arguments: int
    holder: str  # the class on which a library's static method is called
    signature: str = ""  # of one of the app's


class Smell(NamedTuple):
    kind: str
    path: str
    line: int
    subject: str  # the class, method or package
    amount: int = 1  # in the kind's own unit; more is worse


@dataclass(slots=True, eq=False)
class File:
    path: str
    language: str
    lines: int = 0  # of code
    package: str = ""
    import_lines: dict[str, int] = field(default_factory=dict)  # by qualified name
    declares: dict[str, Unit] = field(default_factory=dict)  # by qualified name or signature
    units: list[Unit] = field(default_factory=list)  # outer ones first
    smells: list[Smell] = field(default_factory=list)  # those that the text alone shows


@dataclass(slots=True, eq=False)
class Unit:
    """A class or a method. It holds its own code only, without that of the units within it."""

    declared: Declaration
    file: File
    parent: Unit | None
    line: int
    members: list[Unit] = field(default_factory=list)
    fields: list[Field] = field(default_factory=list)
    supertypes: tuple[str, ...] = ()
    calls: dict[Call, int] = field(default_factory=dict)  # the first line of each
    mentions: dict[Mention, int] = field(default_factory=dict)  # likewise
    annotations: tuple[str, ...] = ()  # as written
    tested_types: tuple[str, ...] = ()
    free_names: set[str] = field(
        default_factory=set
    )  # those it uses and does not declare, its class's fields among them
    counts: Counter[str] = field(default_factory=Counter)
    readability: float = 0.0

    @property
    def is_class(self) -> bool:
        return self.declared.kind not in ("method", "constructor")

    @property
    def is_top_class(self) -> bool:
        """What the paper calls a normal class. Kotlin compiles a file's own functions and properties into one."""
        return self.parent is None and self.declared.kind in ("class", "file")

    @property
    def owner(self) -> Unit:
        return self if self.is_class or self.parent is None else self.parent

    @property
    def methods(self) -> list[Unit]:
        """With constructors."""
        return [member for member in self.members if not member.is_class]

    @property
    def title(self) -> str:
        return ".".join(filter(None, (self.parent.title if self.parent else "", self.declared.name)))

    def smell(self, kind: str, amount: int = 1, line: int = 0) -> Smell:
        return Smell(kind, self.file.path, line or self.line, self.title, amount)
