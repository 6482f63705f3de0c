"""How far a change to one file can spread: propagation cost, decoupling level and independence level."""

from collections import Counter
from functools import reduce
from math import log
from operator import or_

import networkx as nx

from crashguard.appq.forecast.metrics.reach import reach

_SMALL_MODULE = 5


def modularity[Node](graph: nx.DiGraph[Node]) -> dict[str, float | None]:
    """An edge goes from a file to one that it uses. The `connected_` figures leave isolated files out."""
    connected: nx.DiGraph[Node] = nx.DiGraph(list(graph.edges))
    metrics: dict[str, float | None] = {"isolated_files": len(graph) - len(connected), **_levels(graph)}
    return metrics | {f"connected_{name}": value for name, value in _levels(connected).items()}


def _levels[Node](graph: nx.DiGraph[Node]) -> dict[str, float | None]:
    if not (files := len(graph)):
        return dict.fromkeys(("propagation_cost", "decoupling_level", "independence_level"))
    module_of: dict[Node, int]
    module_of, has_one_entry = _modules(graph)
    sizes = Counter(module_of.values())
    modules: nx.DiGraph[int] = nx.DiGraph()
    modules.add_nodes_from(sizes)
    modules.add_edges_from((module_of[a], module_of[b]) for a, b in graph.edges if module_of[a] != module_of[b])
    affected = reach(modules.reverse(copy=False), sizes)
    unused, *layers = nx.topological_generations(modules)
    free = [1 if has_one_entry else sizes[module] for module in unused]
    decoupled = sum(size / max(1, log(size, _SMALL_MODULE)) for size in free)
    below = sum(sizes[module] for module in unused)
    for layer in layers:
        decoupled += sum(sizes[module] * (1 - (affected[module] - sizes[module]) / below) for module in layer)
        below += sum(sizes[module] for module in layer)
    return {
        "propagation_cost": sum(reach(graph).values()) / files**2,
        "decoupling_level": decoupled / files,
        "independence_level": sum(free) / files,
    }


def _modules[Node](graph: nx.DiGraph[Node]) -> tuple[dict[Node, int], bool]:
    """A design rule hierarchy: the files that serve the same entry points make a module.

    An entry point is a file or clique that nothing else uses. With only one, the whole app would be one module and
    seem independent, so there each file or clique is a module, and the entry point counts as one file.
    """
    groups = nx.condensation(graph)
    group_of: dict[Node, int] = groups.graph["mapping"]
    entries = [group for group in groups if not groups.pred[group]]
    if sum(bool(groups[group]) or len(groups.nodes[group]["members"]) > 1 for group in entries) == 1:
        return group_of, True
    served = {group: 1 << number for number, group in enumerate(entries)}  # a bit for each entry point
    for group in nx.topological_sort(groups):
        served[group] = reduce(or_, (served[user] for user in groups.pred[group]), served.get(group, 0))
    numbers: dict[int, int] = {}
    return {node: numbers.setdefault(served[group], len(numbers)) for node, group in group_of.items()}, False
