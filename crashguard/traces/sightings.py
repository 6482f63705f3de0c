"""What a trace says of the source: compilers' names turned back into the words that a file would hold."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from crashguard.project.layout import CODE_SUFFIXES
from crashguard.traces.stack import Frame, Thrown, Trace

_DEXED = re.compile(r"\$\$(?:ExternalSynthetic|InternalSynthetic|Lambda)|\$r8\$|-\$\$Nest|\.-wrap\d")
_FORWARDS = re.compile(r"^access\$|\$default$|\$jd$")
# What an operator, a loop, a template or a delegate calls. Play leaves messages out, so `!!` is as unsure.
_IMPLICIT = frozenset(
    "!! get set put getValue setValue value isValue iterator next hasNext toString append valueOf intValue longValue"
    " booleanValue equals compareTo contains containsKey plus minus add remove size length charAt close".split()
)
_UNNAMED = {"<init>", "<clinit>", "_init_", "new", "static"}
_IN_MESSAGE = re.compile(
    r"(?:method|field) '\S+ [\w$.]*?([\w$]+)(?:\(.*?\))?'(?: in method '.*')? on a null|lateinit property (\w+)"
    r"|(\w+)(?:\([^()]*\))? must not be null|cannot be cast to (?:non-null type |class )?[\w$.]*?(\w+)(?:[< ]|$)"
)


class Sighting(NamedTuple):
    frame: Frame
    package: str
    outer: str  # the top-level class
    functions: frozenset[str]  # one of which is around the line; none if the frame does not say
    calls: frozenset[str]  # one of which is on the line, if the source spells out what it did next
    only_forwards: bool  # the compiler wrote it, and gave it a line of no meaning
    may_bridge: bool = False  # it calls a method of its own name, so it may be such a one

    @property
    def sure_calls(self) -> frozenset[str]:
        """Those that the line must spell out."""
        return self.calls - self.functions - _IMPLICIT

    @property
    def names_file(self) -> bool:
        """R8 takes that away, and then numbers the lines anew."""
        return self.frame.file.endswith(CODE_SUFFIXES)

    @property
    def knows_file(self) -> bool:
        """Play and other retracers call any class's file by the class's name and `.java`."""
        return self.names_file and self.frame.file != f"{self.outer}.java"

    @property
    def stems(self) -> list[str]:
        """The names that its file may have, the likeliest first."""
        stems = [self.frame.file.partition(".")[0]] if self.names_file else []
        return list(dict.fromkeys([*stems, self.outer, self.outer.removesuffix("Kt")]))


def sightings(trace: Trace) -> list[Sighting]:
    """One for each frame that can have a source, the root cause's first."""
    found: dict[Frame, Sighting] = {}
    for thrown in trace.causes:
        for sighting in _of(thrown):
            found.setdefault(sighting.frame, sighting)
    return list(found.values())


def _of(thrown: Thrown) -> Iterator[Sighting]:
    callee = None
    forced = "!!" if thrown.exception.endswith("NullPointerException") and not thrown.message else ""
    for frame in thrown.frames:
        if frame.owner and not _DEXED.search(f"{frame.owner}.{frame.function}"):
            is_thrower = not callee or callee.owner == "kotlin.jvm.internal.Intrinsics"
            calls = _called(callee) if callee and not is_thrower else spellings(named_by(thrown.message) or forced)
            yield sighting_of(frame, calls)._replace(may_bridge=callee is not None and callee[:2] == frame[:2])
            callee = frame


def sighting_of(frame: Frame, calls: frozenset[str] = frozenset()) -> Sighting:
    package, _, name = frame.owner.rpartition(".")
    outer, *nested = name.removeprefix("ComposableSingletons$").split("$")
    parts = [part.partition("-")[0] for part in (*frame.function.split("$"), *nested)]
    names = {spelt for part in parts for spelt in spellings(part.removesuffix("_delegate").removeprefix("_get_"))}
    names |= {part.strip("_").partition("_")[0] for part in parts} | ({"<init>"} if _UNNAMED & set(parts) else set())
    names = {name for name in names if name and not name.isdigit()}
    # A lambda in a constructor or in a composable has only a number.
    is_nameless = name.startswith("ComposableSingletons$") or names <= {"lambda", "invoke", "invokeSuspend"}
    functions = frozenset(() if is_nameless else names)
    return Sighting(frame, package, outer.rpartition("__")[2], functions, calls, bool(_FORWARDS.search(frame.function)))


def _called(callee: Frame) -> frozenset[str]:
    if callee.function == "<init>":
        return frozenset([re.split(r"[.$]", callee.owner)[-1]])
    name = re.split(r"[$-]", callee.function.removeprefix("access$"))[0]
    return frozenset() if "lambda" in callee.function or name.startswith("invoke") else spellings(name)


def named_by(message: str) -> str:
    """The member that was null or was used on null, or the class of a cast."""
    return next(filter(None, found.groups())) if (found := _IN_MESSAGE.search(message)) else ""


def spellings(name: str) -> frozenset[str]:
    """Kotlin writes `getTitle` as `title`, and `setEnabled` as `isEnabled`."""
    rest = name[3:] if name.startswith(("get", "set")) and name[3:4].isupper() else ""
    return frozenset(filter(None, (name, rest * rest.isupper(), rest[:1].lower() + rest[1:], rest and f"is{rest}")))
