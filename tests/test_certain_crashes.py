"""Crashes that an APK's files show. The code is assembled by smali, and the libraries are linked by gcc."""

import json
import shutil
import subprocess
from xml.etree import ElementTree
from zipfile import ZIP_STORED, ZipFile, ZipInfo

import pytest
from apks import LAUNCHER, NS, PACKAGE, build, dex
from conftest import require
from phones import is_as_found, notes, run

from crashguard.appq.built.apk.checks import check
from crashguard.appq.built.apk.contents import Contents

MAIN, GONE = f"{PACKAGE}.Main", f"{PACKAGE}.Gone"
APP_NS = f'{NS} xmlns:app="http://schemas.android.com/apk/res-auto"'
SMALI = {
    "Main": """.class public Lcom/example/notes/Main;
.super Landroid/app/Activity;
.method guarded()V
    .registers 2
    :start
    const-string v0, "optional"
    invoke-static {v0}, Ljava/lang/System;->loadLibrary(Ljava/lang/String;)V
    :end
    .catch Ljava/lang/UnsatisfiedLinkError; {:start .. :end} :end
    .catchall {:start .. :end} :end
    return-void
.end method
.method onCreate()V
    .registers 3
    const/high16 v0, 0x7f020000
    const v0, 0x7f020001
    sget v0, Lcom/example/notes/R$layout;->by_field:I
    const v0, 0x00020060  # these bytes also spell a read of the field `unused`
    const-string v0, "notes"
    const-string v0, "org.swapped.View"
    const-string v0, "org.sdk.Started"
    return-void
.end method""",
    "R": """.class public Lcom/example/notes/R$layout;
.super Ljava/lang/Object;
.field static by_field:I = 0x7f020002
.field static filled_in:I
.field static unused:I = 0x7f020003
.method static constructor <clinit>()V
    .registers 1
    const v0, 0x7f020004
    sput v0, Lcom/example/notes/R$layout;->filled_in:I
    return-void
.end method""",
}
LAYOUTS = ("first", "by_number", "by_field", "unused", "filled_in")
VALUES = "".join(f'<public type="layout" name="{name}" id="0x7f02000{n}"/>' for n, name in enumerate(LAYOUTS))
VALUES += '<attr name="layoutManager" format="string"/><attr name="layout_behavior" format="string"/>'


@pytest.fixture(scope="module")
def code(tmp_path_factory):
    folder = tmp_path_factory.mktemp("smali")
    for name, text in SMALI.items():
        (folder / f"{name}.smali").write_text(text)
    subprocess.run([require("smali", shutil.which("smali")), "assemble", "."], cwd=folder, check=True)
    return {"classes.dex": (folder / "out.dex").read_bytes()}


@pytest.fixture(scope="module")
def libraries(tmp_path_factory):
    folder, gcc = tmp_path_factory.mktemp("native"), require("gcc", shutil.which("gcc"))
    (folder / "a.c").write_text("int answer(void) { return 42; }")
    options = {"small": "4096 -shared", "large": "16384 -shared", "program": "4096,-e,answer -pie"}
    options["user"] = "16384,--no-as-needed -shared -L. -llarge"
    for name, rest in options.items():
        command = f"-nostdlib a.c -o lib{name}.so -Wl,-z,max-page-size={rest}"
        subprocess.run([gcc, *command.split()], cwd=folder, check=True)
    return {name: (folder / f"lib{name}.so").read_bytes() for name in options}


def found(*apks):
    """The subject of each fault, with "certain" or why it is not."""
    checks = check(Contents(list(map(str, apks))))
    return {fault.subject: fault.doubt or "certain" for fault in (*checks.crashes, *checks.doubtful)}


def only(verdicts):
    (verdict,) = verdicts.values() or ["nothing"]
    return verdict


def gone(tag="activity", more="", name=".Gone"):
    return f'<{tag} android:name="{name}" {more}/>'


OFF, STUB = 'android:enabled="false"', 'android:name="com.stub.App"'
ALIAS = '<activity-alias android:name=".Icon" android:targetActivity="%s"/>'
MAPS = '<uses-library android:name="com.vendor.maps"/>'
SPLITS = '<meta-data android:name="com.android.vending.splits" android:value="1"/>'
WITH_STUB = {"classes2.dex": dex("com.stub.App")}


