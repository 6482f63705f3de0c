"""The whole app on one side of a change, read only as far as a question needs."""

import gc
import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from crashguard.code.flow.analysis import Analysis
from crashguard.code.flow.file import FileFlow
from crashguard.code.names.folders import folder_key
from crashguard.code.names.program import Program
from crashguard.git.objects import ABSENT, fetched_packs, list_submodules, search_tree
from crashguard.git.repository import GitError
from crashguard.project.files import UnreadableError
from crashguard.project.graph import Project
from crashguard.project.layout import CODE_SUFFIXES
from crashguard.source.change import Change, ChangeReader
from crashguard.source.code_files import CodeFiles
from crashguard.source.file import Source
from crashguard.source.paths import file_kind, stem_of
from crashguard.source.tree import Tree

_MAX_WORDS = 200
_MAX_ANALYSED = 120


class App:
    """Where an answer depends on a file that cannot be read, it raises `UnreadableError` or adds to `passed_over`."""

    def __init__(self, tree: Tree, change: Change, after: bool) -> None:
        self._tree, self._reader, self._base = tree, tree.reader, change.revision.span.base
        self._change, self._after = change, after
        self.passed_over: list[UnreadableError] = []
        self.consulted: set[str] = set()  # the files whose content was asked for
        self._changed = {file.path: file.new_blob for file in change.diff.listed} if after else {}
        self._changed_by_stem: dict[str, list[str]] = {}
        self._changed_kotlin: dict[str, list[str]] = {}
        for path in self._changed:
            self._changed_by_stem.setdefault(stem_of(path), []).append(path)
            if path.endswith(".kt"):
                self._changed_kotlin.setdefault(folder_key(path), []).append(path)
        self._kotlin: dict[str, list[str]] = {}
        self._searches: dict[tuple[tuple[str, ...], ...], tuple[list[str], list[str]]] = {}

    @cached_property
    def project(self) -> Project:
        return self._reader.project(self._change.revision.span, self._change.diff, self._after)

    @cached_property
    def _analysis(self) -> Analysis:
        return Analysis(CodeFiles(self, self._reader.summaries))

    @property
    def program(self) -> Program:
        return self._analysis.program

    def flow(self, path: str) -> FileFlow:
        """What has been worked out is dropped now and then, so that memory does not grow with the change."""
        if self._analysis.file_count > _MAX_ANALYSED and not self._analysis.has(path):
            del self._analysis
        return self._analysis.file(path)

    @cached_property
    def submodules(self) -> dict[str, str]:
        """The commit of each that may hold code."""
        base, head = self._change.revision.span
        found = list_submodules(self._reader.repo, head if self._after else base) if self._after or base else {}
        return {path: commit for path, commit in found.items() if self.project.may_hold_code(f"{path}/")}

    def _existing(self, paths: Iterable[str]) -> list[str]:
        return sorted({path for path in paths if self._changed.get(path, True)})

    def _own(self, paths: Iterable[str]) -> list[str]:
        return [path for path in self._existing(paths) if self._reader.kind(self.project, path)]

    def paths(self, *endings: str, containing: str = "") -> list[str]:
        """The app's files whose path ends in one of these ways."""
        tree = self._tree.at(self._base)
        groups = [self._changed.keys(), *(tree.by_extension[ending.rpartition(".")[2]] for ending in endings)]
        return self._own([path for group in groups for path in group if containing in path and path.endswith(endings)])

    def all_named(self, stem: str) -> list[str]:
        """Every file of this name, with any extension: images, tests and vendored code too."""
        return self._existing([*self._tree.at(self._base).by_stem.get(stem, ()), *self._changed_by_stem.get(stem, ())])

    def named(self, stem: str, *extensions: str) -> list[str]:
        return self._own(path for path in self.all_named(stem) if path.endswith(extensions))

    def kotlin_under(self, key: str) -> list[str]:
        """The Kotlin files that have this `folder_key`."""
        if key not in self._kotlin:
            listed = self._tree.at(self._base).kotlin_by_folder.get(key, ())
            self._kotlin[key] = self._own([*listed, *self._changed_kotlin.get(key, ())])
        return self._kotlin[key]

    def blob(self, path: str) -> str | None:
        self.consulted.add(path)
        return self._changed[path] if path in self._changed else self._tree.at(self._base).blobs.get(path)

    def source(self, path: str) -> Source:
        """Empty if there is no such file."""
        try:
            return self._reader.source(self.blob(path), file_kind(path) or "gradle")
        except GitError:
            raise UnreadableError(path, ABSENT) from None

    def absent(self, paths: Iterable[str]) -> list[str]:
        """Those that a partial clone lacks."""
        if not fetched_packs(self._reader.repo):
            return []
        blobs = {path: self._changed.get(path) or self._tree.at(self._base).blobs[path] for path in paths}
        reasons = self._reader.blobs.unreadable(blobs.values())
        return [path for path, blob in blobs.items() if reasons.get(blob) == ABSENT]

    def present(self, paths: list[str]) -> list[str]:
        """For a search whose finds hold whatever the other files say."""
        absent = set(self.absent(paths))
        self.passed_over += [UnreadableError(path, ABSENT) for path in sorted(absent)[:1]]
        return [path for path in paths if path not in absent]

    def sources(self, paths: Iterable[str]) -> Iterator[tuple[str, Source]]:
        return ((path, self.source(path)) for path in paths)

    def search(self, words: Iterable[str], suffixes: tuple[str, ...] = CODE_SUFFIXES) -> list[str]:
        """All the files that hold one of the words outside comments. It reads the whole app, so ask it last."""
        found, absent = self._search(words, suffixes)
        if absent:
            raise UnreadableError(absent[0], ABSENT)
        return found

    def users(self, words: Iterable[str], suffixes: tuple[str, ...] = CODE_SUFFIXES) -> list[str]:
        """Like `search`, where each find stands by itself."""
        found, absent = self._search(words, suffixes)
        self.passed_over += [UnreadableError(path, ABSENT) for path in absent[:1]]
        return found

    def _search(self, words: Iterable[str], suffixes: tuple[str, ...]) -> tuple[list[str], list[str]]:
        """The files found, and those that could not be searched."""
        wanted, repo = tuple(sorted(words))[:_MAX_WORDS], self._reader.repo
        if wanted and (wanted, suffixes) not in self._searches:
            groups = self._tree.at(self._base).by_extension if fetched_packs(repo) else {}
            listed = self._existing(path for suffix in suffixes for path in groups.get(suffix[1:], ()))
            if absent := self.absent(listed):  # git grep stops at the first
                found = sorted(set(listed).difference(absent))
            else:
                found = search_tree(repo, self._base, wanted, suffixes) if self._base else []
            changed = self._existing(path for path in self._changed if path.endswith(suffixes))
            absent += self.absent(changed)
            sources = self.sources(self._own({*found, *changed}.difference(absent)))
            found = [path for path, s in sources if any(word in s.text and word in s.code for word in wanted)]
            self._searches[wanted, suffixes] = found, self._own(absent)
        return self._searches.get((wanted, suffixes), ([], []))

    def class_files(self, name: str, user: Source | None = None) -> list[str]:
        """The files named after a class; with `user`, only those of the class that it means by that name."""
        paths = self.named(name, *CODE_SUFFIXES)
        if user is None or name not in user.imports:
            return paths
        return [path for path in paths if f"{self.source(path).package}.{name}" == user.imports[name]]

    def declarations(self, name: str, package: str) -> list[str]:
        """Every file that declares a class of this simple name, whatever the file is called."""
        declares = re.compile(rf"\b(?:class|object|interface|typealias)\s+{re.escape(name)}\b").search
        found, absent = self._search([f"{kind} {name}" for kind in ("class", "object", "typealias")], CODE_SUFFIXES)
        for path in absent:  # only a file in its package's folder is likely to declare it
            if not package or path.rpartition("/")[0].endswith(f"/{package.rpartition('.')[2]}"):
                raise UnreadableError(path, ABSENT)
        paths = {*self.class_files(name), *found}
        return [path for path in sorted(paths) if declares(self.source(path).code)]


class Apps:
    """The two sides of the change at hand, so that rules and features share what is worked out about them."""

    def __init__(self, reader: ChangeReader) -> None:
        self.tree = Tree(reader)
        self._change: Change | None = None
        self._sides: dict[bool, App] = {}

    def of(self, change: Change, after: bool = True) -> App:
        if self._change is None or self._change.diff is not change.diff:
            if self._change:
                self.tree.advance(self._change)
            self._change, self._sides = change, {}
            gc.collect(0)  # now that the last change's flow is all garbage, one look at it is enough
        if after not in self._sides:
            self._sides[after] = App(self.tree, change, after)
        return self._sides[after]
