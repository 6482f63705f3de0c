"""What class files and dex files share: access flags, descriptors and generic signatures."""

import re
from typing import Any, NamedTuple

from crashguard.facts.generate.api import CONSTRUCTOR, OBJECT, Entry, array_of, own_type
from crashguard.facts.generate.signature_files import KEPT_ANNOTATIONS
from crashguard.symbols import Annotation, Class, Constant, Member, Parameter, Type

_PUBLIC, _PROTECTED, _VARARGS, _SYNTHETIC = 0x1, 0x4, 0x80, 0x1000
_MODIFIERS = {_PROTECTED: "protected", 0x8: "static", 0x10: "final", 0x400: "abstract"}
_KINDS = {0x2000: "annotation", 0x200: "interface", 0x4000: "enum"}
_LETTERS = dict(zip("ZBCSIJFDV", "boolean byte char short int long float double void".split(), strict=True))
_NAME = re.compile(r"[^<;.:]*")

Annotations = dict[str, dict[str, Any]]  # by simple name


class Compiled(NamedTuple):
    """A class or member. A class's descriptor is those of its supertypes, joined."""

    name: str
    flags: int
    descriptor: str
    signature: str
    annotations: Annotations
    throws: tuple[str, ...] = ()
    value: Constant | None = None
    parameter_annotations: tuple[Annotations, ...] = ()
    members: tuple[Compiled, ...] = ()


def dotted(name: str) -> str:
    return name.replace("/", ".").replace("$", ".")


def is_visible(compiled: Compiled) -> bool:
    hidden = compiled.flags & _SYNTHETIC or re.search(r"\$[\da-z$]|-|<clinit>", compiled.name)
    return bool(compiled.flags & (_PUBLIC | _PROTECTED)) and not hidden


def entry_of(compiled: Compiled) -> Entry:
    reader = _Signature(compiled.signature or compiled.descriptor)
    variables, supertypes = reader.variables(), reader.types_until("")
    kind = next((kind for flag, kind in _KINDS.items() if compiled.flags & flag), "class")
    modifiers = _modifiers(compiled)
    if kind in ("interface", "annotation"):
        supertypes, modifiers = supertypes[1:], modifiers - {"abstract"}
    head = Class(dotted(compiled.name), kind, supertypes, variables, modifiers, _annotations(compiled))
    return Entry(
        head, [member_of(head, each) for each in compiled.members if is_visible(each) and "$" not in each.name]
    )


def member_of(head: Class, compiled: Compiled) -> Member:
    reader = _Signature(compiled.signature or compiled.descriptor)
    variables, parameters = reader.variables(), None
    if reader.take("("):
        kinds = reader.types_until(")")
        notes = [*[{}] * len(kinds), *compiled.parameter_annotations][-len(kinds) :] if kinds else []
        parameters = [Parameter("", _with_nullness(kind, note)) for kind, note in zip(kinds, notes, strict=True)]
        if compiled.flags & _VARARGS and parameters and parameters[-1].type.arguments:
            parameters[-1] = Parameter("", parameters[-1].type.arguments[0], variadic=True)
    result = own_type(head) if compiled.name == CONSTRUCTOR else _with_nullness(reader.type(), compiled.annotations)
    return Member(
        head.name,
        compiled.name,
        result,
        None if parameters is None else tuple(parameters),
        _modifiers(compiled),
        variables,
        value=bool(compiled.value) if result.name == "boolean" and compiled.value is not None else compiled.value,
        throws=tuple(map(dotted, compiled.throws)),
        annotations=_annotations(compiled),
    )


def _with_nullness(kind: Type, annotations: Annotations) -> Type:
    if "Nullable" in annotations:
        return kind._replace(nullable=True)
    return kind._replace(nullable=False) if annotations.keys() & {"NonNull", "NotNull"} else kind


def _modifiers(compiled: Compiled) -> frozenset[str]:
    flags = [name for flag, name in _MODIFIERS.items() if compiled.flags & flag]
    return frozenset([*flags, "deprecated"] if "Deprecated" in compiled.annotations else flags)


def _annotations(compiled: Compiled) -> tuple[Annotation, ...]:
    return tuple(
        Annotation(name, tuple(("" if key == "value" else key, value) for key, value in arguments.items()))
        for name, arguments in compiled.annotations.items()
        if name in KEPT_ANNOTATIONS
    )


class _Signature:
    def __init__(self, text: str) -> None:
        self.text, self.at = text, 0

    def take(self, letter: str) -> bool:
        found = self.text[self.at : self.at + 1] == letter
        self.at += found
        return found

    def name(self) -> str:
        name = _NAME.findall(self.text, self.at)[0]
        self.at += len(name)
        return dotted(name)

    def variables(self) -> tuple[Parameter, ...]:
        variables = []
        if self.take("<"):
            while not self.take(">"):
                name, bounds = self.name(), []
                while self.take(":"):
                    if self.text[self.at] != ":":
                        bounds.append(self.type())
                variables.append(Parameter(name, bounds[0]))
        return tuple(variables)

    def types_until(self, end: str) -> tuple[Type, ...]:
        types = []
        while not self.take(end):
            types.append(self.type())
        return tuple(types)

    def type(self) -> Type:
        letter = self.text[self.at]
        self.at += 1
        if letter in _LETTERS:
            return Type(_LETTERS[letter])
        if letter == "*":
            return OBJECT
        if letter in "+-[":
            return array_of(self.type()) if letter == "[" else self.type()
        names: list[str] = []
        arguments: tuple[Type, ...] = ()
        while not self.take(";"):
            self.take(".")
            names.append(self.name())
            arguments = self.types_until(">") if self.take("<") else ()
        return Type(".".join(names), arguments)
