"""Every file of a commit or of the working tree. Nothing is written, and none of the user's filters is run."""

import hashlib
import os
import stat
from collections.abc import Iterator
from typing import NamedTuple

from crashguard.git.objects import MAX_FILE_BYTES, TOO_LARGE, fetched_packs, list_tree, unreadable_blobs
from crashguard.git.repository import Repository, decode


class Listing(NamedTuple):
    commit: str | None  # None for the working tree
    blobs: dict[str, str]  # of each regular file, by path
    unstored: dict[str, bytes]  # by blob, what git may not have; read once, so that a later edit cannot mix in
    unreadable: dict[str, str]  # the reason, by path


def list_commit(repo: Repository, commit: str, suffixes: tuple[str, ...]) -> Listing:
    blobs = list_tree(repo, commit)
    return Listing(commit, blobs, {}, _unreadable(repo, blobs, suffixes))


def list_working_tree(repo: Repository, suffixes: tuple[str, ...]) -> Listing:
    """With untracked files that are not ignored, and what a sparse checkout leaves out.

    Only files with these suffixes are read. Any other is taken to be as in the index, or else empty.
    """
    algorithm, listing = repo.text("rev-parse", "--show-object-format"), Listing(None, {}, {}, {})
    candidates, is_partial = dict(_candidates(repo)), bool(fetched_packs(repo))
    doubtful = {path: blob for path, (blob, is_sparse) in candidates.items() if blob and (is_sparse or is_partial)}
    lacking = _unreadable(repo, doubtful, suffixes)
    for path, (staged, is_sparse) in candidates.items():
        try:
            content = _read(os.path.join(repo.root, path), path.endswith(suffixes))
        except FileNotFoundError, NotADirectoryError:
            if staged and is_sparse:
                listing.blobs[path] = staged
                if path in lacking:
                    listing.unreadable[path] = lacking[path]
            continue
        except OSError as error:
            content, listing.unreadable[path] = None, f"not readable ({error.strerror})"
        if content is not None and len(content) > MAX_FILE_BYTES:
            content, listing.unreadable[path] = None, TOO_LARGE
        if content is None and staged:
            listing.blobs[path] = staged
            continue
        content = content or b""
        blob = hashlib.new(algorithm, b"blob %d\0%b" % (len(content), content), usedforsecurity=False).hexdigest()
        listing.blobs[path] = blob
        if blob != staged or path in lacking:
            listing.unstored[blob] = content
    return listing


def _candidates(repo: Repository) -> Iterator[tuple[str, tuple[str | None, bool]]]:
    """Each path with its blob in the index, and whether git leaves it out of the working tree."""
    rows = repo.run("ls-files", "-z", "-t", "--stage", "--others", "--exclude-standard")
    for row in decode(rows).split("\0")[:-1]:
        if row.startswith("?"):
            yield row[2:], (None, False)
        else:
            about, _, path = row.partition("\t")
            tag, mode, blob, _ = about.split()
            if mode.startswith("100"):
                yield path, (blob, tag == "S")


def _read(path: str, is_wanted: bool) -> bytes | None:
    if not stat.S_ISREG(os.lstat(path).st_mode):
        raise FileNotFoundError(path)  # as in a commit, a link is no file of the app
    if not is_wanted:
        return None
    with open(path, "rb") as file:
        return file.read(min(os.fstat(file.fileno()).st_size, MAX_FILE_BYTES) + 1)


def _unreadable(repo: Repository, blobs: dict[str, str], suffixes: tuple[str, ...]) -> dict[str, str]:
    blobs = {path: blob for path, blob in blobs.items() if path.endswith(suffixes)}
    reasons = unreadable_blobs(repo, blobs.values())
    return {path: reasons[blob] for path, blob in blobs.items() if blob in reasons}
