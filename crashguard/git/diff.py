"""Diffs of commits and of the index, many to a git process.

Listing a diff needs trees alone, so it comes first. It tells which files matter and which of them cannot be read, and
only the rest are compared.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from crashguard.git.objects import ABSENT, TREELESS, fetched_packs, unreadable_blobs
from crashguard.git.repository import GitError, Repository, decode

_MAX_EXCLUDED = 24_000  # characters of pathspecs; a command line ends at 32,767 on Windows
_RENAMES = ("--find-renames", "-l1000")
# Without context git first trims a common tail, which can change the counts from those that everyone else sees.
_PATCH = (
    *("--patch", "--unified=1", "--inter-hunk-context=0", "--full-index", "--text", "--no-color"),
    *("--diff-algorithm=myers", "--indent-heuristic", "--no-ext-diff", "--no-textconv"),
)
_ENTRY = re.compile(rb":(\d+) (\d+) (\w+) (\w+) (?:R\d+\0([^\0]*)|(\w))\0([^\0]*)\0")
_WILDCARD = re.compile(r"[*?\[\\]")
_BLOBS = re.compile(rb"\nindex (\w+)\.\.(\w+)")
_CHANGED = re.compile(rb"(?:\n[-+\\][^\n]*+)++")
_HUNK = re.compile(rb"(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")


class Span(NamedTuple):
    """What to compare. No `base` means the parent if there is one, else the empty tree. No `head` means the index."""

    base: str | None
    head: str | None


class Hunk(NamedTuple):
    old: range  # line indexes from 0; an empty range marks the place of the other side's lines
    new: range
    patch: bytes

    def lines(self, sign: bytes) -> list[bytes]:
        return [line[1:] for line in self.patch.split(b"\n")[1:] if line.startswith(sign)]


class FileDiff(NamedTuple):
    path: str  # of a deleted file, the one it had
    old_path: str
    old_blob: str | None
    new_blob: str | None
    hunks: tuple[Hunk, ...] = ()
    unreadable: str | None = None


class Diff(NamedTuple):
    listed: list[FileDiff]  # every regular file that differs; a rename is a deletion and an addition
    compared: list[FileDiff]  # those with one of the suffixes asked for, renames found

    @property
    def complete(self) -> bool:
        return all(file.unreadable != ABSENT for file in self.compared)


def list_diffs(repo: Repository, spans: Sequence[Span]) -> list[list[FileDiff]]:
    return _run(repo, spans, ("--no-renames",))


def read_diffs(repo: Repository, spans: Sequence[Span], suffixes: tuple[str, ...]) -> list[Diff]:
    return _compare(repo, spans, list_diffs(repo, spans), suffixes, _RENAMES + _PATCH, lambda file: True)


def read_only(
    repo: Repository, spans: Sequence[Span], suffixes: tuple[str, ...], listings: list[list[FileDiff]] | None = None
) -> list[list[FileDiff]]:
    """Like `read_diffs`, but no other file is even listed, and nothing is if `list_diffs` has given the `listings`."""
    listings = listings or _run(repo, spans, ("--no-renames", "--", *_globs(suffixes)))
    return [diff.compared for diff in _compare(repo, spans, listings, suffixes, _RENAMES + _PATCH, lambda file: True)]


def list_merged(repo: Repository, merges: Sequence[str]) -> list[set[str]]:
    """The paths at which each merge differs from all of its parents."""
    options = ("--stdin", "-r", "-c", "--always", "--name-only", "-z", "--no-renames")
    names = decode(repo.run("diff-tree", *options, stdin="".join(f"{merge}\n" for merge in merges))) if merges else ""
    paths: list[set[str]] = []
    for name in names.split("\0")[:-1]:
        if len(paths) < len(merges) and name == merges[len(paths)]:
            paths.append(set())
        else:
            paths[-1].add(name)
    return paths


def read_renames(repo: Repository, spans: Sequence[Span], suffixes: tuple[str, ...]) -> list[Diff]:
    """Like `read_diffs` without the hunks, and several times faster."""
    listings = list_diffs(repo, spans)
    return _compare(repo, spans, listings, suffixes, _RENAMES, lambda file: not (file.old_blob and file.new_blob))


def _globs(suffixes: tuple[str, ...]) -> list[str]:
    return ["*" + _WILDCARD.sub(r"\\\g<0>", suffix) for suffix in suffixes]


def _compare(
    repo: Repository,
    spans: Sequence[Span],
    listings: list[list[FileDiff]],
    suffixes: tuple[str, ...],
    options: tuple[str, ...],
    needs_content: Callable[[FileDiff], bool],
) -> list[Diff]:
    wanted = [[file for file in listing if file.path.endswith(suffixes)] for listing in listings]
    to_read = [list(filter(needs_content, files)) for files in wanted]
    unreadable = unreadable_blobs(repo, (blob for files in to_read for file in files for blob in _blobs(file)))
    arguments = (*options, "--", *_globs(suffixes))
    together = []
    for i, files in enumerate(to_read):
        bad = [f._replace(unreadable=unreadable[blob]) for f in files for blob in _blobs(f) if blob in unreadable]
        bad = list({file.path: file for file in bad}.values())
        excluded = [f":(exclude,literal){file.path}" for file in bad]
        if sum(map(len, excluded)) > _MAX_EXCLUDED or len(bad) == len(wanted[i]):
            wanted[i] = [
                file._replace(unreadable=unreadable.get(_blobs(file)[0], bad[0].unreadable)) for file in wanted[i]
            ]
        elif bad:
            wanted[i] = _run(repo, [spans[i]], (*arguments, *excluded))[0] + bad
        elif files:
            together.append(i)
    for i, files in zip(together, _run(repo, [spans[i] for i in together], arguments), strict=True):
        wanted[i] = files
    return list(map(Diff, listings, wanted, strict=False))


def _blobs(file: FileDiff) -> list[str]:
    return [blob for blob in (file.new_blob, file.old_blob) if blob]


def _run(repo: Repository, spans: Sequence[Span], arguments: tuple[str, ...]) -> list[list[FileDiff]]:
    try:
        return _diff(repo, spans, arguments) if spans else []
    except GitError as error:
        if fetched_packs(repo) and re.search("promisor|unable to read tree|bad tree", str(error)):
            raise GitError(TREELESS) from None
        raise


def _diff(repo: Repository, spans: Sequence[Span], arguments: tuple[str, ...]) -> list[list[FileDiff]]:
    common = ("--raw", "-z", "--no-abbrev", "--ignore-submodules")
    if spans[0].head is None:
        base = spans[0].base or repo.text("hash-object", "-t", "tree", "--stdin")
        return [_parse(repo.run("diff-index", "--cached", "--ita-invisible-in-index", *common, base, *arguments))]
    requests = "".join(f"{head} {base}\n" if base else f"{head}\n" for base, head in spans)
    output = repo.run("diff-tree", "--stdin", "-r", "--root", "--always", *common, *arguments, stdin=requests)
    parts, start = [], 0
    for span in spans:
        header = f"{span.head}\0".encode()
        end = output.index(header, start)
        parts.append(output[start:end])
        start = end + len(header)
    return [_parse(part) for part in (*parts[1:], output[start:])]


def _parse(output: bytes) -> list[FileDiff]:
    entries, position = [], 0
    while entry := _ENTRY.match(output, position):
        entries.append(entry.groups())
        position = entry.end()
    # A patch is matched to its file by the blobs, because the names in its header are quoted as git is configured.
    patches = {}
    for patch in output[position:].split(b"\ndiff --git "):
        header, *hunks = patch.split(b"\n@@ -")
        if blobs := _BLOBS.search(header):
            patches[blobs.groups()] = tuple(run for hunk in hunks for run in _parse_hunk(hunk))
    files = []
    for old_mode, new_mode, old, new, source, status, path in entries:
        old_blob = old.decode() if old_mode.startswith(b"100") else None
        new_blob = new.decode() if new_mode.startswith(b"100") else None
        if status == b"T":  # to or from a link, which git shows as a deletion and an addition
            old, new = (old, b"0" * len(new)) if old_blob else (b"0" * len(old), new)
        if status != b"U" and (old_blob != new_blob or (source and new_blob)):
            files.append(
                FileDiff(decode(path), decode(source or path), old_blob, new_blob, patches.get((old, new), ()))
            )
    return files


def _parse_hunk(patch: bytes) -> Iterator[Hunk]:
    """Each run of changed lines, without the context between them."""
    header = _HUNK.match(patch)
    assert header
    old, new = (int(first) - (count != b"0") for first, count in (header.group(1, 2), header.group(3, 4)))
    position = header.end()
    for run in _CHANGED.finditer(patch):
        context, deleted, added = patch.count(b"\n", position, run.start()), run[0].count(b"\n-"), run[0].count(b"\n+")
        old, new, position = old + context + deleted, new + context + added, run.end()
        if deleted or added:  # not just "No newline at end of file"
            yield Hunk(range(old - deleted, old), range(new - added, new), run[0])