@pytest.mark.parametrize(
    ("inside", "app", "files", "verdict"),
    [
        *((gone(tag), "", {}, "certain") for tag in ("activity", "service", "receiver", "provider")),
        (gone(name="Gone"), "", {}, "certain"),
        ("", 'android:name=".Gone"', {}, "certain"),
        ("", 'android:backupAgent=".Gone"', {}, "certain"),
        ("", 'android:backupAgent=".Gone" android:allowBackup="false"', {}, "backups are off"),
        ("", 'android:appComponentFactory="com.example.Gone"', {}, "nothing"),
        (gone(), "", {"classes2.dex": dex(GONE)}, "nothing"),
        (gone(name="android.app.NativeActivity"), "", {}, "nothing"),
        (gone("provider", name="android.support.v4.content.FileProvider"), "", {}, "certain"),
        (ALIAS % ".Main", "", {}, "nothing"),
        (gone(more=OFF), "", {}, "disabled"),
        (gone(more='android:enabled="@bool/off"'), "", {}, "disabled"),
        (gone(more=OFF) + ALIAS % ".Gone", "", {}, "certain"),
        (gone(name="org.sdk.Left"), "", {}, "nothing starts it"),
        (gone(name="org.sdk.Started"), "", {}, "certain"),
        (gone(name="org.sdk.Open", more='android:exported="true"'), "", {}, "certain"),
        (gone("provider", name="com.vendor.Tiles") + MAPS, "", {}, "library com.vendor.maps"),
        (gone() + MAPS, "", {}, "certain"),
        (gone("provider", name="org.sdk.P") + gone("uses-library", name="androidx.window.sidecar"), "", {}, "certain"),
        (gone(more='android:splitName="maps"'), "", {}, "the feature maps"),
        (gone() + SPLITS, "", {}, "base of split APKs"),
        (SPLITS, 'android:name=".Gone"', {}, "certain"),
        (gone(), "", {"classes2.dex": dex("com.google.android.play.core.splitinstall.M")}, "downloads features"),
        (gone(), "", {"classes2.dex": b"\x93\x11 encrypted"}, "classes2.dex is encrypted"),
        (gone(), "", {"assets/more.dex": dex(GONE)}, "among its assets"),
        (gone(), STUB, WITH_STUB | {"assets/ads.dex": dex("org.Ad")}, "certain"),
        (gone(), STUB, WITH_STUB | {"assets/libjiagu.so": ""}, "carries more code"),
        (gone(), STUB, WITH_STUB | {"assets/plugin.apk": ""}, "carries more code"),
        (gone(), 'android:appComponentFactory="com.stub.App"', WITH_STUB, "makes its components itself"),
        ("", STUB, {"classes.dex": dex("com.stub.App"), "assets/payload": "?"}, "seems packed"),
        ("", STUB, {"classes.dex": dex("com.stub.App")}, "certain"),
    ],
)
def test_a_class_of_the_manifest(tmp_path, code, inside, app, files, verdict):
    values = {"values/b.xml": '<resources><bool name="off">false</bool></resources>'}
    assert verdict in only(found(build(tmp_path / "a.apk", values, code | files, inside=LAUNCHER + inside, app=app)))


def test_a_test_apk_may_name_the_classes_of_the_app_that_it_tests(tmp_path, code):
    inside = f'{gone()}</application><instrumentation android:name=".Runner" android:targetPackage="a.b"/><application>'
    assert "a test APK" in only(found(build(tmp_path / "a.apk", {}, code, inside=inside)))


def test_a_split_may_hold_the_class_and_may_lack_it(tmp_path, code):
    base = build(tmp_path / "a.apk", {}, code, inside=LAUNCHER + SPLITS + gone(more='android:splitName="maps"'))
    for classes, verdict in ((GONE, "nothing"), ("org.Other", "certain")):
        split = build(tmp_path / "maps.apk", {}, {"classes.dex": dex(classes)}, split="maps", inside="")
        assert only(found(base, split)) == verdict


