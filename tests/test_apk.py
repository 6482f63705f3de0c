import csv
import json
import random
import re
import tracemalloc
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from apks import NS, PACKAGE, RESOURCES, build, dex, manifest, multiplying

from crashguard.appq.ads import AD_LIBRARIES, ad_libraries
from crashguard.appq.built.apk.layout_graph import static_graph
from crashguard.appq.built.apk.layouts import layouts_of
from crashguard.appq.built.grading.source_tree import read_source
from crashguard.appq.sources import folder_files
from crashguard.errors import UserError


def inspect(appq, *files):
    result = appq("inspect", *files, "--format", "json")
    assert result.status == 0, result.err
    return json.loads(result.out)


@pytest.mark.parametrize("shrink", [False, True])
def test_features_and_layouts_survive_shrinking_and_equal_the_sources(appq, tmp_path, shrink):
    code = {"classes2.dex": dex("com.applovin.sdk.Ad", "com.google.android.gms.ads.identifier.Client")}
    apk = build(tmp_path / "app.apk", files=code, shrink=shrink)
    assert ("res/layout/main.xml" in ZipFile(apk).namelist()) != shrink
    assert inspect(appq, apk) | {"size": 0} == {
        "package": PACKAGE,
        "version": "1.0",
        "permissions": ["android.permission.CAMERA"],
        "size": 0,
        "activities": [f"{PACKAGE}.Main"],
        "images": 3,
        "media": 1,
        "ad_libraries": ["AppLovin"],
        **{key: [] for key in ("certain_crashes", "doubtful", "unreadable_code", "failures")},
        "update": None,
    }
    graph = static_graph(layouts_of([str(apk)]))
    assert graph == ({"bar": (2, 2, 1, 1, 1), "main": (5, 5, 3, 2, 2)}, [("main", "bar")])
    for name, content in {"../AndroidManifest.xml": manifest(), **RESOURCES}.items():
        (file := (tmp_path / "app/src/main/res" / name).resolve()).parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
    app, from_source = read_source(folder_files(str(tmp_path / "app")), PACKAGE)
    assert (from_source, app.permissions, app.media) == (graph, ["android.permission.CAMERA"], 1)


def test_splits_add_up(appq, tmp_path):
    (folder := tmp_path / "out [1]").mkdir()
    build(folder / "base.apk")
    extra = {"assets/a.GIF": "", "classes.dex": dex("com.vungle.Ad")}
    split = build(folder / "feature.apk", {}, extra, split="maps", inside='<activity android:name="Map"/>')
    found = inspect(appq, folder)
    assert (found["images"], found["activities"][1], found["ad_libraries"]) == (4, f"{PACKAGE}.Map", ["Vungle"])
    assert "no base APK" in appq("inspect", split).err
    assert "several apps" in appq("inspect", folder, build(tmp_path / "other.apk", package="org.other")).err


def test_layouts_that_include_each_other_end(tmp_path):
    loops = {
        f"layout/l{n}.xml": f"<merge {NS}><View/>" + f'<include layout="@layout/l{(n + 1) % 30}"/>' * 3 + "</merge>"
        for n in range(30)
    }
    graph = static_graph(layouts_of([str(build(tmp_path / "a.apk", loops))]))
    assert {features.widgets for features in graph.views.values()} == {5000}


def archive(path, files):
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as file:
        for name, content in files.items():
            file.writestr(name, content)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "there is no APK"),
        (lambda path: path.write_text("<html>Not found</html>"), "is not an APK"),
        (lambda path: path.write_bytes(build(path).read_bytes()[:900]), "truncated"),
        (lambda path: archive(path, {"BundleConfig.pb": "", "base/manifest/AndroidManifest.xml": ""}), "app bundle"),
        (lambda path: archive(path, {"splits/base-master.apk": ""}), "base-master.apk is not an APK"),
        (lambda path: archive(path, {"notes.txt": ""}), "has no manifest"),
        (lambda path: archive(path, {"AndroidManifest.xml": manifest()}), "not Android's compiled XML"),
        (lambda path: archive(path, dict.fromkeys(["AndroidManifest.xml", *"abcde"], bytes(10**8))), "would expand"),
    ],
)
@pytest.mark.parametrize("command", ["inspect", "grade"])
def test_bad_input_gets_one_line(appq, tmp_path, make, cause, command):
    make(tmp_path / "a.apk")
    result = appq(command, "a.apk")
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert cause in result.err


@pytest.mark.parametrize(("count", "last", "status"), [(20, "<merge/>", 0), (20, "<Button/>", 0), (200, "<merge/>", 2)])
def test_includes_that_multiply_come_to_an_end(appq, tmp_path, count, last, status):
    result = appq("grade", build(tmp_path / "a.apk", RESOURCES | multiplying(count, last)), "--no-device")
    assert (result.status, "includes that multiply" in result.err) == (status, bool(status))


