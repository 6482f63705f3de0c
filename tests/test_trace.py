import io
import json
import random
import sys

import pytest
from android import DETAILS, STARTS, gradle
from conftest import SRC

SCREEN, STORE, LIST = f"{SRC}/Screen.java", f"{SRC}/Store.java", f"{SRC}/Notes.kt"
APP = {
    "app/build.gradle": gradle(),
    STORE: 'package x;\n\nclass Store {\n    String title(String id) {\n        return "Untitled";\n    }\n}\n',
    SCREEN: """package x;

class Screen {
    private final Store store = new Store();

    void open(String id) {
        show(id);
    }

    int show(String id) {
        String title = store.title(id);
        return title.length();
    }
}
""",
}
MAY_BE_NULL = APP[STORE].replace("        return", "        if (id.isEmpty()) return null;\n        return")
GUARDED = APP[SCREEN].replace("        return title", "        if (title == null) return 0;\n        return title")
NPE = """java.lang.NullPointerException: Attempt to invoke virtual method 'int java.lang.String.length()' on a null \
object reference
\tat x.Screen.show(Screen.java:12)
\tat x.Screen.open(Screen.java:7)
\tat android.os.Looper.loop(Looper.java:288)
"""
NOTES = """package x.notes

class Notes(private val titles: List<String>) {
    val count: Int
        get() = titles.size

    fun find(word: String): String {
        println(word)
        return titles.first { word in it }
    }

    fun each() = run {
        titles.forEach { save(it) }
    }

    companion object {
        fun save(title: String) {
            java.io.File(title).writeText(title)
        }
    }
}

fun share(notes: Notes) {
    notes.each()
}
"""


def run(repo, text, *options):
    (path := repo.path.parent / "crash.txt").write_bytes(text if isinstance(text, bytes) else text.encode())
    return repo.crashguard("trace", str(path), *options)


def crashes(repo, text, *options):
    result = run(repo, text, "--format", "json", *options)
    assert result.status == 0, result.err
    return json.loads(result.out)["crashes"]


def shifted(text, lines=3):
    return text.replace("package x;\n", "package x;\n" + "// more\n" * lines)


def places(rows):
    return [(row["path"], row["line"]) for row in rows]


def test_from_a_trace_to_its_release_finding_cause_fix_and_twins(repo):
    repo.commit(APP | {SCREEN: shifted(APP[SCREEN], 2)}, "Start")
    repo.git("tag", "v1")
    repo.commit({SCREEN: APP[SCREEN]}, "Tidy")
    cause = repo.commit({STORE: MAY_BE_NULL}, "Allow a blank id")
    repo.commit({SCREEN: APP[SCREEN].replace("show(id);", "show(id.trim());")}, "Trim")
    repo.git("tag", "-a", "v2", "-m", "Two")
    twin = "package x;\n\nclass Widget {\n    boolean is(Store s, String id) {\n"
    twin += "        return s.title(id).isEmpty();\n    }\n}\n"
    repo.commit({SCREEN: shifted(APP[SCREEN]), f"{SRC}/Widget.java": twin}, "Add a widget")
    (unfixed,) = crashes(repo, NPE)
    assert (unfixed["status"], unfixed["fixed_by"], unfixed["today"]["line"]) == ("not fixed", None, 15)
    fix = repo.commit({SCREEN: shifted(GUARDED)}, "Show nothing for blank notes")
    repo.git("tag", "v3")

    (crash,) = crashes(repo, NPE * 3)
    assert (crash["exception"], crash["count"]) == ("java.lang.NullPointerException", 3)
    assert (crash["release"]["name"], crash["release"]["fits"]) == ("v2", True)
    assert places(crash["frames"]) == [(SCREEN, 12), (SCREEN, 7)]
    assert [(finding["rule"], finding["line"]) for finding in crash["findings"]] == [("null-result", 12)]
    assert crash["suspects"][0]["commit"] == cause and "brought the finding" in crash["suspects"][0]["reason"]
    assert (crash["status"], crash["fixed_by"]["commit"]) == ("seems fixed", fix)
    assert places([crash["today"], *crash["elsewhere"]]) == [(SCREEN, 16), (f"{SRC}/Widget.java", 5)]
    for shown in (run(repo, NPE).out, run(repo, NPE, "--format", "markdown").out):
        assert all(
            part in shown for part in ("v2", cause[:9], fix[:9], f"{SCREEN}:12", f"{SCREEN}:16", "Widget.java:5")
        )
    repo.forget()
    assert crashes(repo, NPE * 3) == [crash]


