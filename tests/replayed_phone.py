"""A phone that answers Android's shell commands for one app, with faults injected on demand."""

import io
import shlex
from bisect import bisect_left
from itertools import pairwise

from phone_apps import as_dump
from PIL import Image, ImageDraw, ImageFont
from running_app import SECONDS_TO_STOP, RunningApp

from crashguard.appq.built.device.phone import Phone

SECONDS = {"uiautomator": 1.2, "input": 0.1, "am": 0.3, "screencap": 0.3}  # that a command takes
SETTINGS = {"accelerometer_rotation": "1"}


class ReplayedPhone(RunningApp):
    def __init__(self, app, emulator=True):
        super().__init__(app)
        self.emulator, self.packages, self.files, self.commands = emulator, {"android"}, {}, []
        self.granted = set()
        self.settings, self.launchers, self.lacks = dict(SETTINGS), None, ()  # the beginnings of unknown commands
        self.moving, self.refusal, self.pictures, self.sessions, self.dropbox = 0, None, False, {}, ""

    def directly(self):
        """Without adb in between."""
        self.packages.add(self.app.package)
        return Phone(self, "/data/local/tmp/appq", self.emulator)

    def run(self, *words):
        return self._execute(*map(str, words))

    def write(self, name, content):
        self.files[name] = content

    def reconnects(self):
        return False

    def shell(self, line):
        self.commands.append(line)
        self.write_log("adbd", [f"adbd service requested 'exec:{line}'"], 300, "I")
        if line.startswith(self.lacks):
            return f"/system/bin/sh: {line.split()[0]}: inaccessible or not found\n".encode()
        return self._execute(*shlex.split(line))

    def _execute(self, program, *words):
        self.sleep(SECONDS.get(program, 0.02))
        answer = getattr(self, f"_{program}")(*words) or ""
        return answer if isinstance(answer, bytes) else answer.encode()

    def _sh(self, name):
        return b"".join(self._execute(*shlex.split(line)) for line in self.files[name].decode().splitlines())

    def _echo(self, *words):
        return " ".join(words) + "\n"

    def _getprop(self, name):
        return {"ro.boot.qemu": "1" * self.emulator, "ro.build.version.sdk": "34"}.get(name, "") + "\n"

    def _pm(self, verb, *words):
        if verb == "list":
            return "".join(f"package:{name}\n" for name in sorted(self.packages))
        if verb in ("uninstall", "clear"):
            self._force_stop()
            self.data, self.granted = {}, set()
            self.packages -= {words[-1]} if verb == "uninstall" else set()
        elif verb == "grant":
            self.granted.add(words[-1])
            return ""
        elif verb == "install-create":
            self.sessions["77"] = []
            return "Success: created install session [77]\n"
        elif verb == "install-write":
            assert len(self.files[words[-1]]) == int(words[1])
            self.sessions[words[2]].append(words[-1])
        elif self.refusal:
            return f"Failure [{self.refusal}]\n"
        else:
            assert all(self.files[name][:2] == b"PK" for name in self.sessions.get(words[-1], words[-1:]))
            self.packages.add(self.app.package)
            self.granted = {"android.permission.CAMERA"} if "-g" in words else set()
        return "Success\n"

    def _rm(self, *names):
        for name in names:
            self.files.pop(name, None)

    def _cat(self, name):
        return bytes(self.files.get(name, f"cat: {name}: Permission denied\n".encode()))

    def _pidof(self, name):
        return f"{self.pid}\n" if self.pid and name == self.app.package else ""

    def _settings(self, verb, table, name, *value):
        if verb == "get":
            return self.settings.get(name, "null") + "\n"
        self.settings.pop(name, None)
        self.settings |= dict(zip([name], value, strict=False))
        self.actions += name == "user_rotation"
        self.turn(
            self.settings.get("accelerometer_rotation") == "0" and self.settings.get("user_rotation") in ("1", "3")
        )
        return "Deleted 1 rows\n" * (verb == "delete")

    def _dumpsys(self, service, *words):
        package = self.app.package
        if service == "input_method":
            kind = self.app.input_types.get(self.focus, 1) if self.focus else 0
            return f"  mInputShown={str(self.keyboard).lower()}\n  mInputEditorInfo:\n    inputType=0x{kind:x}\n"
        if words[:1] == ("exit-info",):
            return "".join(
                f"  ApplicationExitInfo #{n}:\n    timestamp=2026-05-18 03:47:25.865 pid={pid} realUid=10190 user=0\n"
                f"    process={package} reason={reason} subreason=0 (UNKNOWN) status={status}\n"
                for n, (pid, reason, status) in enumerate(self.exits[:16])
            )
        if service == "package" and package in self.packages:
            return "    runtime permissions:\n" + "".join(f"      {name}: granted=true\n" for name in self.granted)
        front = f"{package}/{self.activity}" if self.top else "com.android.launcher3/.Launcher"
        return {
            "activity": f"    topResumedActivity=ActivityRecord{{5d1f0a2 u0 {front} t12}}\n",
            "window": f"  mCurrentFocus=Window{{9c4e1b7 u0 {front}}}\n",
            "dropbox": self.dropbox or "(No entries found.)\n",
        }.get(service, "Unable to find package\n")

    def _logcat(self, *words):
        assert "-d" in words and "-c" not in words
        first = bisect_left(self.log, words[words.index("-T") + 1], key=lambda line: line[:18]) if "-T" in words else 0
        return "--------- beginning of main\n" + "".join(self.log[first:])

    def _force_stop(self):
        self.die("10 (USER REQUESTED)", by_android=True)
        self.stack, self.left_at = [], None
        self.dialogs = [dialog for dialog in self.dialogs if dialog[1].label != "It has stopped"]

    def _am(self, verb, *words):
        if verb == "force-stop":
            self._force_stop()
        elif verb == "kill":  # only what is safe to kill
            self.actions += 1
            has_stopped = self.left_at is not None and self.clock >= self.left_at + SECONDS_TO_STOP
            if has_stopped and not self.has_foreground_service:
                self.die("10 (USER REQUESTED)", by_android=True)
        else:
            assert self.app.package in self.packages
            self.actions += 1
            return self._start(dict(pairwise(words)))
        return ""

    def _start(self, options):
        name = options.get("-d") or options["-n"].partition("/")[2].removeprefix(self.app.package)
        is_launcher = options.get("-c") == "android.intent.category.LAUNCHER"
        if is_launcher and self.launchers is not None and name not in self.launchers:
            return f"Error type 3\nError: Activity class {{{options['-n']}}} does not exist.\n"
        if not is_launcher and name not in self.app.entries:
            refusal = "java.lang.SecurityException: Permission Denial: starting Intent: not exported from uid 10190\n"
            return "Error: Activity not started, unable to resolve Intent\n" if "-d" in options else refusal
        self.launch(self.app.first if is_launcher else self.app.entries[name], keeps_task=is_launcher)
        return "Status: ok\nComplete\n"

    def _uiautomator(self, verb, name):
        if self.moving:
            self.moving -= 1
            return "ERROR: could not get idle state.\n"
        self.files[name] = as_dump(self.widgets, int(self.is_turned)).encode()
        return f"UI hierchary dumped to: {name}\n"

    def _screencap(self, option):
        if not self.pictures:
            return b""
        image, file, font = Image.new("L", (1080, 1920), "white"), io.BytesIO(), ImageFont.load_default(44)
        pen = ImageDraw.Draw(image)
        for widget in (widget for widget in self.widgets if widget.is_visible and (widget.label or widget.clickable)):
            pen.rectangle(widget.bounds, 232 if widget.clickable else None, 120, 2)
            pen.text((widget.bounds[0] + 24, widget.bounds[1] + 24), widget.label[:40], "black", font)
        image.save(file, "PNG", compress_level=1)
        return file.getvalue()

    def _input(self, verb, *words):
        self.actions += 1
        if verb == "text":  # with no keys for them, it throws on other characters
            assert words[0].isascii() and len(words) == 1
            self.edit(lambda text: text + words[0].replace("%s", " "))
        elif verb == "keyevent":
            keys = {"3": self.home, "4": self.back, "66": lambda: self.tell("enter"), "82": lambda: self.tell("menu")}
            keys |= {"67": lambda: self.edit(lambda text: text[:-1]), "123": lambda: None}
            for key in words:
                keys[key]()
        else:
            x, y, *rest = map(int, words)
            if (
                self.dialogs
                and self.dialogs[-1][1].label == "Viewing full screen"
                and self.dialogs[-1][2].centre == (x, y)
            ):
                self.settings["immersive_mode_confirmations"] = "confirmed"
            if rest and rest[:2] != [x, y]:
                self.drag(x, y, *rest[:2])
            else:
                self.touch(x, y, is_long=bool(rest) and rest[2] >= 500)
