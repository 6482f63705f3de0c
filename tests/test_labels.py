import json

import pytest
from conftest import PYTHON, SRC, java, posix
from fake_github import REPOSITORY, TOKEN, FakeGitHub, in_seconds
from histories import FAULT, A, with_line

from crashguard.history.messages import Purpose, purpose_of

B = f"{SRC}/B.java"
CURED = "        title.setText(episode.getName());\n"
LIST = ".crashguard-fixes.csv"


def label(repo, *args):
    result = repo.crashguard("label", "--format", "json", *args)
    assert result.status == 0, result.err
    return json.loads(result.out)


def causes(repo, *args):
    return {fix["fix"]: fix["inducing"] for fix in label(repo, *args)["fixes"]}


@pytest.fixture
def cause(repo):
    repo.commit({A: java(lines=6), B: java("B", 6)})
    return repo.commit({A: with_line(FAULT)}, days=30)


@pytest.fixture
def github(monkeypatch):
    server = FakeGitHub()
    monkeypatch.setenv("GITHUB_API_URL", server.url)
    monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
    yield server
    server.shutdown()
    server.server_close()


@pytest.mark.parametrize(
    ("message", "purpose"),
    [
        ("Fix crash when rotating", Purpose.CRASH_FIX),
        ("Avoid NPE in the player", Purpose.CRASH_FIX),
        ("Catch SecurityException", Purpose.CRASH_FIX),
        ("Fix the player\n\njava.lang.IllegalStateException: not attached", Purpose.CRASH_FIX),
        ("Player: no crash without a title (#12)", Purpose.CRASH_FIX),
        ("Fix wrong sort order", Purpose.BUG_FIX),
        ("Add crash reporting", Purpose.OTHER),
        ("Update Crashlytics", Purpose.OTHER),
        ("Fix typo", Purpose.OTHER),
        ('Revert "Fix crash"', Purpose.OTHER),
        ("Add a player\n\nIt does not crash.", Purpose.OTHER),
    ],
)
def test_what_a_message_says(message, purpose):
    assert purpose_of(message) == purpose


@pytest.mark.parametrize(
    "disguise",
    [
        {A: with_line(FAULT.replace("(e", "( e").replace("    ", "\t"))},
        {A: with_line(FAULT.replace(";", "; // shown at the top"))},
        {A: with_line(FAULT.replace("(e", "(\n            e"))},
        {A: java(lines=6), B: with_line(FAULT, "B")},
        {A: None, f"{SRC}/y/A.java": with_line(FAULT)},
        {A: None, f"{SRC}/A.kt": "class A {\n    fun run() {\n        title.text = episode.title\n    }\n}\n"},
    ],
    ids=["spaces", "comment", "wrapped", "moved", "renamed file", "converted"],
)
def test_szz_sees_through_what_changes_no_behaviour(repo, cause, disguise):
    repo.commit(disguise, days=30)
    path, text = next((path, text) for path, text in disguise.items() if text and "episode" in text)
    repo.commit({path: text.replace("episode", "other")}, "Tidy")
    found = label(repo, "--fix", "HEAD")
    assert {(line["commit"], line["path"], line["line"]) for line in found["repaired"]} == {(cause, A, 8)}
    assert found["inducing"] == [cause]


def test_szz_sees_through_a_renamed_variable(repo):
    repo.commit({A: with_line("").replace("class A {", "class A {\n    Item episode;")})
    text = with_line(FAULT).replace("class A {", "class A {\n    Item episode;")
    cause = repo.commit({A: text})
    repo.commit({A: text.replace("episode", "chapter")})
    repo.commit({A: text.replace("episode", "chapter").replace("getTitle", "getName")}, "Fix crash")
    assert list(causes(repo).values()) == [[cause]]


def test_the_formatting_that_a_fix_does_on_the_side_blames_nobody(repo, cause):
    repo.commit({B: with_line("        other.show(all);\n", "B")}, days=300)
    fix = repo.commit({A: with_line(CURED), B: with_line("        other.show( all );\n", "B")}, "Fix crash")
    assert causes(repo) == {fix: [cause]}


