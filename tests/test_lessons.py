"""The app's own lessons: what fixes teach, what the rules make of it, and how a maintainer edits it."""

import json

import pytest
from conftest import SRC
from hypothesis import given
from hypothesis import strategies as st

from crashguard.findings.lessons import Lesson
from crashguard.model.file import OWN_MODEL, shipped_model
from crashguard.model.lessons import Book

STORE = """package x;
public class Store {
    public native Note find(String id);
    public native Note find(int position);
    public native Note getLatest();
    public native java.util.List<Note> drafts();
    public native void save(Note note);
    public Note pinned;
    public final java.util.Map<String, Note> byId = load(), byTag = load();
    static native java.util.Map<String, Note> load();
}
"""
APP = {
    f"{SRC}/Store.java": STORE,
    f"{SRC}/Note.java": "package x;\npublic class Note {\n    public native void show();\n    public Note next;\n}\n",
    f"{SRC}/y/Store.java": STORE.replace("package x;", "package x.y;\nimport x.Note;"),
}
FIND, LATEST = "x.Store.find(String) can be null", "x.Store.getLatest can be null"
UNCHECKED, CHECKED = "store.find(id).show();", "Note note = store.find(id); if (note != null) note.show();"


def java(name, *lines):
    body = "".join(f"    void run{n}(Store store, String id) {{\n        {x}\n    }}\n" for n, x in enumerate(lines))
    return {f"{SRC}/{name}.java": f"package x;\nclass {name} {{\n{body}}}\n"}


def kotlin(name, *lines):
    body = "".join(f"    fun run{n}(store: Store, id: String) {{\n        {x}\n    }}\n" for n, x in enumerate(lines))
    return {f"{SRC}/{name}.kt": f"package x\nclass {name} {{\n{body}}}\n"}


def screen(**methods):
    body = "".join(
        f"    override fun {name}() {{\n        super.{name}()\n        {x}\n    }}\n" for name, x in methods.items()
    )
    head = "package x\nclass Screen : android.app.Activity() {\n    lateinit var note: Note\n    var store = Store()\n"
    return {f"{SRC}/Screen.kt": f"{head}    fun open(it: Note) {{ note = it }}\n{body}}}\n"}


def run(repo, *args):
    result = repo.crashguard(*args, "--format", "json")
    assert result.status == 0, result.err
    return json.loads(result.out)


def learnt(repo):
    run(repo, "train")
    return {lesson.text: lesson for lesson in Book.from_data(json.loads((repo.path / OWN_MODEL).read_text())).lessons}


def write(repo, *lessons):
    repo.write({OWN_MODEL: json.dumps({"format": "crashguard-model", "version": 2, "lessons": lessons})})


def taught(found):
    return [each for each in found if "as in the crash" in each["message"] or "a lesson" in each["message"]]


def fix(repo, before, after, message="Fix a crash"):
    repo.commit(before)
    return repo.commit(after, message)


@pytest.fixture
def app(repo):
    repo.commit(APP)
    return repo


def test_each_kind_of_guard_teaches_its_fact_and_a_guess_teaches_nothing(app):
    catching = "try {{ {} }} catch ({} e) {{ }}".format
    edits = [
        (java, UNCHECKED, CHECKED),
        (kotlin, "store.latest.next.show()", "store.latest?.next?.show()"),
        (java, "store.byId.get(id).show();", "if (store.byId.get(id) == null) return; store.byId.get(id).show();"),
        (java, "store.save(store.getLatest());", catching("store.save(store.getLatest());", "IllegalStateException")),
        (kotlin, "store.drafts().first().show()", "store.drafts().firstOrNull()?.show()"),
        (java, "store.find(1); store.drafts();", catching("store.find(1); store.drafts();", "Exception")),
        (java, "store.find(2).show();", catching("store.find(2).show();", "NullPointerException")),
    ]
    for number, (language, before, after) in enumerate(edits):
        fix(app, language(f"A{number}", before), language(f"A{number}", after))
    fix(app, screen(onStop="note.show()"), screen(onStop="if (::note.isInitialized) note.show()"))
    fix(app, kotlin("B", "store.pinned.show()"), kotlin("B", "store.pinned?.show()"), "Tidy up")
    assert learnt(app).keys() == {
        *(FIND, LATEST, "java.util.Map.get of x.Store.byId can be null", "x.Store.drafts can be empty"),
        *("x.Store.save throws java.lang.IllegalStateException", "x.Screen.note is not ready in onStop"),
    }


