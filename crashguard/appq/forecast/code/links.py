"""Who uses whom, among methods, classes and files."""

from collections import defaultdict
from typing import NamedTuple

import networkx as nx

from crashguard.appq.forecast.code.index import Index
from crashguard.appq.forecast.code.units import File, Unit


class Uses(NamedTuple):
    classes: tuple[Unit, ...]  # the app's
    libraries: tuple[str, ...]  # other classes, apart from the language's own
    methods: tuple[Unit, ...]  # the app's
    invoked: tuple[object, ...]  # one entry for each different method that it calls, the app's or not
    static_calls: int


class Links(NamedTuple):
    app: Index
    uses: dict[Unit, Uses]
    users: dict[Unit, set[Unit]]  # the other classes that use a class, and the methods that call a method
    files: nx.DiGraph[File]  # an edge has the `line` of a use


def link(files: list[File]) -> Links:
    links = Links(Index(files), {}, defaultdict(set), nx.DiGraph())
    links.files.add_nodes_from(files)
    for file in files:
        lines: dict[File, int] = {}
        for unit in file.units:
            uses = links.uses[unit] = _uses(unit, links.app, lines)
            for used in uses.classes:
                links.users[used].add(unit.owner)
            for used in uses.methods:
                links.users[used].add(unit)
        for name, line in file.import_lines.items():
            if imported := links.app.find(name, file):
                lines.setdefault(imported.file, line)
        links.files.add_edges_from((file, other, {"line": line}) for other, line in lines.items() if other is not file)
    return links


def _uses(unit: Unit, index: Index, lines: dict[File, int]) -> Uses:
    """Also notes in `lines` where each file is first used."""
    classes: dict[Unit, int] = {}
    invoked: set[object] = set()
    libraries, methods, static_calls = set(), set(), 0
    for mention, line in unit.mentions.items():
        if found := index.find(mention.name, unit.file):
            classes.setdefault(found, line)
        elif mention.library:
            libraries.add(mention.library)
    for call, line in unit.calls.items():
        callee = index.find(call.signature, unit.file)
        if callee:
            classes.setdefault(callee.owner, line)
        if callee and callee.declared.kind == "method":
            methods.add(callee)
            invoked.add(callee)
            static_calls += "static" in callee.declared.modifiers
        else:
            invoked.add((call.name, call.arguments))
            static_calls += bool(call.holder)
    classes.pop(unit.owner, None)
    for used, line in classes.items():
        lines[used.file] = min(line, lines.get(used.file, line))
    return Uses(tuple(classes), tuple(libraries), tuple(methods - {unit}), tuple(invoked), static_calls)