def test_szz_honours_the_revisions_that_blame_ignores(repo, cause):
    restyled = repo.commit({A: with_line("        Views.setText(title, episode.getTitle());\n")}, days=30)
    fix = repo.commit({A: with_line("        Views.setText(title, null);\n")}, "Fix crash")
    assert causes(repo) == {fix: [restyled]}
    repo.write({".git-blame-ignore-revs": f"\ufeff{restyled.upper()} # restyle\r\n# {cause}\r\n"})
    assert causes(repo) == {fix: [cause]}


def test_szz_blames_the_line_that_a_new_guard_protects_across_a_merge(repo):
    repo.commit({A: java(lines=6)})
    repo.git("checkout", "-b", "topic")
    cause = repo.commit({A: with_line(FAULT)})
    repo.git("checkout", "main")
    repo.commit({A: "// A header\n" + java(lines=6)})
    repo.git("merge", "topic")
    fix = repo.commit({A: "// A header\n" + with_line("        if (episode == null) return;\n" + FAULT)}, "Fix NPE")
    assert causes(repo) == {fix: [cause]}
    config = (repo.path / ".git" / "config").read_text()
    assert causes(repo, "--szz", "pydriller") == {fix: []}
    assert (repo.path / ".git" / "config").read_text() == config


def test_moving_an_old_fault_does_not_make_one_its_cause(repo, cause):
    repo.commit({A: java(lines=6), B: with_line(FAULT, "B")}, days=400)
    fix = repo.commit({B: with_line("        if (episode == null) return;\n" + FAULT, "B")}, "Fix NPE", days=90)
    assert causes(repo)[fix][0] == cause


def test_szz_blames_the_commit_that_removed_the_guard(repo):
    repo.commit({A: with_line("        if (episode == null) return;\n" + FAULT)})
    cause = repo.commit({A: with_line(FAULT)}, days=30)
    repo.commit({A: with_line(FAULT + "        other.show(all);\n")}, days=30)
    fix = repo.commit({A: with_line("        if (null == episode) return;\n" + FAULT + "        other.show(all);\n")})
    assert label(repo, "--fix", fix)["inducing"][0] == cause


def test_pydriller_is_the_baseline(repo, cause):
    fix = repo.commit({A: with_line(CURED)}, "Fix crash")
    assert causes(repo, "--szz", "PyDriller") == {fix: [cause]}


@pytest.mark.parametrize(
    ("own", "title", "counted"),
    [
        ("Use the name", "Merge pull request #5 from ann/topic\n\nFix crash in the player", "merge"),
        ("Use the name", "Merge branch 'fix-player-crash'", "merge"),
        ("Fix crash", "Merge pull request #5 from ann/topic\n\nFix crash in the player", "message"),
        ("Use the name", "Merge branch 'topic' into fix-crash", None),
    ],
)
def test_a_merge_title_counts_once(repo, cause, own, title, counted):
    repo.git("checkout", "-b", "topic")
    repo.commit({A: with_line(CURED)}, own)
    repo.git("checkout", "main")
    repo.commit({B: java("B", 2)}, "Fix NPE elsewhere")
    repo.git("merge", "--no-ff", "-m", title, "topic")
    assert [fix["source"] for fix in label(repo)["fixes"] if fix["inducing"] == [cause]] == [counted] * bool(counted)


def test_any_commit_can_be_traced(repo, cause):
    repo.commit({"tool.py": "a = 1\nb = 2\n"})
    script = repo.commit({"tool.py": "a = 1\nb = a / 0\n"})
    repo.commit({"tool.py": "a = 1\nb = a / 2\n"})
    assert label(repo, "--fix", "HEAD")["inducing"] == [script]
    assert label(repo, "--fix", f"{cause}^")["inducing"] == []
    assert repo.crashguard("label", "--fix", "nowhere").status == 2