def test_every_command_cites_the_fix_and_the_file_holds_no_forest(app, tmp_path):
    commit = fix(app, java("A", UNCHECKED), java("A", CHECKED))
    app.commit(kotlin("B", "store.find(id).show()"))
    assert (app.check("HEAD")["findings"], run(app, "scan")["findings"]) == ([], [])
    outcome = run(app, "train")
    assert (outcome["model"], outcome["adapted"]) == (str(app.path / OWN_MODEL), False)
    assert outcome["lessons"][0]["tested"] == {"commits": 1, "findings": 1, "repaired": 0}
    assert json.loads((app.path / OWN_MODEL).read_text()).keys() == {"format", "version", "lessons", "learnt"}
    (finding,) = app.check("HEAD")["findings"]
    assert (finding["rule"], finding["line"], commit[:9] in finding["message"]) == ("null-result", 4, True)
    assert run(app, "scan")["findings"] == app.history()[-1]["findings"] == [finding]
    app.commit()
    app.git("clone", "--bare", ".", str(tmp_path / "bare"))
    assert app.at(tmp_path / "bare").check("HEAD~")["findings"] == [finding]
    app.stage(java("C", UNCHECKED))
    assert commit[:9] in "".join(app.crashguard("hook")[1:])
    app.crashguard("lessons", "delete", "Store.find")
    assert run(app, "scan")["findings"] == []


USES = {
    UNCHECKED: "null-result",
    "store.getLatest().show();": "null-result",
    "store.pinned.show();": "null-field",
    "store.byId.get(id).show();": "platform-null",
    "store.save(null);": "uncaught-exception",
    "store.drafts().get(0).show();": "unchecked-first",
    "new Store() { }.find(id).show();": "null-result",
    CHECKED: None,
    "store.find(1).show();": None,
    "new x.y.Store().find(id).show();": None,
    "store.byTag.get(id).show();": None,
    "if (store.byId.containsKey(id)) store.byId.get(id).show();": None,
    "try { store.getLatest().show(); } catch (RuntimeException e) { }": None,
    "try { store.save(null); } catch (RuntimeException e) { }": None,
    "if (!store.drafts().isEmpty()) store.drafts().get(0).show();": None,
    "store.pinned = new Note(); store.pinned.show();": None,
    "store.find(id).show(); // crashguard: ignore null-result": None,
}


def test_the_rules_apply_their_guards_and_tell_symbols_apart(app):
    write(
        app,
        *({"kind": "null", "symbol": f"x.Store.{name}"} for name in ("find(String)", "latest", "pinned")),
        {"kind": "null", "symbol": "java.util.Map.get", "on": "x.Store.byId"},
        {"kind": "throws", "symbol": "x.Store.save", "exception": "java.lang.IllegalStateException"},
        {"kind": "empty", "symbol": "x.Store.drafts"},
    )
    app.stage(java("A", *USES))
    found = {each["code"]: each["rule"] for each in taught(app.check()["findings"])}
    assert found == {code: rule for code, rule in USES.items() if rule}


