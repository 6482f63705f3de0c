"""Cliques of files, cycles of packages and unhealthy inheritance, each with the lines that make it."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import networkx as nx

from crashguard.appq.forecast.code.links import Links
from crashguard.appq.forecast.code.units import File

KINDS = ("cliques", "package_cycles", "unhealthy_inheritances")


class Step(NamedTuple):
    path: str
    line: int
    uses: str  # a path


class Antipattern(NamedTuple):
    subject: str
    files: list[str]
    steps: list[Step]  # one example of the dependencies at fault


def find_antipatterns(links: Links) -> dict[str, list[Antipattern]]:
    """By kind, the largest first."""
    found = (_cliques(links), _package_cycles(links), _unhealthy_inheritances(links))
    return {
        kind: sorted(patterns, key=lambda pattern: (-len(pattern.files), pattern.subject, pattern.files))
        for kind, patterns in zip(KINDS, found, strict=True)
    }


def _step(links: Links, user: File, used: File) -> Step:
    return Step(user.path, links.files[user][used]["line"], used.path)


def _cycle_through[Node](graph: nx.DiGraph[Node], start: Node) -> list[Node]:
    """A shortest one, with `start` at both ends."""
    last = next(node for _, node in nx.bfs_edges(graph, start) if graph.has_edge(node, start))
    return [*nx.bidirectional_shortest_path(graph, start, last), start]


def _cliques(links: Links) -> Iterator[Antipattern]:
    graph = links.files
    for files in nx.strongly_connected_components(graph):
        if len(files) > 1:
            ties = {
                file: len(files.intersection(graph[file])) * len(files.intersection(graph.pred[file])) for file in files
            }
            hub = min(files, key=lambda file: (-ties[file], file.path))
            steps = [_step(links, *edge) for edge in pairwise(_cycle_through(graph, hub))]
            yield Antipattern(hub.path.rpartition("/")[2], sorted(file.path for file in files), steps)


def _package_cycles(links: Links) -> Iterator[Antipattern]:
    """Each pair of packages that use each other, and one longer cycle for a tangle that has no such pair."""
    crossings: dict[tuple[str, str], list[Step]] = defaultdict(list)
    for user, used in links.files.edges:
        if user.package != used.package:
            crossings[user.package, used.package].append(_step(links, user, used))
    graph = nx.DiGraph(list(crossings))
    cycles = [[one, other, one] for one, other in crossings if one < other and (other, one) in crossings]
    paired = {cycle[0] for cycle in cycles}
    tangles = (tangle for tangle in nx.strongly_connected_components(graph) if len(tangle) > 1)
    cycles += [_cycle_through(graph, min(tangle)) for tangle in tangles if paired.isdisjoint(tangle)]
    for cycle in cycles:
        sides = sorted((crossings[edge] for edge in pairwise(cycle)), key=len)  # the easiest to cut comes first
        files = {path for side in sides for step in side for path in (step.path, step.uses)}
        subject = ", ".join(package or "(default package)" for package in cycle[:-1])
        yield Antipattern(subject, sorted(files), [side[0] for side in sides])


def _unhealthy_inheritances(links: Links) -> Iterator[Antipattern]:
    """A parent that uses its child, or a client that uses both a parent and every one of its children."""
    graph, hierarchy = links.files, links.app.hierarchy
    for parent in hierarchy:
        named = (child for child in hierarchy.pred[parent] if child.parent is None)
        if not (children := dict.fromkeys(child.file for child in named if child.file is not parent.file)):
            continue
        users = (file for file in graph.pred[parent.file] if file not in children)
        clients = [file for file in users if all(graph.has_edge(file, child) for child in children)]
        if faults := [(user, child) for user in (parent.file, *clients) for child in children if child in graph[user]]:
            files = sorted({file.path for file in (parent.file, *children, *clients)})
            yield Antipattern(parent.title, files, [_step(links, *faults[0])])
