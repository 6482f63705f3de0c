import re
import signal
import sys
from types import SimpleNamespace

import pytest
from conftest import PYTHON, ROOT, SRC, java, posix

A = f"{SRC}/A.java"
CRASHES = {f"{SRC}/M.kt": "class M : Activity() {\n    override fun onStop() {\n    }\n}\n"}


def commit(repo, files):
    repo.stage(files)
    return repo.run("git", "commit", "-q", "-m", "Through the hook")


def own_hook(repo, script):
    hook = repo.path / ".git" / "hooks" / "pre-commit"
    hook.write_bytes(script.encode())
    hook.chmod(0o755)
    return hook


def test_one_line_for_a_low_risk_and_nothing_without_app_code(repo):
    repo.commit({A: java()})
    repo.crashguard("init")
    result = commit(repo, {A: java(lines=4)})
    assert (result.status, result.err.count("\n")) == (0, 1)
    assert result.err.startswith("crashguard: no findings; usual crash risk (")
    assert commit(repo, {"README.md": "Words", "app/src/test/java/T.java": java(), "logo.png": b"\0"}) == (0, "", "")


def test_it_advises_unless_a_gate_is_set(repo):
    repo.crashguard("init")
    result = commit(repo, CRASHES)
    assert (result.status, "will crash when reached" in result.err) == (0, True)
    repo.git("update-ref", "-d", "HEAD")
    result = commit(repo, {".crashguard.toml": 'fail_on = "high"'})
    assert (result.status, "--no-verify" in result.err) == (1, True)
    assert repo.git("rev-list", "--all") == ""


@pytest.mark.parametrize("settings", ['fail_on = "high"\nnonsense = 1', 'fail_on = "high"\nmodel = "gone.json"'])
def test_its_own_failure_never_stops_a_commit(repo, settings):
    repo.crashguard("init")
    result = commit(repo, CRASHES | {".crashguard.toml": settings})
    assert (result.status, result.err.count("\n")) == (0, 1)


def test_its_removal_never_stops_a_commit(repo, tmp_path):
    repo.crashguard("init")
    repo.run(sys.executable, "-m", "venv", "--without-pip", str(tmp_path / "empty"), check=True)
    program = "Scripts/python.exe" if sys.platform == "win32" else "bin/python"
    for number, python in enumerate((tmp_path / "empty" / program, tmp_path / "gone")):
        repo.git("config", "crashguard.python", str(python))
        result = commit(repo, CRASHES | {".crashguard.toml": 'fail_on = "high"', A: java(lines=number)})
        assert (result.status, "crashguard" in result.err) == (0, True)
    assert repo.crashguard("doctor").status == 2


@pytest.mark.parametrize(
    "script",
    [
        '#!/usr/bin/env sh\necho "ran as $(basename "$0")"; test ! -e veto\n',
        f"#!{PYTHON}\nimport os\nprint('ran as pre-commit')\nexit(os.path.exists('veto'))\n",
    ],
)
def test_an_existing_hook_keeps_working_and_comes_back(repo, script):
    hook = own_hook(repo, script)
    repo.crashguard("init")
    repo.crashguard("init")
    result = commit(repo, {A: java()})
    assert result.err.startswith("ran as pre-commit\ncrashguard: ")
    assert commit(repo, {"veto": ""}).status == 1
    repo.crashguard("uninstall")
    assert hook.read_text() == script
    assert [path.name for path in hook.parent.iterdir() if path.suffix != ".sample"] == ["pre-commit"]
    assert "crashguard" not in repo.git("config", "--local", "--list")


def test_uninstall_leaves_somebody_elses_hook(repo):
    hook = own_hook(repo, "#!/bin/sh\n")
    assert "not installed" in repo.crashguard("uninstall").out
    assert hook.exists()


def test_init_never_overwrites_a_saved_hook(repo):
    hook = own_hook(repo, "#!/bin/sh\n# first\n")
    repo.crashguard("init")
    own_hook(repo, "#!/bin/sh\n# second\n")
    assert repo.crashguard("init").status == 2
    assert ("second" in hook.read_text(), "first" in hook.with_suffix(".before-crashguard").read_text()) == (True, True)


def test_the_pre_commit_framework_shows_it_once_even_for_a_deletion(repo, tmp_path, monkeypatch):
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))
    hooks = (ROOT / ".pre-commit-hooks.yaml").read_text()
    hooks = re.sub(r"language: python\n.*language_version.*", "language: system", hooks)
    hooks = hooks.replace("entry: crashguard", f"entry: {PYTHON} -m crashguard").replace("\n", "\n    ")
    repo.commit({A: java(), ".pre-commit-config.yaml": f"repos:\n- repo: local\n  hooks:\n    {hooks}"})
    repo.run(sys.executable, "-m", "pre_commit", "install", check=True)
    assert commit(repo, {A: None}).err.count("crash risk") == 1
    assert "pre-commit framework" in repo.crashguard("doctor").out


@pytest.mark.parametrize("platform", [pytest.param("linux", marks=posix), "win32"])
def test_it_still_runs_once_the_pre_commit_framework_has_moved_it(repo, tmp_path, monkeypatch, platform):
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))
    monkeypatch.setattr("crashguard.git.hooks.sys", SimpleNamespace(platform=platform, executable=sys.executable))
    repo.commit({".pre-commit-config.yaml": "repos: []\n"})
    repo.crashguard("init")
    repo.run(sys.executable, "-m", "pre_commit", "install", check=True)
    assert (repo.path / ".git/hooks/pre-commit.legacy").read_text().startswith("#!/bin/sh") == (platform != "win32")
    result = commit(repo, {A: java()})
    assert (result.status, result.err.count("crash risk")) == (0, 1)


def test_doctor_says_what_is_missing_and_init_cures_it(repo):
    build = 'plugins { id "com.android.application" }\nandroid { defaultConfig { minSdk 24\ntargetSdk 35 } }\n'
    repo.commit({A: java(), "app/build.gradle": build, "app/src/main/AndroidManifest.xml": "<manifest/>"})

    def states():
        return {row.split()[1]: row.split()[0] for row in repo.crashguard("doctor").out.splitlines()}

    assert {part for part, state in states().items() if state != "ok"} == {"hook", "history", "PMD"}
    repo.crashguard("init")
    assert {part for part, state in states().items() if state != "ok"} == {"PMD"}


@posix
def test_its_time_limit_ends_with_it(repo):
    assert (repo.crashguard("hook").status, signal.alarm(0)) == (0, 0)


def test_the_hook_loads_no_heavy_library(repo):
    repo.stage({A: java()})
    loaded = repo.run(sys.executable, "-X", "importtime", "-m", "crashguard", "hook").err
    names = {row.rpartition("|")[2].strip().partition(".")[0] for row in loaded.splitlines()}
    assert "ast_grep_py" in names
    assert not names & {"numpy", "sklearn", "scipy", "rich", "git", "joblib"}
