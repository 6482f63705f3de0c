import pickle

import pytest
from conftest import SRC, java
from fake_github import REPOSITORY
from test_labels import LIST, causes, github, label  # noqa: F401
from test_trace import APP, GUARDED, MAY_BE_NULL, NPE, SCREEN, STORE

from crashguard.traces.reading import read_folder

MAPPING = """x.Screen -> a.b:
    1:1:int show(java.lang.String):12:12 -> a
    1:1:void open(java.lang.String):7:7 -> b
"""
OBFUSCATED = NPE.replace("x.Screen.show(Screen.java:12)", "a.b.a(SourceFile:1)")
OBFUSCATED = OBFUSCATED.replace("x.Screen.open(Screen.java:7)", "a.b.b(SourceFile:1)")


@pytest.fixture
def cause(repo):
    """It lies in another file than the crash and the fix."""
    repo.commit(APP, "Start")
    cause = repo.commit({STORE: MAY_BE_NULL}, "Allow a blank id", days=30)
    repo.git("tag", "v1")
    return cause


def folder(tmp_path, files):
    for name, content in files.items():
        (path := tmp_path / "traces" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return str(tmp_path / "traces")


def test_a_folder_of_traces_finds_a_silent_fix_and_its_cause(repo, cause, tmp_path):
    fix = repo.commit({SCREEN: GUARDED}, "Tidy the screen", days=30)
    files = {"a.txt": NPE, "old/b.log": NPE.encode("utf-16"), "other.txt": NPE.replace("x.Screen", "com.y.Page")}
    traces = folder(tmp_path, files | {"notes.md": "Ask Zoë", "shot.png": b"\x89PNG\0\xff", ".DS_Store": b"\0"})
    assert causes(repo) == {}
    found = label(repo, "--traces", traces)
    (record,) = found["fixes"]
    assert (record["fix"], record["inducing"], record["source"]) == (fix, [cause], "trace")
    assert [name[len(traces) + 1 :].replace("\\", "/") for name in record["traces"]] == ["a.txt", "old/b.log"]
    assert [name[len(traces) + 1 :] for name in found["traces_without_fix"]] == ["other.txt"]
    result = repo.crashguard("label", "--traces", traces, "--save")
    assert [("notes.md" in line, "shot.png" in line) for line in result.err.splitlines()] == [(1, 0), (0, 1)]
    assert "No fix was found for" in result.out and result.status == 0
    assert causes(repo, "--traces", traces) == {fix: [cause]}  # now that it is listed
    assert label(repo, "--fix", fix, "--traces", traces)["inducing"] == [cause]
    assert label(repo, "--fix", fix)["inducing"] != [cause]
    repo.write({LIST: f"fix,crash\n{fix},no\n"})
    assert causes(repo, "--traces", traces) == {}


def test_a_mapping_serves_the_traces_beside_it(repo, cause, tmp_path):
    fix = repo.commit({SCREEN: GUARDED}, "Fix crash")
    traces = folder(tmp_path, {"v1/mapping.txt": MAPPING, "v1/a.txt": OBFUSCATED, "v2/a.txt": OBFUSCATED})
    found = label(repo, "--traces", traces)
    assert [(f["fix"], f["inducing"], f["source"]) for f in found["fixes"]] == [(fix, [cause], "message")]
    assert ["v2" in name[len(traces) :] for name in found["traces_without_fix"]] == [True]
    assert pickle.loads(pickle.dumps(reports := read_folder(traces)[0])) == reports


def test_train_labels_from_the_folder_too(repo, cause, tmp_path):
    repo.commit({SCREEN: GUARDED}, "Tidy the screen")
    assert "found 0 crash fixes" in repo.crashguard("train").err
    result = repo.crashguard("train", "--traces", folder(tmp_path, {"a.txt": NPE}))
    assert "found 1 crash fixes" in result.err + result.out


def test_a_crash_that_is_not_fixed_gives_no_label(repo, cause, tmp_path):
    repo.commit({f"{SRC}/B.java": java("B", 3)}, "Add a page")
    assert causes(repo, "--traces", folder(tmp_path, {"a.txt": NPE})) == {}


def test_a_missing_folder_gets_one_line(repo, cause):
    result = repo.crashguard("label", "--traces", "nowhere")
    assert (result.status, result.err.count("\n"), "nowhere" in result.err) == (2, 1, True)


@pytest.mark.parametrize(
    ("message", "counts"),
    [
        (f"Tidy the screen\n\n{NPE}", True),
        (f"Tidy the screen\n\n{NPE.replace('x.Screen', 'com.y.Screen')}", False),
        (f"Tidy the screen\n\n{NPE}\tat org.junit.Runner.run(Runner.java:1)", False),
        (f'Revert "Tidy the screen"\n\n{NPE}', False),
        (f"chore: log the stack trace\n\n{NPE}", False),
    ],
    ids=["own", "foreign", "test", "revert", "chore"],
)
def test_a_commit_that_quotes_a_crash_is_its_fix(repo, cause, message, counts):
    fix = repo.commit({SCREEN: GUARDED}, message)
    assert [(found["fix"], found["source"]) for found in label(repo)["fixes"]] == [(fix, "trace")] * counts


def test_a_quoted_trace_points_to_the_crashing_line_in_another_file(repo):
    repo.commit(APP | {STORE: MAY_BE_NULL, SCREEN: APP[SCREEN].replace("title.length()", "0")}, "Start")
    cause = repo.commit({SCREEN: APP[SCREEN]}, "Count letters", days=300)
    fix = repo.commit({STORE: MAY_BE_NULL.replace("null", '""')}, "Fix crash")
    assert causes(repo) != {fix: [cause]}
    repo.git("commit", "--amend", "-m", f"Fix crash\n\n{NPE}")
    assert list(causes(repo).values()) == [[cause]]


@pytest.mark.parametrize(
    ("message", "where", "source"),
    [("Tidy", "body", "trace"), ("Tidy", "comment", "trace"), ("Fixes #3", "body", "issue")],
)
def test_the_trace_in_a_crash_issue_finds_the_fix_and_the_cause(repo, cause, github, message, where, source):  # noqa: F811
    start, text = repo.now + 1, f"It happens each time:\n```\n{NPE}```"
    fix = repo.commit({SCREEN: GUARDED}, message)
    github.add_issue(3, "A crash", start, repo.now, *([["Me too", text]] if where == "comment" else [(), text]))
    (found,) = label(repo, "--github", REPOSITORY)["fixes"]
    assert [found[key] for key in ("fix", "inducing", "source", "issue", "traces")] == [fix, [cause], source, 3, ["#3"]]


def test_a_commit_long_after_an_issue_was_closed_is_not_its_fix(repo, cause, github):  # noqa: F811
    github.add_issue(3, "A crash", repo.now + 1, repo.now + 2, body=NPE)
    repo.commit({SCREEN: GUARDED}, "Tidy", days=60)
    assert causes(repo, "--github", REPOSITORY) == {}
