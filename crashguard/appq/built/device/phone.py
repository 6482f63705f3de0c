"""The click-executor: the commands that exploring gives a device. One that it does not know changes nothing."""

import re
import shlex
import time
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Protocol

from crashguard.appq.built.device.pictures import as_jpeg
from crashguard.appq.built.views.screen import Widget, parse_dump
from crashguard.errors import UserError

PAUSE = 0.5  # seconds between two looks
KEYS = {"Home": 3, "Back": 4, "Enter": 66, "Delete": 67, "Menu": 82, "End": 123}
_DUMPS = 3
# As a launcher sends it. With these flags (a new task, reset if needed) it brings back a task that exists.
LAUNCH = ("-a", "android.intent.action.MAIN", "-c", "android.intent.category.LAUNCHER", "-f", "0x10200000")
_IN_FRONT = (
    (("activity", "activities"), r"ResumedActivity[:=] ?ActivityRecord\{\S+ u\d+ ([\w.]+)/([\w.$]+)"),
    (("window",), r"m(?:CurrentFocus|FocusedApp)=.*? u\d+ ([\w.]+)/([\w.$]+)"),
)


class DeviceLostError(UserError):
    pass


class Link(Protocol):
    def run(self, *command: object) -> bytes: ...
    def write(self, remote: str, content: bytes) -> None: ...
    def reconnects(self) -> bool: ...


class Phone:
    def __init__(self, link: Link, stem: str, grants_permissions: bool) -> None:
        self._link, self.reconnects, self.grants_permissions = link, link.reconnects, grants_permissions
        self.files = self._dump, self._script = f"{stem}.xml", f"{stem}.sh"
        self.undoings: dict[str, tuple[str, ...]] = {}  # for each setting, the command that puts it back

    def text(self, *command: object) -> str:
        return self._link.run(*command).decode(errors="replace")

    def now(self) -> float:
        return time.monotonic()

    def looks(self, seconds: float) -> Iterator[None]:
        """At once, and then after each pause until the time is up."""
        end = self.now() + seconds
        yield
        for _ in range(round(2 * seconds)):
            time.sleep(PAUSE)
            yield
            if self.now() >= end:
                return

    def start(self, intent: Sequence[str], is_secret: bool) -> str:
        """The answer is Android's complaint, if it has one."""
        lines = self._tell([("am", "start", "-W", *intent)], is_secret).split("\n")
        return next((line.strip() for line in lines if re.match(r"Error:|Security exc|[\w.]+Exception", line)), "")

    def clear(self, package: str) -> bool:
        """Clearing an app's data takes back the permissions that it was installed with, so they are granted again."""
        runtime = self.text("dumpsys", "package", package).partition("runtime permissions:")[2]
        is_cleared = "Success" in self.text("pm", "clear", package)
        for permission in dict.fromkeys(re.findall(r"([\w.]+): granted=true", runtime)):
            self.text("pm", "grant", package, permission)
        return is_cleared

    def press(self, *keys: str) -> None:
        self.text("input", "keyevent", *(KEYS[key] for key in keys))

    def type(self, text: str, is_secret: bool) -> None:
        """`input` takes %s for a space, and has no way to escape it."""
        self._tell([("input", "text", part.replace(" ", "%s")) for part in re.split(r"(?<=%)(?=s)", text)], is_secret)

    def _tell(self, commands: Sequence[Sequence[str]], is_secret: bool) -> str:
        """adbd logs the commands that it is given, but not those of a script."""
        if is_secret and self._runs_scripts:
            return self._run_script(commands)
        return "".join(self.text(*command) for command in commands)

    @cached_property
    def _runs_scripts(self) -> bool:
        return self._run_script([("echo", "ready")]).strip() == "ready"

    def _run_script(self, commands: Sequence[Sequence[str]]) -> str:
        self._link.write(self._script, "".join(f"{shlex.join(command)}\n" for command in commands).encode())
        answer = self.text("sh", self._script)
        self.text("rm", "-f", self._script)
        return answer

    def input_type(self) -> int:
        """Of the field that has the focus, or 0."""
        state = self.text("dumpsys", "input_method")
        found = re.findall(r"mInputEditorInfo:\s+inputType=0x([\da-f]+)", state)
        return int((found or re.findall(r"inputType=0x([\da-f]+)", state) or ["0"])[-1], 16)

    def screen(self) -> list[Widget]:
        """Nothing if it cannot be read. uiautomator fails on a moving screen, and leaves its last file in place."""
        if "mInputShown=true" in self.text("dumpsys", "input_method"):
            self.press("Back")  # the keyboard is not in a dump, and would take the taps meant for what lies under it
        for _ in range(_DUMPS):
            dumped = "dumped to" in self.text("uiautomator", "dump", self._dump)
            if dumped and (screen := parse_dump(self.text("cat", self._dump))):
                return screen
            time.sleep(PAUSE)
        return []

    def activity(self, package: str) -> str | None:
        """The app's activity that is in front."""
        for service, pattern in _IN_FRONT:
            if found := re.findall(pattern, self.text("dumpsys", *service)):
                return next((package * name.startswith(".") + name for owner, name in found if owner == package), None)
        return None

    def pids(self, process: str) -> set[str] | None:
        words = self.text("pidof", process).split()
        return set(words) if all(map(str.isdecimal, words)) else None

    def picture(self, screen: Sequence[Widget] = ()) -> bytes:
        """On a device with several displays, such as a foldable, a warning comes before the picture."""
        _, signature, rest = self._link.run("screencap", "-p").partition(b"\x89PNG")
        return as_jpeg(signature + rest, screen)

    def remember(self, table: str, name: str) -> bool:
        """To be called before a setting changes. False if it cannot be read, and so could not be put back."""
        if name not in self.undoings:
            value = self.text("settings", "get", table, name).strip()
            undo = ("delete", table, name) if value == "null" else ("put", table, name, value)
            self.undoings |= {name: ("settings", *undo)} if re.fullmatch(r"[\w,]*", value) else {}
        return name in self.undoings

    def rotate(self, turned: bool) -> bool:
        """A quarter turn from how it was found, or back. False if the device does not allow it."""
        if not (self.remember("system", "accelerometer_rotation") and self.remember("system", "user_rotation")):
            return False
        found, is_locked = self.undoings["user_rotation"][-1], self.undoings["accelerometer_rotation"][-1] == "0"
        rotation = (int(found) if is_locked and found.isdecimal() else 0) ^ turned
        values = (("accelerometer_rotation", 0), ("user_rotation", rotation))
        return not "".join(self.text("settings", "put", "system", *value) for value in values).strip()

    def restore_settings(self) -> None:
        """Android saves the rotation as it unlocks it, so the angle goes back first."""
        for name in reversed(list(self.undoings)):
            self.text(*self.undoings[name])
            del self.undoings[name]
