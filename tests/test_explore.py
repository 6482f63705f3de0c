"""appq on the test device, through a real adb server: getting onto a device, and off it again."""

import json
import tarfile
import threading

import pytest
from apks import PACKAGE, build
from fake_github import REPOSITORY, TOKEN, FakeGitHub
from phone_apps import page, recorded_app
from phones import MARKUP, STACK, crashing, is_as_found, notes, run, single

from crashguard.appq.built import exploration
from crashguard.appq.built.device import adb

PROMPT = page("com.android.permissioncontroller", "Allow?", "permission_allow_button", "permission_deny_button")
SAVE = ("editor", "save")


def test_a_crash_is_kept_with_its_taps_and_the_walk_goes_on_the_same_every_time(appq, plug, apk, tmp_path):
    device = plug(notes({SAVE: crashing}), pictures=True)
    device.phone.crash("java.lang.Error: from an earlier run", "\tat a.B.c(B.java:1)")
    device.phone.dialogs.clear()
    first, second = (run(appq, "explore", apk, "--actions", 12) for _ in range(2))
    assert [screen["title"] for screen in first["screens"]] == [MARKUP, "Editor", "Settings"]
    (crash,) = first["crashes"]
    assert (crash["exception"], crash["frames"][0]["line"]) == ("java.lang.IllegalStateException", 4)
    assert crash["steps"] == ["start the app", 'tap "add" at 540, 450', 'tap "save" at 540, 450']
    assert (first["ending"], len(first["switches"]), is_as_found(device)) == ("out of actions", 2, True)
    assert (second["file"], second["screens"]) == (f"{PACKAGE}-2.appq.json", first["screens"])
    assert second["crashes"][0]["script"] == crash["script"]
    saved = exploration.load(str(tmp_path / first["file"]))
    assert exploration.as_data(saved, pictures=False) | {"file": first["file"]} == first
    assert all(screen.picture[:2] == b"\xff\xd8" for screen in saved.screens.values())


@pytest.mark.parametrize(("emulator", "answer"), [(True, "permission_allow_button"), (False, "permission_deny_button")])
def test_prompts_the_keyboard_a_moving_screen_and_others_troubles_are_got_past(appq, plug, apk, emulator, answer):
    def interrupt(phone):
        phone.dialogs += [PROMPT, page("android", "System UI isn't responding", "aerr_close", "aerr_wait")]
        phone.write_log("ActivityManager", ["ANR in com.android.systemui"])
        phone.crash(*STACK, process=f"{PACKAGE}.companion")
        phone.keyboard, phone.moving = True, 2
        return "editor"

    device = plug(notes({("list", "add"): interrupt}), emulator=emulator)
    found = run(appq, "explore", apk, "--device", device.serial, "--actions", 12)
    assert (len(found["screens"]), len(found["switches"]), found["crashes"]) == (3, 2, [])
    assert set(device.phone.answers) == {"aerr_wait", answer}
    assert any(command.startswith("pm install -t -g") for command in device.phone.commands) == emulator


def test_a_foldables_warning_does_not_spoil_the_picture(appq, plug, apk, tmp_path):
    device = plug(single(), pictures=True).phone
    plain = device._screencap
    device._screencap = lambda option: b"[Warning] Multiple displays were found\n" + plain(option)
    run(appq, "explore", apk, "--actions", 1, "--artifacts", "kept")
    assert (tmp_path / "kept" / "screen-1.jpg").read_bytes()[:2] == b"\xff\xd8"


def test_a_crash_at_the_start_is_low(appq, plug, apk):
    plug(notes()).phone.on_start = crashing
    graded = run(appq, "grade", apk)
    assert (graded["grade"], graded["crashes"][0]["times"], graded["crashes"][0]["steps"]) == (
        "low",
        3,
        ["start the app"],
    )


def test_could_not_explore_is_never_no_problems(appq, plug, apk):
    (device := plug(notes())).phone.moving = 10**6
    graded = run(appq, "grade", apk, status=2)
    assert (graded["grade"], graded["explored"], graded["crashes"]) == ("unrated", False, None)
    assert "cannot read its screen" in graded["problem"] and is_as_found(device)


def test_a_device_that_is_lost_keeps_what_was_found(appq, plug, apk, tmp_path):
    device = plug(notes({SAVE: crashing, ("settings", "website"): lambda phone: device.drop(for_good=True)}))
    result = appq("explore", apk, "-o", "kept.json")
    assert (result.status, "stopped answering" in result.err, "may still be on" in result.err) == (2, True, True)
    assert len(exploration.load(str(tmp_path / "kept.json")).crashes) == 1


def test_a_link_that_comes_back_is_used_again(appq, plug, apk, monkeypatch, server):
    def drop_once(phone):
        device.phone.app.taps["list", "add"] = "editor"
        device.drop()
        threading.Timer(0.05, lambda: (server.run("disconnect"), device.connect())).start()

    monkeypatch.setattr(adb, "RECONNECT_SECONDS", 30)
    device = plug(notes({("list", "add"): drop_once}))
    found = run(appq, "explore", apk, "--actions", 12)
    assert (len(found["screens"]), found["ending"], is_as_found(device)) == (3, "out of actions", True)


