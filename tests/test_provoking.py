"""The crashes that tapping never meets, and bringing a crash back."""

import os
import signal
from xml.etree import ElementTree

import pytest
from apks import PACKAGE
from conftest import posix
from phone_apps import page
from phones import MARKUP, crash_in, crashing, is_as_found, notes, run, single, steps_by_method
from PIL import Image

TO_EDITOR = ["start the app", 'tap "add"']
KILL = "press Home, kill the app's process, and return to the app"
TRIALS = {
    "rotate": "rotate the device",
    "stop": "press Home, and return to the app",
    "restore": KILL,
}


def test_each_screen_is_rotated_stopped_killed_and_left_while_it_loads(appq, plug, notes_apk):
    def after_death(device):
        return crash_in("save")(device) if device.top.was_restored else None

    events = {("editor", event): crash_in(event) for event in ("rotate", "restore")}
    events |= {("list", "stop"): crash_in("stop")}
    events |= {("settings", f"loaded when {end}"): crash_in(end) for end in ("destroyed", "stopped")}
    app = notes({("settings", "website"): after_death}, events=events, loads={"settings": 4})
    device = plug(app)
    found = run(appq, "explore", notes_apk)
    steps, settings = steps_by_method(found), ["start the app", 'tap "settings"']
    assert steps == {
        "rotate": [*TO_EDITOR, TRIALS["rotate"]],
        "restore": [*TO_EDITOR, KILL],
        "stop": ["start the app", TRIALS["stop"]],
        "destroyed": settings,
        "stopped": settings,
        "save": [*settings, KILL, 'tap "website"'],
    }
    leavings = {crash["frames"][0]["function"]: crash["script"][-1].get("leave") for crash in found["crashes"]}
    assert (leavings["destroyed"], leavings["stopped"]) == ("Back", "Home")
    assert all(crash["reproduced"] for crash in found["crashes"]) and is_as_found(device)


def test_a_trial_that_android_refuses_is_not_counted(appq, plug, apk):
    plug(single(portrait=("main",)), has_foreground_service=True)
    found = run(appq, "explore", apk)
    assert (sorted(found["screens"][0]["trials"]), found["crashes"]) == (["background", "leave"], [])


def test_a_walk_that_runs_out_of_time_has_still_made_its_trials(appq, plug, apk):
    chain = {n: page(PACKAGE, "", f"next{n}", padding=n) for n in range(1, 60)}
    app = single({"one": 1}, screens=chain)
    app.taps.update({(n, 2): n + 1 for n in range(1, 59)})
    plug(app)
    found = run(appq, "explore", apk, "--seconds", 90)
    trials = sum(len(screen["trials"]) for screen in found["screens"])
    assert found["ending"] == "out of time" and trials >= 2 * len(found["screens"]) >= 8


@posix
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_the_settings_are_put_back_after_an_interruption(appq, plug, apk, number, request):
    # A job that a shell starts in the background inherits a deaf ear for Ctrl-C.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, inherited))
    found = {"accelerometer_rotation": "1", "user_rotation": "2"}
    app = single(events={("main", "rotate"): lambda device: os.kill(os.getpid(), number)})
    device = plug(app, settings=dict(found)).phone  # putting them back rotates it again, which is a second Ctrl-C
    assert (appq("explore", apk).status, device.settings, device.packages, device.files) == (
        130,
        found,
        {"android"},
        {},
    )


def test_it_goes_first_to_the_screen_that_a_change_touched(appq, plug, notes_apk, repo, monkeypatch):
    source = "app/src/main/java/%s.kt"
    repo.commit({source % "Settings": "class Settings { val store = Quota() }", source % "Quota": "class Quota"})
    repo.commit({source % "Quota": "class Quota { val limit = 1 }"})
    monkeypatch.setenv("GIT_DIR", str(repo.path / ".git"))
    plug(notes(events={("settings", "rotate"): crashing}))
    options = ("grade", notes_apk, "--actions", 7, "--no-replay")
    assert run(appq, *options)["crashes"] == []
    graded = run(appq, *options, "--changes", "HEAD~1..HEAD")
    assert (len(graded["crashes"]), graded["coverage"]["touched"]) == (1, [f"{PACKAGE}.Settings"])


