"""The view graph, and the paper's algorithms 1 to 3, which turn it into a vector."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import networkx

from crashguard.appq.built.views.screen import ViewFeatures

KEYS, NEIGHBOURS = 4, 2
_HOPS = 3
_DUMMY = ViewFeatures(0, 0, 0, 0, 0)


class ViewGraph(NamedTuple):
    views: Mapping[str, ViewFeatures]
    switches: Sequence[tuple[str, str]]


def assembly(graph: ViewGraph, keys: int = KEYS, neighbours: int = NEIGHBOURS) -> list[str | None]:
    """Each key vertex, and then its neighbours. None is a dummy.

    The paper leaves two things open. A view that cannot be reached is as far away as the graph has views. Of equally
    central views the larger comes first, and then the one whose surroundings are larger, so that neither names nor the
    order of discovery matter.
    """
    links = networkx.Graph(list(graph.switches))
    links.add_nodes_from(graph.views)
    count = len(graph.views)
    rank = {}
    for view, features in graph.views.items():
        hops = networkx.single_source_shortest_path_length(links, view)
        rank[view] = (sum(hops.values()) + count * (count - len(hops)), [-value for value in features])

    def nearest(view: str) -> list[tuple[int, tuple[int, list[float]], str]]:
        hops = networkx.single_source_shortest_path_length(links, view, _HOPS)
        return sorted((distance, rank[other], other) for other, distance in hops.items() if distance)[:neighbours]

    bar = sorted(rank.values())[:keys][-1:]
    around = {view: nearest(view) for view in rank if [rank[view]] <= bar}
    chosen = sorted(around, key=lambda view: (rank[view], [near[:2] for near in around[view]]))[:keys]
    rows = [[view, *(near[2] for near in around[view])] for view in chosen] + [[]] * (keys - len(chosen))
    return [view for row in rows for view in (*row, *[None] * (neighbours + 1 - len(row)))]


def view_vector(graph: ViewGraph, keys: int = KEYS, neighbours: int = NEIGHBOURS) -> list[float]:
    views = assembly(graph, keys, neighbours)
    return [value for view in views for value in (_DUMMY if view is None else graph.views[view])]