def test_splits_are_installed_together(appq, plug, apk, tmp_path):
    device = plug(notes())
    run(appq, "explore", apk, build(tmp_path / "s.apk", {}, split="maps", inside=""), "--actions", 2)
    assert (len(device.phone.sessions["77"]), is_as_found(device)) == (2, True)


@pytest.mark.parametrize(
    ("phones", "change", "cause"),
    [
        ([], {}, "no device"),
        ([True, True], {}, "several devices"),
        ([False], {}, "physical phone"),
        ([True], {"refusal": "INSTALL_FAILED_NO_MATCHING_ABIS"}, "INSTALL_FAILED_NO_MATCHING_ABIS"),
        ([True], {"packages": {"android", PACKAGE}}, "already on"),
        ([True], {"packages": set()}, "not finished starting"),
    ],
)
def test_a_device_that_will_not_do_is_left_as_found(appq, plug, apk, phones, change, cause):
    devices = [plug(notes(), emulator=emulator) for emulator in phones]
    for device in devices:
        vars(device.phone).update(change, packages=set(change.get("packages", {"android"})))
    result = appq("grade", apk)
    assert (result.status, result.out, result.err.count("\n"), cause in result.err) == (2, "", 1, True)
    assert all((d.phone.packages, d.phone.files) == (change.get("packages", {"android"}), {}) for d in devices)


def test_an_app_without_a_launcher_needs_an_activity(appq, plug, tmp_path):
    apk = build(tmp_path / "a.apk", inside='<activity android:name=".Share"/>')
    device = plug(notes())
    assert "--activity" in appq("explore", apk).err
    run(appq, "explore", apk, "--activity", ".Share$1; reboot", "--actions", 1)
    assert any(command.endswith(f"'{PACKAGE}/.Share$1; reboot'") for command in device.phone.commands)


def test_a_pull_request_hears_of_a_new_crash_on_its_changed_line(appq, plug, apk, repo, tmp_path, monkeypatch, capsys):
    editor, source = (
        "app/src/main/kotlin/Editor.kt",
        f"package {PACKAGE}\nclass Editor {{\n  fun save() {{\n%s  }}\n}}\n",
    )
    base, head = (repo.commit({editor: source % line}) for line in ("    write()\n", "    write()!!\n"))
    (tmp_path / "event.json").write_text(
        json.dumps({"number": 7, "pull_request": {"base": {"sha": base}, "head": {"sha": head}}})
    )
    github = FakeGitHub()
    variables = {"EVENT_PATH": tmp_path / "event.json", "API_URL": github.url, "TOKEN": TOKEN, "REPOSITORY": REPOSITORY}
    for name, value in (variables | {"STEP_SUMMARY": tmp_path / "summary", "OUTPUT": tmp_path / "output"}).items():
        monkeypatch.setenv(f"GITHUB_{name}", str(value))
    monkeypatch.delenv("GITHUB_SERVER_URL", raising=False)
    monkeypatch.setenv("GIT_DIR", str(repo.path / ".git"))
    plug(
        notes({SAVE: lambda phone: None if f"pm uninstall {PACKAGE}" in phone.commands else crashing(phone)}),
        pictures=True,
    )
    old = build(tmp_path / "old.apk", version="0.9", permissions=("NFC",))
    result = appq(
        "grade", apk, "--baseline", old, "--fail-on", "new-crash", "--pr", "--actions", 12, "--html", "page.html"
    )
    github.shutdown()
    github.server_close()
    assert (result.status, result.err) == (1, "")
    assert (
        f"::error file={editor},line=4," in result.out and "added permissions: android.permission.CAMERA" in result.out
    )
    ((comment,), (check,)) = github.comments, github.check_runs
    assert comment["body"].startswith("<!-- appq -->") and f"`{MARKUP}`" in comment["body"]
    assert "not seen in the baseline" in comment["body"] and "a changed line" in comment["body"]
    assert f"[{head[:9]}](https://github.com/{REPOSITORY}/commit/{head})" in comment["body"]
    assert (check["name"], check["conclusion"], (tmp_path / "output").read_text()) == ("appq", "failure", "grade=low\n")
    page_text = (tmp_path / "page.html").read_text("utf-8")
    assert f'href="https://github.com/{REPOSITORY}/commit/{head}"' in page_text
    assert (page_text.count("<image"), "<script" in page_text, "crashed here" in page_text) == (2, False, True)


def test_recorded_apps_are_imported_and_explored(appq, plug, shared_data, tmp_path):
    with tarfile.open(shared_data / "device" / "ui-graphs.tar.gz") as files:
        files.extractall(tmp_path, filter="data")
    imported = {folder.name: run(appq, "explore", "--droidbot", folder) for folder in tmp_path.glob("*.*/")}
    assert len(imported) == 10 and all(found["crashes"] is None and found["screens"] for found in imported.values())
    plug(app := recorded_app(tmp_path / "anupam.acrylic"))
    walked = run(appq, "explore", build(tmp_path / "a.apk", package=app.package), "--actions", 12)
    seen, recorded = ({screen["id"] for screen in found["screens"]} for found in (walked, imported[app.package]))
    assert len(seen) >= 5 and seen <= recorded
