"""Matching a crash's frames to the lines that a range of commits changed."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import NamedTuple

from crashguard.appq.built.crashes import Crash
from crashguard.assessment.check import select
from crashguard.git.repository import Repository
from crashguard.source.change import ChangeReader, FileChange


class Suspect(NamedTuple):
    crash: int  # its position
    path: str
    line: int
    changed: bool  # that very line, and not just its file


class Changes(NamedTuple):
    repo: Repository
    head: str
    files: list[FileChange]


def read_changes(repo: Repository, target: str) -> Changes:
    with closing(ChangeReader(repo)) as reader:
        change = next(reader.changes([revision := select(repo, target)[0]]))
        return Changes(repo, revision.span[1] or "HEAD", [file for file in change.files if file.after.text])


def suspects(crashes: Sequence[Crash], files: Sequence[FileChange]) -> Iterator[Suspect]:
    """A file is known by its name and its package, because in Kotlin the folders say nothing."""
    by_name: dict[tuple[str, str], list[FileChange]] = {}
    for file in (file for file in files if file.is_code):
        by_name.setdefault((file.after.syntax.package, file.path.rpartition("/")[2]), []).append(file)
    for number, crash in enumerate(crashes):
        found = (
            Suspect(number, file.path, frame.line, frame.line - 1 in file.added)
            for frame in crash.frames
            for file in by_name.get((frame.owner.rpartition(".")[0], frame.file), ())
            if frame.line and frame.line <= file.after.line_count  # inlined code is numbered beyond the end
        )
        yield from sorted(dict.fromkeys(found), key=lambda suspect: not suspect.changed)
