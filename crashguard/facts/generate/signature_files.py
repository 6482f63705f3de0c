"""Read Android's api/current.txt: exact signatures, nullability, exceptions and annotations."""

import re

from crashguard.facts.generate.api import (
    CONSTRUCTOR,
    OBJECT,
    Api,
    Entry,
    array_of,
    own_type,
    retyped,
    split_outside_brackets,
)
from crashguard.facts.generate.typings import constant
from crashguard.symbols import Annotation, Class, Member, Parameter, Type

KEPT_ANNOTATIONS = frozenset(
    "RequiresPermission CallSuper MainThread UiThread WorkerThread AnyThread ChecksSdkIntAtLeast RequiresApi".split()
)
_KEPT_MODIFIERS = frozenset(["static", "abstract", "final", "protected"])
_MODIFIERS = _KEPT_MODIFIERS | {"public", "default", "synchronized", "transient", "volatile", "native"}
_KINDS = {"class": "class", "interface": "interface", "enum": "enum", "#interface": "annotation"}
_ANNOTATION = re.compile(r'@(?:\w+\.)*(\w+)(?:\(((?:"[^"]*"|[^()"]|\([^()]*\))*)\))? ')
_NULLNESS = {"Nullable": "#null ", "NonNull": "#nonnull "}
_PERMISSION = "android.Manifest.permission."


def read_signatures(text: str) -> Api:
    api: Api = {}
    for line in text.splitlines():
        word, _, rest = line.strip().partition(" ")
        if word == "package":
            package = rest.split()[-2]
        elif word in ("ctor", "method", "field", "enum_constant"):
            entry = api[next(reversed(api))]
            entry.members.append(_member(entry.head, word, rest))
        elif line.endswith("{"):
            head = _class(package, line.replace("@interface", "#interface").strip(" {"))
            api[head.name] = Entry(head, [])
    return api


def _words(text: str) -> tuple[list[str], frozenset[str], tuple[Annotation, ...]]:
    """What is left after the modifiers and annotations, and those."""
    found = _ANNOTATION.findall(text.partition("public ")[0] if "public " in text else text.partition("protected ")[0])
    words = split_outside_brackets(_ANNOTATION.sub(lambda match: _NULLNESS.get(match[1], ""), text), " ")
    modifiers = {word for word in words if word in _KEPT_MODIFIERS or word == "default"}
    modifiers |= {"deprecated" for name, _ in found if name == "Deprecated"}
    annotations = tuple(_annotation(name, arguments) for name, arguments in found if name in KEPT_ANNOTATIONS)
    return [word for word in words if word not in _MODIFIERS], frozenset(modifiers), annotations


def _annotation(name: str, text: str) -> Annotation:
    arguments: list[tuple[str, object]] = []
    for argument in split_outside_brackets(text):
        key, _, value = argument.rpartition("=")
        values = tuple(
            each.strip('"').replace(_PERMISSION, "android.permission.") for each in re.findall(r"[^{}, ]+", value)
        )
        one = {"true": True, "false": False}.get(values[0], values[0])
        arguments.append(("" if key == "value" else key, values if value.startswith("{") else one))
    return Annotation(name, tuple(arguments))


def _class(package: str, text: str) -> Class:
    (word, declared, *parents), modifiers, annotations = _words(text)
    name, bracket, variables = declared.partition("<")
    name, kind = f"{package}.{name}", _KINDS[word]
    supertypes = [_type(each.rstrip(",")) for each in parents if each not in ("extends", "implements")]
    if kind == "enum":
        supertypes.insert(0, Type("java.lang.Enum", (Type(name),)))
    elif kind == "class" and "extends" not in parents and name != OBJECT.name:
        supertypes.insert(0, OBJECT)
    return Class(name, kind, tuple(supertypes), _variables(bracket + variables), modifiers, annotations)


def _member(head: Class, word: str, text: str) -> Member:
    words, modifiers, annotations = _words(re.split(r" = |;$|; //|(?<=\)) default ", text)[0])
    marks = "".join(f"{each} " for each in words if each.startswith("#"))
    words = [each for each in words if not each.startswith("#")]
    if word in ("field", "enum_constant"):
        literal = re.search(r' = ("[^\\]*"|[-\w.]+?)[Lf]?;', text)
        value = constant(literal[1]) if literal else None
        return Member(
            head.name, words[1], _type(marks + words[0]), None, modifiers, value=value, annotations=annotations
        )
    variables = _variables(words.pop(0)) if words[0].startswith("<") else ()
    result = own_type(head) if word == "ctor" else _type(marks + words.pop(0))
    name, _, parameters = words[0][:-1].partition("(")
    if head.kind in ("interface", "annotation") and not modifiers & {"default", "static"}:
        modifiers |= {"abstract"}
    return Member(
        head.name,
        CONSTRUCTOR if word == "ctor" else name,
        result,
        tuple(
            Parameter("", _type(each.removesuffix("...")), variadic=each.endswith("..."))
            for each in split_outside_brackets(parameters)
        ),
        modifiers - {"default"},
        variables,
        throws=tuple(_type(each.rstrip(",")).name for each in words[2:]),
        annotations=annotations,
    )


def _variables(text: str) -> tuple[Parameter, ...]:
    pairs = (each.partition(" extends ") for each in split_outside_brackets(text[1:-1]))
    return tuple(
        Parameter(name, _type(split_outside_brackets(bounds, "&")[0]) if bounds else OBJECT)
        for name, _, bounds in pairs
    )


def _type(text: str) -> Type:
    if text.startswith("#"):
        mark, _, rest = text.partition(" ")
        return _type(rest)._replace(nullable=mark == "#null")
    if text.startswith("?"):
        return OBJECT if text == "?" else _type(text.split(" ", 2)[2])
    if text.endswith("[]"):
        return array_of(_type(text[:-2]))
    if inner := re.fullmatch(r"([\w.]+)<.*>(\.[\w.]+)", text):
        return Type(inner[1] + inner[2])
    name, _, arguments = text.partition("<")
    return Type(name, tuple(map(_type, split_outside_brackets(arguments[:-1]))))


def with_java_lang(api: Api, known: frozenset[str]) -> Api:
    """The files leave out `java.lang.`, so that only a list of classes tells `String` from a type variable."""

    def full(kind: Type) -> Type:
        name = f"java.lang.{kind.name}"
        return kind._replace(name=name) if name in known else kind

    return {name: retyped(entry, full) for name, entry in api.items()}
