"""Choosing a device, and putting the app on it for a while."""

import io
import os
import re
import secrets
import shlex
import signal
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from subprocess import SubprocessError

import adbutils

from crashguard.appq.built.device.phone import DeviceLostError, Phone
from crashguard.errors import UserError
from crashguard.terminal import warn

TIME_LIMIT = 60  # of a command that stays silent; an install gets five times as long
RECONNECT_SECONDS = 30
_FAULTS = (adbutils.AdbError, OSError, EOFError, ValueError, AssertionError, SubprocessError)
_GRANTS_FROM_SDK = 23


class Connection:
    def __init__(self, client: adbutils.AdbClient, serial: str) -> None:
        self.serial, self._client, self._device = serial, client, client.device(serial)

    def run(self, *command: object, limit: int = 1) -> bytes:
        try:
            # adbutils' own way opens two connections for a command, and sleeps as it closes each.
            with (stream := self._client.make_connection(timeout=limit * TIME_LIMIT)).conn:
                # Unlike the shell service, exec leaves line ends alone.
                for request in (f"host:transport:{self.serial}", f"exec:{shlex.join(map(str, command))}"):
                    stream.send_command(request)
                    stream.check_okay()
                return b"".join(iter(lambda: stream.recv(1 << 16), b""))
        except _FAULTS as error:
            raise DeviceLostError(f"{self.serial} stopped answering ({error})") from None

    def text(self, *command: object, limit: int = 1) -> str:
        return self.run(*command, limit=limit).decode(errors="replace").strip()

    def write(self, remote: str, content: bytes) -> None:
        try:
            self._device.sync.push(io.BytesIO(content), remote, 0o600)
        except _FAULTS as error:
            raise DeviceLostError(f"{self.serial} stopped answering ({error})") from None

    def push(self, path: str, remote: str) -> None:
        try:
            with open(path, "rb") as file:
                self._device.sync.push(file, remote, 0o644, check=True)
        except _FAULTS as error:
            raise UserError(
                f"cannot copy {path} to {self.serial} ({error}); check its connection and free space"
            ) from None

    def reconnects(self) -> bool:
        with suppress(*_FAULTS):
            self._client.wait_for(self.serial, timeout=RECONNECT_SECONDS)
            return True
        return False

    @property
    def is_emulator(self) -> bool:
        properties = ("ro.kernel.qemu", "ro.boot.qemu")
        return self.serial.startswith("emulator-") or any(self.text("getprop", name) == "1" for name in properties)


def choose_device(serial: str | None) -> Connection:
    """Exploring taps anything, so a physical phone is used only when it is named."""
    try:
        client = adbutils.AdbClient(socket_timeout=TIME_LIMIT)
        states = {device.serial: device.state for device in client.list()}
    except _FAULTS as error:
        raise UserError(
            f"cannot reach adb ({error}); install Android's platform tools, and run `adb devices`"
        ) from None
    ready = [Connection(client, name) for name, state in states.items() if state == "device"]
    if serial := serial or os.environ.get("ANDROID_SERIAL"):
        if states.get(serial) != "device":
            raise UserError(f"device {serial} is {states.get(serial, 'not connected')}; check it with `adb devices`")
        return Connection(client, serial)
    emulators = [connection for connection in ready if connection.is_emulator]
    names = ", ".join(connection.serial for connection in emulators or ready)
    if len(emulators) == 1:
        return emulators[0]
    if emulators or len(ready) > 1:
        raise UserError(f"adb sees several devices ({names}); choose one with --device SERIAL")
    if ready:
        raise UserError(f"{names} is a physical phone, which is used only when named; pass --device {names}")
    others = "".join(f" ({name} is {state})" for name, state in states.items())
    raise UserError(f"adb sees no device{others}; start an emulator")


@contextmanager
def installed(connection: Connection, files: Sequence[str], package: str) -> Iterator[Phone]:
    """On a physical phone the app gets no permission, so that it cannot be made to delete or send anything."""
    text = connection.text
    listed = text("pm", "list", "packages", "-u").split()
    if "package:android" not in listed:
        raise UserError(f"{connection.serial} has not finished starting; wait for its home screen")
    if f"package:{package}" in listed or f"Package [{package}]" in text("dumpsys", "package", package):
        raise UserError(
            f"{package} or its data is already on {connection.serial}; uninstall it, or use a fresh emulator"
        )
    sdk, trusted = text("getprop", "ro.build.version.sdk"), connection.is_emulator
    options = ("-t", "-g") if trusted and sdk.isdecimal() and int(sdk) >= _GRANTS_FROM_SDK else ("-t",)
    stem = f"/data/local/tmp/appq-{secrets.token_hex(4)}"
    copies = {f"{stem}-{number}.apk": path for number, path in enumerate(files)}
    phone = Phone(connection, stem, trusted)
    # A cancelled CI job is told so by this signal, and must leave the device as it was found too.
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        for remote, path in copies.items():
            connection.push(path, remote)
        if "Success" not in (answer := _install(connection, copies, options)):
            cause = " ".join(answer.split())[:300] or "no answer"
            raise UserError(
                f"{connection.serial} refused the app: {cause}; check that it is signed and suits the device"
            )
        yield phone
    finally:
        try:
            for number in handlers:  # a second Ctrl-C would cut the cleaning short
                signal.signal(number, signal.SIG_IGN)
            _clean(connection, phone, package, list(copies))
        finally:
            for number, handler in handlers.items():
                signal.signal(number, handler)


def _install(connection: Connection, copies: dict[str, str], options: tuple[str, ...]) -> str:
    if len(copies) == 1:
        return connection.text("pm", "install", *options, *copies, limit=5)
    if not (session := re.search(r"\[(\d+)\]", answer := connection.text("pm", "install-create", *options))):
        return answer.replace("Success", "")
    for number, (remote, path) in enumerate(copies.items()):
        answer = connection.text(
            "pm", "install-write", "-S", os.path.getsize(path), session[1], f"{number}.apk", remote
        )
        if "Success" not in answer:
            connection.text("pm", "install-abandon", session[1])
            return answer
    return connection.text("pm", "install-commit", session[1], limit=5)


def _clean(connection: Connection, phone: Phone, package: str, files: list[str]) -> None:
    for _ in range(2):
        with suppress(DeviceLostError):
            phone.restore_settings()
            connection.text("pm", "uninstall", package)
            connection.text("rm", "-f", *files, *phone.files)
            return
        if not connection.reconnects():
            break
    commands = (f"adb uninstall {package}", *(f"adb shell {' '.join(undo)}" for undo in phone.undoings.values()))
    warn([f"{package} may still be on {connection.serial}; run `{'; '.join(commands)}`"], "appq")
