"""A run passes only if the app was really explored and really did not crash."""

import pytest
from apks import LAUNCHER, PACKAGE, build
from phone_apps import COMPOSE, App, form, page, spinner
from phones import STACK, behind_a_login, crashing, is_as_found, notes, run, single

DART = (
    "[ERROR:flutter/runtime/dart_vm_initializer.cc(41)] Unhandled Exception: Null check operator used on a null value",
    "#0      State.context (package:flutter/src/widgets/framework.dart:935:20)",
    "#1      _CartState.pay (package:shop/cart.dart:12:7)",
)
ANR = f"""========================================
2026-05-18 03:47:27 data_app_anr (compressed text, 900 bytes)
Process: {PACKAGE}

----- pid 4242 at 2026-05-18 03:47:27 -----
Cmd line: {PACKAGE}

"main" prio=5 tid=1 Sleeping
  | group="main" sCount=1
  at java.lang.Thread.sleep(Native method)
  at {PACKAGE}.Editor.sync(Editor.kt:9)

"Signal Catcher" daemon prio=10 tid=2 Runnable
  at {PACKAGE}.Other.run(Other.kt:1)
"""


def gate(appq, apk, *options, status, actions=4):
    return run(appq, "grade", apk, "--fail-on=crash", "--actions", actions, "--no-replay", *options, status=status)


@pytest.mark.parametrize("splash", [page(PACKAGE, "")[:1], page(PACKAGE, "Notes")], ids=["empty frame", "words"])
def test_it_waits_for_the_first_real_screen_and_for_loading(appq, plug, notes_apk, splash):
    app = notes({("editor", "save"): crashing}, screens={"splash": splash}, loads={"editor": 20})
    plug(app._replace(first="splash"), on_start=lambda device: device.later(8, lambda _: device.replace("list")))
    graded = gate(appq, notes_apk, status=1, actions=3)
    assert (len(graded["crashes"]), [screen["widgets"] for screen in graded["exploration"]["screens"]]) == (1, [4, 5])


def test_an_app_that_never_finishes_loading_does_not_pass(appq, plug, apk):
    plug(single(loads={"main": 10**6}))
    assert gate(appq, apk, status=1, actions=1)["coverage"]["stuck"] == "never showed a screen"


@pytest.mark.parametrize("kind", [COMPOSE, "android.widget.Button"], ids=["Compose", "Flutter"])
def test_pages_of_one_shape_and_no_ids_are_told_apart(appq, plug, apk, kind):
    titles = ("Welcome", "Step 1 of 2", "Step 2 of 2", "Ready")
    pages = {t: [w._replace(resource="") for w in page(PACKAGE, t, "Next", kind=kind)] for t in titles}
    plug(
        App(PACKAGE, "Welcome", pages, {(t, "Next"): to for t, to in zip(titles, (*titles[1:], crashing), strict=True)})
    )
    graded = gate(appq, apk, status=1, actions=20)
    assert tuple(screen["title"] for screen in graded["exploration"]["screens"]) == titles


def test_a_clock_makes_no_new_screens(appq, plug, apk):
    plug(single(screens={"main": lambda device: page(PACKAGE, f"{device.clock:.0f} s", "Lap", kind=COMPOSE)}))
    found = run(appq, "explore", apk)
    assert (len(found["screens"]), found["ending"]) == (1, "finished")


@pytest.mark.parametrize("owner", ["android", "com.android.systemui"])
def test_the_full_screen_notice_is_dismissed_and_will_show_again(appq, plug, apk, owner):
    device = plug(single({"one": crashing}), dialogs=[page(owner, "Viewing full screen", "ok")])
    assert gate(appq, apk, status=1)["crashes"] and is_as_found(device)


def test_the_launcher_is_the_alias_that_is_enabled_now(appq, plug, tmp_path):
    start = '<activity-alias android:name=".%s" android:targetActivity=".Main" android:enabled="%s">'
    alias = start + LAUNCHER.partition(">")[2].replace("</activity>", "</activity-alias>")
    inside = '<activity android:name=".Main"/>' + alias % ("Gold", "@bool/gold") + alias % ("Plain", "true")
    apk = build(
        tmp_path / "a.apk", {"values/b.xml": '<resources><bool name="gold">false</bool></resources>'}, inside=inside
    )
    app = single({"one": lambda device: vars(device).update(launchers=[".Gold"])}, activities={"main": ".Plain"})
    device = plug(app, launchers=[".Plain"])
    graded = gate(appq, apk, status=0, actions=30)
    starts = [command.rpartition(".")[2] for command in device.phone.commands if command.startswith("am start")]
    assert (starts[0], starts[-1], graded["coverage"]["reached"]) == ("Plain", "Gold", [f"{PACKAGE}.Main"])


