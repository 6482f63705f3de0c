"""The project of a commit with a change laid over it, read a folder at a time: a large app takes long to list."""

from collections.abc import Collection, Mapping

from crashguard.git.objects import ABSENT, BlobReader
from crashguard.git.repository import GitError
from crashguard.project.files import UnreadableError, by_folder, parent
from crashguard.project.graph import Given, Project


class Snapshot:
    """It moves through a history, and keeps its project for as long as all that this has read stays the same."""

    def __init__(self, objects: BlobReader, given: Given) -> None:
        self._objects, self._given = objects, given
        self._project: Project | None = None
        self._commit: str | None = None
        self._changed: Mapping[str, str | None] = {}
        self._changed_names: dict[str, set[str]] = {}
        self._folders: dict[str, Mapping[str, str]] = {}
        self._listed: dict[str, Collection[str]] = {}
        self._read: dict[str, str] = {}

    def project_at(self, commit: str | None, changed: Mapping[str, str | None]) -> Project:
        """It is good until the next call."""
        if self._project and (commit, changed) == (self._commit, self._changed):
            return self._project
        self._commit, self._changed, self._changed_names, self._folders = commit, changed, by_folder(changed), {}
        if (
            self._project is None
            or any(self._blob(path) != blob for path, blob in self._read.items())
            or any(self._names(folder) != names for folder, names in self._listed.items())
        ):
            self._project, self._listed, self._read = Project(self, self._given), {}, {}
        return self._project

    @property
    def consulted(self) -> Collection[str]:
        return self._read.keys()

    def names(self, folder: str) -> Collection[str]:
        if folder not in self._listed:
            self._listed[folder] = self._names(folder)
        return self._listed[folder]

    def read(self, path: str) -> bytes:
        blob = self._read[path] = self._blob(path)
        try:
            return self._objects.recall(blob)
        except GitError:
            raise UnreadableError(path, ABSENT) from None

    def _names(self, folder: str) -> Collection[str]:
        names = self._entries(folder).keys()
        if changed := self._changed_names.get(folder):
            return {name for name in names | changed if self._changed.get(folder + name, True)}
        return names

    def _blob(self, path: str) -> str:
        if path in self._changed:
            return self._changed[path] or ""
        folder = parent(path)
        return self._entries(folder).get(path[len(folder) :], "")

    def _entries(self, folder: str) -> Mapping[str, str]:
        if folder not in self._folders:
            above = parent(folder)
            tree = self._entries(above).get(folder[len(above) :]) if folder else self._commit
            self._folders[folder] = self._objects.folder(tree) if tree else {}
        return self._folders[folder]