def test_a_fix_that_leaves_the_line_in_place_is_not_taken_for_the_release(repo):
    broken = 'package x\n\nfun size(intent: android.content.Intent) =\n    intent.getStringExtra("id")!!.length\n'
    cause = repo.commit(APP | {LIST: broken})
    repo.git("tag", "v1")
    fix = repo.commit({LIST: broken.replace("!!", "?")})
    repo.git("tag", "v2")
    (crash,) = crashes(repo, "java.lang.NullPointerException\n\tat x.NotesKt.size(Notes.kt:4)")
    assert (crash["release"]["name"], crash["suspects"][0]["commit"], crash["fixed_by"]["commit"]) == ("v1", cause, fix)


def test_of_tags_that_fit_alike_the_newest_is_taken_unless_the_report_names_one(repo):
    for version in ("1.9", "1.10", "1.10.1"):
        repo.commit(APP)
        repo.git("tag", f"v{version}")
    release = crashes(repo, NPE)[0]["release"]
    assert (release["name"], release["also_fitting"]) == ("v1.10.1", ["v1.10", "v1.9"])
    assert crashes(repo, f"# Version: 1.10 (7)\n\n{NPE}")[0]["release"]["name"] == "v1.10"


def test_a_tag_on_a_release_branch(repo):
    repo.commit(APP | {SCREEN: shifted(APP[SCREEN])})
    repo.git("checkout", "-b", "release")
    repo.commit({SCREEN: APP[SCREEN]})
    repo.git("tag", "v1")
    repo.git("checkout", "main")
    (crash,) = crashes(repo, NPE)
    assert (crash["release"]["name"], crash["today"]["line"]) == ("v1", 15)


def test_without_a_tag_that_fits_the_answer_says_what_it_read(repo):
    repo.commit(APP)
    last = repo.commit({"README": "notes"})
    repo.commit({SCREEN: shifted(APP[SCREEN])})
    assert f"No tag fits the frames, but commit {last[:9]} does." in run(repo, NPE).out
    assert "fits only 0 of 2 frames" in run(repo, NPE, "--at", "HEAD").out
    renumbered = NPE.replace(":12", ":2").replace(":7", ":1")
    assert "--mapping" in run(repo, renumbered).out and crashes(repo, renumbered)[0]["status"] == "unknown"
    assert crashes(repo, renumbered)[0]["line"] == {"path": SCREEN, "line": 15, "code": "return title.length();"}


def test_the_suspect_wrote_the_line_and_did_not_only_reformat_move_or_convert_it(repo):
    plain = "package x;\n\nclass Job {\n    void run(Queue queue) {\n        queue.flush();\n    }\n}\n"
    repo.commit(APP | {f"{SRC}/Job.java": plain})
    written = plain.replace("flush();", "flush();\n        queue.remove(firstPending);")
    cause = repo.commit({f"{SRC}/Job.java": written})
    repo.commit({f"{SRC}/Job.java": written.replace("(firstPending)", "( firstPending )")}, "Format")
    kotlin = "package x\n\nclass Job {\n    fun run(queue: Queue) {\n        queue.flush()\n"
    kotlin += "        queue.remove(firstPending)\n    }\n}\n"
    repo.commit({f"{SRC}/Job.java": None, f"{SRC}/Job.kt": kotlin}, "Convert")
    repo.commit({f"{SRC}/Job.kt": None, "core/src/main/kotlin/Job.kt": kotlin}, "Move")
    for file in ("Job.kt", "Job.java"):
        (crash,) = crashes(repo, f"x.EmptyException\n\tat x.Queue.remove(Queue.java:1)\n\tat x.Job.run({file}:6)")
        assert (crash["suspects"][0]["commit"], crash["status"]) == (cause, "not fixed")
        assert places([crash["today"]]) == [("core/src/main/kotlin/Job.kt", 6)]


def test_the_commit_that_removed_a_check_comes_before_the_lines_author(repo):
    author = repo.commit(APP | {SCREEN: GUARDED})
    cause = repo.commit({SCREEN: APP[SCREEN]}, days=30)
    suspects = crashes(repo, NPE)[0]["suspects"]
    assert [suspect["commit"] for suspect in suspects] == [cause, author]
    assert suspects[0]["reason"] == "removed a check from `show`"


