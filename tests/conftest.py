import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

from crashguard import cli
from crashguard.appq.cli import PROGRAM as APPQ

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

pytest_plugins = ["phones"]

ROOT = Path(__file__).parent.parent
SRC = "app/src/main/java/x"
DAY = 86400
START = 1_600_000_000
PYTHON = Path(sys.executable).as_posix()  # as a shell takes it on any system
REAL_PMD = shutil.which(os.environ.get("CRASHGUARD_PMD") or "pmd")

posix = pytest.mark.skipif(sys.platform == "win32", reason="it needs POSIX")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and sys.platform == "linux" and os.environ.get("CI") and "shared_data" not in item.fixturenames:
        report.outcome, report.longrepr = "failed", f"On Linux, CI must have every program: {report.longrepr}"
    return report


class Result(NamedTuple):
    status: int
    out: str
    err: str


def require(name, found):
    if not found:
        pytest.skip(f"{name} is not installed")
    return found


def java(name="A", lines=3, salt=""):
    body = "".join(f"        call{name}{salt}({i});\n" for i in range(lines))
    return f"package x;\n\nclass {name} {{\n    void run() {{\n{body}    }}\n}}\n"


class Repo:
    """A real git repository, with crashguard run inside this process."""

    def __init__(self, path, capsys, monkeypatch):
        self.path, self._capsys, self._monkeypatch, self.now = Path(path), capsys, monkeypatch, START

    def at(self, path):
        return Repo(path, self._capsys, self._monkeypatch)

    def run(self, *command, env=None, check=False):
        env = os.environ | (env or {})
        done = subprocess.run(
            command, cwd=self.path, env=env, capture_output=True, encoding="utf-8", errors="replace", timeout=300
        )
        assert not check or done.returncode == 0, done.stdout + done.stderr
        return Result(done.returncode, done.stdout, done.stderr)

    def git(self, *args, env=None):
        return self.run("git", *args, env=env, check=True).out.strip()

    def write(self, files):
        for name, content in files.items():
            path = self.path / name
            if content is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def stage(self, files):
        self.write(files)
        self.git("add", "-A")

    def commit(self, files=None, message="Change", author="Ann <ann@example.com>", days=1):
        self.stage(files or {})
        self.now += days * DAY
        date = f"{self.now} +0000"
        options = ("--allow-empty", "--no-verify", "-m", message, "--author", author, "--date", date)
        self.git("commit", *options, env={"GIT_COMMITTER_DATE": date})
        return self.git("rev-parse", "HEAD")

    def grow(self, count, size=lambda i: 1 + i * 37 % 60):
        """A history of commits of many sizes, made quickly."""
        stream = ""
        for i in range(count):
            self.now += DAY
            content = java(f"F{i % 7}", size(i), str(i))
            stream += f"commit refs/heads/main\ncommitter Ann <ann@example.com> {self.now} +0000\ndata 4\nGrow\n"
            stream += f"M 100644 inline {SRC}/F{i % 7}.java\ndata {len(content)}\n{content}\n"
        subprocess.run(["git", "fast-import", "--quiet"], cwd=self.path, input=stream.encode(), check=True)
        self.git("reset", "--hard")

    def crashguard(self, *args):
        self._monkeypatch.chdir(self.path)
        self._capsys.readouterr()
        status = cli.run(args)
        return Result(status, *self._capsys.readouterr())

    def check(self, *args):
        result = self.crashguard("check", "--format", "json", *args)
        assert result.status == 0, result.err
        return json.loads(result.out)

    def history(self, *args):
        result = self.crashguard("history", "--format", "jsonl", *args)
        assert result.status == 0, result.err
        return [json.loads(row) for row in result.out.splitlines()]

    def spy_on_hook(self, *commit_arguments, env=None):
        """The assessment that a hook gets during this `git commit`."""
        hook = Path(self.git("rev-parse", "--path-format=absolute", "--git-path", "hooks")) / "pre-commit"
        hook.parent.mkdir(exist_ok=True)
        hook.write_bytes(f'#!/bin/sh\nexec "{PYTHON}" -m crashguard check --format json\n'.encode())
        hook.chmod(0o755)
        return json.loads(self.run("git", "commit", "-m", "Spied on", *commit_arguments, env=env, check=True).err)

    def rank_high_from(self, probability):
        """So that a test of levels does not rest on what the shipped model makes of invented code."""
        model = json.loads((ROOT / "models" / "crash.json").read_bytes())
        self.stage({".crashguard-model.json": json.dumps(model | {"quantiles": [probability]})})

    def forget(self):
        shutil.rmtree(self.path / ".git" / "crashguard", ignore_errors=True)


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    monkeypatch.delenv("ANDROID_SERIAL", raising=False)
    for name in [name for name in os.environ if name.startswith(("GIT_", "CRASHGUARD_")) and "SSL" not in name]:
        monkeypatch.delenv(name)
    config = tmp_path / "gitconfig"
    config.write_text(
        "[user]\nname = Ann\nemail = ann@example.com\n[init]\ndefaultBranch = main\n"
        "[gc]\nauto = 0\n[maintenance]\nauto = false\n[core]\nlongpaths = true\n"
    )
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(config))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path.parent))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # starting workers takes longer than most tests
    monkeypatch.setenv("CRASHGUARD_DEBUG", "1")
    monkeypatch.setenv("CRASHGUARD_PMD", str(tmp_path / "no-pmd"))


@pytest.fixture
def repo(tmp_path, capsys, monkeypatch):
    path = tmp_path / "my app"
    path.mkdir()
    made = Repo(path, capsys, monkeypatch)
    made.git("init")
    return made


@pytest.fixture
def appq(tmp_path, capsys, monkeypatch):
    """Runs appq inside this process, in a temporary folder."""

    def run(*args):
        monkeypatch.chdir(tmp_path)
        capsys.readouterr()
        status = APPQ.run(list(map(str, args)))
        return Result(status, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def shared_data():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data sets are not in ../shared/data")
    return folder


@pytest.fixture
def real_pmd(monkeypatch):
    require("PMD", REAL_PMD)
    monkeypatch.setenv("CRASHGUARD_PMD", REAL_PMD)
