"""What a walk through the history is asked, and what it finds."""

from enum import StrEnum, auto
from typing import NamedTuple

from crashguard.git.commits import Commit
from crashguard.history.rewrite import Place


class Role(StrEnum):
    """Of a line, in the fault."""

    REWRITTEN = auto()
    WRAPPED = auto()  # in a check or a try, or put in another order
    GUARDED = auto()  # by what the fix inserts before it
    UNSAFE = auto()  # it could throw before the fix, and cannot after it
    ORIGIN = auto()  # of a value that one of those uses
    CALL = auto()  # of the function that the fix repairs, or that crashed
    CRASHED = auto()  # as the trace in the message shows


REPAIRED = (Role.REWRITTEN, Role.WRAPPED, Role.GUARDED)


class Clue(NamedTuple):
    """A line of the code that a fix started from."""

    fix: str
    place: Place
    role: Role
    hunk: int = 0  # of the fix, counted over its files


class Watch(NamedTuple):
    """A file of a fix, whose last few changes are suspects too: a fault need not lie on the line that cures it."""

    fix: str
    rows: tuple[int, ...]  # where the fix changes it
    names: frozenset[str]  # that the fix brings into the file or takes out
    used: frozenset[str]  # those in the lines that it repairs
    restored: frozenset[str]  # the keys of the lines that it adds
    changes: int = 0  # that have been passed


class Written(NamedTuple):
    clue: Clue
    commit: Commit
    files: int  # that the commit changed
    place: Place  # as it left the line


class Touched(NamedTuple):
    clue: Watch
    commit: Commit
    files: int
    shared: float  # of the names that the fix changes, from 0 to 1
    used: float  # likewise
    dropped: bool  # it deleted a line that the fix puts back
    unguarded: bool  # it removed a check there
    distance: int  # in lines
    created: bool


Evidence = Written | Touched
