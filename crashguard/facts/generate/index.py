"""Lay the merged classes out as the keys and values that crashguard.facts.platform reads."""

from collections.abc import Iterable, Mapping
from typing import Any

from crashguard.facts import rows
from crashguard.facts.generate.api import (
    OBJECT,
    PACKAGE,
    PARTIAL,
    Api,
    ancestors,
    by_name,
    package_of,
    seen_through,
    signature,
)
from crashguard.symbols import Member


def table_of(
    api: Api, aliases: Mapping[str, str], moved: Mapping[str, list[str]], broadcasts: Iterable[str]
) -> dict[str, Any]:
    table: dict[str, Any] = {rows.BROADCASTS: sorted(set(broadcasts))}
    packages = set(moved)
    for name, (head, members) in sorted(api.items()):
        for member_name, group in by_name(members).items():
            table[f"{name} {member_name}"] = [rows.member_row(each) for each in group]
            if head.kind == PACKAGE:
                table.setdefault(rows.TOP_LEVEL + member_name, []).append(name)
        if head.kind == PACKAGE:
            packages.add(name)
            continue
        table[name] = rows.class_row(head)
        packages.add(package_of(name))
        package, _, simple = name.rpartition(".")
        if package and package == package_of(name):
            table.setdefault(rows.SIMPLE_NAME + simple, []).append(package)
        if head.kind == "interface" and (method := _abstract_method(api, name)):
            table[rows.ABSTRACT_METHOD + name] = [method.owner, method.name, rows.member_row(method)]
    table |= {alias: target for alias, target in aliases.items() if target in api and alias != target}
    table |= {rows.MOVED_PACKAGE + old: new for old, new in moved.items()}
    for package in packages:
        while package:
            table[rows.PACKAGE + package] = 1
            package = package.rpartition(".")[0]
    return table | {rows.PACKAGE + name: rows.IN_PART for name, (head, _) in api.items() if PARTIAL in head.modifiers}


def _abstract_method(api: Api, name: str) -> Member | None:
    inherited = (
        seen_through(api, parent, each) for parent in ancestors(api, name) for each in api[parent.name].members
    )
    nearest = {signature(each): each for each in api[OBJECT.name].members if "protected" not in each.modifiers}
    for member in [*api[name].members, *inherited]:
        nearest.setdefault(signature(member), member)
    abstract = [each for each in nearest.values() if "abstract" in each.modifiers and each.parameters is not None]
    return abstract[0] if len(abstract) == 1 else None