def with_layouts(path, code, shrink=False, inside="", **layouts):
    layouts = dict.fromkeys(LAYOUTS, "") | layouts
    resources = {f"layout/{name}.xml": f"<merge {APP_NS}>{text}</merge>" for name, text in layouts.items()}
    resources["values/v.xml"] = f"<resources>{VALUES}</resources>"
    return build(path, resources, code, shrink, inside=LAUNCHER + inside)


@pytest.mark.parametrize("shrink", [False, True])
def test_a_class_of_a_layout_counts_only_if_code_leads_to_that(tmp_path, code, shrink):
    layouts = {name: f"<org.in.{name}/>" for name in (*LAYOUTS, "included", "stubbed", "orphan")}
    layouts["by_number"] += '<include layout="@layout/included"/>'
    layouts["included"] += '<ViewStub android:layout="@layout/stubbed"/>'
    layouts["unused"] += '<include layout="@layout/orphan"/>'
    assert found(with_layouts(tmp_path / "a.apk", code, shrink, **layouts)) == {
        **{f"org.in.{name}": "certain" for name in ("first", "by_number", "by_field", "included", "stubbed")},
        **{f"org.in.{name}": "no code names that layout" for name in ("unused", "filled_in", "orphan")},
    }


def test_every_way_in_which_a_layout_names_a_class(tmp_path, code):
    kept = ["x.RecyclerView", "x.CoordinatorLayout", "x.FragmentContainerView"]
    layout = """<view class="org.Outer$Inner"/><fragment android:name="org.Page"/><fragment class="org.Old"/>
<x.FragmentContainerView android:name="org.Held"/><x.RecyclerView app:layoutManager=".Gone"/>
<x.RecyclerView app:layoutManager="LinearLayoutManager"/><x.CoordinatorLayout><View app:layout_behavior="org.Moves"/>
</x.CoordinatorLayout><View app:layout_behavior="org.Ignored"/><android.widget.Space android:tag="org.Text"/>
<org.swapped.View/>"""
    verdicts = found(with_layouts(tmp_path / "a.apk", code | {"classes2.dex": dex(*kept)}, by_number=layout))
    assert "factory" in verdicts.pop("org.swapped.View")
    assert verdicts == dict.fromkeys(
        [GONE, "org.Outer$Inner", "org.Page", "org.Old", "org.Held", "org.Moves"], "certain"
    )
    from_device = with_layouts(tmp_path / "a.apk", code, inside=MAPS, by_number="<com.vendor.maps.MapView/>")
    assert "library com.vendor.maps" in only(found(from_device))


@pytest.mark.parametrize(
    ("paths", "verdict"),
    [
        ("arm64-v8a/a arm64-v8a/notes armeabi-v7a/a", "certain"),
        ("arm64-v8a/a x86/a x86/notes", "certain"),
        ("arm64-v8a/a arm64-v8a/notes", "nothing"),
        ("arm64-v8a/a arm64-v8a/optional x86_64/a", "has a try"),
        ("arm64-v8a/a arm64-v8a/codec_neon x86_64/a", "some processors only"),
        ("armeabi-v7a/a armeabi-v7a/notes armeabi/a", "no device of today"),
        ("arm64-v8a/user arm64-v8a/large x86_64/user", "certain"),
        ("arm64-v8a/user arm64-v8a/large x86_64/user=large", "those of x86_64 do not"),
        ("arm64-v8a/a=small", "certain"),
        ("x86_64/a=small", "certain"),
        ("armeabi-v7a/a=small x86/a=small", "nothing"),
        ("arm64-v8a/tor=program", "a program"),
        ("x86/a x86/tor=program armeabi-v7a/a", "a program"),
        ("arm64-v8a/script=text", "nothing"),
    ],
)
def test_native_libraries(tmp_path, code, libraries, paths, verdict):
    files, contents = dict(code), libraries | {"text": "#!/bin/sh"}
    for path in paths.split():
        abi, name, *kind = path.replace("=", "/").split("/")
        files[f"lib/{abi}/lib{name}.so"] = contents.get(*kind or [name], libraries["large"])
    assert verdict in only(found(build(tmp_path / "a.apk", {}, files)))


