"""The whole app on one side of a change, read only as far as a question needs."""

import gc
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from itertools import count, pairwise

from crashguard.code.flow.analysis import Analysis
from crashguard.code.flow.file import FileFlow
from crashguard.code.names.folders import folder_key
from crashguard.code.names.program import Program
from crashguard.git.objects import ABSENT, fetched_packs, is_translation, list_submodules, search_tree
from crashguard.git.repository import GitError
from crashguard.project.files import UnreadableError
from crashguard.project.graph import Project
from crashguard.project.layout import CODE_SUFFIXES
from crashguard.source.change import Change, ChangeReader
from crashguard.source.code_files import CodeFiles
from crashguard.source.file import Source
from crashguard.source.paths import file_kind, stem_of
from crashguard.source.search import Query
from crashguard.source.tree import Tree

_FULL_COLLECTION = 200  # changes between looks at the older objects
_MAX_ANALYSED = 300


class App:
    """Where an answer depends on a file that cannot be read, it raises `UnreadableError` or adds to `passed_over`."""

    def __init__(self, tree: Tree, change: Change, after: bool) -> None:
        self._tree, self._reader, self._base = tree, tree.reader, change.revision.span.base
        self._change, self._after = change, after
        self.passed_over: list[UnreadableError] = []
        self.consulted: set[str] = set()  # the files whose content was asked for
        self.summarised: set[str] = set()  # those whose declarations were
        self._changed = {file.path: file.new_blob for file in change.diff.listed} if after else {}
        self._changed_by_stem: dict[str, list[str]] = {}
        self._changed_kotlin: dict[str, list[str]] = {}
        for path in self._changed:
            self._changed_by_stem.setdefault(stem_of(path), []).append(path)
            if path.endswith(".kt"):
                self._changed_kotlin.setdefault(folder_key(path), []).append(path)
        self._kotlin: dict[str, list[str]] = {}
        self.searches: dict[Query, tuple[list[str], list[str]]] = {}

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
            self.forget_flow()
            gc.collect(1)
        return self._analysis.file(path)

    def forget_flow(self) -> None:
        """Whatever still holds the app would otherwise keep all of that alive."""
        vars(self).pop("_analysis", None)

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
        return self._blob(path)

    def blob_to_summarise(self, path: str) -> str | None:
        self.summarised.add(path)
        return self._blob(path)

    def _blob(self, path: str) -> str | None:
        return self._changed[path] if path in self._changed else self._tree.at(self._base).blobs.get(path)

    def source(self, path: str) -> Source:
        """Empty if there is no such file."""
        self.consulted.add(path)
        return self._source(path)

    def _source(self, path: str) -> Source:
        try:
            return self._reader.source(self._blob(path), file_kind(path) or "gradle")
        except GitError:
            raise UnreadableError(path, ABSENT) from None

    def peek(self, path: str) -> Source:
        """Like `source`, without displacing the files that are kept."""
        try:
            return Source(blob := self.blob(path) or "", self._reader.blobs.read(blob), file_kind(path) or "gradle")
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
        """All the files that hold one of the words on a line of code. It reads the whole app, so ask it last."""
        found, absent = self._search(words, suffixes)
        if absent:
            raise UnreadableError(absent[0], ABSENT)
        return found

    def users(self, words: Iterable[str], suffixes: tuple[str, ...] = CODE_SUFFIXES) -> list[str]:
        """Like `search`, where each find stands by itself."""
        found, absent = self._search(words, suffixes)
        self.passed_over += [UnreadableError(path, ABSENT) for path in absent[:1]]
        return found

    def naming(self, words: Iterable[str], most: int) -> list[str]:
        """The code files that hold one of the whole words, even in a comment; none if more than `most` do."""
        found, absent = self._search(words, CODE_SUFFIXES, whole=True)
        self.passed_over += [UnreadableError(path, ABSENT) for path in absent[:1]]
        return found if len(found) <= most else []

    def _search(
        self, words: Iterable[str], suffixes: tuple[str, ...], whole: bool = False
    ) -> tuple[list[str], list[str]]:
        """The files found, and those that could not be searched."""
        query = Query(tuple(sorted(set(words))), suffixes, whole)
        if query.words and query not in self.searches:
            paths = {path for path, blob in self._changed.items() if blob and path.endswith(suffixes)}
            paths.update(path for path in self._likely_in_base(query) if path not in self._changed)
            absent = self.absent(paths)
            self.searches[query] = self.matching(query, paths.difference(absent)), self._own(absent)
        return self.searches.get(query, ([], []))

    def _likely_in_base(self, query: Query) -> list[str]:
        if not self._base:
            return []
        groups = self._tree.at(self._base).by_extension
        extensions = {suffix.rpartition(".")[2] for suffix in query.suffixes}
        listed = [path for each in extensions for path in groups.get(each, ()) if path.endswith(query.suffixes)]
        if query.is_long or self.absent(listed):  # git grep stops at the first that is absent
            return listed
        if self._reader.searcher.prefers_git(len(listed)):
            return search_tree(self._reader.repo, self._base, query.words, query.suffixes)
        return [path for path in listed if not is_translation(path)]

    def matching(self, query: Query, paths: Iterable[str]) -> list[str]:
        """Those of the app's among them that the query finds. They do not count as `consulted`."""
        sieve = self._reader.searcher.sieve(query)
        likely = self._own(path for path in paths if sieve.may_pass(self._blob(path)))
        return likely if query.whole else [path for path in likely if sieve.passes(self._source(path))]

    def class_files(self, name: str) -> list[str]:
        """The files named after a class."""
        return self.named(name, *CODE_SUFFIXES)

    def declarations(self, names: Collection[str]) -> dict[str, list[str]]:
        """For each simple name, the qualified names of the classes that have it, whatever their files are called."""
        found, absent = self._search([name.rpartition(".")[2] for name in names], CODE_SUFFIXES)
        folders = {part for name in names for part in [p for p in name.split(".") if p.islower()][-1:] or [""]}
        for path in absent:  # only a file in its package's folder is likely to declare it
            if "" in folders or f"/{path}".split("/")[-2] in folders:
                raise UnreadableError(path, ABSENT)
        declared: dict[str, list[str]] = {}
        for _, source in self.sources(found):
            for name in classes_in(source):
                declared.setdefault(name.rpartition(".")[2], []).append(name)
        return declared


def classes_in(source: Source) -> list[str]:
    """Qualified. Where a part of the file does not parse, each class that its tokens declare may be at the top."""
    syntax = source.syntax
    names = list(syntax.all_classes)
    if syntax.unread:
        names += [name for line in source.tokens for word, name in pairwise(line) if word == "class"]
    return [f"{syntax.package}.{name}".lstrip(".") for name in names]


class Apps:
    """The two sides of the change at hand, so that rules and features share what is worked out about them."""

    def __init__(self, reader: ChangeReader) -> None:
        self.tree = Tree(reader)
        self._change: Change | None = None
        self._sides: dict[bool, App] = {}
        self._changes = count(1)

    def of(self, change: Change, after: bool = True) -> App:
        if self._change is None or self._change.diff is not change.diff:
            if self._change:
                self.tree.advance(self._change)
                for side in self._sides.values():
                    side.forget_flow()
                self._sides.clear()
                # The last change's flow is now all garbage, so one look at the young objects finds nearly all of it.
                gc.collect(0 if next(self._changes) % _FULL_COLLECTION else 2)
            self._change = change
        if after not in self._sides:
            self._sides[after] = App(self.tree, change, after)
        return self._sides[after]
