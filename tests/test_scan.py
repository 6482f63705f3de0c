import json
import os
import random
import sys

import pytest
from conftest import SRC, java, posix

from crashguard.assessment import workers
from crashguard.assessment.scan import parts

MANIFEST = "app/src/main/AndroidManifest.xml"
GRADLE = """plugins { id 'com.android.application' }
android { namespace 'x'; defaultConfig { minSdk 24; targetSdk %d } }
dependencies { implementation 'a:b:1' }
"""
APP = {
    "settings.gradle": "include ':app'\n",
    "app/build.gradle": GRADLE % 34,
    MANIFEST: '<manifest xmlns:android="http://schemas.android.com/apk/res/android"><application/></manifest>\n',
}
GONE = APP[MANIFEST].replace(
    "<application/>", '<application><activity android:name=".Gone" android:exported="true"/></application>'
)


def faulty(name, decode='android.graphics.BitmapFactory.decodeFile("a")', comment=""):
    return f"package x;\nclass {name} {{\n  int in{name}() {{\n    return {decode}.getWidth();{comment}\n  }}\n}}\n"


def scan(repo, *args):
    result = repo.crashguard("scan", "--format", "json", *args)
    assert result.status == 0, result.err
    return json.loads(result.out)


def names(report, key="findings"):
    return [row["path"].rpartition("/")[2] for row in report[key]]


def written(repo):
    files = (path for path in repo.path.rglob("*") if path.is_file() and "crashguard" not in path.parent.name)
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}


@pytest.fixture
def app(repo):
    repo.commit(APP | {f"{SRC}/A.java": faulty("A"), f"{SRC}/Fine.java": java("Fine")})
    return repo


@pytest.fixture
def parts_run(monkeypatch):
    """With a share for each file."""
    ran, run = [], parts.Scanner.run
    monkeypatch.setattr(parts, "_SHARE", 1)
    monkeypatch.setattr(workers, "_MAX_WORKERS", 1)
    monkeypatch.setattr(parts.Scanner, "run", lambda self, part: ran.append(part) or run(self, part))
    return ran


def test_it_finds_what_check_finds_in_a_commit_that_adds_everything(repo):
    repo.commit(APP | {MANIFEST: GONE} | {f"{SRC}/F{i}.java": faulty(f"F{i}") for i in range(200)})
    found = scan(repo)
    assert found["findings"] == repo.check("HEAD")["findings"]
    assert [finding["rule"] for finding in found["findings"]] == ["manifest-class-missing"] + 200 * ["unchecked-bitmap"]
    assert (found["files"], found["skipped"], found["missing"]) == (203, [], [])


@pytest.mark.parametrize("hashes", ["sha1", "sha256"])
def test_it_reads_the_working_tree_and_writes_nothing(repo, tmp_path, hashes):
    repo.git("init", f"--object-format={hashes}", tmp_path / "other")
    repo = repo.at(tmp_path / "other")
    before = {f"{SRC}/{name}.java": faulty(name) for name in ("Deleted", "Mended", "Same")}
    repo.commit(APP | before | {f"{SRC}/Edited.java": java(), f"{SRC}/Assumed.java": java(), ".gitignore": "Ign*\n"})
    repo.git("update-index", "--assume-unchanged", f"{SRC}/Assumed.java")
    repo.write({f"{SRC}/{name}.java": faulty(name) for name in ("Assumed", "Edited", "Ignored", "New")})
    repo.write({f"{SRC}/Deleted.java": None, f"{SRC}/Mended.java": java("Mended")})
    repo.write({".gitattributes": "*.java filter=spy\n"})
    repo.git("config", "filter.spy.clean", "tee ran")
    files = written(repo)
    assert names(scan(repo)) == ["Assumed.java", "Edited.java", "New.java", "Same.java"]
    assert names(scan(repo, "--at", "HEAD")) == ["Deleted.java", "Mended.java", "Same.java"]
    assert written(repo) == files


def test_before_the_first_commit(repo):
    assert "no app code to scan" in repo.crashguard("scan").out
    repo.write(APP | {f"{SRC}/A.java": faulty("A")})
    assert names(scan(repo)) == ["A.java"]


def test_a_sparse_checkout_is_the_whole_app(app):
    app.git("sparse-checkout", "set", "--sparse-index", "docs")
    assert not (app.path / SRC).exists()
    assert names(scan(app)) == ["A.java"]