def test_in_an_app_of_one_activity_the_touched_screen_is_known_by_its_name(appq, plug, apk, repo, monkeypatch):
    source = "app/src/main/java/%s.kt"
    repo.commit(
        {source % "Main": "class Main { fun show() = CartScreen() }", source % "CartScreen": "fun CartScreen() {}"}
    )
    repo.commit({source % "CartScreen": "fun CartScreen() { total() }"})
    monkeypatch.setenv("GIT_DIR", str(repo.path / ".git"))
    screens = {"cart": page(PACKAGE, "Your cart", "pay", padding=1)}
    plug(single({"Cart": "cart"}, buttons=(*"abcdef", "Cart"), screens=screens, events={("cart", "rotate"): crashing}))
    assert run(appq, "grade", apk, "--actions", 5, "--no-replay", "--changes", "HEAD~1..HEAD")["crashes"]


def test_steps_are_cut_to_those_that_matter_and_a_fluke_is_called_one(appq, plug, apk):
    def fluke(device):
        device.app.taps["main", "three"] = None
        crash_in("fluke")(device)

    taps = {"arm": lambda device: device.data.update(armed=True), "three": fluke}
    taps["fire"] = lambda device: crash_in("fire")(device) if device.data.get("armed") and device.granted else None
    plug(single(taps, buttons=("one", "arm", "two", "three", "four", "fire")))
    found = run(appq, "explore", apk, "--actions", 8)
    assert steps_by_method(found)["fire"] == ["start the app", 'tap "arm"', 'tap "fire"']
    assert [crash["reproduced"] for crash in found["crashes"]] == [False, True]


def test_replay_says_what_became_of_a_crash_in_a_new_build(appq, plug, apk, tmp_path):
    device = plug(notes({("editor", "save"): crashing}))
    run(appq, "grade", apk, "-o", "walk.json", "--actions", 3)
    moved = {"editor": page(PACKAGE, "Edit", "attach", "undo", "save")}
    builds = {
        "came back": (notes({("editor", "save"): crashing}, screens=moved, loads={"editor": 5}), 1),
        "crashed otherwise": (notes({("list", "add"): crash_in("add")}), 1),
        "could not be followed": (notes(screens={"editor": page(PACKAGE, "Editor", "attach")}), 2),
        "did not come back": (notes(screens=moved), 0),
    }
    for result, (device.phone.app, status) in builds.items():
        assert (
            run(appq, "replay", "walk.json", apk, "--junit", "j.xml", status=status)["crashes"][0]["result"] == result
        )
        assert len(ElementTree.parse(tmp_path / "j.xml").findall(".//testcase/*")) == bool(status)
    device.phone.launchers = []
    assert ("no way to start the app" in appq("replay", "walk.json", apk).out, is_as_found(device)) == (True, True)


def test_junit_the_log_and_legible_screenshots_are_kept(appq, plug, notes_apk, tmp_path):
    def crash(device):
        device.write_log("Editor", ["saving"], level="D")
        device.write_log("Bank", ["another app's business"], 900, "D")
        device.crash(f"java.lang.IllegalStateException: \x01]]>{MARKUP}", f"\tat {PACKAGE}.Editor.save(Editor.kt:4)")

    plug(notes({("editor", "save"): crash}), pictures=True)
    run(appq, "grade", notes_apk, "--actions", 3, "--junit", "junit.xml", "--artifacts", "a/b")
    suite = ElementTree.parse(tmp_path / "junit.xml").find("testsuite")
    assert [suite.get(name) for name in ("tests", "failures", "errors", "skipped")] == ["5", "1", "0", "1"]
    assert MARKUP in suite.find("*/failure").get("message") and '3. tap "save"' in suite.find("*/failure").text
    for name in ("logcat.txt", "crash-1.txt"):
        log = (tmp_path / "a" / "b" / name).read_text()
        assert "saving" in log and "FATAL EXCEPTION" in log and "business" not in log
    assert Image.open(tmp_path / "a" / "b" / "crash-1.jpg").size == (540, 960)
    assert "would change" in appq("grade", notes_apk, "--junit", notes_apk).err
