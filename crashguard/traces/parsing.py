"""Crashes in any text: Java and JavaScript exceptions, native crashes and ANRs."""

import re
from collections.abc import Iterator

from crashguard.traces.exceptions import THREAD, exceptions_in
from crashguard.traces.frames import native_frame
from crashguard.traces.rows import Row, streams_in
from crashguard.traces.sentry import sentry_traces
from crashguard.traces.stack import MAX_STACK_LINES, Thrown, Trace

_SIGNAL = re.compile(r"Fatal signal \d+ \((\w+)\)")
_TOMBSTONE = re.compile(r"pid: (\d+), (?:ppid: \d+, )?tid: .*>>> (\S+) <<<")
_VERSION = re.compile(r"(?im)(?:^\W{0,9}version|app.?version(?:.?name)?|versionName)\W{1,6}v?(\d+\.[\w.-]*\w)")
_MAX_VERSIONS, _MAX_THREADS = 20, 200
_ANR = re.compile(r"ANR in ([\w.:]+)")


def traces_in(text: str) -> list[Trace]:
    """Every event, repeats included."""
    if events := sentry_traces(text):
        return events
    found = [trace for rows in streams_in(text) for read in (exceptions_in, _reports) for trace in read(rows)]
    with_tombstone = {trace.key for trace in found if trace.kind == "native" and trace.process}
    found = [trace for trace in found if trace.kind != "native" or trace.process or trace.key not in with_tombstone]
    return _without_threads(found)


def _without_threads(found: list[Trace]) -> list[Trace]:
    """Other threads are bystanders of an exception, but one of them may hold up the main thread in an ANR."""
    kept: list[Trace] = []
    for trace in found:
        if trace.exception != THREAD:
            kept.append(trace)
        elif kept and kept[-1].kind == "anr" and 0 < len(kept[-1].causes) < _MAX_THREADS:
            kept[-1] = kept[-1].caused_by([*kept[-1].causes, Thrown("", "", trace.frames)])
    return kept or [trace.caused_by([Thrown("", "", trace.frames)]) for trace in found]


def versions_in(text: str) -> list[str]:
    """The app's, as Crashlytics, ACRA, Sentry and the forms of issues give it."""
    return list(dict.fromkeys(_VERSION.findall(text)))[:_MAX_VERSIONS]


def _reports(rows: list[Row]) -> Iterator[Trace]:
    """What the system writes about an app: an ANR, a fatal signal, and the tombstone that follows it."""
    for number, (origin, text) in enumerate(rows):
        if not (found := _ANR.match(text) or _TOMBSTONE.match(text) or _SIGNAL.match(text)):
            continue
        stack = [text]
        for _, later in rows[number + 1 : number + MAX_STACK_LINES]:
            if found.re.match(later):
                break
            stack.append(later)
        if found.re is _ANR:
            reason = next((row.removeprefix("Reason: ") for row in stack if row.startswith("Reason: ")), "")
            yield Trace("anr", "ANR", reason, [], stack[:4], found[1], f"{origin.time} {origin.pid}", origin)
        elif found.re is _SIGNAL:
            yield Trace("native", found[1], text, [], [text], None, f"signal {origin.pid}", origin)
        else:
            signal = next(filter(None, (re.match(r"signal \d+ \((\w+)\).*", row) for row in stack)), ("", "signal"))
            frames = list(filter(None, map(native_frame, stack)))
            yield Trace("native", signal[1], signal[0], frames, stack, found[2], f"signal {found[1]}", origin)
