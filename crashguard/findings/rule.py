"""What a rule is, and what it reports."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from crashguard.findings.code import Region, Spot
    from crashguard.findings.context import Context

Place = tuple[str, int]  # a path, and the index of a line


class Fault(NamedTuple):
    """A rule runs on both sides of a change, and a fault is reported if its key is new."""

    key: str
    detail: str  # what is wrong, as the start of a sentence
    places: tuple[Place, ...]  # where it may be reported, best first; the first one in a changed file is taken


class Rule(NamedTuple):
    """`in_code` looks at a changed function that holds one of the `triggers`; `in_app` looks across files."""

    name: str
    severity: Literal["error", "warning"]
    exception: str
    about: str
    cure: str
    triggers: tuple[str, ...] = ()
    in_code: "Callable[[Region], Iterable[tuple[Spot, str]]] | None" = None
    in_app: "Callable[[Context], Iterable[Fault]] | None" = None
    target_sdk: int = 0  # from which Android throws
    reads_min_sdk: bool = False

    def needs(self, which: Literal["minSdk", "targetSdk"]) -> bool:
        return self.reads_min_sdk if which == "minSdk" else bool(self.target_sdk)


class Finding(NamedTuple):
    rule: str
    severity: str
    path: str
    line: int  # from 1
    message: str
    code: str