@pytest.mark.parametrize(("page", "extract", "verdict"), [(4096, "false", 1), (16384, "false", 0), (4096, "true", 0)])
def test_a_library_that_is_loaded_in_place_must_start_on_a_page(tmp_path, libraries, page, extract, verdict):
    apk = build(tmp_path / "a.apk", {}, app=f'android:extractNativeLibs="{extract}"')
    with ZipFile(apk, "a", ZIP_STORED) as archive:
        member = ZipInfo("lib/arm64-v8a/liba.so")
        member.extra = bytes(page - archive.start_dir - 30 - len(member.filename))
        archive.writestr(member, libraries["large"])
    assert found(apk) == dict.fromkeys([member.filename] * verdict, "certain")


def test_each_module_has_its_own_abis(tmp_path, libraries):
    def split(name, *paths):
        files = {f"lib/{path}": libraries["large"] for path in paths}
        return build(tmp_path / f"{name}.apk", {}, files, split=name, inside="")

    apks = [build(tmp_path / "a.apk", {}), split("config.arm64_v8a", "arm64-v8a/liba.so", "arm64-v8a/libb.so")]
    assert found(*apks, split("maps.config.x86", "x86/libmaps.so")) == {}
    assert found(*apks, split("config.x86", "x86/liba.so")) == {"lib/x86/libb.so": "certain"}


@pytest.mark.parametrize("command", [["inspect"], ["grade", "--no-device"]])
def test_a_certain_crash_leads_the_report_and_trips_the_gate(appq, tmp_path, code, command):
    build(tmp_path / "good.apk", {}, code, inside=LAUNCHER + gone(more=OFF))
    build(tmp_path / "bad.apk", {}, code, inside=LAUNCHER + gone())
    build(tmp_path / "worse.apk", {}, code, inside=LAUNCHER + gone() + gone("service", name=".Sync"))
    statuses = {
        "bad.apk": 0,
        "bad.apk --fail-on crash": 1,
        "good.apk --fail-on crash": 0,
        "bad.apk --fail-on new-crash": 1,
        "bad.apk --fail-on new-crash --baseline good.apk": 1,
        "bad.apk --fail-on new-crash --baseline worse.apk": 0,
        "bad.apk --fail-on crash --baseline worse.apk": 1,
    }
    assert {options: appq(*command, *options.split()).status for options in statuses} == statuses
    text = appq(*command, "worse.apk", "--baseline", "bad.apk").out
    assert "2 certain crashes (1 new)" in text.splitlines()[0] and text.index(".Sync") < text.index(GONE)
    data = json.loads(appq(*command, "worse.apk", "--baseline", "bad.apk", "--format", "json").out)
    assert [(each["subject"], each["new"]) for each in data["certain_crashes"]] == [
        (GONE, False),
        (f"{PACKAGE}.Sync", True),
    ]
    assert "But it is disabled" in " ".join(appq(*command, "good.apk").out.split())


def test_a_certain_crash_makes_the_grade_low_and_is_a_junit_failure(appq, tmp_path, code):
    apk = build(tmp_path / "bad.apk", {}, code, inside=LAUNCHER + gone())
    result = appq("grade", apk, "--no-device", "--fail-on=low", "--junit=r.xml", "--format=json")
    assert (result.status, json.loads(result.out)["grade"]) == (1, "low")
    failed = ElementTree.parse(tmp_path / "r.xml").iterfind(".//testcase[failure]")
    assert [case.get("name") for case in failed] == [f"missing-class: {GONE}"]


def test_a_walk_that_saw_nothing_does_not_hide_a_certain_crash_of_an_xapk(appq, plug, tmp_path):
    base = build(tmp_path / "a.apk", {}, {"classes.dex": dex(MAIN)}, inside=LAUNCHER + gone("receiver"))
    with ZipFile(tmp_path / "a.xapk", "w") as archive:
        for apk in (base, build(tmp_path / "s.apk", {}, split="config.de", inside="")):
            archive.write(apk, apk.name)
    device = plug(notes())
    graded = run(appq, "grade", "a.xapk", "--actions", 2, "--fail-on=crash", status=1)
    assert (graded["crashes"], graded["failures"]) == ([], ["its files show a certain crash"])
    assert (len(device.phone.sessions["77"]), is_as_found(device)) == (2, True)
