"""A crash, as its stack trace tells it."""

import re
from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

MAX_STACK_LINES = 300
_NOT_THE_APP = re.compile(
    r"(?:java|javax|jdk|sun|kotlin|kotlinx|android|androidx|com\.android|dalvik|libcore|org\.json|org\.chromium"
    r"|com\.google\.(?:android\.(?:material|gms)|common|gson|firebase)|io\.reactivex|okhttp3|retrofit2|dagger"
    r"|_COROUTINE)\.|/(?:system|apex|vendor)/"
)


def is_well_known(name: str) -> bool:
    """Whether a class or a native library is Android's, or one that most apps use."""
    return bool(_NOT_THE_APP.match(name))


class Frame(NamedTuple):
    owner: str  # the class, or the native library
    function: str
    file: str = ""
    line: int | None = None

    def __str__(self) -> str:
        place = f"({self.file}{f':{self.line}' if self.line else ''})" if self.file else ""
        return ".".join(filter(None, (self.owner, self.function))) + place


class Thrown(NamedTuple):
    exception: str
    message: str
    frames: list[Frame]


class Origin(NamedTuple):
    """Of a line of a log, as far as its format tells."""

    time: str = ""
    pid: str = ""
    tag: str = ""


class Trace(NamedTuple):
    kind: str  # "exception", "native" or "anr"
    exception: str  # the root cause; empty if only frames were pasted
    message: str
    frames: list[Frame]  # those of the root cause first
    stack: list[str]
    process: str | None  # known only if it died of this, or stopped answering
    key: str  # tells this event from an earlier one just like it
    origin: Origin = Origin()
    causes: Sequence[Thrown] = ()  # the root cause, each exception that wraps it, then the suppressed
    readings: Mapping[Frame, Sequence[Frame]] = MappingProxyType({})  # what else an obfuscated frame may stand for

    def caused_by(self, causes: Sequence[Thrown]) -> Trace:
        frames = [frame for cause in causes for frame in cause.frames]
        return self._replace(exception=causes[0].exception, message=causes[0].message, frames=frames, causes=causes)

    def printed(self) -> Trace:
        """With a `stack` made from its causes, the root first."""
        parts = ((": ".join(filter(None, c[:2])), *(f"\tat {frame}" for frame in c.frames)) for c in self.causes)
        return self._replace(stack=[line for part in parts for line in part][:MAX_STACK_LINES])

    def belongs_to(self, package: str) -> bool:
        return (self.process or "").partition(":")[0] == package

    def app_frames(self, package: str, classes: Sequence[str] = ()) -> list[Frame]:
        """Those near the app's package and classes or, failing that, all but the well-known libraries'."""
        makers = {".".join(name.split(".")[:2]) for name in (package, *classes) if not is_well_known(name)}
        roots = tuple(f"{root}." for root in (package, *makers))
        foreign = [frame for frame in self.frames if frame.owner.startswith(roots[0]) or not is_well_known(frame.owner)]
        return [frame for frame in foreign if frame.owner.startswith(roots)] or foreign
