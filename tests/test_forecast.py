"""`appq forecast`, as a user runs it."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crashguard.appq import sources
from crashguard.appq.forecast.genres import GENRES, find_genre
from crashguard.appq.forecast.measure import measure
from crashguard.appq.forecast.model import load_model
from crashguard.appq.forecast.standings import FIGURES, standings
from crashguard.files import bundled

MODEL = bundled("models", "forecast.json")
SRC = "app/src/main/java/x"
MANIFEST = "app/src/main/AndroidManifest.xml"
APP = {
    MANIFEST: """<manifest xmlns:android="http://schemas.android.com/apk/res/android" package="x">
        <uses-permission android:name="android.permission.CAMERA"/>
        <uses-permission android:name="android.permission.INTERNET"/>
        <application><activity android:name=".Main"/><activity android:name=".Other"/></application></manifest>""",
    "app/src/paid/AndroidManifest.xml": '<manifest><activity android:name="x.Main"/></manifest>',
    f"{SRC}/Main.java": "package x;\nimport com.google.android.gms.ads.AdView;\nclass Main {\n Store store;\n}\n",
    f"{SRC}/Store.java": "package x;\nclass Store {\n void save(Main main) {\n  try { go(); } catch (E e) {}\n }\n}\n",
    **{f"{SRC}/{name}.java": f"package x;\nclass {name} {{\n int size;\n}}\n" for name in ("Other", "Item", "Note")},
    **{f"app/src/main/res/{folder}/a.xml": "<a/>" for folder in ("values-de", "values-pt-rBR", "values-v21", "layout")},
    **{f"app/src/main/res/drawable-{density}/icon.png": "" for density in ("hdpi", "xhdpi")},
}


@pytest.fixture
def write(tmp_path):
    def write(files, name="my app"):
        for path, content in files.items():
            file = tmp_path / name / path
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return write


@pytest.fixture
def forecast(appq, write):
    def forecast(files, *options, name="my app"):
        result = appq("forecast", write(files, name), "--format", "json", *options)
        assert (result.status, result.err) == (0, "")
        return json.loads(result.out)

    return forecast


def refusal(result):
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1), result
    return result.err


def test_the_json_holds_metrics_chances_and_places(forecast):
    found = forecast(APP)
    expected = {"size": 23, "classes": 5, "activities": 2, "permissions": 2, "permission.camera": 1, "ads": 1}
    expected |= {"permission.sms": 0, "translations": 2, "layouts": 1, "images": 1, "propagation_cost": 7 / 25}
    assert {name: found["metrics"][name] for name in expected} == expected
    for target in ("rating", "downloads"):
        accuracy = found[target]["accuracy"]
        assert 0 < found[target]["probability"] < 1
        assert accuracy["auc_low"] < accuracy["auc"] < accuracy["auc_high"]
    assert found["ads"] == ["Google AdMob"]
    assert found["standings"]["size"]["percentile"] == 0
    assert found["cliques"][0]["steps"][0] == {"path": f"{SRC}/Main.java", "line": 4, "uses": f"{SRC}/Store.java"}
    first = found["improve_first"][0]
    assert (first["title"], first["path"], first["line"]) == ("Empty catch clause", f"{SRC}/Store.java", 4)


def test_the_report_names_places_and_says_that_the_models_are_weak(appq, write, forecast):
    text = " ".join(appq("forecast", write(APP)).out.split())
    assert f"A rating of 3.5 or more {forecast(APP)['rating']['probability']:.0%}" in text
    assert "The models are weak, and know open-source Java apps only." in text
    assert f"{SRC}/Store.java:4 Store.save" in text
    assert f"{SRC}/Store.java:3 uses Main.java" in text


def test_a_forecast_that_size_alone_could_match_says_so(forecast, tmp_path):
    model = json.loads(Path(MODEL).read_text())
    model["without_genre"]["rating"]["accuracy"] |= {"auc_low": 0.7, "size_auc": 0.6}
    model["without_genre"]["downloads"]["accuracy"] |= {"auc_low": 0.5, "size_auc": 0.6}
    (tmp_path / "model.json").write_text(json.dumps(model))
    said = [caveat for caveat in forecast(APP, "--model", "model.json")["caveats"] if "not clearly better" in caveat]
    assert said == ["The downloads forecast is not clearly better than ranking apps by their size."]


@pytest.mark.parametrize(("apps_below", "is_advised"), [(55, False), (65, True)])
def test_only_what_stands_out_is_advised(forecast, tmp_path, apps_below, is_advised):
    model = json.loads(Path(MODEL).read_text())
    model["reference"]["smell.empty_catch_clause"] = [0] * apps_below + [1000] * (100 - apps_below)
    (tmp_path / "model.json").write_text(json.dumps(model))
    advised = [one["figure"] for one in forecast(APP, "--model", "model.json")["improve_first"]]
    assert ("smell.empty_catch_clause" in advised) == is_advised


def test_a_long_identifier_is_named(appq, write):
    name = "theNumberOfItemsThatTheUserHasSaved"
    text = appq("forecast", write(APP | {"A.java": f"class A {{ int {name}; }}"})).out
    assert f"A.java:1  {name} in A (characters: 35)" in text


def test_the_method_with_most_magic_numbers_is_the_worst(appq, write):
    code = "class A {\n void few() { go(7); }\n void many() { go(7, 8, 9); }\n}"
    text = appq("forecast", write(APP | {"A.java": code}), "--top", "1").out
    assert "A.java:3  A.many (cases: 3)" in text
    assert "A.few" not in text


def test_names_stay_text_in_the_page(appq, write, tmp_path):
    folder = write(APP | {f"{SRC}/<b>.java": "class {"}, "<script>")
    assert appq("forecast", folder, "--html", "page.html").status == 0
    page = (tmp_path / "page.html").read_text()
    assert "&lt;script&gt;" in page and "&lt;b&gt;.java" in page and "<img" in page
    assert not re.search("<script>|<b>", page)


def test_a_kotlin_app_is_told_that_it_is_untested(forecast):
    files = {f"{SRC}/K{n}.kt": f"package x\nimport android.os.Bundle\nclass K{n}(val a: Int)\n" for n in range(5)}
    found = forecast(files)
    assert any("100% Kotlin" in caveat for caveat in found["caveats"])
    assert found["metrics"]["activities"] is None and "activities" not in found["standings"]
    assert any("No AndroidManifest.xml" in caveat for caveat in found["caveats"])


def test_a_genre_is_used_only_if_a_rated_app_has_it(forecast):
    plain, tools, dating = (forecast(APP, *genre) for genre in ((), ("--genre", "tools"), ("--genre", "Dating")))
    assert tools["genre"] == "TOOLS" and tools["downloads"]["probability"] != plain["downloads"]["probability"]
    assert dating["downloads"] == plain["downloads"]
    assert "No rated app has the genre DATING" in dating["caveats"][-1]


def test_genres_are_read_as_people_type_them():
    typed = ("Music & Audio", "music-and-audio", " puzzle ", "Card games", "Video Players & Editors", "sports")
    assert list(map(find_genre, typed)) == [
        *("MUSIC_AND_AUDIO", "MUSIC_AND_AUDIO", "GAME_PUZZLE", "GAME_CARD", "VIDEO_PLAYERS", "SPORTS")
    ]
    assert [find_genre(genre.lower()) for genre in GENRES] == list(GENRES)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--genre", "tols"), "not a Google Play genre; use TOOLS"),
        (("--genre", "music"), "use MUSIC_AND_AUDIO or GAME_MUSIC"),
        (("--top", "0"), "a whole number from 1"),
        (("--exclude", "lbis"), "--exclude lbis leaves nothing out"),
        (("--model", "none.json"), "no such file"),
    ],
)
def test_a_bad_option_gets_one_line(appq, write, options, message):
    assert message in refusal(appq("forecast", write(APP), *options))


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"notes.txt": "Hello"}, "holds no Android source"),
        ({f"C{n}.java": f"class C{n} {{}}" for n in range(9)}, "holds no Android source"),
        ({path: text for path, text in APP.items() if "Note" not in path}, "has only 4 top-level classes"),
        (APP | {f"{SRC}/Note.java": "class Note { = }"}, "Note.java, does not parse"),
    ],
)
def test_a_folder_that_is_no_app_gets_one_line(appq, write, files, message):
    assert message in refusal(appq("forecast", write(files)))


def test_a_missing_or_huge_folder_gets_one_line(appq, write, monkeypatch):
    assert "is not a folder" in refusal(appq("forecast", "absent"))
    monkeypatch.setattr(sources, "MAX_CODE_FILES", 4)
    assert "name the folder of one app" in refusal(appq("forecast", write(APP)))


def test_the_build_decides_what_is_measured(forecast):
    build = "android { defaultConfig { applicationId 'x' }\n productFlavors { abTest {} } }\n"
    app = APP | {
        "app/build.gradle": build + "dependencies { testImplementation project(':fakes') }",
        "app/src/abTest/java/x/Trial.java": "package x;\nclass Trial {}\n",
    }
    moved = {path.replace("app/", "apps/vendor/speed-test/", 1): text for path, text in app.items()}
    others = {"fakes/build.gradle": "", "fakes/src/main/java/Fake.java": "class Fake {}", "vendor/V.java": "class V {}"}
    metrics = forecast(moved | others, name="moved")["metrics"]
    assert (metrics, metrics["files"]) == (forecast(app)["metrics"], 6)


def test_unreadable_files_are_listed_and_skipped(forecast, write, appq):
    broken = {
        f"{SRC}/Braces.kt": "class Braces {",
        f"{SRC}/Deep.java": "class Deep " + "{" * 3000 + "}" * 3000,
        f"{SRC}/Huge.java": "class Huge {}" + " " * 2**20,
        f"{SRC}/Syntax.java": "class Syntax {\n void f() { int = = ; }\n}",
        f"{SRC}/Wide.java": "class Wide {}".encode("utf-16"),
        "lib/AndroidManifest.xml": "<manifest>",
    }
    found = forecast(APP | broken, name="broken")
    assert [skipped["path"] for skipped in found["skipped"]] == list(broken)
    assert found["metrics"] == forecast(APP)["metrics"]
    assert "Syntax.java does not parse as Java, from line 2" in appq("forecast", write({}, "broken")).out


def test_tests_build_output_and_excluded_files_do_not_count(forecast):
    folders = ("app/src/test/java", "app/src/androidTest/java", "app/build/gen", ".git", "libs/player")
    extra = {f"{folder}/A.java": "class A {}" for folder in folders}
    assert forecast(APP | extra, "--exclude", "libs/", name="more")["metrics"] == forecast(APP)["metrics"]


def test_links_are_not_followed_in_circles_or_out_of_the_folder(forecast, write):
    folder = write(APP)
    (folder / "again").symlink_to(folder)
    (folder / "shared").symlink_to(write({"A.java": "class A {}"}, "elsewhere"))
    found = forecast({})
    assert (found["metrics"]["classes"], [skipped["path"] for skipped in found["skipped"]]) == (5, ["shared"])


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.replace("\n", " \n").encode(),
        lambda text: f"// café\n{text}".encode("cp1252"),
    ],
)
def test_how_source_is_saved_changes_nothing(forecast, save):
    saved = {path: save(text) if path.endswith(".java") else text for path, text in APP.items()}
    assert forecast(saved, name="saved")["metrics"] == forecast(APP)["metrics"]


@pytest.mark.parametrize(
    ("pattern", "damage", "message"),
    [
        (r"\}\n", "", "restore it"),
        (r'"version":1', '"version":2', "has version 2"),
        (r"appq-forecast-model", "crashguard-model", "another kind of file"),
        (r'"bias":[^,]+', '"bias":NaN', "out of range"),
        (r'"forest_inputs":\[[^]]+', '"forest_inputs":[', "trees are damaged"),
        (r'"auc":', '"area":', "it lacks 'auc'"),
    ],
)
def test_a_damaged_model_gets_one_line(appq, write, tmp_path, pattern, damage, message):
    (tmp_path / "model.json").write_text(re.sub(pattern, damage, Path(MODEL).read_text()))
    assert message in refusal(appq("forecast", write(APP), "--model", "model.json"))


def test_the_shipped_model_takes_only_what_is_measured(forecast):
    model, metrics = load_model(MODEL), forecast(APP)["metrics"]
    for predictor, _ in (*model.with_genre.values(), *model.without_genre.values()):
        assert {*predictor.terms, *predictor.forest_inputs} <= {*metrics, *(f"genre.{genre}" for genre in GENRES)}
    assert set(model.reference) == set(FIGURES)


@given(st.lists(st.integers(0, 9), min_size=1), st.integers(0, 9))
def test_a_percentile_counts_those_below_and_half_of_the_ties(others, value):
    metrics = dict.fromkeys((*FIGURES, "files"), 1) | {"size": value}
    share = (sum(other < value for other in others) + others.count(value) / 2) / len(others)
    assert standings(metrics, {"size": sorted(others)})["size"].percentile == pytest.approx(100 * share, abs=0.051)


def test_a_forecast_loads_no_training_library(write):
    command = (sys.executable, "-X", "importtime", "-m", "crashguard.appq", "forecast", write(APP))
    imports = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stderr
    assert "networkx" in imports
    assert not re.search(r"\| +(sklearn|pandas|matplotlib)$", imports, re.MULTILINE)


@pytest.mark.parametrize(
    ("paths", "count"),
    [
        ("i18n/src/commonMain/moko-resources/{}/strings.xml base am pt pt-rBR ceb", 3),
        ("shared/src/commonMain/resources/MR/{}/strings.xml base de", 1),
        ("shared/src/commonMain/composeResources/values-{}/strings.xml de fr-rCA night", 2),
        ("app/src/main/res/values-{}/strings.xml in id b+sr+Latn mcc310-es car v21", 3),
        ("app/src/main/assets/i18n/{}.json de pt_BR app_fr zh-Hans index", 4),
        ("app/src/main/assets/locales/{}/texts.json de fr all", 2),
        ("core/src/main/resources/texts_{}.properties de pt_BR dev", 2),
        ("po/{}.po de fr", 2),
        ("app/src/main/assets/{}.json de id", 0),
    ],
)
def test_translations_count_wherever_they_are_kept(write, paths, count):
    pattern, *names = paths.split()
    files = {path: text for path, text in APP.items() if "/values-" not in path}
    folder = write(files | {pattern.format(name): "<a/>" for name in names})
    assert measure(sources.folder_files(str(folder))).metrics["translations"] == count


def test_copies_in_an_ides_output_do_not_count(write):
    kept = APP | {f"{SRC}/out/Writer.java": "class Writer {}", "out/build.gradle": "", "out/src/main/java/O.java": ""}
    folders = ("app/bin/main", "app/out/production/classes", "bin", "lib/target/classes")
    copies = {f"{folder}/{path.rpartition('/')[2]}": text for folder in folders for path, text in APP.items()}
    assert sources.folder_files(str(write(kept | copies))).paths == sorted(kept)
