"""What a reader is told first, and that nothing after it says otherwise."""

import json

import pytest
from conftest import SRC, java
from test_pull_request import crashing

from crashguard.model.reasons import Reason, is_mostly_size

A = f"{SRC}/A.java"
WARNED = {f"{SRC}/W.kt": "import java.io.File\n\nfun size(folder: File) = folder.listFiles()!!.size\n"}
DULL = {f"{SRC}/D{n}.java": java(f"D{n}", 150) for n in range(30)}


def report(repo, *arguments):
    return repo.crashguard("check", *arguments).out.splitlines()


@pytest.mark.parametrize(
    ("files", "headline"),
    [
        (WARNED, "crashguard: 1 line may crash"),
        (crashing(2), "crashguard: 2 lines will crash when reached"),
        (crashing() | WARNED, "crashguard: 1 line will crash when reached, and 1 may"),
    ],
)
def test_findings_lead_and_no_calm_level_follows(repo, files, headline):
    repo.stage(files)
    text, markdown = report(repo), report(repo, "--format", "markdown")
    assert (text[0], markdown[0].endswith(headline)) == (headline, True)
    assert not [row for row in text + markdown if "usual" in row or "low crash" in row]


def test_no_findings_does_not_read_as_safe(repo):
    repo.stage({A: java()})
    assert repo.check()["level"] == "low"
    assert report(repo) == [f"crashguard: no findings; usual crash risk ({repo.check()['probability']:.1%})"]
    assert "🟢" not in "".join(report(repo, "--format", "markdown"))
    repo.stage({f"{SRC}/B.java": b"\0"})
    assert report(repo)[0].startswith("crashguard: no findings in what could be read")


def test_a_rank_that_is_only_size_gets_one_line(repo):
    repo.rank_high_from(0.03)
    repo.stage(DULL)
    assert report(repo) == ["crashguard: no findings, but high crash risk from size alone (4,680 lines added)"]
    assert "Read these lines" in "".join(report(repo, "-v"))
    assert not is_mostly_size([Reason("size", 0.1, ""), Reason("history", 0.05, "")])


@pytest.mark.parametrize("format", ["text", "markdown"])
def test_a_range_names_its_riskiest_commits_in_place_of_a_probability(repo, format):
    start = repo.commit({A: java()})
    commits = {size: repo.commit({f"{SRC}/S{size}.java": java(f"S{size}", size)}) for size in (8, 400, 1, 60)}
    prose = repo.commit({"README.md": "Hello"})
    headline, *rows = report(repo, f"{start}..", "--format", format)
    assert "for 4 commits" in headline and "%" not in headline
    named = [word for row in rows for word in row.split() if any(word == c[:9] for c in (*commits.values(), prose))]
    assert named[:3] == [commits[size][:9] for size in (400, 60, 8)]


def test_a_long_range_is_assessed_by_its_largest_commits(repo, monkeypatch):
    monkeypatch.setattr("crashguard.assessment.ranges.MAX_COMMITS", 2)
    start, large = repo.commit({A: java()}), repo.commit(dict(list(DULL.items())[:3]))
    for size in (4, 5, 6):
        repo.commit({A: java(lines=size)})
    rows = report(repo, f"{start}..")
    assert (len(rows), rows[2].split()[0]) == (4, large[:9])


def test_a_setting_shows_findings_alone(repo):
    repo.rank_high_from(0.03)
    repo.stage(DULL | {".crashguard.toml": "findings_only = true"})
    assert (report(repo), repo.check()["level"]) == ([], "high")
    assert "high crash risk" in report(repo, "--fail-on", "high")[0]
    repo.stage(WARNED)
    assert len(report(repo)) == 4 and "risk" not in "".join(report(repo, "--format", "markdown"))


@pytest.mark.parametrize("command", ["check", "scan"])
def test_gitlab_tells_findings_apart_and_knows_them_after_a_move(repo, command):
    def issues():
        return json.loads(repo.crashguard(command, "--format", "gitlab").out)

    repo.stage({A: java()})
    assert issues() == []
    repo.stage(crashing(2) | WARNED)
    first = issues()
    assert [(i["check_name"], i["severity"], i["location"]) for i in first] == [
        ("missing-super-call", "critical", {"path": f"{SRC}/M.kt", "lines": {"begin": 2}}),
        ("missing-super-call", "critical", {"path": f"{SRC}/M.kt", "lines": {"begin": 5}}),
        ("platform-null", "major", {"path": f"{SRC}/W.kt", "lines": {"begin": 3}}),
    ]
    assert len({i["fingerprint"] for i in first}) == 3 and "listFiles" in first[2]["description"]
    repo.stage({path: f"\n\n{text}" for path, text in (crashing(2) | WARNED).items()})
    assert [i["fingerprint"] for i in issues()] == [i["fingerprint"] for i in first]
