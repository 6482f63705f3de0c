"""The files of an app, from a folder or from a commit. The same rules choose them in both."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from crashguard.errors import UserError
from crashguard.git.objects import BlobReader, list_tree, unreadable_blobs
from crashguard.git.repository import Repository
from crashguard.project.files import ListedFiles, UnreadableError
from crashguard.project.graph import Project
from crashguard.project.layout import CODE_SUFFIXES, Kind, never_ships
from crashguard.source.file import Source
from crashguard.source.paths import file_kind, matches

MAX_FILE_BYTES, TOO_LARGE = 1 << 20, "larger than 1 MiB"
MAX_ENTRIES = 500_000
MAX_CODE_FILES = 50_000
MAX_CODE_BYTES = 200_000_000
# Eclipse, VS Code, IntelliJ and Maven copy sources there. Within a source folder, it is the name of a package.
_OUTPUT = re.compile(r"(?:(?!(?:src|java|kotlin|res|assets)/)[^/]+/)*?(?:bin|out|target)/")


class Skipped(NamedTuple):
    path: str
    reason: str


class Files(NamedTuple):
    name: str
    paths: list[str]  # of everything that ships, images too
    read: Callable[[str], bytes | str]  # the content, or why there is none
    skipped: list[Skipped]

    def of_kind(self, *kinds: Kind) -> dict[str, Kind]:
        return {path: kind for path in self.paths if (kind := file_kind(path)) and kind in kinds}

    def source(self, path: str, kind: Kind) -> Source | Skipped:
        content = self.read(path)
        if isinstance(content, str):
            return Skipped(path, content)
        source = Source(path, b"\n".join(content.splitlines()), kind)
        return Skipped(path, "is binary or UTF-16; save it as UTF-8") if source.is_binary else source


def folder_files(folder: str, exclude: tuple[str, ...] = ()) -> Files:
    if not os.path.isdir(folder):
        raise UserError(f"{folder} is not a folder; name the folder that holds the app's source")
    skipped: list[Skipped] = []
    root, paths, code_sizes, used = os.path.realpath(folder), [], [], set[str]()

    def is_excluded(path: str) -> bool:
        used.update(fitting := [pattern for pattern in exclude if matches(path, (pattern,))])
        return bool(fitting)

    for count, (path, entry) in enumerate(_walk(root, is_excluded, skipped)):
        if path.endswith(CODE_SUFFIXES) and entry.is_file(follow_symlinks=False):
            code_sizes.append(min(entry.stat().st_size, MAX_FILE_BYTES))
        if count == MAX_ENTRIES or len(code_sizes) > MAX_CODE_FILES:
            raise _too_large(folder)
        if entry.is_file(follow_symlinks=False):
            paths.append(path)
        elif entry.is_symlink() and _hides_code(entry.path, root):
            skipped.append(Skipped(path, "is a link that leads out of the folder"))
    if sum(code_sizes) > MAX_CODE_BYTES:
        raise _too_large(folder)
    if idle := [pattern for pattern in exclude if pattern not in used]:
        raise UserError(f"--exclude {idle[0]} leaves nothing out; give a name, or a path that starts within {folder}")
    return _shipped(Files(folder, paths, lambda path: _read(os.path.join(root, path)), skipped))


def commit_files(repo: Repository, commit: str, reader: BlobReader) -> Files:
    blobs = {path: blob for path, blob in list_tree(repo, commit).items() if _may_ship(path)}
    wanted = (blob for path, blob in blobs.items() if file_kind(path) or path.endswith((".properties", ".toml")))
    unreadable = unreadable_blobs(repo, wanted)
    return _shipped(
        Files(commit, list(blobs), lambda path: unreadable.get(blobs[path]) or _limited(reader.read(blobs[path])), [])
    )


def _shipped(files: Files) -> Files:
    """Those of a release build."""

    def read(path: str) -> bytes:
        if isinstance(content := files.read(path), str):
            raise UnreadableError(path, content)
        return content

    paths = _without_copies(files.paths)
    project = Project(ListedFiles(paths, read))
    homes = ((path, project.home(path)) for path in paths if _may_ship(path))
    return files._replace(
        paths=sorted(path for path, home in homes if not home.left_out and home.source_set != "debug")
    )


def _without_copies(paths: list[str]) -> list[str]:
    """A folder with a build script of its own is a module, whatever its name."""
    known = set(paths)

    def is_output(found: re.Match[str] | None) -> bool:
        return bool(found and known.isdisjoint(f"{found[0]}build.gradle{suffix}" for suffix in ("", ".kts")))

    return [path for path in paths if not is_output(_OUTPUT.match(path))]


def _may_ship(path: str) -> bool:
    return "/." not in f"/{path}" and not never_ships(path)


def _is_output(entry: os.DirEntry[str]) -> bool:
    """Gradle's, which can be many times the size of the source."""
    return entry.name == "build" and any(os.path.exists(f"{entry.path}.gradle{suffix}") for suffix in ("", ".kts"))


def _walk(
    root: str, is_excluded: Callable[[str], bool], skipped: list[Skipped]
) -> Iterator[tuple[str, os.DirEntry[str]]]:
    waiting = [""]
    while waiting:
        prefix = waiting.pop()
        try:
            with os.scandir(os.path.join(root, prefix)) as entries:
                for entry in entries:
                    if is_excluded(prefix + entry.name):
                        continue
                    if _may_ship(f"{prefix}{entry.name}/_") and not _is_output(entry):
                        waiting += [f"{prefix}{entry.name}/"] * entry.is_dir(follow_symlinks=False)
                    elif not entry.is_file(follow_symlinks=False):
                        continue
                    yield prefix + entry.name, entry
        except OSError as error:
            skipped.append(Skipped(prefix or ".", f"cannot be read: {error.strerror}"))


def _hides_code(link: str, root: str) -> bool:
    """What a link within the folder leads to is read under its own name."""
    leads_out = not Path(os.path.realpath(link)).is_relative_to(root)
    return leads_out and (link.endswith(CODE_SUFFIXES) or os.path.isdir(link))


def _read(path: str) -> bytes | str:
    try:
        with open(path, "rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        return f"cannot be read: {error.strerror}"
    return _limited(content)


def _limited(content: bytes) -> bytes | str:
    return TOO_LARGE if len(content) > MAX_FILE_BYTES else content


def _too_large(folder: str) -> UserError:
    limits = f"{MAX_ENTRIES:,} files, {MAX_CODE_FILES:,} source files or {MAX_CODE_BYTES // 10**6} MB of code"
    return UserError(f"{folder} holds more than {limits}; name the folder of one app")