@pytest.mark.parametrize(
    ("methods", "lines"),
    [
        ({"onStop": "note.show()", "onPause": "note.show()"}, [8]),
        ({"onStop": "if (::note.isInitialized) note.show()"}, []),
        ({"onStop": "note = Note(); note.show()"}, []),
    ],
)
def test_a_field_is_unset_only_in_its_callback(app, methods, lines):
    write(app, {"kind": "unset", "symbol": "x.Screen.note", "callback": "onStop"})
    app.stage(screen(**methods))
    assert [each["line"] for each in taught(app.check()["findings"])] == lines


@pytest.mark.parametrize(("uses", "crashes", "tier"), [(8, 0, "hint"), (8, 1, "warning"), (20, 0, None)])
def test_a_lesson_that_speaks_often_needs_more_crashes(app, uses, crashes, tier):
    fix(app, java("A", UNCHECKED), java("A", CHECKED))
    app.commit(java("B", *[UNCHECKED] * uses))
    if crashes:
        fix(app, java("C", UNCHECKED), java("C", "store.drafts();"))
    outcome = run(app, "train")
    assert [lesson["tier"] for lesson in outcome["lessons"]] == [tier] * bool(tier)
    assert (outcome["lessons_dropped"], (app.path / OWN_MODEL).exists()) == (tier is None, tier is not None)


def test_a_lesson_follows_its_class_and_goes_with_its_symbol(repo):
    repo.commit({path: text for path, text in APP.items() if "/y/" not in path})
    fix(repo, java("A", UNCHECKED), java("A", CHECKED))
    fix(repo, kotlin("B", "store.latest.show()"), kotlin("B", "store.latest?.show()"))
    assert learnt(repo).keys() == {FIND, LATEST}
    moved = APP[f"{SRC}/y/Store.java"].replace("getLatest", "getNewest")
    repo.commit({f"{SRC}/Store.java": None, f"{SRC}/y/Store.java": moved})
    repo.stage(java("C", "new x.y.Store().find(id).show();"))
    assert len(taught(repo.check()["findings"])) == 1
    assert learnt(repo).keys() == {FIND.replace("x.", "x.y.")}


def test_a_maintainers_edits_survive_training(app):
    fix(app, java("A", UNCHECKED), java("A", CHECKED))
    for name, value in (("B", "latest"), ("C", "pinned")):
        fix(app, kotlin(name, f"store.{value}.show()"), kotlin(name, f"store.{value}?.show()"))
    assert len(learnt(app)) == 3
    data = json.loads((app.path / OWN_MODEL).read_text())
    del data["lessons"][0]
    data["lessons"][0]["tier"] = "hint"
    app.write({OWN_MODEL: b"\xef\xbb\xbf" + json.dumps(data, indent=2).replace("\n", "\r\n").encode()})
    assert app.crashguard("lessons", "delete", "2").out == "Deleted: x.Store.pinned can be null.\n"
    assert app.crashguard("lessons", "add", "throws", "Note#show()", "--exception", "IOException").status == 0
    expected = {LATEST: "hint", "x.Note.show throws java.io.IOException": "warning"}
    for _ in range(2):
        assert {text: lesson.tier for text, lesson in learnt(app).items()} == expected
    assert "  Store.getLatest can be null" in app.crashguard("lessons").out


def test_no_author_is_named(repo):
    def commit(files, message="Change"):
        files = {path.replace("/x/", "/de/quuxley/"): text for path, text in files.items() if "/y/" not in path}
        files = {path: text.replace("package x", "package de.quuxley") for path, text in files.items()}
        files = {path: text.replace("pinned", "ofQuuxley") for path, text in files.items()}
        repo.commit(files, message, "Ann Quuxley <ann@example.com>")

    commit(APP | java("A", UNCHECKED) | kotlin("B", "store.pinned.show()"))
    commit(java("A", CHECKED) | kotlin("B", "store.pinned?.show()"), "Fix the crash that Quuxley found")
    assert learnt(repo).keys() == {"de.*.Store.find(String) can be null"}
    assert "quuxley" not in (repo.path / OWN_MODEL).read_text().lower()
    commit(java("C", UNCHECKED))
    assert len(taught(repo.check("HEAD")["findings"])) == 1
    assert repo.crashguard("lessons", "add", "null", "Store.find(String)", "--tier", "hint").status == 0
    (lesson,) = run(repo, "lessons")["lessons"]
    assert (lesson["symbol"], lesson["tier"], lesson["problem"]) == ("de.*.Store.find(String)", "hint", None)


