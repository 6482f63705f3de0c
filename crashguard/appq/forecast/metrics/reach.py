"""How much of a graph each node leads to."""

from collections.abc import Mapping

import networkx as nx


def reach[Node](graph: nx.DiGraph[Node], sizes: Mapping[Node, int] | None = None) -> dict[Node, int]:
    """The number of nodes that each leads to, itself included; or the sum of their sizes.

    Sets are kept as bits. networkx's transitive closure would store an edge for each pair: millions in a large app.
    """
    groups = nx.condensation(graph)
    bits: dict[int, int] = {}
    taken = 0
    for group in reversed(list(nx.topological_sort(groups))):
        size = sum(sizes[node] if sizes else 1 for node in groups.nodes[group]["members"])
        bits[group] = ((1 << size) - 1) << taken
        taken += size
        for successor in groups[group]:
            bits[group] |= bits[successor]
    return {node: bits[group].bit_count() for node, group in groups.graph["mapping"].items()} if bits else {}
