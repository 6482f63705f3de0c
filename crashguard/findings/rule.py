"""What a rule is, and what it reports."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from crashguard.code.flow.use import Use
    from crashguard.findings.changed_code import Code
    from crashguard.findings.context import Context
    from crashguard.findings.lessons import Lessons

Place = tuple[str, int]  # a path, and the index of a line
Severity = Literal["error", "warning", "hint"]
ERROR: Severity = "error"  # Android always throws there
WARNING: Severity = "warning"  # it interrupts, so it is usually true
HINT: Severity = "hint"  # a reasoned suspicion, shown only to those who ask
SEVERITIES = (ERROR, WARNING, HINT)
type Claim = tuple[Use | int, str] | tuple[Use | int, str, Severity]


class Fault(NamedTuple):
    """A rule runs on both sides of a change, and a fault is reported if its key is new."""

    key: str
    detail: str  # what is wrong, as the start of a sentence
    places: tuple[Place, ...]  # where it may be reported, best first; the first one in a changed file is taken
    throws_there: bool = False  # so a finding that stands elsewhere names the first place
    severity: Severity | None = None  # where the evidence is weaker than the rule's best


class Rule(NamedTuple):
    """`in_code` is given a file's changed `Code`, and yields the use or line that throws with what is wrong.

    Names from the code stand in backticks there, so that renaming one makes no new fault. A third item gives that
    claim a lower severity than the rule's. `in_app` looks across files. `breaks` names the members whose users a change
    may break, each with the changed line that does so; `in_code` is then given those users too.
    """

    name: str
    severity: Severity
    exception: str
    about: str
    cure: str
    in_code: Callable[[Code], Iterable[Claim]] | None = None
    in_app: Callable[[Context], Iterable[Fault]] | None = None
    breaks: Callable[[Context], Iterable[tuple[str, Place]]] | None = None
    taught: Callable[[Code, Lessons], Iterable[Claim]] | None = None  # what it makes of the app's own lessons
    target_sdk: int = 0  # from which Android throws
    calls: tuple[str, ...] = ()  # the methods whose every caller is read when a change raises targetSdk that far
    reads_min_sdk: bool = False
    throws_later: bool = False  # than its line runs, so no handler around that line can take it
    source: str = ""  # of an error: where Android throws
    kind: str = ""  # the folder that it is found in

    def needs(self, which: Literal["minSdk", "targetSdk"]) -> bool:
        return self.reads_min_sdk if which == "minSdk" else bool(self.target_sdk)


class Finding(NamedTuple):
    rule: str
    severity: Severity
    path: str
    line: int  # from 1
    message: str
    code: str


def tiers(found: Iterable[Finding]) -> tuple[list[Finding], list[Finding]]:
    """The findings, which interrupt, and the hints."""
    split: tuple[list[Finding], list[Finding]] = ([], [])
    for finding in found:
        split[finding.severity == HINT].append(finding)
    return split