def own_handler(device):
    device.write_log("CrashReporter", ["Writing a report", *STACK])
    device.die("1 (EXIT_SELF)", 10)


def hang(device):
    device.dropbox = ANR
    device.write_log("ActivityManager", [f"ANR in {PACKAGE} ({PACKAGE}/.Main)", "PID: 4242", "Reason: Input"], 500)


def segfault(device):
    tombstone = [f"pid: {device.pid}, tid: 7, name: x  >>> {PACKAGE} <<<", "signal 11 (SIGSEGV)"]
    tombstone.append("      #00 pc 0008  /data/app/x/lib/libnotes.so (parse+8)")
    device.write_log("libc", [f"Fatal signal 11 (SIGSEGV) in tid 7 (x), pid {device.pid} (ample.notes)"], level="F")
    device.later(3, lambda _: (device.write_log("DEBUG", tombstone, 9, "F"), device.die("5 (APP CRASH(NATIVE))"))[0])


def logs(tag, *lines, **how):
    return lambda device: device.write_log(tag, lines, **how)


DEATHS = {
    "renamed by R8": (lambda device: device.crash("a: gone", "\tat b.c(SourceFile:1)"), "a", "c"),
    "its own handler": (own_handler, "java.lang.IllegalStateException", "save"),
    "a handler that lives on": (logs("App", "Uncaught exception", *STACK), "java.lang.IllegalStateException", "save"),
    "no word": (lambda device: device.die(status=9), "Process death", None),
    "another process": (
        lambda d: d.crash(*STACK, process=f"{PACKAGE}:sync"),
        "java.lang.IllegalStateException",
        "save",
    ),
    "Dart": (logs("flutter", *DART), "Dart error", "_CartState.pay"),
    "JavaScript": (logs("ReactNativeJS", "TypeError: x is not a function", "pay@1:25"), "TypeError", "pay"),
    "a promise": (
        logs("ReactNativeJS", "Possible Unhandled Promise Rejection (id: 0):", "Error: no", level="W"),
        "Error",
        None,
    ),
    "ANR": (hang, "ANR", "sync"),
    "native": (segfault, "SIGSEGV", "parse"),
    "after a while": (lambda device: device.later(3.5, crashing), "java.lang.IllegalStateException", "save"),
}


@pytest.mark.parametrize(("death", "exception", "function"), DEATHS.values(), ids=DEATHS)
def test_every_death_is_noticed_once(appq, plug, apk, death, exception, function):
    plug(single({"one": death}))
    (crash,) = gate(appq, apk, status=1, actions=3)["crashes"]
    top = crash["frames"][0]["function"] if crash["frames"] else None
    assert (crash["exception"], top, crash["times"]) == (exception, function, 1)
    assert ('"main" prio=5 tid=1 Sleeping' in crash["stack"], "Other.run" in str(crash)) == (death is hang, False)


@pytest.mark.parametrize("lacks", [("pidof", "dumpsys activity"), ("dumpsys", "settings", "pm clear", "am kill", "sh")])
def test_a_device_that_lacks_commands_still_shows_a_death(appq, plug, notes_apk, lacks):
    device = plug(notes({("editor", "save"): own_handler}), lacks=lacks)
    graded = run(appq, "grade", notes_apk, "--actions", 18)
    assert ([crash["reproduced"] for crash in graded["crashes"]], is_as_found(device)) == ([True], True)
    assert (graded["coverage"]["percent"], graded["coverage"]["stuck"]) == (None if "dumpsys" in lacks else 100, None)


