"""The click-executor: the few things that exploring does on a device."""

import io
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from PIL import Image

from crashguard.appq.built.views.screen import Widget, parse_dump
from crashguard.errors import UserError

PAUSE = 0.5  # seconds for a moving screen to settle
_DUMPS = 3
_PICTURE = (360, 360)
_LOG = ("-b", "crash", "-b", "system", "-b", "main", "-s", "AndroidRuntime:E", "DEBUG:F", "ActivityManager:E", "ACRA:E")


class DeviceLostError(UserError):
    pass


class Phone(NamedTuple):
    run: Callable[..., bytes]
    reconnects: Callable[[], bool]
    scratch: str  # a file of our own on the device
    grants_permissions: bool

    def _text(self, *command: object) -> str:
        return self.run(*command).decode(errors="replace")

    def start(self, package: str, activity: str) -> str | None:
        """Afresh. The answer is Android's complaint, if it has one."""
        self.run("am", "force-stop", package)
        intent = ("-a", "android.intent.action.MAIN", "-c", "android.intent.category.LAUNCHER")
        answer = self._text("am", "start", "-W", *intent, "-n", f"{package}/{activity}")
        return next((line.strip() for line in answer.split("\n") if "Error:" in line or "Exception" in line), None)

    def tap(self, widget: Widget) -> None:
        self.run("input", "tap", *widget.centre)

    def back(self) -> None:
        self.run("input", "keyevent", "4")

    def screen(self) -> list[Widget]:
        """Nothing if it cannot be read. uiautomator fails on a moving screen, and leaves its last file in place."""
        if "mInputShown=true" in self._text("dumpsys", "input_method"):
            self.back()  # the keyboard is not in a dump, and would take the taps meant for what lies under it
        for _ in range(_DUMPS):
            dumped = "dumped to" in self._text("uiautomator", "dump", self.scratch)
            if dumped and (screen := parse_dump(self._text("cat", self.scratch))):
                return screen
            time.sleep(PAUSE)
        return []

    def picture(self) -> bytes:
        """On a device with several displays, such as a foldable, a warning comes before the picture."""
        _, signature, rest = self.run("screencap", "-p").partition(b"\x89PNG")
        return thumbnail(signature + rest)

    def log(self) -> str:
        """It is read and never cleared, because it is not ours."""
        return self._text("logcat", "-d", "-v", "threadtime", *_LOG)


def thumbnail(picture: bytes) -> bytes:
    """Nothing if it is no picture, as on a screen that forbids screenshots."""
    small = io.BytesIO()
    with suppress(OSError, ValueError, Image.DecompressionBombError), Image.open(io.BytesIO(picture)) as image:
        image.thumbnail(_PICTURE)
        image.convert("RGB").save(small, "JPEG", quality=70)
    return small.getvalue()