def test_the_list_adds_removes_and_overrules_and_survives_saving(repo, cause):
    silent = repo.commit({A: with_line(CURED)}, "=Use the name")
    wrong = repo.commit({B: java("B", 5)}, "Fix crash")
    other = repo.commit({B: java("B", 4)}, "Fix NPE")
    repo.write({LIST: f"Fix;Crash;Inducing;Note\n\n{silent[:9].upper()};Yes;;mine\n{wrong};NO;;\n"})
    assert causes(repo).keys() == {silent, other}
    assert repo.crashguard("label", "--save").status == 0
    saved = (repo.path / LIST).read_text("utf-8-sig")
    assert f"{silent[:9].upper()};Yes;;mine;;{cause};'=Use the name\n{wrong};NO" in saved
    assert causes(repo).keys() == {silent, other}
    repo.write({LIST: saved.replace(f"{other};yes;", f"{other};yes;{cause[:8]}").encode("utf-16")})
    assert causes(repo) == {silent: [cause], other: [cause]}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_saving_keeps_all_that_the_user_wrote(repo, cause, encoding):
    listed = repo.commit({A: with_line(CURED)}, "Use the name")
    found = repo.commit({B: java("B", 5)}, "Fix crash")
    lines = [
        "Crashes of Zoë's team,,",
        '# ask Renée, "soon',
        "note,Commit,note,,subject",
        f'größer,{listed[:9]},"two\r\nlines, here",no heading,my own words,beyond',
        "",
        "# checked up to here",
        f"#12,{cause},b",
    ]
    repo.write({LIST: "\r\n".join(lines).encode(encoding)})
    assert repo.crashguard("label", "--save").status == 0
    lines[2] += ",,crash,reported,inducing,found"
    lines[3] += f",,,,{cause}"
    lines.insert(2, "# crashguard fixes version 1")
    saved = (repo.path / LIST).read_bytes()
    assert saved.startswith("\r\n".join(lines[:-1]).encode(encoding))
    assert f"\r\n{lines[-1]}" in saved.decode(encoding)
    assert f"\r\n,{found},,,Fix crash,,yes,,," in saved.decode(encoding)
    assert repo.crashguard("label", "--save").status == 0
    assert (repo.path / LIST).read_bytes() == saved


@pytest.mark.parametrize("rest", [",no", ";No;a typo", "\tNO", " no", ', "no", a typo', ",no - a typo", ",0"])
def test_a_list_without_a_header_can_say_no(repo, cause, rest):
    listed = repo.commit({A: with_line(CURED)}, "No title, no trouble")
    wrong = repo.commit({B: java("B", 5)}, "Fix crash")
    repo.write({LIST: f"# mine\n{wrong}{rest}\n{listed[:8]} No title, no trouble"})
    for options in ((), ("--save",), ()):
        assert causes(repo, *options) == {listed: [cause]}
    saved = (repo.path / LIST).read_text()
    assert "# mine\n" in saved and "No title, no trouble" in saved and ("a typo" in saved) == ("a typo" in rest)


@posix
def test_saving_keeps_a_link_and_the_permissions(repo, cause, tmp_path):
    fix = repo.commit({A: with_line(CURED)}, "Fix crash")
    (real := tmp_path / "team.csv").touch(0o600)
    (repo.path / LIST).symlink_to(real)
    assert "name it with --fixes" in repo.crashguard("label", "--save").err
    assert repo.crashguard("label", "--save", "--fixes", LIST).status == 0
    assert (repo.path / LIST).is_symlink() and fix in real.read_text("utf-8") and real.stat().st_mode & 0o777 == 0o600


def test_a_list_needs_none_of_appqs_libraries(repo, cause):
    repo.write({LIST: f"fix,reported\n{cause},20/10/2020\n"})
    absent = "import sys; sys.modules.update(duckdb=None, pandas=None); from crashguard.cli import main; main()"
    repo.run(PYTHON, "-c", absent, "label", "--save", check=True)
    assert "found" in (repo.path / LIST).read_text()


def test_a_list_can_be_bare_hashes(repo, cause, tmp_path):
    fix = repo.commit({A: with_line(CURED)}, "Use the name")
    (tmp_path / "fixes.txt").write_text(f"# from our tracker\n{fix[:8]} Use the name\n\n")
    assert causes(repo, "--fixes", str(tmp_path / "fixes.txt")) == {fix: [cause]}


