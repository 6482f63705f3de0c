"""The app's classes and methods by their qualified names, and the hierarchy of its classes."""

from bisect import bisect_left
from collections import defaultdict
from functools import cache
from posixpath import commonpath

import networkx as nx

from crashguard.appq.forecast.code.units import File, Unit


class Index:
    def __init__(self, files: list[File]) -> None:
        self._declared: dict[str, list[Unit]] = defaultdict(list)
        for file in sorted(files, key=lambda file: file.path):
            for name, unit in file.declares.items():
                self._declared[name].append(unit)
        self._twins = {unit for units in self._declared.values() if len(units) > 1 for unit in units}
        self.lineage = cache(self._lineage)
        self.classes = [unit for file in files for unit in file.units if unit.is_class]
        self.hierarchy: nx.DiGraph[Unit] = nx.DiGraph()  # from a class to its supertypes
        self.hierarchy.add_nodes_from(self.classes)
        links = [(unit, self.find(name, unit.file)) for unit in self.classes for name in unit.supertypes]
        self.hierarchy.add_edges_from((unit, parent) for unit, parent in links if parent and parent is not unit)

    def find(self, name: str, user: File) -> Unit | None:
        """What has this name or signature, or else the innermost class on the way to it."""
        if name not in self._declared:
            name = name.partition("#")[0]
        while name and name not in self._declared:
            name = name.rpartition(".")[0]
        return _nearest(self._declared[name], user) if name else None

    def has_twin(self, unit: Unit) -> bool:
        """Whether another flavour declares it too, so that its users may have been given to that one."""
        return unit in self._twins

    def _lineage(self, unit: Unit) -> list[Unit]:
        """A class and its ancestors in the app, nearest first."""
        return [unit, *(parent for _, parent in nx.bfs_edges(self.hierarchy, unit))]


def _nearest(flavours: list[Unit], file: File) -> Unit:
    """They are in the order of their paths, so it is one of the two between which the file would stand."""
    if len(flavours) == 1:
        return flavours[0]
    at = bisect_left(flavours, file.path, key=lambda unit: unit.file.path)
    return max(flavours[max(0, at - 1) : at + 1], key=lambda unit: len(commonpath((unit.file.path, file.path))))
