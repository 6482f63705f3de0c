"""What a file declares, as it is written. It depends on the file's content alone, so it can be kept by blob."""

import json
from collections.abc import Callable
from functools import cached_property
from typing import Any

from crashguard.code.names.near_null import near_null
from crashguard.code.syntax import tree as t
from crashguard.symbols import ARRAY, Member, Parameter, Type

Row = Any  # a record of `symbols`, or the list that JSON makes of it
_STATIC = frozenset(["static", "public"])
NEAR_NULL = "near-null"  # a modifier of the Java members that are worth reading to see whether they give null


class Summary:
    """`names` has all those at the top level, and a type alias's once more behind `=`.

    Most searches end with them, so the rest is read on demand.
    """

    def __init__(self, package: str, names: str, content: dict[str, Any] | str | Callable[[], str]) -> None:
        self.package, self.names, self._stored = package, names, content

    @cached_property
    def _content(self) -> dict[str, Any]:
        stored = self._stored() if callable(self._stored) else self._stored
        return json.loads(stored) if isinstance(stored, str) else stored

    def as_row(self) -> tuple[str, str, str]:
        return self.package, self.names, json.dumps(self._content, default=sorted, separators=(",", ":"))

    @property
    def imports(self) -> dict[str, list[str]]:
        """By the name that the code uses; under "*" are the packages and classes that are imported whole."""
        return self._content["imports"]  # type: ignore[no-any-return]

    @property
    def aliases(self) -> dict[str, Row]:
        return self._content["aliases"]  # type: ignore[no-any-return]

    @property
    def classes(self) -> dict[str, Row]:
        """By their names within the package."""
        return self._content["classes"]  # type: ignore[no-any-return]

    def members(self, owner: str) -> dict[str, list[Row]]:
        """By name. `key` is a member's place in the file's `all_definitions`, or -1 if the compiler writes it."""
        return self._content["members"].get(owner, {})  # type: ignore[no-any-return]

    @property
    def asks_version(self) -> bool:
        """Whether its functions may be checks of the Android version."""
        return bool(self._content["asks_version"])


def summarise(file: t.FileTree, text: str) -> Summary:
    imports: dict[str, list[str]] = {}
    for imported in file.imports:
        imports.setdefault(imported.alias, []).append(imported.name)
    members: dict[str, dict[str, list[Row]]] = {}
    doubtful = near_null(file) if file.language == "java" else ()
    for key, (owner, definition) in enumerate(file.all_definitions):
        member = _with_literal(definition)
        if member.name in doubtful:
            member = member._replace(modifiers=member.modifiers | {NEAR_NULL})
        members.setdefault(owner, {}).setdefault(member.name, []).append((*member[:-1], key))
    for name, tree in file.all_classes.items():
        for member in written_by_compiler(tree):
            members.setdefault(name, {}).setdefault(member.name, []).append((*member[:-1], -1))
    content = {
        "imports": imports,
        "aliases": file.aliases,
        "classes": {name: tree.symbol for name, tree in file.all_classes.items()},
        "members": members,
        "asks_version": "SDK_INT" in text or "VERSION_CODES" in text,
    }
    names = [
        *(tree.symbol.name for tree in file.classes),
        *file.aliases,
        *(f"={name}" for name in file.aliases),
        *members.get("", ()),
    ]
    return Summary(file.package, " ".join(names), content)


def _with_literal(definition: t.Definition) -> Member:
    """So that another file need not be parsed for a constant."""
    member = definition.member
    is_constant = "const" in member.modifiers or member.modifiers >= {"static", "final"}
    if is_constant and member.parameters is None and not (member.type and member.type.arguments):
        body = definition.body
        if isinstance(body, t.Literal) and body.type:
            return member._replace(value=body.value, type=member.type or Type(body.type, (), False))
    return member


def written_by_compiler(tree: t.ClassTree) -> list[Member]:
    symbol = tree.symbol
    own = Type(symbol.name, tuple(Type(parameter.name) for parameter in symbol.type_parameters), False)
    if symbol.kind == "enum":
        return [
            Member("", "values", Type(ARRAY, (own,), False), (), _STATIC),
            Member("", "entries", Type("java.util.List", (own,), False), None, _STATIC),
            Member("", "valueOf", own, (Parameter("value", Type("java.lang.String")),), _STATIC),
        ]
    if "data" not in symbol.modifiers:
        return []
    parts = [definition.member for definition in tree.definitions if "component" in definition.member.modifiers]
    copy = Member("", "copy", own, tuple(Parameter(part.name, part.type or t.UNKNOWN, True) for part in parts))
    return [copy, *(Member("", f"component{number}", part.type, ()) for number, part in enumerate(parts, 1))]
