"""An assessment depends on the change and its ancestors alone, and the index survives whatever happens to it."""

import json
import random
import sqlite3
import subprocess
import sys

import pytest
from conftest import DAY, SRC, java

from crashguard import cache
from crashguard.git.repository import repository_at
from crashguard.history import index

A = f"{SRC}/A.java"
CHECK = (sys.executable, "-m", "crashguard", "check", "HEAD", "--format", "json")


def index_file(repo):
    (path,) = (repo.path / ".git" / "crashguard").glob("history-*.sqlite")
    return path


def test_other_branches_later_commits_and_the_cache_do_not_count(repo):
    repo.grow(220)
    commit = repo.commit({f"{SRC}/F1.java": java("F1", 40)})
    expected = repo.check(commit)
    assert expected["ranked_against"] == "this app"
    repo.git("checkout", "-b", "other", "HEAD~5")
    repo.commit({f"{SRC}/F1.java": java("F1", 2)}, "Fix crash", "Bo <bo@example.com>", days=-9)
    repo.check("HEAD")
    repo.git("checkout", "main")
    repo.commit({f"{SRC}/F1.java": java("F1", 41)}, "Fix crash", days=-30)
    repo.write({f"{SRC}/F1.java": "unstaged"})
    assert repo.check(commit) == expected
    repo.forget()
    assert repo.history()[-2] == expected
    repo.forget()
    assert repo.history(f"{commit}~1..{commit}") == [expected]


def test_a_staged_change_and_its_commit_agree(repo):
    repo.grow(220)
    repo.git("mv", f"{SRC}/F2.java", f"{SRC}/Moved.java")
    repo.stage({f"{SRC}/F1.java": java("F1", 40), f"{SRC}/N.kt": "fun f(t: String) = t.trim().toInt()\n"})
    staged = repo.spy_on_hook("--date", f"{repo.now + DAY} +0000", "-m", "Fix crash")
    committed = repo.check("HEAD")
    assert (staged["commit"], staged["metrics"]["fix"]) == (None, None)
    assert committed["metrics"].pop("fix") is not None
    staged["metrics"].pop("fix")
    assert staged | {"commit": committed["commit"], "subject": committed["subject"]} == committed


@pytest.mark.parametrize("seed", range(4))
def test_any_order_of_indexing_gives_the_same_results(repo, seed):
    chance = random.Random(seed)
    repo.commit({f"{SRC}/F{i}.java": java(f"F{i}", 12) for i in range(4)})
    for step in range(18):
        commits = repo.git("rev-list", "--all").split()
        repo.git("checkout", "-B", f"b{step}", chance.choice(commits[:4]))
        path = chance.choice(repo.git("ls-files").split())
        if chance.random() < 0.3:
            repo.git("merge", "-s", "ours", "--no-commit", "--no-ff", chance.choice(commits))
        elif chance.random() < 0.3:
            repo.git("mv", "-k", path, f"{SRC}/F{chance.randrange(7)}.java")
        else:
            repo.write({path: (repo.path / path).read_text() + f"// {step}\n"})
        repo.commit(author=f"P <p{chance.randrange(3)}@example.com>", days=chance.randrange(-200, 300))
    commits = repo.git("rev-list", "--all", "--no-merges").split()
    chance.shuffle(commits)
    shared = {commit: repo.check(commit) for commit in commits}
    for commit in commits:
        repo.forget()
        assert repo.check(commit) == shared[commit]
        author = repo.git("log", "-1", "--format=%ae", commit)
        assert shared[commit]["metrics"]["exp"] <= repo.git("log", "--format=%ae", commit).split().count(author) - 1


def test_a_rebase_leaves_nothing_behind(repo):
    repo.commit({A: java()})
    repo.commit({A: java(lines=4)}, author="Bo <bo@example.com>")
    repo.commit({A: java(lines=5)})
    assert repo.check("HEAD")["metrics"]["ndev"] == 2
    repo.git("reset", "--hard", "HEAD~2")
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "--prune=now")
    repo.commit({A: java(lines=6)})
    repo.commit({A: java(lines=7)})
    assert [repo.check("HEAD")["metrics"][name] for name in ("ndev", "exp")] == [1, 2]


@pytest.mark.parametrize(
    "damage", [lambda b: b"junk" * 999, lambda b: b[: len(b) // 2], lambda b: b[:8192] + bytes(len(b) - 8192)]
)
def test_a_corrupt_index_is_rebuilt(repo, damage):
    repo.grow(30)
    expected = repo.history()
    for assess in (lambda: repo.check("HEAD"), lambda: repo.history()[-1]):
        index_file(repo).write_bytes(damage(index_file(repo).read_bytes()))
        assert assess() == expected[-1]


def test_a_kill_half_way_loses_only_the_batch_in_hand(repo):
    repo.grow(50)
    expected = repo.check("HEAD")
    repo.forget()
    dying = """
import os
from crashguard import cli
from crashguard.history import index
index._BATCH, insert = 10, index.Index._insert
index.Index._insert = lambda self, *args: os._exit(9) if len(self) == 25 else insert(self, *args)
cli.run(["check", "HEAD"])
"""
    assert repo.run(sys.executable, "-c", dying).status == 9
    assert len(index.Index(repository_at(str(repo.path)), str(index_file(repo).parent), ())) == 20
    assert repo.check("HEAD") == expected


def test_several_processes_at_once(repo):
    repo.grow(1200)
    running = [subprocess.Popen(CHECK, cwd=repo.path, stdout=subprocess.PIPE) for _ in range(3)]
    results = [json.loads(process.communicate()[0]) for process in running]
    repo.forget()
    assert results == [repo.check("HEAD")] * 3


def test_a_cache_that_cannot_be_used_is_done_without(repo, monkeypatch):
    repo.grow(5)
    expected = repo.check("HEAD")
    monkeypatch.setattr(cache, "_LOCK_SECONDS", 0.05)
    holder = sqlite3.connect(index_file(repo))
    holder.execute("BEGIN EXCLUSIVE")
    assert repo.check("HEAD") == expected
    holder.close()
    repo.forget()
    (repo.path / ".git" / "crashguard").write_text("not a folder")
    assert repo.check("HEAD") == expected


def test_the_index_and_the_working_tree_are_left_alone(repo):
    repo.commit({A: java()})
    repo.stage({A: java(lines=4)})
    repo.write({A: java(lines=5)})

    def state():
        files = [path for path in repo.path.rglob("*") if path.is_file() and "crashguard" not in path.parts]
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}

    before = state()
    repo.check()
    repo.history()
    assert state() == before


def test_about_a_tenth_of_an_apps_commits_are_high(repo):
    repo.grow(700, lambda i: 1 + int(random.Random(i).lognormvariate(2, 1.2)))  # a long tail, as in real histories
    levels = [row["level"] for row in repo.history() if row["ranked_against"] == "this app"]
    assert len(levels) > 400
    assert 0.04 < levels.count("high") / len(levels) < 0.2
    assert 0.1 < levels.count("medium") / len(levels) < 0.3
