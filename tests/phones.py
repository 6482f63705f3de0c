"""What the tests of exploring share: a real adb server with the test device behind it, and a small app."""

import json
import shutil

import pytest
from adb_device import AdbDevice, AdbServer
from apks import LAUNCHER, PACKAGE, build
from conftest import require
from phone_apps import App, form, page
from replayed_phone import SETTINGS, ReplayedPhone

from crashguard.appq.built.device import adb, phone

MARKUP = "<script>alert(1)</script> @team"
STACK = (f"java.lang.IllegalStateException: {MARKUP}", f"\tat {PACKAGE}.Editor.save(Editor.kt:4)")
USER, PASSWORD = "ann@example.com", "s3cret %s & 'more'"
LOGIN_SETTINGS = '[login]\nusername = "$APP_USER"\npassword = "$APP_PASSWORD"\n'
ACTIVITIES = LAUNCHER + '<activity android:name=".Editor"/><activity android:name=".Settings"/>'


def notes(taps=None, **more):
    """A list leads to an editor and to settings, and the settings to a browser."""
    screens = {
        "list": page(PACKAGE, MARKUP, "add", "settings"),
        "editor": page(PACKAGE, "Editor", "save", "attach", padding=1),
        "settings": page(PACKAGE, "Settings", "website", padding=3),
        "browser": page("org.browser", "Web", "delete_history"),
    }
    ways = {("list", "add"): "editor", ("list", "settings"): "settings", ("settings", "website"): "browser"}
    ways |= {("browser", "delete_history"): pytest.fail}
    more = {"activities": {"editor": ".Editor", "settings": ".Settings"}} | more
    return App(PACKAGE, "list", screens | more.pop("screens", {}), ways | (taps or {}), **more)


def single(taps=None, buttons=("one", "two"), **more):
    """One screen, with whatever is added."""
    screens = {"main": page(PACKAGE, "Main", *buttons)} | more.pop("screens", {})
    return App(PACKAGE, "main", screens, {("main", words): to for words, to in (taps or {}).items()}, **more)


def behind_a_login(app):
    def sign_in(device):
        device.write_log("Auth", [f"signing in with {device.top.texts}"], level="D")
        device.data["user"] = device.top.texts == {"Email": USER, "Password": PASSWORD}
        return device.replace(app.first) if device.data["user"] else "refused"

    screens = {
        "login": form(PACKAGE, "Welcome", ("Email", "Password"), "Passwort vergessen", "Anmelden"),
        "forgot": page(PACKAGE, "Hilfe", "Senden", padding=5),
        "refused": page(PACKAGE, "Wrong password", "OK", padding=6),
    }
    taps = {("login", "Anmelden"): sign_in, ("login", "Passwort vergessen"): "forgot", ("refused", "OK"): "login"}
    return app._replace(
        first=lambda device: app.first if device.data.get("user") else "login",
        screens=app.screens | screens,
        taps=app.taps | taps,
    )


def crashing(device):
    device.crash(*STACK)


def crash_in(method):
    return lambda device: device.crash(
        "java.lang.IllegalStateException", f"\tat {PACKAGE}.Editor.{method}(Editor.kt:4)"
    )


def steps_by_method(found):
    """Without the places of the taps."""
    return {c["frames"][0]["function"]: [step.partition(" at ")[0] for step in c["steps"]] for c in found["crashes"]}


def run(appq, *args, status=0):
    result = appq(*args, "--format", "json")
    assert result.status == status, result.err or result.out[:600]
    return json.loads(result.out)


def is_as_found(device):
    return (device.phone.packages, device.phone.files, device.phone.settings) == ({"android"}, {}, SETTINGS)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    started = AdbServer(require("adb", shutil.which("adb")), tmp_path_factory.mktemp("adb"))
    yield started
    started.run("kill-server")


@pytest.fixture
def plug(server, monkeypatch):
    """Nothing really waits: appq's pauses pass on the clock of the device that was plugged in last."""
    monkeypatch.setenv("ANDROID_ADB_SERVER_PORT", str(server.port))
    monkeypatch.delenv("ANDROID_ADB_SERVER_HOST", raising=False)
    monkeypatch.setattr(adb, "RECONNECT_SECONDS", 0.2)
    devices = []

    def connect(app, emulator=True, **state):
        devices.append(device := AdbDevice(ReplayedPhone(app, emulator), server))
        vars(device.phone).update(state)
        monkeypatch.setattr(phone, "time", device.phone)
        return device

    yield connect
    server.run("disconnect")
    for device in devices:
        device.close()


@pytest.fixture(scope="session")
def apk(tmp_path_factory):
    """It has one activity."""
    return build(tmp_path_factory.mktemp("apk") / "app.apk", {})


@pytest.fixture(scope="session")
def notes_apk(tmp_path_factory):
    return build(tmp_path_factory.mktemp("apk") / "app.apk", {}, inside=ACTIVITIES)


@pytest.fixture
def account(tmp_path, monkeypatch):
    monkeypatch.setenv("APP_USER", USER)
    monkeypatch.setenv("APP_PASSWORD", PASSWORD)
    (tmp_path / ".appq.toml").write_text(LOGIN_SETTINGS)
