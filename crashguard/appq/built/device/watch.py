"""Noticing that the app has died, whatever logged it and also if nothing did."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from crashguard.appq.built.apk.manifest import Manifest
from crashguard.appq.built.crashes import Crash
from crashguard.appq.built.device.logcat import Line, Logcat
from crashguard.appq.built.device.phone import Phone
from crashguard.appq.built.device.post_mortem import exit_of, main_thread
from crashguard.appq.built.device.script_errors import opens_error, script_errors
from crashguard.appq.built.secrets import Secrets
from crashguard.appq.built.steps import Step
from crashguard.traces.parsing import traces_in
from crashguard.traces.stack import Trace

_KEPT_LINES, _CRASH_LINES = 20_000, 200
_TOMBSTONE_SECONDS = 5
_BORN = re.compile(r"Start proc (?P<pid>\d+):(?P<name>[\w.:]+)")
_NAMED = re.compile(r"Process: (?P<name>[\w.:]+), PID: (?P<pid>\d+)")
_DIED = re.compile(r"Process (?P<name>[\w.:]+) \(pid (?P<pid>\d+)\) has died(?P<state>.*)")
_ALARM = re.compile(r"FATAL EXCEPTION|Fatal signal|ANR in |ACRA caught|>>> \S+ <<<")
_FRAME = re.compile(r"\s*at \S+\(\S*\)$")
_UNCAUGHT = re.compile(r"(?i)\b(?:uncaught|unhandled|fatal) ?(?:exception|error)")


class Death(NamedTuple):
    trace: Trace
    is_fatal: bool  # the app cannot be used any further
    log: list[str]

    def as_crash(self, app: Manifest, steps: Sequence[Step], secrets: Secrets) -> Crash:
        """A frame is no secret, even if a user's name happens to be part of a class's."""
        trace, frames = self.trace, self.trace.app_frames(app.package, app.activities)
        stack = [line if _FRAME.match(line) else secrets.hide(line) for line in trace.stack]
        said = (trace.kind, trace.exception, secrets.hide(trace.message))
        return Crash(*said, frames, stack, list(steps), None, log=list(map(secrets.hide, self.log)))


class Watch:
    def __init__(self, phone: Phone, app: Manifest) -> None:
        self._phone, self._app, self._logcat = phone, app, Logcat(phone)
        self._names: dict[str, str] = {}  # of each process that the app has had
        self._alive: set[str] = set()  # the main one, when it was last asked for
        self._explained: set[str] = set()
        self._before: list[Line] = []
        self.started: set[str] = set()  # activities, among them those that only hand over to another
        self.log: deque[str] = deque(maxlen=_KEPT_LINES)

    def expect_deaths(self) -> None:
        """We are about to stop it ourselves."""
        self._explained |= self._names.keys()

    def expect_survivors(self) -> None:
        """We have started it again, or failed to stop it."""
        self._alive = self._phone.pids(self._app.package) or set()
        self._explained -= self._alive

    def look(self, may_quit: bool = False) -> list[Death]:
        alive = self._phone.pids(self._app.package)
        gone = set() if alive is None else self._alive - alive - self._explained
        self._names |= dict.fromkeys(self._alive | (alive or set()), self._app.package)
        self._alive = alive or set()
        lines, deaths = self._read(), []
        if gone or any(map(self._is_alarming, lines)):
            for number, _ in enumerate(self._phone.looks(_TOMBSTONE_SECONDS)):  # it may be half written
                lines += self._read()
                if number and not self._awaits_tombstone(lines):
                    break
            log = list(self.log)[-_CRASH_LINES:]
            deaths = [Death(trace, fatal, log) for trace, fatal in self._deaths(lines, gone, may_quit)]
        self._before = [] if deaths else lines
        return deaths

    def _is_own(self, process: str | None) -> bool:
        return (process or "").partition(":")[0] == self._app.package or process in self._app.processes

    def _read(self) -> list[Line]:
        lines = self._logcat.news()
        for line in lines:
            if (found := _BORN.match(line.text) or _NAMED.match(line.text)) and self._is_own(found["name"]):
                self._names[found["pid"]] = found["name"]
            if found := re.match(
                rf"(?:START u\d+ .*cmp=|Displayed ){re.escape(self._app.package)}/([\w.$]+)", line.text
            ):
                self.started.add(self._app.package * found[1].startswith(".") + found[1])
        dumpers = {line.pid for line in lines if line.tag == "DEBUG" and f">>> {self._app.package}" in line.text}
        self.log += (
            line.raw
            for line in lines
            if line.pid in self._names or line.pid in dumpers or (self._app.package in line.text and line.tag != "adbd")
        )
        return lines

    def _wrote(self, pid: str) -> bool:
        """On a device that names no process, it may have."""
        return pid in self._names or not self._names

    def _is_alarming(self, line: Line) -> bool:
        if died := _DIED.match(line.text):
            return self._is_own(died["name"]) and died["pid"] not in self._explained
        if _ALARM.search(line.text):
            return True
        return self._wrote(line.pid) and bool(opens_error(line) or _says_uncaught(line))

    def _awaits_tombstone(self, lines: list[Line]) -> bool:
        signalled = any(line.text.startswith("Fatal signal") and line.pid in self._names for line in lines)
        return signalled and not any(re.match(r"\s*#\d+ pc ", line.text) for line in lines)

    def _deaths(self, lines: list[Line], gone: set[str], may_quit: bool) -> Iterator[tuple[Trace, bool]]:
        traces, reported = _traces(lines), set[str]()
        announcers = {(line.pid, line.tag) for line in lines if _says_uncaught(line) and not opens_error(line)}
        for trace in sorted(traces, key=lambda trace: not trace.process):
            pid = trace.key.split()[-1] if trace.kind == "native" else trace.origin.pid
            if not trace.process and pid in self._names and (trace.kind == "native" or trace.origin[1:] in announcers):
                trace = trace._replace(process=self._names[pid])
            if self._is_own(trace.process) and pid not in reported:
                reported.add(pid)
                is_main = trace.process == self._app.package
                if trace.kind == "anr":
                    self.expect_deaths()  # Android kills it
                    trace = main_thread(self._phone, trace)
                yield trace, is_main or trace.kind == "anr"
        self._explained |= reported
        ends = dict.fromkeys(gone, (self._app.package, ""))
        ends |= {m["pid"]: (m["name"], m["state"]) for m in (_DIED.match(line.text) for line in lines) if m}
        for pid, (process, state) in ends.items():
            if self._is_own(process) and pid not in self._explained:
                self._explained.add(pid)
                last_words = lines if may_quit else (*self._before, *lines)
                errors = _traces([line for line in last_words if line.pid == pid and line.level in "WEFA"])
                ending = exit_of(self._phone, self._app.package, process, pid, state)
                if crash := ending.crash(errors[-1] if errors else None, may_quit):
                    reported.add(pid)
                    yield crash, process == self._app.package
        for trace in script_errors(lines):
            if self._wrote(trace.origin.pid) and trace.origin.pid not in reported:
                yield trace, False


def _says_uncaught(line: Line) -> bool:
    """As an app's own handler does, which may then show a screen of its own and never exit."""
    return line.level in ("E", "F", "A") and bool(_UNCAUGHT.search(f"{line.tag} {line.text}"))


def _traces(lines: list[Line]) -> list[Trace]:
    return traces_in("\n".join(line.raw for line in lines))
