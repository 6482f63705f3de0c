import os
import re
from pathlib import Path

import pytest
from conftest import SRC, java, posix

from crashguard.features.pmd_process import RULES

A = f"{SRC}/With, comma.java"
UNBRACED = "class A {{\n    void f(boolean a) {{\n        if (a) f(false);\n{}    }}\n}}\n"


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    """For what the real PMD cannot be made to do."""

    def make(script):
        program = tmp_path / "pmd"
        program.write_text(f"echo run >> '{tmp_path}/runs'\n{script}\n")
        program.chmod(0o755)
        monkeypatch.setenv("CRASHGUARD_PMD", str(program))
        return tmp_path / "runs"

    return make


def test_counts_for_the_changed_files_and_for_what_is_added(repo, real_pmd, monkeypatch):
    repo.commit({A: UNBRACED.format("")})
    repo.stage({A: UNBRACED.format("        while (a) new Thread().start();\n"), f"{SRC}/K.kt": "class K"})
    assessment = repo.check("--pmd")
    assert assessment["pmd"] == {"ControlStatementBraces": 2, "DoNotUseThreads": 1}
    assert assessment["pmd_added"] == {"ControlStatementBraces": 1, "DoNotUseThreads": 1}
    without = repo.check("--no-pmd")
    assert without["pmd"] is None and without["probability"] != assessment["probability"]
    repo.commit()
    monkeypatch.delattr("crashguard.features.pmd.PmdProcess")  # both blobs are cached
    assert [row["pmd"] for row in repo.history("--pmd")] == [{"ControlStatementBraces": 1}, assessment["pmd"]]


def test_a_file_that_pmd_cannot_parse_spoils_only_its_own_commit(repo, real_pmd):
    repo.commit({A: "class A { int = ; }"})
    repo.commit({f"{SRC}/B.java": java("B")})
    first, second = repo.history("--pmd")
    assert (first["pmd"], second["pmd"]) == (None, {})
    assert "cannot parse" in first["missing"][0]


def test_without_pmd_the_counts_are_missing_not_zero(repo):
    repo.stage({A: java()})
    assert (repo.check()["pmd"], repo.crashguard("check").err) == (None, "")
    result = repo.crashguard("check", "--pmd")
    assert (result.status, "crash risk" in result.out, "install PMD" in result.err) == (0, True, True)


@posix
@pytest.mark.parametrize(("script", "said"), [("sleep 600", "pmd_timeout"), ("echo No java; exit 1", "No java")])
def test_a_pmd_that_hangs_or_fails_leaves_the_rest_working(repo, stand_in, script, said):
    stand_in(script)
    repo.stage({A: java(), ".crashguard.toml": "pmd_timeout = 1"})
    assessment = repo.check("--pmd")
    assert (assessment["pmd"], said in assessment["missing"][0]) == (None, True)
    assert assessment["probability"] == pytest.approx(repo.check("--no-pmd")["probability"])


@posix
def test_pmd_may_be_named_by_a_relative_path(repo, stand_in, monkeypatch):
    stand_in("""echo '{"files": [], "processingErrors": []}' > report.json""")
    monkeypatch.setenv("CRASHGUARD_PMD", "../pmd")
    repo.stage({A: java()})
    assert repo.check("--pmd")["pmd"] == {}


@posix
def test_no_jvm_starts_unless_the_apps_java_changed(repo, stand_in):
    runs = stand_in("exit 1")
    repo.stage({f"{SRC}/K.kt": "class K", "app/src/test/java/T.java": java("T")})
    assert (repo.check("--pmd")["pmd"], runs.exists()) == (None, False)


@posix
@pytest.mark.parametrize("command", ["hook", "check", "history"])
def test_nobody_at_a_terminal_waits_for_it_unasked(repo, stand_in, command):
    runs = stand_in("exit 1")
    repo.commit({A: java()})
    repo.stage({A: java(lines=4)})
    assert (repo.crashguard(command).err, runs.exists()) == ("", False)
    repo.write({".crashguard.toml": "pmd = true"})
    repo.crashguard(command)
    assert runs.exists()


def test_every_rule_of_the_paper_is_mapped():
    numbers = re.findall(r"\d+", " ".join(re.findall(r"<!--(.*?)-->", Path(RULES).read_text())))
    assert sorted(map(int, numbers)) == [number for number in range(1, 100) if number != 24]


@posix
def test_a_program_in_the_checkout_is_never_run(repo, monkeypatch):
    repo.commit({"pmd": "#!/bin/sh\ntouch ran\n"})
    (repo.path / "pmd").chmod(0o755)
    repo.stage({A: UNBRACED.format("")})
    monkeypatch.delenv("CRASHGUARD_PMD")
    monkeypatch.setenv("PATH", f".:{os.environ['PATH']}")
    assert (repo.check("--pmd")["pmd"], (repo.path / "ran").exists()) == (None, False)
