"""Crashes, as a log tells them: Java and JavaScript exceptions, native crashes and ANRs."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

MAX_STACK_LINES = 300
_MAX_LINE, _MESSAGE_LINES = 2000, 30
# logcat's threadtime, time and brief formats, and Android Studio's, with or without the time.
_PREFIX = re.compile(
    r"(?:(?P<time>[\d-]{5,10} [\d:.]+) +(?:(?P<pid>\d+)[ -]+\d+(?:/\S+)? )?|[\w.]+ (?=[VDIWEFA]/)|\d)?"
    r"[VDIWEFA][ /](?P<tag>[^\s:][^:(]{0,120}?) *(?:\( *\d+\))?:(?: |$)"
)
_EXCEPTION = re.compile(r"\s*(Caused by: )?((?:[a-zA-Z_]\w*\.)+[\w$]+|[A-Z]\w*Error)(?::(.*))?$")
_FRAME = re.compile(r"\s*at ([^\s(]+)\.([^.\s(]+)\(([^:)]*)(?::(\d{1,9}))?")
_SCRIPT_FRAME = re.compile(r"\s+in (\w\S*)(?: \(.*\))?$|\s*([\w$<>]+)@\S*\d$")
_NATIVE_FRAME = re.compile(r"\s*#\d+ pc \w+ +(\S+)(?: \(offset \w+\))?(?: \((?!BuildId)(.*?)(?:\+\d+)?\)(?: \(|$))?")
_FATAL = re.compile(r"FATAL EXCEPTION|\bProcess: (?P<process>[\w.:]+)|ACRA caught an? \S+ for (?P<reporter>[\w.]+)")
_SIGNAL = re.compile(r"Fatal signal \d+ \((\w+)\)")
_TOMBSTONE = re.compile(r"pid: (\d+), (?:ppid: \d+, )?tid: .*>>> (\S+) <<<")
_ANR = re.compile(r"ANR in ([\w.:]+)")
_NOT_THE_APP = re.compile(
    r"(?:java|javax|jdk|sun|kotlin|kotlinx|android|androidx|com\.android|dalvik|libcore|org\.json|org\.chromium"
    r"|com\.google\.(?:android\.(?:material|gms)|common|gson|firebase)|io\.reactivex|okhttp3|retrofit2|dagger)\."
    r"|/(?:system|apex|vendor)/"
)


class Frame(NamedTuple):
    owner: str  # the class, or the native library
    function: str
    file: str = ""
    line: int | None = None

    def __str__(self) -> str:
        place = f"({self.file}{f':{self.line}' if self.line else ''})" if self.file else ""
        return ".".join(filter(None, (self.owner, self.function))) + place


class Trace(NamedTuple):
    kind: str  # "exception", "native" or "anr"
    exception: str  # the root cause
    message: str
    frames: list[Frame]  # those of the root cause first
    stack: list[str]
    process: str | None  # known only if it died of this, or stopped answering
    key: str  # tells this event from an earlier one just like it

    def belongs_to(self, package: str) -> bool:
        return (self.process or "").partition(":")[0] == package

    def app_frames(self, package: str, classes: Sequence[str] = ()) -> list[Frame]:
        """Those near the app's package and classes or, failing that, all but the well-known libraries'."""
        makers = {".".join(name.split(".")[:2]) for name in (package, *classes) if not _NOT_THE_APP.match(name)}
        roots = tuple(f"{root}." for root in (package, *makers))
        foreign = [
            frame for frame in self.frames if frame.owner.startswith(roots[0]) or not _NOT_THE_APP.match(frame.owner)
        ]
        return [frame for frame in foreign if frame.owner.startswith(roots)] or foreign


def traces_in(log: str) -> list[Trace]:
    """Processes write to a log at once, so it is first taken apart by process and tag."""
    streams: dict[tuple[str, str], list[tuple[str, str]]] = defaultdict(list)
    writer = ("", "")
    for row in log.replace("\r", "").split("\n"):
        if prefix := _PREFIX.match(row):
            writer = (prefix["pid"] or "", prefix["tag"])
        streams[writer].append(
            (f"{prefix['time']} {writer[0]}" if prefix else "", row[prefix.end() if prefix else 0 :][:_MAX_LINE])
        )
    found = [trace for lines in streams.values() for read in (_exceptions, _reports) for trace in read(lines)]
    with_tombstone = {trace.key for trace in found if trace.kind == "native" and trace.process}
    return [trace for trace in found if trace.kind != "native" or trace.process or trace.key not in with_tombstone]


def _exceptions(lines: list[tuple[str, str]]) -> Iterator[Trace]:
    texts = [text for _, text in lines]
    starts: list[int] = []
    for number, text in enumerate(texts):
        if (thrown := _EXCEPTION.match(text)) and not thrown[1]:
            announced = number > 0 and _FATAL.search(texts[number - 1])
            in_message = starts and number - starts[-1] < _MESSAGE_LINES and not _frames(texts[starts[-1] : number])
            is_thrown = re.search("Exception|Error|Throwable", thrown[2]) or _frames(texts[number + 1 : number + 2])
            if announced or (is_thrown and not in_message):
                starts.append(number)
    for start, end in pairwise([*starts, len(texts)]):
        causes = dict(_causes(texts, start, end))
        parts = [_frames(texts[first:last]) for first, last in pairwise([*causes, end])]
        _, name, message = causes[max(causes)].groups("")
        fatal = _FATAL.search(texts[start - 1]) if start else None
        process = (fatal["process"] or fatal["reporter"]) if fatal else None
        stack = [text for text in texts[start:end] if text.strip() and not _FATAL.search(text)][:MAX_STACK_LINES]
        frames = [frame for part in reversed(parts) for frame in part]
        if frames or process:
            yield Trace("exception", name, message.strip(), frames, stack, process, lines[start][0])


def _causes(texts: list[str], start: int, end: int) -> Iterator[tuple[int, re.Match[str]]]:
    """The exception and its causes, by line. Those of a suppressed exception are indented as far as it is."""
    aside = _MAX_LINE
    for number in range(start, end):
        indent = len(texts[number]) - len(text := texts[number].lstrip())
        if indent and text.startswith("Suppressed: "):
            aside = min(aside, indent)
        elif (found := _EXCEPTION.match(text)) and (number == start or (found[1] and indent < aside)):
            yield number, found


def _frames(texts: list[str]) -> list[Frame]:
    java = [Frame(f[1], f[2], f[3], int(f[4]) if f[4] else None) for f in filter(None, map(_FRAME.match, texts))]
    return [Frame("", found[1] or found[2]) for found in filter(None, map(_SCRIPT_FRAME.match, texts))] + java


def _reports(lines: list[tuple[str, str]]) -> Iterator[Trace]:
    """What the system writes about an app: an ANR, a fatal signal, and the tombstone that follows it."""
    for number, (key, text) in enumerate(lines):
        if not (found := _ANR.match(text) or _TOMBSTONE.match(text) or _SIGNAL.match(text)):
            continue
        stack = [text]
        for _, later in lines[number + 1 : number + MAX_STACK_LINES]:
            if found.re.match(later):
                break
            stack.append(later)
        if found.re is _ANR:
            reason = next((row.removeprefix("Reason: ") for row in stack if row.startswith("Reason: ")), "")
            yield Trace("anr", "ANR", reason, [], stack[:4], found[1], key)
        elif found.re is _SIGNAL:
            yield Trace("native", found[1], text, [], [text], None, f"signal {key.rpartition(' ')[2]}")
        else:
            signal = next(filter(None, (re.match(r"signal \d+ \((\w+)\).*", row) for row in stack)), ("", "signal"))
            frames = [
                Frame(re.sub(r"^/data/.*/", "", f[1]), f[2] or "")
                for f in filter(None, map(_NATIVE_FRAME.match, stack))
            ]
            yield Trace("native", signal[1], signal[0], frames, stack, found[2], f"signal {found[1]}")