def test_a_slip_gets_one_line_with_its_cure(app):
    slips = {
        "null x.Store.fnd": "x.Store has no member fnd; did you mean find?",
        "null x.Stor.find": "did you mean Store?",
        "null Store.find": "x.Store or x.y.Store; write it with its package",
        "null x.Store.find(long)": "write (String) or (int)",
        "null Intent.getStringExtr": "did you mean getStringExtra?",
        "null androidx.fragment.app.Fragment.requireContext": "declared never to be null",
        "null find": "make it like com.example.Store.find",
        "nul x.Store.find": "invalid choice",
        "throws x.Store.save": "it needs `exception`",
        "throws x.Store.save --exception Note": "x.Note is no exception",
        "unset x.Store.save --callback onStop": "no field of the app",
        "null x.Store.find --fix nowhere": "unknown revision",
    }
    for words, cure in slips.items():
        result = app.crashguard("lessons", "add", *words.split())
        assert (result.status, cure in result.err, result.err.count("\n")) == (2, True, 1), result.err
    assert not (app.path / OWN_MODEL).exists()
    write(app, {"kind": "null", "symbol": "x.Store.fnd"})
    assert "lesson 1: x.Store has no member fnd" in app.crashguard("lessons").err
    assert "there is no lesson 2" in app.crashguard("lessons", "delete", "2").err
    write(app, {"kind": "null", "symbl": "x.Store.find"})
    for command in ("check", "scan", "train"):
        assert "lesson 1: there is no key 'symbl'" in app.crashguard(command).err


def test_a_lesson_is_added_to_a_model_of_version_1_without_changing_the_rest(app):
    old = shipped_model().data | {"version": 1, "adapted": True}
    app.write({OWN_MODEL: json.dumps(old)})
    assert app.crashguard("lessons", "add", "null", "x.Store.pinned").status == 0
    new = json.loads((app.path / OWN_MODEL).read_text())
    assert new == old | {
        "version": 2,
        "lessons": [{"kind": "null", "symbol": "x.Store.pinned", "tier": "warning"}],
        "learnt": {},
    }


_TIERS = st.dictionaries(st.sampled_from(["a.B.c", "a.B.d", "a.E.c"]), st.sampled_from(["warning", "hint"]))
_LESSONS = _TIERS.map(lambda tiers: [Lesson("null", symbol, tier=tier) for symbol, tier in tiers.items()])


@given(_LESSONS, _LESSONS, _LESSONS)
def test_training_again_changes_nothing_and_undoes_no_edit(first, edited, second):
    book = Book().relearnt(first)._replace(lessons=tuple(edited))
    after = book.relearnt(second)
    assert after.relearnt(second) == after == Book.from_data(json.loads(json.dumps(after.to_data())))
    assert set(edited) - set(first) <= set(after.lessons)
    deleted = {lesson.text for lesson in first} - {lesson.text for lesson in edited}
    assert deleted.isdisjoint(lesson.text for lesson in after.lessons)


def test_a_lesson_explains_a_trace(app):
    write(app, {"kind": "null", "symbol": "x.Store.find", "fixes": ["1a2b3c4d5"]})
    app.commit(java("A", UNCHECKED) | {"trace.txt": "java.lang.NullPointerException\n\tat x.A.run0(A.java:4)\n"})
    (crash,) = run(app, "trace", "trace.txt")["crashes"]
    assert "1a2b3c4d5" in crash["findings"][0]["message"]