@pytest.mark.parametrize("day", ["2020-10-20", "20/10/2020", "10/20/2020", "20 Oct 2020", "20.10.20 12:00"])
def test_suspects_newer_than_the_report_are_dropped(repo, cause, day):
    later = repo.commit({A: with_line(FAULT + "        episode.show(all);\n")}, days=30)
    fix = repo.commit({A: with_line(CURED + "        episode.hide(all);\n")}, "Fix crash")
    assert causes(repo)[fix][0] == later
    repo.write({LIST: f"fix,reported\n{fix},{day}\n"})
    assert causes(repo) == {fix: [cause]}


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("fix,reported\nHEAD,03/04/2021\n", "day or the month first"),
        ("fix,reported\nHEAD,March\n", "'March'"),
        ("fix,crash\nHEAD,maybe\n", "yes or no"),
        ("fix\n1.2E+07\n", "no commit"),
        ("# crashguard fixes version 2\nfix\n", "upgrade"),
        ("fix,crash,crash\nHEAD,yes,no\n", "two columns named 'crash'"),
        ('fix,note\nHEAD,"open\nHEAD~,x\n', "line 2 has a quote that is not closed"),
        ("abcdef12,not sure\n", "line 1 may or may not say no"),
        ("sha,why\nHEAD,crash\n", "no header row"),
    ],
)
def test_a_bad_list_gets_one_line(repo, cause, content, complaint):
    repo.write({LIST: content})
    result = repo.crashguard("label", "--save")
    assert (result.status, result.err.count("\n")) == (2, 1)
    assert complaint in result.err
    assert (repo.path / LIST).read_text() == content


def test_issues_are_linked_in_the_papers_three_ways(repo, cause, github):
    start = repo.now
    by_number = repo.commit({A: with_line(CURED)}, "Use the name\n\nSolves #2 and #3")
    by_title = repo.commit({B: java("B", 5)}, "Player: App will freeze on rotation!")
    by_comment = repo.commit({B: java("B", 4)}, "Shorten")
    repo.commit({B: java("B", 3)}, "Fixes #6, see #3, fixes https://github.com/other/lib/issues/3")
    github.add_issue(3, "Crash at start", start + 1, repo.now)
    github.add_issue(4, "App will freeze on rotation", start + 1, repo.now)
    github.add_issue(5, "A hang", start + 1, repo.now, [f"Since {cause}?", f"Fixed in {by_comment[:7]}."])
    github.add_issue(6, "Wrong colour", start + 1, repo.now)
    repo.git("remote", "add", "origin", f"git@github.com:{REPOSITORY}.git")
    for calls in (6, 11):  # five searches each time, and the comments once
        found = {fix["fix"]: fix["issue"] for fix in label(repo, "--issues")["fixes"]}
        assert (found, len(github.calls)) == ({by_number: 3, by_title: 4, by_comment: 5}, calls)


def test_issues_beyond_the_search_cap_are_read_and_a_rate_limit_loses_nothing(repo, cause, github, monkeypatch):
    for number in range(1, 1251):
        github.add_issue(number + 10, "A crash", repo.now + 1, repo.now + number * 60)
    fix = repo.commit({A: with_line(CURED)}, "Fixes #1260")
    limit = (403, {"message": "rate limit"}, {"x-ratelimit-remaining": 0, "x-ratelimit-reset": in_seconds(3000)})
    search = github._search
    monkeypatch.setattr(github, "_search", lambda query: limit if len(github.calls) == 8 else search(query))
    stopped = repo.crashguard("label", "--github", REPOSITORY)
    assert (stopped.status, "run this again in 5" in stopped.err, TOKEN in stopped.err) == (2, True, False)
    assert causes(repo, "--github", REPOSITORY) == {fix: [cause]}
    assert len(github.calls) == 8 + 6 + 4  # the rest of this keyword, and the other four
    repo.forget()
    assert causes(repo, "--github", REPOSITORY) == {fix: [cause]}


def test_a_shallow_clone_is_refused(repo, cause, tmp_path):
    repo.git("clone", "--depth=1", f"file://{repo.path}", str(tmp_path / "shallow"))
    result = repo.at(tmp_path / "shallow").crashguard("label")
    assert (result.status, "--unshallow" in result.err) == (2, True)
