"""The files of a commit with a change laid over them, read one folder at a time: a large app takes long to list."""

from collections.abc import Collection, Mapping
from functools import cached_property

from crashguard.git.objects import ABSENT, BlobReader
from crashguard.git.repository import GitError
from crashguard.project.files import UnreadableError, by_folder, parent


class Snapshot:
    def __init__(self, objects: BlobReader, commit: str | None, changed: Mapping[str, str | None]) -> None:
        self._objects, self._commit, self._changed = objects, commit, changed
        self._folders: dict[str, Mapping[str, str]] = {}
        self._names: dict[str, Collection[str]] = {}

    def names(self, folder: str) -> Collection[str]:
        if folder not in self._names:
            names: Collection[str] = self._entries(folder)
            if changed := self._changed_names.get(folder):
                names = {name for name in (*names, *changed) if self._changed.get(folder + name, True)}
            self._names[folder] = names
        return self._names[folder]

    def read(self, path: str) -> bytes:
        folder = parent(path)
        try:
            return self._objects.recall(self._changed.get(path) or self._entries(folder)[path[len(folder) :]])
        except GitError:
            raise UnreadableError(path, ABSENT) from None

    @cached_property
    def _changed_names(self) -> dict[str, set[str]]:
        return by_folder(self._changed)

    def _entries(self, folder: str) -> Mapping[str, str]:
        if folder not in self._folders:
            above = parent(folder)
            tree = self._entries(above).get(folder[len(above) :]) if folder else self._commit
            self._folders[folder] = self._objects.folder(tree) if tree else {}
        return self._folders[folder]
