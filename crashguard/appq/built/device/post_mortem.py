"""What Android keeps about a process that has ended or hung, beside the log."""

import re
from typing import NamedTuple

from crashguard.appq.built.device.phone import Phone
from crashguard.traces.frames import java_frame
from crashguard.traces.stack import MAX_STACK_LINES, Trace

# The reasons of ApplicationExitInfo.
_EXIT_SELF, _LOW_MEMORY = 1, 3
_FAULTS = (4, 5, 6, 7)  # a crash, a native one, an ANR, a failed start
_HOUSEKEEPING = (8, 10, 11, 12, 13, 14, 15, 16)  # a changed permission, a force-stop, an update and the like
_DROPBOX_SECONDS = 4


class Exit(NamedTuple):
    process: str
    in_front: bool
    reason: int | None = None  # Android 11 and later tell it
    words: str = ""
    status: int = 0

    def crash(self, last_error: Trace | None, may_quit: bool) -> Trace | None:
        """None if the end was an ordinary one."""
        if self.reason in _HOUSEKEEPING or (self.reason == _LOW_MEMORY and not self.in_front):
            return None
        if last_error and self.reason != _LOW_MEMORY:
            return last_error._replace(process=self.process)
        is_orderly = may_quit and self.reason in (None, _EXIT_SELF) and not self.status
        if self.reason not in _FAULTS and (is_orderly or not self.in_front):
            return None
        told = f" Android's reason: {self.words}, with status {self.status}." if self.words else ""
        return Trace("exit", "Process death", f"{self.process} ended, and logged no exception.{told}", [], [], None, "")


def exit_of(phone: Phone, package: str, process: str, pid: str, state: str) -> Exit:
    """`state` is what the log says of its importance."""
    ending = Exit(process, process == package and not re.search(r"cch|prev|svc", state))
    for record in phone.text("dumpsys", "activity", "exit-info", package).split("ApplicationExitInfo #"):
        if found := re.search(rf"\bpid={pid}\b.*?\breason=(\d+) \((.*?)\)\s.*?status=(\d+)", record, re.DOTALL):
            return ending._replace(reason=int(found[1]), words=found[2], status=int(found[3]))
    return ending


def main_thread(phone: Phone, anr: Trace) -> Trace:
    """The shell may not read /data/anr since Android 8.1, but the drop box gets a copy."""
    pid = next((row.removeprefix("PID: ") for row in anr.stack if re.fullmatch(r"PID: \d+", row)), r"\d+")
    heading = rf"----- pid {pid} at [^\n]*\nCmd line: {re.escape(anr.process or '')}\n"
    for _ in phone.looks(_DROPBOX_SECONDS):
        for command in (("dumpsys", "dropbox", "--print", "data_app_anr"), ("cat", "/data/anr/traces.txt")):
            *earlier, last = re.split(heading, phone.text(*command).replace("\r", ""))
            if earlier and (thread := re.search(r'^"main" .*(?:\n.*\S.*)*', last, re.MULTILINE)):
                rows = thread[0].split("\n")[:MAX_STACK_LINES]
                return anr._replace(frames=list(filter(None, map(java_frame, rows))), stack=[*anr.stack, "", *rows])
    return anr
