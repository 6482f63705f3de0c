"""What speaks for or against each suspect of a fix, as numbers. docs/labels.md says what each one means."""

from collections import defaultdict
from collections.abc import Sequence
from math import log, sqrt

from crashguard.git.commits import Commit
from crashguard.history.past import DAY
from crashguard.training.szz.evidence import REPAIRED, Evidence, Role, Touched, Written

Signs = dict[str, float]
SIGNS = (
    *("repaired", "rewritten", "hunks", "unsafe", "origin", "call", "unguarded", "dropped"),
    *("close", "shared", "used", "last", "created", "age", "author", "size"),
)
_GRACE_DAYS = 30
_HALF_AS_CLOSE = 5  # lines
_OF_ROLE = {
    Role.REWRITTEN: ("repaired", "close", "rewritten"),
    Role.WRAPPED: ("repaired", "close"),
    Role.GUARDED: ("repaired", "close"),
    Role.UNSAFE: ("unsafe",),
    Role.ORIGIN: ("origin",),
    Role.CALL: ("call",),
    # Too few known pairs quote a trace to fit this, so it counts as a line that the fix rewrites to make it safe.
    Role.CRASHED: ("repaired", "close", "rewritten", "hunks", "unsafe"),
}


def signs_of(fix: Commit, evidence: Sequence[Evidence]) -> dict[str, Signs]:
    """By the suspect's hash."""
    suspects: dict[str, Signs] = {}
    hunks: dict[str, set[int]] = defaultdict(set)
    for item in evidence:
        signs = suspects.setdefault(item.commit.hash, _of_commit(fix, item))
        found = _of_touch(item) if isinstance(item, Touched) else dict.fromkeys(_OF_ROLE[item.clue.role], 1.0)
        signs |= {sign: max(value, signs.get(sign, 0)) for sign, value in found.items()}
        if isinstance(item, Written) and item.clue.role in REPAIRED:
            hunks[item.commit.hash].add(item.clue.hunk)
    every = set[int]().union(*hunks.values())
    for name, own in hunks.items():
        suspects[name].setdefault("hunks", len(own) / len(every))
    return suspects


def _of_commit(fix: Commit, item: Evidence) -> Signs:
    return {
        "age": log(max(0, fix.time - item.commit.time) / DAY + _GRACE_DAYS),
        "author": item.commit.author.partition(" <")[0] == fix.author.partition(" <")[0],
        "size": log(item.files),
    }


def _of_touch(item: Touched) -> Signs:
    """A commit that only moves or renames the lines is close to them too, and changes the names in them."""
    is_related = bool(item.shared or item.dropped or item.unguarded)
    return {
        "close": is_related / (1 + item.distance / _HALF_AS_CLOSE),
        "last": 1 / (1 + item.clue.changes),
        "shared": sqrt(item.shared),
        "used": is_related * item.used,
        "unguarded": item.unguarded,
        "dropped": item.dropped,
        "created": item.created,
    }