def test_what_is_no_crash_of_the_app_is_not_reported(appq, plug, apk):
    def noise(device):
        device.write_log("System.err", STACK, level="W")
        device.write_log("flutter", DART, pid=900)
        device.write_log("ReactNativeJS", ["[Error: caught and logged]"])
        device.write_log("ActivityManager", [f"Process {PACKAGE}:sync (pid 901) has died: cch CEM"], 500, "I")

    taps = {"one": noise, "Quit": lambda d: d.die("1 (EXIT_SELF)"), "two": lambda d: d.die("8 (PERMISSION CHANGE)")}
    plug(single(taps, buttons=("Quit", "one", "two")))
    assert gate(appq, apk, status=0, actions=30)["crashes"] == []


def test_a_log_that_cannot_be_read_is_an_error(appq, plug, apk):
    device = plug(single(), lacks=("logcat",))
    result = appq("grade", apk, "--fail-on=crash")
    assert (result.status, "logcat cannot be read" in result.err, is_as_found(device)) == (2, True, True)


def test_a_walk_that_is_stuck_at_a_login_passes_only_if_that_is_expected(appq, plug, notes_apk, tmp_path):
    plug(behind_a_login(notes()))
    graded = gate(appq, notes_apk, "-o", "walk.json", status=1, actions=25)
    assert graded["headline"] == f"appq: {PACKAGE} 1.0: stuck at a login, no crash seen, 1 of 3 activities reached"
    assert set(graded["coverage"]["unreached"].values()) == {"it is probably behind the login"}
    saved = ("grade", notes_apk, "--exploration", "walk.json")
    statuses = [appq(*saved, *more.split()).status for more in ("", "--fail-on=low", "--fail-on=crash --allow-stuck")]
    statuses += (appq(*saved, "--allow-stuck", f"--min-coverage={bar}").status for bar in ("33", "34%", "0.5"))
    assert statuses == [0, 1, 0, 0, 1, 2]
    text = appq(*saved, "--fail-on=crash").out
    assert text.index("stuck at a login") < text.index("--allow-stuck") < text.index("Coverage") < text.index("unrated")


def test_a_login_that_is_the_whole_of_a_single_activity_is_a_wall_too(appq, plug, apk, account, monkeypatch):
    monkeypatch.setenv("APP_PASSWORD", "outdated")
    plug(behind_a_login(single()))
    assert gate(appq, apk, status=1, actions=20)["coverage"]["stuck"] == "stuck at a login"


@pytest.mark.parametrize(
    "answer", [page(PACKAGE, "Falsches Passwort", "OK"), spinner(PACKAGE)], ids=["refusal", "wait"]
)
def test_a_screen_after_the_login_is_not_yet_the_app(appq, plug, apk, answer):
    app = behind_a_login(single())
    app.screens["login"], app.screens["refused"] = form(PACKAGE, "", ("Password",), "Anmelden"), answer
    app.taps["login", "Anmelden"] = lambda device: "refused" if device.top.texts else None
    plug(app)
    graded = gate(appq, apk, status=1, actions=12)
    assert (graded["figures"]["screens"], graded["coverage"]["stuck"]) == (2, "stuck at a login")


def test_a_login_that_is_merely_offered_holds_nobody_up(appq, plug, notes_apk):
    plug(notes({("settings", "website"): "account"}, screens={"account": form(PACKAGE, "Sync", ("Password",), "Go")}))
    assert gate(appq, notes_apk, status=0, actions=16)["figures"]["screens"] == 4


def test_the_first_of_several_activities_is_not_enough_and_each_other_gets_a_reason(appq, plug, tmp_path):
    others = (
        '".Inner"',
        '".Off" android:enabled="false"',
        '".Admin" android:exported="true" android:permission="x.ADMIN"',
        '".Share" android:exported="true"',
        '"com.google.android.gms.ads.AdActivity" android:exported="true"',
    )
    apk = build(
        tmp_path / "a.apk", {}, inside=LAUNCHER + "".join(f"<activity android:name={each}/>" for each in others)
    )
    plug(single(entries={".Share": "main"}))
    coverage = gate(appq, apk, status=1, actions=40)["coverage"]
    assert (coverage["stuck"], coverage["declared"], len(coverage["libraries"])) == (
        "never left its first activity",
        5,
        1,
    )
    words = {"Admin": "x.ADMIN", "Inner": "nothing led", "Off": "disabled", "Share": "went on to another"}
    assert all(word in coverage["unreached"][f"{PACKAGE}.{name}"] for name, word in words.items())
