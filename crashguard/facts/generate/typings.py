"""Read NativeScript's TypeScript declarations: which members exist, their levels, constants and nullability.

Every number is an `int` here, and a char, String or CharSequence a String.
"""

import json
import re
from functools import cache

from crashguard.facts.generate.api import (
    CONSTRUCTOR,
    OBJECT,
    STRING,
    VOID,
    Api,
    Entry,
    array_of,
    own_type,
    split_outside_brackets,
)
from crashguard.symbols import Class, Constant, Member, Parameter, Type

_PLAIN = {"number": Type("int"), "string": STRING, "any": OBJECT, "void": VOID, "boolean": Type("boolean")}
_MODULE = re.compile(r"(?:declare|export) (?:module|namespace) (\S+) \{")
_CLASS = re.compile(r"export (abstract )?class ([\w$]+)(?:<(.*?)>)? +(?:extends (.*?))? *(?:implements (.*?))? *\{")
_MEMBER = re.compile(r"public (static )?(abstract )?([\w$]+)(?:<.*?>)?(?:\((.*)\))?(?:: (.*))?;")


def read_typings(text: str) -> Api:
    api: Api = {}
    scopes: list[str] = []
    comment, in_implementation = "", False
    for line in map(str.strip, text.splitlines()):
        if in_implementation:
            in_implementation = line != "});"
        elif line.startswith(("/*", "*")):
            comment += line
            continue
        elif line.startswith("public constructor(implementation"):
            entry = api[".".join(scopes)]
            api[entry.head.name] = entry._replace(head=entry.head._replace(kind="interface"))
            in_implementation = True
        elif match := _MEMBER.fullmatch(line):
            head, members = api[".".join(scopes)]
            if match[3] != "class" and not (match[3] == "constructor" and head.kind == "interface"):
                members.append(_member(head, match, comment))
        elif match := _CLASS.fullmatch(line):
            scopes.append(match[2].removeprefix("androidviewView"))
            api[".".join(scopes)] = Entry(_class(".".join(scopes), match, comment), [])
        elif match := _MODULE.fullmatch(line):
            scopes.append(match[1])
        elif line == "}":
            scopes.pop()
        comment = ""
    return api


def _since(comment: str) -> int:
    match = re.search(r"@since (\d+)", comment) if comment else None
    return int(match[1]) if match else 0


def _modifiers(comment: str, **flags: object) -> frozenset[str]:
    return frozenset(name for name, on in {**flags, "deprecated": "@deprecated" in comment}.items() if on)


def _class(name: str, match: re.Match[str], comment: str) -> Class:
    supertypes = tuple(map(_type, split_outside_brackets(f"{match[4] or ''},{match[5] or ''}")))
    variables = tuple(Parameter(each.split()[0], OBJECT) for each in split_outside_brackets(match[3] or ""))
    kind = "class"
    if not match[4] and name != OBJECT.name:
        kind, supertypes = "enum", (Type("java.lang.Enum", (Type(name),)), *supertypes)
    return Class(name, kind, supertypes, variables, _modifiers(comment, abstract=match[1]), since=_since(comment))


def _member(head: Class, match: re.Match[str], comment: str) -> Member:
    static, abstract, name, listed, result = match.groups()
    modifiers, since = _modifiers(comment, static=static, abstract=abstract), _since(comment)
    if listed is None:
        value = constant(result)
        if value is None:
            return Member(head.name, name, _type(result), None, modifiers, since=since)
        return Member(head.name, name, _type_of(value), None, modifiers | {"final"}, value=value, since=since)
    if name == "constructor":
        return Member(head.name, CONSTRUCTOR, own_type(head), _parameters(listed), modifiers, since=since)
    if head.kind == "interface" and not static:
        modifiers |= {"abstract"}
    return Member(head.name, name, _type(result), _parameters(listed), modifiers, since=since)


@cache
def _parameters(text: str) -> tuple[Parameter, ...]:
    pairs = (each.partition(": ") for each in split_outside_brackets(re.sub(r" ?/\*.*?\*/", "", text)))
    return tuple(Parameter(re.sub(r"^param\d+$|_$", "", name), _type(kind)) for name, _, kind in pairs)


def constant(text: str) -> Constant | None:
    if not re.fullmatch(r'".*"|-?\d[\d.E-]*|true|false', text):
        return None
    value: Constant = json.loads(text, strict=False)
    return value


def _type_of(value: Constant) -> Type:
    if isinstance(value, bool | str):
        return STRING if isinstance(value, str) else Type("boolean")
    return Type("float" if isinstance(value, float) else "int" if -(2**31) <= value < 2**31 else "long")


@cache
def _type(text: str) -> Type:
    text = re.sub(r" ?/\*.*?\*/", "", text).strip()
    if text.endswith(" | null"):
        return _type(text.removesuffix(" | null"))._replace(nullable=True)
    if text.startswith("typeof "):
        return Type("double")
    name, _, listed = text.partition("<")
    arguments = tuple(map(_type, split_outside_brackets(listed[:-1])))
    if name == "androidNative.Array":
        return array_of(arguments[0])
    name = name.replace("globalAndroid.", "android.").replace("androidviewView", "android.view.View.")
    return _PLAIN.get(name) or Type(name, arguments)
