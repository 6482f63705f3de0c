"""Merges and amends: the commit that will result is what counts."""

import pytest
from conftest import DAY, SRC, java

from crashguard.git import amending

A, B, M = f"{SRC}/A.java", f"{SRC}/B.java", f"{SRC}/M.kt"
MANIFEST = "app/src/main/AndroidManifest.xml"
GATE = {".crashguard.toml": 'fail_on = "error"'}


def activity(name="M", *callbacks):
    body = "".join(f"    override fun {callback}() {{\n    }}\n" for callback in callbacks)
    return f"package x\n\nclass {name} : Activity() {{\n{body}}}\n"


def manifest(*names):
    rows = "".join(f'<activity android:name="x.{name}"/>\n' for name in names)
    space = 'xmlns:android="http://schemas.android.com/apk/res/android"'
    return f'<manifest {space} package="x">\n<application>\n{rows}</application>\n</manifest>\n'


def merge(repo, base, ours, *sides):
    repo.commit(base)
    for number, theirs in enumerate(sides):
        repo.git("checkout", "-b", f"side{number}", "main")
        repo.commit(theirs)
    repo.git("checkout", "main")
    repo.commit(ours)
    repo.run("git", "merge", "--no-commit", *(f"side{number}" for number in range(len(sides))))


def places(assessment):
    return [(finding["rule"], finding["path"], finding["line"]) for finding in assessment["findings"]]


def test_a_merge_is_not_blamed_for_other_peoples_files(repo):
    merge(repo, {A: java()}, {A: java(lines=4)}, {B: java("B", 300)})
    assert repo.crashguard("check", "--fail-on", "medium") == (0, "", "")
    for assessment in (repo.spy_on_hook(), repo.check("HEAD")):
        assert (assessment["metrics"]["nf"], assessment["skipped"]) == (0, [{"path": B, "reason": "part of a merge"}])
    assert repo.check("HEAD^..HEAD")["metrics"]["nf"] == 1


def test_nor_for_a_file_that_both_sides_changed_or_an_error_that_both_made(repo):
    text = java(lines=30)
    ours = {A: text.replace("(2)", "(-2)"), M: activity("M", "onStop")}
    merge(repo, {A: text}, ours, {A: text.replace("(25)", "(-25)"), f"{SRC}/N.kt": activity("N", "onStop")})
    assessment = repo.check()
    assert (assessment["metrics"]["nf"], assessment["findings"]) == (0, [])


def test_an_error_made_in_resolving_stops_the_merge(repo):
    merge(repo, {M: activity()} | GATE, {M: activity("M", "onStop")}, {M: activity("M", "onPause"), B: java("B")})
    repo.stage({M: activity("M", "onStop", "onPause", "onResume")})
    staged = repo.check("--fail-on", "never")
    assert (places(staged), staged["metrics"]["nf"]) == ([("missing-super-call", M, 8)], 1)
    assert staged["metrics"]["la"] == 2
    repo.crashguard("init")
    assert repo.run("git", "commit", "--no-edit").status == 1
    repo.commit()
    assert places(repo.check("HEAD", "--fail-on", "never")) == places(staged)
    assert "onResume" in repo.run("git", "commit", "--amend", "--no-edit").err


def test_taking_one_side_whole_can_break_the_other(repo):
    starts = (
        "package x\n\nclass M : Activity() {\n    fun go() {\n        startActivity(Intent(this, N::class.java))\n}}\n"
    )
    ours = {M: starts, f"{SRC}/N.kt": activity("N"), MANIFEST: manifest("M", "N")}
    theirs = {f"{SRC}/O.kt": activity("O"), MANIFEST: manifest("M", "O")}
    merge(repo, {M: activity(), MANIFEST: manifest("M")}, ours, theirs)
    repo.stage({MANIFEST: manifest("M", "N", "O")})
    assert repo.check()["findings"] == []
    repo.stage({MANIFEST: theirs[MANIFEST]})
    assessment = repo.check()
    assert (assessment["level"], places(assessment)) == ("high", [("undeclared-activity", MANIFEST, 4)])


def test_three_parents(repo):
    merge(repo, {A: java()}, {A: java(lines=4)}, {B: java("B")}, {f"{SRC}/N.kt": activity("N", "onStop")})
    repo.stage({M: activity("M", "onStop"), A: java(lines=4).replace("        callA(1);\n", "")})
    assessment = repo.check()
    assert places(assessment) == [("missing-super-call", M, 4)]
    assert [assessment["metrics"][name] for name in ("nf", "la", "ld")] == [2, 6, 1]


@pytest.mark.parametrize("first", [False, True])
def test_an_amend_is_assessed_as_the_commit_that_results(repo, first):
    if not first:
        repo.commit({B: java("B")})
    repo.commit({A: java(lines=30)})
    repo.stage({A: java(lines=32)})
    staged, committed = repo.spy_on_hook("--amend"), repo.check("HEAD")
    assert (staged["metrics"]["la"], staged["probability"]) == (38, committed["probability"])


def test_the_gate_holds_on_an_amend_and_only_then(repo):
    repo.commit(GATE)
    repo.commit({M: activity("M", "onStop", "onPause")})
    repo.crashguard("init")
    repo.git("config", "alias.again", "commit --amend")
    repo.stage({A: java()})
    for command in (("commit", "--amend", "-m", "Again"), ("again", "--no-edit")):
        result = repo.run("git", *command)
        assert (result.status, "2 lines will crash" in result.err) == (1, True)
    assert repo.run("git", "commit", "-m", "--amend").status == 0


@pytest.mark.parametrize(
    ("line", "amends"),
    [
        ("commit --amend --reset-author", True),
        ("-C app commit -a --amen", True),
        ("commit -mcommit --amend", True),
        ("commit -am --amend", False),
        ("commit --message --amend", False),
        ("commit --amend --no-amend", False),
        ("commit -- --amend", False),
        ("commit -C HEAD", False),
    ],
)
def test_gits_arguments(line, amends):
    assert amending.asks_to_amend(line.split()) == amends


def test_where_gits_arguments_cannot_be_seen_the_date_tells(repo, monkeypatch):
    repo.commit({A: java(lines=30)})
    repo.stage({A: java(lines=32)})
    monkeypatch.setattr(amending, "_arguments_of_git", list)
    for date, added in ((repo.now, 38), (repo.now + DAY, 2)):
        monkeypatch.setenv("GIT_AUTHOR_DATE", f"@{date} +0000")
        assert repo.check()["metrics"]["la"] == added