def test_a_partial_clone_says_what_it_lacks_and_reads_new_files(app, tmp_path):
    app.git("config", "uploadpack.allowFilter", "true")
    app.git("clone", "--filter=blob:none", "--sparse", app.path.as_uri(), tmp_path / "partial")
    clone = app.at(tmp_path / "partial")
    clone.write(APP | {f"{SRC}/New.java": faulty("New")})
    found = scan(clone)
    assert (names(found), names(found, "skipped")) == (["New.java"], ["A.java", "Fine.java"])
    assert clone.crashguard("scan", "--fail-on", "error").status == 1
    clone.git("cat-file", "-p", f"HEAD:{SRC}/A.java")
    assert names(scan(clone)) == ["A.java", "New.java"]


def test_a_bare_repository(app, tmp_path):
    first = app.git("rev-parse", "HEAD")
    app.commit({f"{SRC}/B.java": faulty("B")})
    app.git("clone", "--bare", ".", tmp_path / "bare")
    bare = app.at(tmp_path / "bare")
    assert names(scan(bare)) == ["A.java", "B.java"]
    assert names(scan(bare, f"{SRC}/B.java")) == ["B.java"]
    earlier = scan(bare, "--at", "HEAD~")
    assert (earlier["commit"], names(earlier)) == (first, ["A.java"])


def test_paths_start_at_the_current_folder_and_the_rest_of_the_app_is_known(app):
    helper = "package x.y;\npublic class Images extends android.graphics.BitmapFactory {}\n"
    app.write({f"{SRC}/y/Images.java": helper, f"{SRC}/yz/C.java": faulty("C"), MANIFEST: GONE})
    app.write({f"{SRC}/B.java": faulty("B", 'x.y.Images.decodeFile("a")')})
    inside = app.at(app.path / SRC)
    assert names(scan(inside, "B.java")) == ["B.java"]
    assert names(scan(inside, "y/")) == []
    assert names(scan(inside, "../x/yz", str(app.path / MANIFEST))) == ["AndroidManifest.xml", "C.java"]
    assert len(scan(inside)["findings"]) == len(scan(app, ".")["findings"]) == 4


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["ap"], "there is no file"),
        ([".."], "outside this repository"),
        (["--at", "nowhere"], "unknown revision"),
        (["--at", ""], "unknown revision"),
        (["--fail-on", "high"], "invalid choice"),
    ],
)
def test_bad_input_gets_one_line(app, arguments, said):
    result = app.crashguard("scan", *arguments)
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert said in result.err


def test_the_gate_trips_on_errors_only(app):
    assert app.crashguard("scan", "--fail-on", "error").status == 0
    app.write({MANIFEST: GONE})
    assert app.crashguard("scan").status == 0
    assert app.crashguard("scan", "--fail-on", "error").status == 1
    assert app.crashguard("scan", "--fail-on", "error", SRC).status == 0
    app.write({".crashguard.toml": 'fail_on = "high"'})
    assert (app.crashguard("scan").status, app.crashguard("scan", "--fail-on", "never").status) == (1, 0)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (faulty("B").encode("utf-16"), "binary"),
        (faulty("B").encode() + b" " * (4 << 20), "larger than 4 MiB"),
        ("class B {\n  void f() {\n    int a = = 1;\n  }\n}\n", "line 3 does not parse"),
    ],
    ids=["binary", "large", "unparsed"],
)
def test_a_file_that_cannot_be_read_is_listed_and_does_not_pass_the_gate(app, content, reason):
    app.write({f"{SRC}/B.java": content})
    for at in ((), ("--at", "HEAD")):
        assert scan(app, *at)["skipped"] == [{"path": f"{SRC}/B.java", "reason": reason}]
        result = app.crashguard("scan", "--fail-on", "error", *at)
        assert (result.status, reason in result.out, "B.java could not be read" in result.err) == (1, True, True)
        app.commit()
    app.write({".crashguard.toml": 'ignore_paths = ["B.java"]'})
    assert app.crashguard("scan", "--fail-on", "error").status == 0


@posix
def test_links_and_pipes_are_no_files_of_the_app(app):
    app.write({f"{SRC}/Fine.java": None})
    os.mkfifo(app.path / SRC / "Fine.java")
    (app.path / SRC / "Link.java").symlink_to("A.java")
    assert names(scan(app)) == ["A.java"]


def test_settings_and_comments_apply(app):
    app.write({f"{SRC}/B.java": faulty("B", comment=" // crashguard: ignore"), f"{SRC}/C.java": faulty("C")})
    for settings, expected in [
        ("", ["A.java", "C.java"]),
        ('exclude = ["A.java"]', ["C.java"]),
        ('ignore_paths = ["C.java"]', ["A.java"]),
        ('ignore_rules = ["unchecked-bitmap"]', []),
    ]:
        app.write({".crashguard.toml": settings})
        assert names(scan(app)) == expected