def test_a_cause_and_a_fix_in_the_manifest(repo):
    path = "app/src/main/AndroidManifest.xml"
    manifest = '<manifest xmlns:android="http://schemas.android.com/apk/res/android"><application>\n{}</application>'
    manifest += "</manifest>\n"
    declared = manifest.format('<activity android:name=".Details"/>\n')
    repo.commit(APP | {f"{SRC}/Open.kt": STARTS, f"{SRC}/Details.kt": DETAILS, path: declared})
    cause = repo.commit({path: manifest.format("")})
    repo.git("tag", "v1")
    fix = repo.commit({path: declared})
    repo.git("tag", "v2")
    (crash,) = crashes(repo, "android.content.ActivityNotFoundException: no\n\tat x.OpenKt.open(Open.kt:7)")
    assert crash["findings"][0]["rule"] == "undeclared-activity"
    assert (crash["suspects"][0]["commit"], crash["fixed_by"]["commit"]) == (cause, fix)


def test_kotlins_names_and_lines(repo):
    repo.commit(APP | {LIST: NOTES})
    expected = {
        "Notes.getCount(Notes.kt:5)": (5, True),
        "Notes.<init>(Notes.kt:3)": (3, True),
        "Notes.each$lambda$1$lambda$0(Notes.kt:13)": (13, True),
        "Notes$each$1.invokeSuspend(Notes.kt:13)": (13, True),
        "Notes$Companion.save$app_release(Notes.kt:18)": (18, True),
        "Notes.find-IoAF18A(Notes.java:8)": (8, True),
        "NotesKt.share(Notes.kt:24)": (24, True),
        "NotesKt.share(Unknown Source:2)": (None, None),
        "Notes$1$1.invokeSuspend(Notes.kt:3)": (3, True),
        "Notes.find(Notes.kt:31)": (None, None),
        "Notes$each$$inlined$map$1.emit(Emitters.kt:8)": (None, None),
        "Notes.access$find(Notes.kt:3)": (3, None),
        "Notes.find(Notes.kt:13)": (13, False),
    }
    text = "".join(f"x.E{number}Exception\n\tat x.notes.{frame}\n" for number, frame in enumerate(expected))
    found = [crash["frames"][0] for crash in crashes(repo, text, "--at", "HEAD")]
    assert dict(zip(expected, [(frame["line"], frame["fits"]) for frame in found], strict=True)) == expected
    assert {frame["path"] for frame in found} == {LIST}


def test_a_class_in_a_file_of_another_name_and_a_librarys_namesake(repo):
    repo.commit(APP | {f"{SRC}/Model.kt": NOTES})
    text = "x.BadException\n\tat lib.Screen.show(Screen.java:12)\n\tat x.notes.Notes.find(Unknown Source)"
    assert places(crashes(repo, text)[0]["frames"]) == [(f"{SRC}/Model.kt", None)]


