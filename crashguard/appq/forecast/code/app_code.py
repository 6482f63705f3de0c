"""All of an app's Java and Kotlin, as the analysis of code asks for it."""

import gc
from collections import defaultdict

from crashguard.code.flow.analysis import Analysis
from crashguard.code.flow.file import FileFlow
from crashguard.code.names.summary import Summary, summarise
from crashguard.code.syntax.parsing import parse
from crashguard.code.syntax.tree import FileTree
from crashguard.source.file import Source

_TOLERATED_SHARE = 0.2
_PARSED_AT_ONCE = 600_000  # characters; their trees and flow take some eighty times as much


class AppCode:
    """Every file is added before any flow is asked for. A class is then found wherever its file lies."""

    def __init__(self) -> None:
        self.sources: dict[str, Source] = {}
        self._summaries: dict[str, Summary] = {}
        self._declaring: dict[str, list[str]] = defaultdict(list)
        self._kotlin: dict[str, list[str]] = defaultdict(list)
        self._trees: dict[str, FileTree] = {}
        self._parsed, self._analysis = 0, Analysis(self)

    def add(self, path: str, source: Source) -> None:
        self._make_room()
        self.sources[path] = source
        tree = self.syntax(path)
        self._summaries[path] = Summary(*summarise(tree, source.text).as_row())  # as text it is smaller
        for declared in tree.classes:
            self._declaring[declared.symbol.name].append(path)
        if source.kind == "kotlin":
            self._kotlin[tree.package].append(path)

    def flow(self, path: str) -> FileFlow:
        self._make_room()
        return self._analysis.file(path)

    def problem(self, path: str) -> str:
        """Asked once it has been read. Kotlin's grammar stumbles over some valid code, so a little may be lost."""
        unread, source = self.syntax(path).unread, self.sources[path]
        tolerated = _TOLERATED_SHARE * source.line_count if source.kind == "kotlin" else 0
        if not unread or sum(map(len, unread)) < tolerated:
            return ""
        return f"does not parse as {source.kind.title()}, from line {min(lines.start for lines in unread) + 1}"

    def _make_room(self) -> None:
        if self._parsed > _PARSED_AT_ONCE:
            del self._trees, self._analysis
            gc.collect(0)  # they have cycles, and `measure` turns the collector off
            self._trees, self._parsed, self._analysis = {}, 0, Analysis(self)

    def code_named(self, stem: str) -> list[str]:
        return self._declaring.get(stem, [])

    def kotlin_in(self, package: str, near: str) -> list[str]:
        return self._kotlin.get(package, [])

    def summary(self, path: str) -> Summary:
        return self._summaries[path]

    def syntax(self, path: str) -> FileTree:
        if path not in self._trees:
            source = self.sources[path]
            self._trees[path] = parse(source.text, source.kind)
            self._parsed += len(source.text)
        return self._trees[path]

    def layout_views(self, name: str) -> list[dict[str, str]]:
        """None, because the rated apps were measured without the classes that a build generates."""
        return []
