"""Apply the supplement's tables. A line that matches nothing is an error, so that none goes stale."""

import fnmatch
import tomllib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from crashguard.facts.generate.api import Api, Entry, ancestors, package_of, signature
from crashguard.symbols import Annotation, Member, Type

SUPPLEMENT = Path(__file__).parent / "supplement"


def read_notes() -> dict[str, Any]:
    files = (tomllib.loads(path.read_text(encoding="utf-8")) for path in sorted(SUPPLEMENT.glob("*.toml")))
    return {name: table for file in files for name, table in file.items()}


def correct(api: Api, notes: dict[str, Any]) -> None:
    for level, table in notes["since"].items():
        _change(api, table, _dating(int(level)))
    for level, table in notes["backported_from"].items():
        _change(api, table, _dating(int(level)))
    _change(api, notes["backported"], _marking("backported"))
    _change(api, notes["desugared"], _marking("desugared"))
    _change(api, notes["desugared_below"], _marking("desugared"), below=True)
    _change(api, notes["outdated"], lambda symbol: symbol._replace(annotations=()))
    for name, level in notes["version_checks"].items():
        checks = Annotation("ChecksSdkIntAtLeast", (("api", level),))
        _change(api, {"androidx.core.os.BuildCompat": name}, _annotating(checks))
    _change(api, notes["nullable"], lambda member: member._replace(type=member.type._replace(nullable=True)))
    _change(api, notes["not_null"], lambda member: member._replace(type=member.type._replace(nullable=False)))
    _change(api, notes["long"], lambda member: member._replace(type=Type("long")))
    for name, table in notes["annotated"].items():
        _change(api, table, _annotating(Annotation(name)))


def moved_packages(api: Api, notes: dict[str, Any]) -> dict[str, list[str]]:
    packages = sorted(set(map(package_of, api)))
    return {
        old: [package for pattern in patterns for package in fnmatch.filter(packages, pattern)]
        for old, patterns in notes["moved"].items()
    }


def _dating(level: int) -> Callable[[Any], Any]:
    return lambda symbol: symbol._replace(since=level)


def _annotating(annotation: Annotation) -> Callable[[Any], Any]:
    return lambda symbol: symbol._replace(annotations=(*symbol.annotations, annotation))


def _marking(modifier: str) -> Callable[[Any], Any]:
    return lambda symbol: symbol._replace(modifiers=symbol.modifiers | {modifier}) if symbol.since else symbol


def _change(api: Api, table: dict[str, str], change: Callable[[Any], Any], below: bool = False) -> None:
    for classes, patterns in table.items():
        unused = set(patterns.split())
        for name in list(_descendants(api, classes) if below else fnmatch.filter(api, classes)):
            head, members = api[name]
            for place, member in enumerate(members):
                if matching := {pattern for pattern in patterns.split() if _matches(member, pattern)}:
                    members[place] = change(member)
                    unused -= matching
            if patterns == "*":
                api[name] = Entry(change(head), members)
        if unused:
            raise ValueError(f"The supplement is stale: {classes} has no {' '.join(sorted(unused))}")


def _descendants(api: Api, name: str) -> Iterator[str]:
    return (each for each in api if each == name or any(parent.name == name for parent in ancestors(api, each)))


def _matches(member: Member, pattern: str) -> bool:
    name, parameters = signature(member)
    return fnmatch.fnmatchcase(f"{name}({','.join(parameters or ())})" if "(" in pattern else name, pattern)
