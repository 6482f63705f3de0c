"""The files that a project is read from: a commit, a staged change or a folder."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from typing import Protocol


class UnreadableError(Exception):
    """An answer depends on a file that cannot be read. The reason completes "the file is"."""

    def __init__(self, path: str, reason: str) -> None:
        super().__init__(f"{path} is {reason}")
        self.path, self.reason = path, reason


class Files(Protocol):
    """Paths start at the top. A folder ends in a slash, and the top is ""."""

    def names(self, folder: str) -> Collection[str]:
        """The files and folders directly in it; none if there is no such folder."""

    def read(self, path: str) -> bytes:
        """Of a file that `names` lists. It may raise `UnreadableError`."""


class ListedFiles:
    def __init__(self, paths: Iterable[str], read: Callable[[str], bytes]) -> None:
        self._read = read
        self._names = by_folder(paths)

    def names(self, folder: str) -> Collection[str]:
        return self._names.get(folder, ())

    def read(self, path: str) -> bytes:
        return self._read(path)


def by_folder(paths: Iterable[str]) -> dict[str, set[str]]:
    names: dict[str, set[str]] = defaultdict(set)
    for path in paths:
        while path:
            folder = parent(path)
            is_known = folder in names
            names[folder].add(path[len(folder) :])
            path = "" if is_known else folder
    return names


def parent(path: str) -> str:
    """The folder that holds a file or a folder."""
    return path[: path.rfind("/", 0, -1) + 1]


def folders_above(path: str) -> list[str]:
    """From the top down. A folder is the last of its own list."""
    return ["", *(path[: i + 1] for i, char in enumerate(path) if char == "/")]


def exists(files: Files, path: str) -> bool:
    folder = parent(path)
    return path[len(folder) :] in files.names(folder)