def test_damage_anywhere_is_never_an_internal_error(appq, tmp_path):
    with ZipFile(build(tmp_path / "a.apk")) as whole:
        files = {name: whole.read(name) for name in whole.namelist()}
    chance, statuses = random.Random(0), set()
    for _ in range(150):
        name = chance.choice(["AndroidManifest.xml", "resources.arsc", "classes.dex", "res/layout/main.xml"])
        damaged = bytearray(files[name])
        for _ in range(3):
            damaged[chance.randrange(len(damaged))] = chance.choice([0, 1, 127, 255])
        archive(tmp_path / "b.apk", files | {name: bytes(damaged)})
        result = appq("grade", "b.apk", "--no-device")
        assert result.status in (0, 2), result.err
        statuses.add(result.status)
    assert statuses == {0, 2}


def test_the_ad_libraries_agree_with_exodus(shared_data):
    trackers = list(csv.DictReader((shared_data / "apps" / "exodus-trackers.csv").read_text("utf-8").splitlines()))
    signatures = [(part.strip("."), row["categories"]) for row in trackers for part in row["code_signature"].split("|")]
    confirmed = {
        library
        for library, packages in AD_LIBRARIES.items()
        for package in packages.split()
        if any(f"{name}.".startswith(f"{package}.") or f"{package}.".startswith(f"{name}.") for name, _ in signatures)
    }
    assert len(confirmed) >= 60
    assert not ad_libraries(
        name for name, categories in signatures if "Crash reporting" in categories and "Adv" not in categories
    )


def test_an_xapk_and_an_apks_are_read_as_their_splits(appq, tmp_path):
    base, old = (build(tmp_path / f"{version}.apk", version=version).read_bytes() for version in ("1.0", "old"))
    x86, x86_64 = (
        build(tmp_path / "s.apk", {}, {f"assets/{abi}.mp3": ""}, split=f"config.{abi}", inside="").read_bytes()
        for abi in ("x86", "x86_64")
    )
    archive(tmp_path / "a.xapk", {"manifest.json": "{}", f"{PACKAGE}.apk": base, "../x.apk": x86, "y.apk": x86_64})
    variants = {"master": old, "master_2": base, "x86": x86, "x86_64": x86_64, "x86_64_2": x86_64}
    splits = {f"splits/base-{name}.apk": content for name, content in variants.items()}
    archive(tmp_path / "a.apks", {"toc.pb": "", "standalones/standalone-x86.apk": old, **splits})
    archive(tmp_path / "universal.apks", {"toc.pb": "", "universal.apk": base})
    for name, media in (("a.xapk", 3), ("a.apks", 3), ("universal.apks", 1)):
        assert (found := inspect(appq, name))["version"] == "1.0" and found["media"] == media
    assert appq("grade", "a.xapk", "--baseline", "a.apks", "--no-device").status == 0
    for command in (["inspect"], ["grade", "--no-device"]):
        assert "would change" in appq(*command, "a.xapk", "--html", "a.xapk").err


def test_an_apps_layouts_are_not_taken_for_a_librarys(tmp_path):
    own = "test_results notification_settings design_editor material_list support_chat preference_about cast_list"
    theirs = "test_toolbar notification_template_part_time design_layout_snackbar material_timepicker mtrl_alert_dialog"
    layouts = {f"layout/{name}.xml": "<View/>" for name in f"{own} {theirs}".split()}
    assert set(static_graph(layouts_of([str(build(tmp_path / "a.apk", layouts))])).views) == set(own.split())


def test_code_that_is_cut_short_or_encrypted_does_not_pass_as_having_no_ads(appq, tmp_path):
    whole = dex("com.applovin.sdk.Ad", "com.vungle.Ad")
    for size in (0, 3, 8, 0x70, 0x80, len(whole) - 1):
        result = appq("inspect", build(tmp_path / "a.apk", {}, {"classes2.dex": whole[:size]}))
        assert result.status == 2 and "classes2.dex ends" in result.err
    text = appq("inspect", build(tmp_path / "a.apk", {}, {"classes2.dex": whole[::-1]})).out
    assert re.search("Ad libraries +unknown", text)


@pytest.mark.parametrize("name", ["resources.arsc", "res/layout/bar.xml"])
def test_no_stated_size_is_allocated(tmp_path, name):
    with ZipFile(build(tmp_path / "a.apk", {"layout/bar.xml": "<View/>"})) as whole:
        files = {name: whole.read(name) for name in whole.namelist()}
    refused = 0
    tracemalloc.start()
    try:
        for at in range(0, len(files[name]), 4):
            archive(tmp_path / "b.apk", files | {name: files[name][:at] + b"\xf0\xff\xff\x7f" + files[name][at + 4 :]})
            try:
                list(layouts_of([str(tmp_path / "b.apk")]))
            except UserError:
                refused += 1
        assert refused and tracemalloc.get_traced_memory()[1] < 10**7
    finally:
        tracemalloc.stop()
