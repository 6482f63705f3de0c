"""Reading blobs and trees."""

import os
import re
import subprocess
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import IO, cast

from crashguard.git.repository import GitError, Repository, decode

MAX_FILE_BYTES = 4 << 20
TOO_LARGE = "larger than 4 MiB"
ABSENT = "not in this partial clone"
TREELESS = "this partial clone lacks the folders of earlier commits; run `git fetch --refetch --filter=blob:none`"


def unreadable_blobs(repo: Repository, blobs: Iterable[str]) -> dict[str, str]:
    """Those that are too large or absent, with the reason. Unlike cat-file, rev-list survives an absent blob."""
    if not (wanted := set(blobs)):
        return {}
    listing = repo.text(
        *("rev-list", "--objects", "--ignore-missing", "--missing=allow-any", "--filter-provided-objects"),
        *(f"--filter=blob:limit={MAX_FILE_BYTES + 1}", "--filter-print-omitted", "--stdin"),
        stdin="\n".join(wanted) + "\n",
    )
    listed = set(listing.split())
    return {blob: TOO_LARGE if f"~{blob}" in listed else ABSENT for blob in wanted - listed}


def fetched_packs(repo: Repository) -> str:
    """Changes whenever a partial clone gains objects."""
    folder = os.path.join(repo.common_dir, "objects", "pack")
    return " ".join(sorted(name for name in os.listdir(folder) if name.endswith(".promisor")))


def lacks_trees(repo: Repository, commit: str) -> bool:
    """Whether a clone made with `--filter=tree:N` is still without the folders of some of these ancestors."""
    filters = repo.ask("config", "--get-regexp", r"\.partialclonefilter$") if fetched_packs(repo) else None
    if not (depth := re.search(r"tree:(\d{1,3})", filters or "")):
        return False
    only_trees = (f"--filter=tree:{int(depth[1]) + 1}", "--filter=blob:none")
    return "?" in repo.text("rev-list", "--objects", "--quiet", "--missing=print", *only_trees, commit)


def list_tree(repo: Repository, commit: str) -> dict[str, str]:
    """The blob of each regular file, by path."""
    rows = decode(repo.run("ls-tree", "-r", "-z", "--full-tree", commit)).split("\0")
    files = (row.partition("\t") for row in rows if row.startswith("100"))
    return {path: about[12:] for about, _, path in files}


def list_submodules(repo: Repository, commit: str | None) -> dict[str, str]:
    """The commit of each, by path. No `commit` means the index."""
    listing = ("ls-tree", "-r", "--full-tree", commit) if commit else ("ls-files", "--stage")
    rows = (row.partition("\t") for row in decode(repo.run(listing[0], "-z", *listing[1:])).split("\0"))
    return {path: max(about.split(), key=len) for about, _, path in rows if about.startswith("160000")}


def is_translation(path: str) -> bool:
    return path.endswith("/strings.xml") and "/values-" in path


def search_tree(repo: Repository, commit: str, words: Iterable[str], suffixes: Iterable[str]) -> list[str]:
    """The paths of the files that hold one of the words. Translations, often most of an app, are left out."""
    options = ("-l", "-z", "--text", "--no-color", "--fixed-strings", "--no-recurse-submodules", "-f", "-")
    globs = (*(f"*{suffix}" for suffix in suffixes), ":(exclude)*/values-*/strings.xml")
    found = repo.run("grep", *options, commit, "--", *globs, stdin="\n".join(words), statuses=(0, 1))
    return [name.partition(":")[2] for name in decode(found).split("\0")[:-1]]


class BlobReader:
    """One cat-file process for many reads. An absent blob can take git long to give up on: ask `unreadable`."""

    def __init__(self, repo: Repository) -> None:
        self._repo = repo
        self._process: subprocess.Popen[bytes] | None = None
        self.unstored: Mapping[str, bytes] = {}  # files of the working tree, by the blob that they would be
        self.recall = lru_cache(maxsize=2048)(self.read)  # for the small files that every commit of a history needs
        self.folder = lru_cache(maxsize=8192)(self._folder)

    def _folder(self, tree: str) -> Mapping[str, str]:
        """The id of each regular file and folder in a tree or a commit, by name. A folder's name ends in a slash."""
        entries = re.findall(rb"(?s)(\d+) ([^\0]+)\0(.{%d})" % (len(tree) // 2), self.read(f"{tree}^{{tree}}"))
        kept = (entry for entry in entries if entry[0].startswith((b"100", b"4")))
        return {decode(name) + "/" * mode.startswith(b"4"): found.hex() for mode, name, found in kept}

    def unreadable(self, blobs: Iterable[str]) -> dict[str, str]:
        return unreadable_blobs(self._repo, (blob for blob in blobs if blob not in self.unstored))

    def read(self, blob: str) -> bytes:
        if blob in self.unstored:
            return self.unstored[blob]
        if self._process is None:
            pipe, repo = subprocess.PIPE, self._repo
            command = ("git", "cat-file", "--batch")
            self._process = subprocess.Popen(
                command, cwd=repo.root, env=repo.env, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL
            )
        requests, answers = cast(IO[bytes], self._process.stdin), cast(IO[bytes], self._process.stdout)
        requests.write(f"{blob}\n".encode())
        requests.flush()
        header = answers.readline().split()
        if len(header) != 3:
            self.close()
            raise GitError(f"git cannot read object {blob}; check the repository with `git fsck`")
        return answers.read(int(header[2]) + 1)[:-1]

    def close(self) -> None:
        if self._process:
            self._process.kill()  # a forked worker may hold the pipe open, so cat-file would never see its end
            self._process.communicate()
            self._process = None
