"""Whatever goes wrong around it, nothing is lost, nothing hangs and no commit is blocked."""

import json
import subprocess
import sys
from contextlib import suppress
from itertools import product
from math import inf, nan

import pytest
from conftest import SRC, java, posix
from hypothesis import given, settings
from hypothesis import strategies as st

from crashguard.errors import UserError
from crashguard.features.lines import NUMBERS, Line
from crashguard.git.diff import _parse
from crashguard.git.repository import encode
from crashguard.model.file import Model, shipped_model, summarise
from crashguard.model.trees import Trees

A = f"{SRC}/A.java"
# Dies, with no clean-up, at the nth time that the process opens, moves or removes a file in the repository.
DYING = """
import os, sys
left = int(sys.argv.pop(1))
def count(event, arguments):
    global left
    if event in ("open", "os.rename", "os.remove", "os.chmod") and os.getcwd() in os.path.abspath(str(arguments[0])):
        if (left := left - 1) < 0:
            os._exit(137)
sys.addaudithook(count)
from crashguard.cli import main
main()
"""


def hooks_of(repo):
    return {path.name: path.read_bytes() for path in (repo.path / ".git" / "hooks").glob("pre-commit*")}


@posix
@pytest.mark.parametrize("command", ["init", "uninstall"])
def test_a_death_at_any_step_loses_nobodys_hook(repo, command):
    own = b"#!/bin/sh\necho mine\n"
    repo.write({".git/hooks/pre-commit": own})
    (repo.path / ".git/hooks/pre-commit").chmod(0o755)
    for step in range(100):
        assert repo.crashguard("init" if command == "uninstall" else "uninstall").status == 0
        status = repo.run(sys.executable, "-c", DYING, str(step), command).status
        assert own in hooks_of(repo).values()
        if status != 137:
            break
    assert (step > 1, status, repo.crashguard("uninstall").status) == (True, 0, 0)
    assert hooks_of(repo)["pre-commit"] == own


@posix
def test_a_full_disk_stops_no_commit_and_spoils_no_file(repo):
    repo.grow(50)
    repo.stage({A: java()})
    full = ("sh", "-c", 'trap "" XFSZ; ulimit -f 0; exec "$@"', "-", sys.executable, "-m", "crashguard")
    status, _, said = repo.run(*full, "hook")
    assert (status, said.count("\n"), "free some space" in said) == (0, 1, True)
    assert repo.check()["ranked_against"] == "training apps"
    repo.write({".crashguard-fixes.csv": "fix,note\nHEAD,mine\n"})
    result = repo.run(*full, "label", "--save")
    assert (result.status, "free space" in result.err) == (2, True)
    assert [path.read_text() for path in repo.path.glob(".crashguard-fixes*")] == ["fix,note\nHEAD,mine\n"]


def test_eight_hooks_at_once_in_worktrees(repo, tmp_path):
    repo.grow(60)
    assert repo.crashguard("init").status == 0
    repo.forget()
    trees = [repo.at(tmp_path / f"tree{number}") for number in range(8)]
    for tree in trees:
        repo.git("worktree", "add", str(tree.path))
        tree.stage({A: java(lines=40)})
    commits = [
        subprocess.Popen(["git", "commit", "-qm", "Add"], cwd=tree.path, stderr=subprocess.PIPE) for tree in trees
    ]
    (said,) = {commit.communicate(timeout=200)[1] for commit in commits}
    assert b"crash risk" in said and {commit.returncode for commit in commits} == {0}


@pytest.mark.parametrize(
    ("files", "said"),
    [
        (lambda: {f"{SRC}/p{n // 100}/F{n}.java": java(f"F{n}", 1) for n in range(10_000)}, "crash risk"),
        (lambda: {A: java(lines=5) + "// padding\n" * 5_000_000}, "larger than 4 MiB"),
        (lambda: {A: "class A { void run() {\n" + "if (a) {\n" * 10_000 + "}\n" * 10_002}, "nest"),
        (lambda: {f"{SRC}/B.kt": "fun run() =\n" + "f(\n" * 10_000 + ")\n" * 10_000}, "crash risk"),
        (lambda: {"app/src/main/res/layout/a.xml": "<View>\n" * 10_000 + "</View>\n" * 10_000}, "crash risk"),
    ],
    ids=["10,000 files", "50 MB", "deep blocks", "deep calls", "deep layout"],
)
def test_outsize_changes(repo, files, said):
    repo.commit({"README": ""})
    repo.stage(files())
    result = repo.run(sys.executable, "-m", "crashguard", "check")
    assert (result.status, result.err, said in result.out) == (0, "", True)


@given(
    st.lists(
        st.sampled_from([b"a", b"\n", b"\0", b"\xff", b"\ndiff --git ", b"\n@@ -", b":100644 100644 ", b" ", b'"'])
    )
)
@settings(max_examples=200)
def test_no_name_or_content_confuses_the_reading_of_gits_output(parts):
    name, line = (b"".join(parts).replace(cut, b"_") or b"_" for cut in (b"\0", b"\n"))
    entry = b":100644 100644 aa bb M\0" + name + b"\0"
    patch = (
        b"\0diff --git a/x b/x\nindex aa..bb 100644\n--- a/x\n+++ b/x\n@@ -1 +1 @@\n-" + line + b"\n+" + line + b"!\n"
    )
    ((path, _, _, _, (hunk,), _),) = _parse(entry + patch)
    assert (encode(path), hunk.lines(b"-"), hunk.lines(b"+")) == (name, [line], [line + b"!"])


def places_in(data):
    for key, value in list(data.items()):
        yield data, key
        yield from places_in(value) if isinstance(value, dict) and (key not in NUMBERS or key == "length") else ()


def test_a_damaged_model_is_refused_or_gives_a_probability():
    data, outcomes = shipped_model().data, set()
    data["lines"] |= {"tokens": "a", "weights": "AAAAAA=="}
    stump = Trees([0], [0, 0, 0], [5, 0, 0], [2, 0, 0], [1, 0, 0], [0.2, 0.1, 0.3]).to_data()
    data["forests"] = {which: forest | {"trees": dict(stump)} for which, forest in data["forests"].items()}
    oddities = [None, "", "AAAA", -1, 1e308, nan, inf, [], {}, [None], [nan], "/////w==", "////" * 4]
    for (holder, key), oddity in product(list(places_in(data)), oddities):
        holder[key], intact, outcome = oddity, holder[key], "refused"
        with suppress(UserError):
            model = Model("damaged", json.dumps(data).encode())
            scores = model.score_lines([Line("A.java", 0, 0, False, ["a"], [], [n] * len(NUMBERS)) for n in (9, nan)])
            probability, outcome = model.predict(summarise(scores), with_pmd=True).probability, "scored"
            assert all(0 <= value <= 1 for value in (*scores, *model.quantiles, probability)), (key, oddity)
        holder[key] = intact
        outcomes.add(outcome)
    assert outcomes == {"refused", "scored"}
