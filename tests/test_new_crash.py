"""`--fail-on new-crash` fails on each crash that is new, and on no other."""

import pytest
from apks import PACKAGE, build
from conftest import ROOT
from phone_apps import COMPOSE, page
from phones import crash_in, crashing, notes, run, single

QUICK = ("--actions", 5, "--no-replay")


def throws(*stack):
    return lambda device: device.crash(*stack)


def script(message, column):
    heading = f"com.facebook.react.common.JavascriptException: TypeError: {message}, js engine: hermes, stack:"
    report = "\tat com.facebook.react.modules.core.ExceptionsManagerModule.reportException(SourceFile:65)"
    return throws(heading, f"anonymous@1:{column}", "anonymous@1:77", "", report)


def abort(address, message="", build_id="1a"):
    def die(device):
        lines = [f"pid: {device.pid}, tid: 7, name: x  >>> {PACKAGE} <<<", "signal 6 (SIGABRT), code -1"]
        lines += [f"Abort message: '{message}'"] * bool(message)
        lines += ["  #00 pc 0004  /apex/com.android.runtime/lib64/bionic/libc.so (abort+164) (BuildId: 5)"]
        lines += [f"  #01 pc {address}  /data/app/~~{device.pid}/lib/libcodec.so (BuildId: {build_id})"]
        device.write_log("DEBUG", lines, 9, "F")
        device.die("5 (APP CRASH(NATIVE))")

    return die


def compose(message):
    return throws(
        f"java.lang.IllegalArgumentException: {message}", "\tat androidx.compose.ui.Layout.measure(Layout.kt:9)"
    )


def in_lambda(number):
    return throws("java.lang.NullPointerException", f"\tat {PACKAGE}.Main.lambda$onCreate${number}(Main.java:{number})")


# The crashes by button in the old build and in the new; how many that has, and how many of them are new.
CASES = {
    "two messages of JavaScript": (
        {"one": script("no a", 10)},
        {"one": script("no a", 15), "two": script("no b", 20)},
        2,
        1,
    ),
    "one message in two places": (
        {"one": script("no a", 10)},
        {"one": script("no a", 15), "two": script("no a", 20)},
        2,
        1,
    ),
    "two aborts": ({"one": abort("0a10")}, {"one": abort("0a10"), "two": abort("0b20")}, 2, 1),
    "another abort of that button": ({"one": abort("0a10", "size")}, {"one": abort("0b20", "index", "2b")}, 1, 1),
    "an abort in a rebuilt library": ({"one": abort("0a10")}, {"one": abort("0a48", build_id="2b")}, 1, 0),
    "a Compose button that moved": ({"one": compose('Key "7" was used')}, {"one": compose('Key "x" was used')}, 1, 0),
    "another fault in Compose": ({"one": compose("Key was used")}, {"one": compose("Infinite height")}, 1, 1),
    "a renumbered lambda": ({"one": in_lambda(0)}, {"two": in_lambda(3)}, 1, 0),
}


@pytest.mark.parametrize(("old", "new", "crashes", "fresh"), CASES.values(), ids=CASES)
def test_crashes_are_compared_by_what_lasts_between_builds(appq, plug, apk, old, new, crashes, fresh):
    device = plug(single(old, screens={"main": page(PACKAGE, "Main", "one", "two", kind=COMPOSE)}))
    run(appq, "explore", apk, "-o", "old.json", *QUICK)
    device.phone.app = single(new, screens={"main": page(PACKAGE, "Main", "two", "one", kind=COMPOSE)})
    graded = run(appq, "grade", apk, "--baseline", "old.json", "--fail-on=new-crash", *QUICK, status=fresh)
    assert (len(graded["crashes"]), sum(crash["new"] for crash in graded["crashes"])) == (crashes, fresh)
    assert f"({fresh or 'none'} new)" in graded["headline"]


def test_a_saved_exploration_and_a_baseline_work_together(appq, plug, apk, server):
    device = plug(single({"one": crashing}))
    run(appq, "explore", apk, "-o", "new.json", *QUICK)
    options = ("grade", apk, "--exploration", "new.json", "--fail-on=new-crash", *QUICK, "--baseline", apk)
    assert run(appq, *options)["crashes"][0]["new"] is False
    device.phone.app = single()
    assert run(appq, *options, status=1)["crashes"][0]["new"] is True
    server.run("disconnect")
    assert run(appq, *options, "--baseline", "new.json")["crashes"][0]["new"] is False
    result = appq(*options)
    assert (result.status, "the baseline must run" in result.err) == (2, True)


def test_a_crash_that_the_baselines_walk_missed_is_tried_there(appq, plug, apk):
    device = plug(single({"two": crashing}, buttons=("two", "one")))
    run(appq, "explore", apk, "-o", "new.json", "--actions", 2)
    device.phone.app = single({"two": crashing})
    run(appq, "grade", apk, "--exploration", "new.json", "--baseline", apk, "--fail-on=new-crash", "--actions", 2)


def test_an_old_crash_that_ends_the_walk_does_not_pass(appq, plug, apk):
    plug(single(), on_start=crashing)
    graded = run(appq, "grade", apk, "--baseline", apk, "--fail-on=new-crash", *QUICK, status=1)
    assert (graded["crashes"][0]["new"], graded["failures"]) == (False, ["the walk was cut short"])


def test_each_build_is_read_with_its_own_mapping(appq, plug, apk, tmp_path):
    for name in "ab":
        mapping = f"{PACKAGE}.Oops -> {name}:\n{PACKAGE}.Editor -> x.{name}:\n    1:1:void save():4:4 -> {name}\n"
        (tmp_path / f"{name}.txt").write_text(mapping)
    device = plug(single({"one": throws("a: full", "\tat x.a.a(SourceFile:1)")}))
    run(appq, "explore", apk, "-o", "old.json", *QUICK)
    options = ("grade", apk, "--baseline", "old.json", "--fail-on=new-crash", *QUICK)
    run(appq, *options, "--mapping", "a.txt")
    device.phone.app = single({"one": throws("b: full", "\tat x.b.b(SourceFile:1)")})
    (crash,) = run(appq, *options, "--mapping", "b.txt", "--baseline-mapping", "a.txt")["crashes"]
    assert (crash["exception"], *map(crash["frames"][0].get, ("owner", "function", "line"))) == (
        *(f"{PACKAGE}.Oops", f"{PACKAGE}.Editor", "save", 4),
    )


def test_an_exploration_of_version_1_serves_as_a_baseline_and_replays(appq, plug, apk):
    old = ROOT / "tests" / "data" / "released" / "exploration.json"
    plug(notes({("editor", "save"): crashing, ("editor", "attach"): crash_in("attach")}))
    graded = run(appq, "grade", apk, "--baseline", old, "--fail-on=new-crash", "--actions", 12, "--no-replay", status=1)
    assert {crash["frames"][0]["function"]: crash["new"] for crash in graded["crashes"]} == {
        "save": False,
        "attach": True,
    }
    assert run(appq, "replay", old, apk, status=1)["crashes"][0]["came_back"] is True


def test_another_app_is_refused_before_the_device_is_touched(appq, plug, apk, tmp_path):
    device, other = plug(single()), build(tmp_path / "other.apk", {}, package="org.other")
    saved = ROOT / "tests" / "data" / "released" / "exploration.json"
    for result in (appq("grade", apk, "--baseline", other), appq("grade", other, "--baseline", saved)):
        assert (result.status, "another app" in result.err, device.phone.commands) == (2, True, [])