def test_a_repeat_runs_only_the_parts_that_an_edit_bears_on(app, parts_run):
    app.write({f"{SRC}/User.java": "package x;\nclass User extends Fine { void f() { run(); } }\n"})
    first = scan(app)
    parts_run.clear()
    assert (scan(app), parts_run) == (first, [])
    app.write({f"{SRC}/Fine.java": java("Fine", lines=5)})
    assert scan(app) == first
    assert [part.paths for part in parts_run if not part.across] == [(f"{SRC}/Fine.java",)]
    parts_run.clear()
    app.write({f"{SRC}/Fine.java": faulty("Fine")})
    assert names(scan(app)) == ["A.java", "Fine.java"]
    assert [part.paths for part in parts_run if not part.across] == [(f"{SRC}/Fine.java",), (f"{SRC}/User.java",)]


def test_a_search_of_the_app_is_repeated_only_if_an_edit_changes_what_it_finds(app, parts_run):
    needy = "package x;\npublic class Needy extends androidx.fragment.app.Fragment { Needy(int a) {} }\n"
    app.write({f"{SRC}/Needy.java": needy})
    for words, is_reported, is_rerun in (("a", True, True), ("b", True, False), ("FragmentFactory", False, True)):
        parts_run.clear()
        app.write({f"{SRC}/Other.java": f"package x;\nclass Other {{ void f() {{ use({words}); }} }}\n"})
        assert ("Needy.java" in names(scan(app))) is is_reported
        assert (parts.Part((f"{SRC}/Needy.java",)) in parts_run) is is_rerun


def test_the_cache_never_changes_an_answer(app, parts_run, tmp_path):
    pending = "package x;\nimport android.app.PendingIntent;\nclass P { void f(android.content.Context c, "
    pending += "android.content.Intent i) {\n PendingIntent.getActivity(c, 0, i, Flags.ALL);\n} }\n"
    app.write({f"{SRC}/B.java": faulty("B", 'Images.decodeFile("a")'), f"{SRC}/P.java": pending})
    versions = {
        f"{SRC}/Images.java": [
            f"package x;\nclass Images {s} {{}}" for s in ("", "extends android.graphics.BitmapFactory")
        ],
        f"{SRC}/Gone.java": ["package x;\npublic class Gone extends android.app.Activity {}", None],
        f"{SRC}/Flags.java": [f"package x;\nclass Flags {{ static final int ALL = 1 << {n}; }}" for n in (27, 26)],
        "app/build.gradle": [GRADLE % 30, GRADLE % 34],
        MANIFEST: [GONE, APP[MANIFEST]],
    }
    state, chance, answers = dict.fromkeys(versions, 0), random.Random(1), set()
    app.write({path: contents[0] for path, contents in versions.items()})
    for step in range(24):
        state[path := chance.choice(list(versions))] ^= 1
        app.write({path: versions[path][state[path]]})
        cached = scan(app)
        cache = (app.path / ".git/crashguard").rename(tmp_path / "kept")
        assert scan(app) == cached, step
        app.forget()
        cache.rename(app.path / ".git/crashguard")
        answers.add(str(cached))
    assert len(answers) > 5


def test_a_corrupt_cache_is_rebuilt(app):
    first = scan(app)
    (app.path / ".git/crashguard/scans.sqlite").write_bytes(b"not a database" * 100)
    assert scan(app) == first


def test_every_format_keeps_users_text_as_text(app):
    name = "A&B" if sys.platform == "win32" else "<img src=x>"
    app.write({f"{SRC}/{name}.java": faulty("B", comment=" // </pre><script>\x1b[2J"), MANIFEST: GONE})
    text = app.crashguard("scan", "--html", "scan.html").out
    assert text.endswith("crashguard: 1 error and 2 warnings in 6 files\n")
    page = (app.path / "scan.html").read_text(encoding="utf-8")
    assert page + "\n" == app.crashguard("scan", "--format", "html").out
    assert not any(raw in page for raw in (name, "<script", "\x1b")) and "\x1b" not in text
    assert page.index('id="manifest-class-missing"') < page.index('id="unchecked-bitmap"') < page.index("/A.java</h3>")
    assert f"`{SRC}/{name}.java:4`" in app.crashguard("scan", "--format", "markdown").out
    (run,) = json.loads(app.crashguard("scan", "--format", "sarif").out)["runs"]
    assert [result["level"] for result in run["results"]] == ["error", "warning", "warning"]


def test_init_ends_by_suggesting_it(app):
    assert app.crashguard("init").out.endswith("run `crashguard scan`.\n")
