"""No state of the index holds a commit."""

import os
import sqlite3
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest
from conftest import SRC, java

from crashguard import cache
from crashguard.assessment.assessor import Assessor
from crashguard.git.repository import repository_at

CRASHES = {f"{SRC}/M.kt": "class M : Activity() {\n    override fun onStop() {\n    }\n}\n"}


@pytest.fixture
def started(monkeypatch):
    """Keeps the background process from starting, and lists each time that it would have."""
    calls = []
    monkeypatch.setattr("crashguard.assessment.check.catch_up_in_background", calls.append)
    return calls


def is_ready(repo):
    result = repo.crashguard("hook", "--fail-on", "error")
    assert (result.status, "missing-super-call" in result.out) == (1, True)
    return "history is not ready" not in result.err


def test_the_index_catches_up_after_the_commit(repo, started):
    repo.crashguard("init")
    repo.grow(320, lambda i: 2)
    repo.stage(CRASHES | {".crashguard.toml": 'fail_on = "error"'})
    result = repo.run("git", "commit", "-m", "Add")
    assert (result.status, "missing-super-call" in result.err, "history is not ready" in result.err) == (1, True, True)
    assert any(is_ready(repo) or time.sleep(0.5) for _ in range(240))


@pytest.mark.parametrize("state", ["missing", "outdated", "unscored", "damaged", "locked", "read-only"])
def test_findings_come_at_once_and_check_waits(repo, started, monkeypatch, state):
    repo.grow(320, lambda i: 2)
    repo.stage(CRASHES)
    folder = repo.path / ".git" / "crashguard"
    repo.check(repo.git("rev-parse", "HEAD~315" if state in ("outdated", "read-only") else "HEAD"))
    (file,) = folder.glob("history-*.sqlite")
    with closing(sqlite3.connect(file)) as other:
        if state == "missing":
            file.unlink()
        elif state == "unscored":
            repo.write({".crashguard.toml": 'ignore_paths = ["docs"]'})
        elif state == "damaged":
            file.write_bytes(b"junk" * 999)
        elif state == "locked":
            other.execute("BEGIN EXCLUSIVE")
        elif state == "read-only":
            file.chmod(0o444)
            access = os.access  # which lets root write anything
            monkeypatch.setattr(os, "access", lambda path, mode: Path(path) != file and access(path, mode))
        assert (is_ready(repo), len(started)) == (False, 1)
    assessment = repo.check()
    assert (assessment["missing"], assessment["ranked_against"]) == ([], "this app")
    assert (is_ready(repo), len(started)) == (True, 1)
    repo.crashguard("uninstall")
    assert list(repo.path.parent.rglob("*.sqlite")) == []


def test_a_few_new_commits_are_indexed_on_the_spot(repo, started):
    repo.grow(320, lambda i: 2)
    repo.check("HEAD")
    for lines in range(5):
        repo.commit({f"{SRC}/A.java": java(lines=lines)})
    repo.stage(CRASHES)
    assert (is_ready(repo), started) == (True, [])


def test_one_process_catches_up_at_a_time(repo):
    repo.grow(3)
    command = (sys.executable, "-m", "crashguard", "hook", "--catch-up")
    with cache.sole_writer(repository_at(str(repo.path))) as alone:
        assert (alone, repo.run(*command), list(repo.path.rglob("*.sqlite"))) == (True, (0, "", ""), [])
    repo.run(*command)
    assert len(list(repo.path.rglob("*.sqlite"))) == 1


@pytest.mark.parametrize("is_as_staged", [True, False])
def test_a_commit_is_scored_again_only_if_it_is_not_what_the_hook_saw(repo, monkeypatch, is_as_staged):
    monkeypatch.setattr("crashguard.history.index.is_sampled", bool)
    monkeypatch.setattr("crashguard.assessment.ranking.is_sampled", bool)
    monkeypatch.setattr("crashguard.assessment.ranking.MIN_SAMPLE", 1)
    repo.grow(2)
    monkeypatch.setenv("GIT_AUTHOR_DATE", "@1900000000 +0000")
    repo.stage({f"{SRC}/A.java": java(lines=9)})
    repo.check()
    repo.stage({f"{SRC}/A.java": java(lines=9 if is_as_staged else 90)})
    repo.git("commit", "-qm", "Add")
    monkeypatch.setenv("GIT_AUTHOR_DATE", "@1900000001 +0000")
    repo.stage({f"{SRC}/B.java": java("B", lines=20)})
    scored, score = [], Assessor.score
    monkeypatch.setattr(Assessor, "score", lambda *given: scored.append(given) or score(*given))
    remembered = repo.check()
    assert len(scored) == (1 if is_as_staged else 2)
    repo.forget()
    assert repo.check() == remembered
