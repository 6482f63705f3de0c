"""A crash that was seen on a device, and when two of them are the same."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from crashguard.appq.built.steps import Step, step_data, step_from_data, step_from_words
from crashguard.traces.mapping import Mapping
from crashguard.traces.parsing import traces_in
from crashguard.traces.retracing import retrace
from crashguard.traces.stack import Frame, Trace

_NUMBERED = re.compile(r"(?<=\$)\d+|(?<=lambda-)\d+|(?<=Lambda)\d+|-[\w-]{7,}$")  # by the compiler, anew in each build
_VARYING = re.compile(r"\b(?:0x)?[\da-f-]*\d[\da-f-]*\b|\d+|\"[^\"]*\"|/data/\S+", re.IGNORECASE)
_NAMELESS = re.compile(r"0x\w+|\W*(?:anonymous|unknown)\W*|.{0,2}")
_ABORT = re.compile(r"\s*Abort message: (.*)")
_DEPTH = 5


class Crash(NamedTuple):
    kind: str  # "exception", "native", "anr", "script" or "exit"
    exception: str
    message: str
    frames: list[Frame]  # the app's own
    stack: list[str]  # of an ANR, the main thread's
    script: list[Step]  # from a fresh install
    screen: str | None
    times: int = 1
    reproduced: bool | None = None  # None if it was not replayed
    log: Sequence[str] = ()

    @property
    def steps(self) -> list[str]:
        return list(map(str, self.script))

    @property
    def trace(self) -> Trace | None:
        """Of a crash in Java or Kotlin."""
        found = traces_in("\n".join(self.stack)) if self.kind in ("exception", "anr") else ()
        return next((trace for trace in found if trace.causes), None)

    def is_repeat_of(self, other: Crash) -> bool:
        """In the same build, where addresses can be compared."""
        return _signature(self) == _signature(other) and (_is_named(self) or _place(self) == _place(other))

    def resembles(self, other: Crash) -> bool:
        """In another build, where lines and addresses may have moved."""
        if self.is_repeat_of(other):
            return True
        if _signature(self) != _signature(other) or _trigger(self) != _trigger(other):
            return False
        mine, theirs = _build_ids(self), _build_ids(other)
        return mine != theirs if mine and theirs else bool(_gist(self))

    def retraced(self, mapping: Mapping, package: str, classes: Sequence[str]) -> Crash:
        if not (trace := self.trace):
            return self
        trace = retrace(trace, mapping)
        plain = self._replace(frames=trace.app_frames(package, classes), stack=trace.stack)
        return plain if self.kind == "anr" else plain._replace(exception=trace.exception, message=trace.message)


def unmatched(crashes: Sequence[Crash], others: Sequence[Crash]) -> list[Crash]:
    """Those that another build did not show. One of its crashes accounts for one, unless the two are exactly alike."""
    spare = [other for other in others if not any(crash.is_repeat_of(other) for crash in crashes)]
    left = []
    for crash in crashes:
        if any(crash.is_repeat_of(other) for other in others):
            continue
        if twin := next((other for other in spare if crash.resembles(other)), None):
            spare.remove(twin)
        else:
            left.append(crash)
    return left


def _is_script(crash: Crash) -> bool:
    return crash.kind == "script" or crash.exception.endswith("JavascriptException")


def _is_named(crash: Crash) -> bool:
    """Whether the top frame says where it was, in words that the next build will share."""
    if not crash.frames:
        return False
    top = crash.frames[0]
    if _is_script(crash) or crash.kind == "native":
        return not _NAMELESS.fullmatch(top.function) and not (_is_script(crash) and top.owner)
    return True


def _signature(crash: Crash) -> tuple[str, ...]:
    if not _is_named(crash):
        library = crash.frames[0].owner if crash.kind == "native" and crash.frames else ""
        return crash.kind, crash.exception, library, _gist(crash)
    written = crash.frames[0][:2]
    method = tuple(_NUMBERED.sub("", part) for part in written) if crash.kind != "native" else written
    says_enough = crash.kind == "exception" and not _is_script(crash) and method == written
    return crash.kind, crash.exception, *method, "" if says_enough else _gist(crash)


def _gist(crash: Crash) -> str:
    """The message, without what changes from run to run."""
    if crash.kind == "native":
        message = next((found[1] for found in map(_ABORT.match, crash.stack) if found), "")
    else:
        message = "" if crash.kind in ("anr", "exit") else crash.message
    if _is_script(crash):
        message = re.split(r", (?:js engine|stack):|This error is located at", message)[0].replace('"', "'")
    return _VARYING.sub("#", message)[:200]


def _place(crash: Crash) -> object:
    if crash.frames:
        return crash.frames[:_DEPTH]
    if crash.kind == "exception":
        return (trace := crash.trace) and [frame[:2] for frame in trace.frames[:_DEPTH]]
    return _gist(crash) or _trigger(crash)


def _trigger(crash: Crash) -> list[tuple[str, str]]:
    """The last widget that was used and what followed, wherever on the screen it was."""
    steps = [step for step in crash.script if not step.aside]
    last = max((number for number, step in enumerate(steps) if step.needs_widget), default=0)
    return [(s.verb, re.sub(r"\d+", "", s.label) or s.name or s.kind or s.text) for s in steps[last:]]


def _build_ids(crash: Crash) -> set[str]:
    return {found[1] for line in crash.stack if (found := re.search(r" /data/.*\(BuildId: (\w+)", line))}


def crash_data(crash: Crash) -> dict[str, Any]:
    frames, script = [frame._asdict() for frame in crash.frames], list(map(step_data, crash.script))
    return crash._asdict() | {"frames": frames, "steps": crash.steps, "script": script, "log": list(crash.log)}


def crash_from_data(data: dict[str, Any], version: int) -> Crash:
    frames = [
        Frame(str(f["owner"]), str(f["function"]), str(f["file"]), f["line"] and int(f["line"])) for f in data["frames"]
    ]
    crash = Crash(
        *(str(data["kind"]), str(data["exception"]), str(data["message"]), frames, list(map(str, data["stack"]))),
        list(map(step_from_words, data["steps"]) if version == 1 else map(step_from_data, data["script"])),
        *(data["screen"] and str(data["screen"]), int(data["times"])),
    )
    if version == 1:  # its parser kept no addresses
        reread = [t for t in traces_in("\n".join(crash.stack)) if t.frames and not _is_named(crash)]
        return crash._replace(frames=reread[0].app_frames("?")) if frames and reread else crash
    came_back = None if data["reproduced"] is None else bool(data["reproduced"])
    return crash._replace(reproduced=came_back, log=list(map(str, data["log"])))