@pytest.mark.parametrize("seed", range(4))
def test_an_obfuscated_trace_gives_the_answer_of_its_plain_twin(repo, tmp_path, seed):
    repo.commit(APP)
    repo.commit({STORE: MAY_BE_NULL})
    repo.git("tag", "v1")
    repo.commit({SCREEN: GUARDED})
    chance = random.Random(seed)
    owner, start = chance.choice(["a", "a.b", "x.q0"]), chance.randrange(1, 500)
    rows = [f"x.Screen -> {owner}:", *['# {"id":"sourceFile","fileName":"Screen.java"}'] * (seed // 2)]
    if seed % 2:
        rows += [f"    {start}:{start}:{m} -> a" for m in ("int show(java.lang.String):12:12", "void open(x.Id):7")]
        lines = [start]
    else:
        rows += [f"    {start}:{start + 1}:int show(java.lang.String):11:12 -> a"]
        rows += [f"    {start + 2}:{start + 5}:void open(java.lang.String):7:7 -> a"]
        lines = [start + 1, start + chance.randint(2, 5)]
    (mapping := tmp_path / "mapping.txt").write_text("\n".join(rows))
    heading, *_, last = NPE.splitlines()
    file = chance.choice(["SourceFile", "Unknown Source", "r8-map-id-1f", ""])
    obfuscated = "\n".join([heading, *(f"\tat {owner}.a({file}:{line})" for line in lines), last])
    assert crashes(repo, obfuscated, "--mapping", str(mapping)) == crashes(repo, NPE)
    assert "--mapping" in run(repo, obfuscated).err


def test_the_mapping_of_another_build_is_refused(repo, tmp_path):
    repo.commit(APP)
    (mapping := tmp_path / "m").write_text("# pg_map_id: 1f2e3d4\nx.Screen -> a:\n    1:1:int show():12:12 -> a\n")
    right, wrong = (f"x.BadException\n\tat a.a(r8-map-id-{build}:1)" for build in ("1f2e3d4c5b", "99e3d4c5b"))
    assert places(crashes(repo, right, "--mapping", str(mapping))[0]["frames"]) == [(SCREEN, 12)]
    assert "not of the build" in run(repo, wrong, "--mapping", str(mapping)).err


def test_a_file_that_has_been_deleted(repo):
    cause, deletion = repo.commit(APP), repo.commit({SCREEN: None})
    (crash,) = crashes(repo, NPE)
    assert (crash["suspects"][0]["commit"], crash["today"], crash["status"]) == (cause, None, "changed")
    repo.git("tag", "v1", cause)
    repo.git("tag", "v2", deletion)
    assert crashes(repo, NPE)[0]["release"]["name"] == "v1"


def test_a_line_is_followed_through_many_commits_to_its_file(repo):
    def grow(text, times):
        for number in range(times):
            repo.write({SCREEN: f"{text}// {number}\n"})
            repo.git("commit", "-qam", "Remark")

    repo.commit(APP | {SCREEN: APP[SCREEN].replace("title.length()", "0")})
    cause = repo.commit({SCREEN: APP[SCREEN]})
    grow(APP[SCREEN], 34)
    repo.git("tag", "v1")
    grow(shifted(APP[SCREEN]), 34)
    fix = repo.commit({SCREEN: APP[SCREEN].replace("title.length()", "size(title)")}, "Fix a crash", days=3000)
    (crash,) = crashes(repo, NPE)
    assert (crash["suspects"][0]["commit"], crash["fixed_by"]["commit"]) == (cause, fix)
    assert crash["today"]["code"] == "return size(title);"


def test_the_source_settles_an_ambiguous_name(repo, tmp_path):
    repo.commit(APP)
    (mapping := tmp_path / "m").write_text("x.Screen -> a:\n    void open(int) -> a\n    int show(long) -> a\n")
    obfuscated = NPE.replace("x.Screen.show(Screen.java", "a.a(SourceFile").replace("x.Screen.open(Screen.java", "a.a(")
    assert crashes(repo, obfuscated, "--mapping", str(mapping)) == crashes(repo, NPE)


def test_standard_input_utf16_and_sentrys_json(repo, monkeypatch):
    repo.commit(APP)
    (expected,) = crashes(repo, NPE)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(NPE.encode("utf-16"))))
    assert json.loads(repo.crashguard("trace", "--format", "json").out)["crashes"] == [expected]
    frames = [
        {"module": "x.Screen", "function": f, "filename": "Screen.java", "lineno": n}
        for f, n in [("open", 7), ("show", 12)]
    ]
    thrown = {"module": "java.lang", "type": "NullPointerException", "value": expected["message"]}
    event = {"exception": {"values": [thrown | {"stacktrace": {"frames": frames}}]}}
    assert crashes(repo, json.dumps(event)) == [expected]


@pytest.mark.parametrize("option", ["--depth=1", "--filter=blob:none"])
def test_a_clone_without_its_history_says_so(repo, option):
    repo.commit(APP | {SCREEN: GUARDED})
    repo.commit({SCREEN: APP[SCREEN]})
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", option, repo.path.as_uri(), str(repo.path.parent / "clone"))
    result = run(repo.at(repo.path.parent / "clone"), NPE, "--format", "json")
    (crash,) = json.loads(result.out)["crashes"]
    assert (crash["line"]["line"], crash["suspects"], "git fetch" in result.err) == (12, [], True)


@pytest.mark.parametrize(
    ("text", "options", "complaint"),
    [
        ("It crashes at start.", (), "there is no stack trace"),
        (b"\x89PNG\0\xff", (), "there is no stack trace"),
        ("java.lang.Error\n\tat android.os.Looper.loop(Looper.java:1)", (), "wholly in Android"),
        ("java.lang.Error\n\tat org.other.Main.run(Main.java:1)", (), "repository that holds org.other.Main"),
        (NPE, ("--at", "v9"), "unknown revision"),
    ],
)
def test_bad_input_gets_one_line(repo, text, options, complaint):
    repo.commit(APP)
    status, out, err = run(repo, text, *options)
    assert (status, out, err.count("\n"), complaint in err) == (2, "", 1, True)


def test_a_traces_text_stays_text(repo):
    repo.commit(APP, "@team <b>look</b>")
    text = NPE.replace("Attempt", "@team [x](y) \a")
    assert "\a" not in run(repo, text).out
    rows = [row for row in run(repo, text, "--format", "markdown").out.splitlines() if "@team" in row]
    assert len(rows) == 2 and all(row.startswith("`") and row.count("`") == 2 for row in rows)
