"""The device's log, a piece at a time. It is never cleared, because it is not ours."""

import re
from collections import Counter
from typing import NamedTuple

from crashguard.appq.built.device.phone import Phone
from crashguard.errors import UserError

_LINE = re.compile(r"(\d\d-\d\d \d\d:\d\d:\d\d)\.\d+ +(\d+) +\d+ ([VDIWEFA]) (.*?) *:(?: |$)(.*)")
_COMMAND = ("logcat", "-d", "-v", "threadtime", "-b", "crash", "-b", "system", "-b", "main")
_MAX_LINE = 4000


class Line(NamedTuple):
    raw: str
    second: str = ""
    pid: str = ""
    level: str = ""
    tag: str = ""
    text: str = ""


class Logcat:
    def __init__(self, phone: Phone) -> None:
        self._phone, self._since, self._seen = phone, "", Counter[str]()
        self.news()

    def news(self) -> list[Line]:
        """The lines that were written since the last call."""
        rows = self._read("-T", f"{self._since}.000") if self._since else []
        if not any(map(_LINE.match, rows[:20])):  # it does not know the option, or its clock was set back
            rows = self._read()
            if rows and not any(map(_LINE.match, rows)):
                raise UserError(f"logcat cannot be read ({rows[0][:100]}), so no crash would be seen; check the device")
        counts, lines = Counter[str](), []
        for row in rows:
            counts[row] += 1
            if counts[row] > self._seen[row]:
                found = _LINE.match(row)
                lines.append(Line(row, *found.groups()) if found else Line(row, text=row))
        self._seen |= counts
        self._since = next((line.second for line in reversed(lines) if line.second), self._since)
        return lines

    def _read(self, *options: str) -> list[str]:
        rows = self._phone.text(*_COMMAND, *options).replace("\r", "").split("\n")
        return [row[:_MAX_LINE] for row in rows if row and not row.startswith("-----")]
