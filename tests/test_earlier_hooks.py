"""Whatever ran before `init` runs just the same after it."""

import os
import sys

import pytest
import yaml
from conftest import PYTHON, ROOT, SRC, java, posix

from crashguard.git.hook_managers import CALL

pytestmark = posix
A = f"{SRC}/A.java"
CRASHES = {
    f"{SRC}/M.kt": "class M : Activity() {\n    override fun onStop() {\n    }\n}\n",
    ".crashguard.toml": 'fail_on = "error"',
}
MAIN = "main() { echo scanned; test ! -e secret; }\n"
SCAN = "print('scanned')\n    sys.exit(os.path.exists('secret'))\n"
LINKED = '#!/bin/sh\n. "$(dirname "$(readlink -f "$0")")/lib.sh"\nmain\n'
# The script, whether it is reached by a link, and whether crashguard can go around it.
HOOKS = {
    "plain": (f"#!/bin/sh -e\n{MAIN}main\n", False, True),
    "no #! line": (f"{MAIN}main\n", False, True),
    "sourced test": (f'#!/bin/bash\n{MAIN}[[ "${{BASH_SOURCE[0]}}" == "$0" ]] && main\n', False, True),
    "sourced if": (f'#!/bin/bash\n{MAIN}if [ "$0" = "$BASH_SOURCE" ]; then main; fi\n', False, True),
    "return test": (f"#!/usr/bin/env bash\n{MAIN}(return 0 2>/dev/null) || main\n", False, True),
    "shell by name": (f"#!/bin/bash\n{MAIN}case ${{0##*/}} in pre-commit) main ;; esac\n", True, True),
    "shell by source": (f'#!/bin/bash\n{MAIN}case "$BASH_SOURCE" in *commit) main ;; esac\n', False, False),
    "runs itself": (f'#!/bin/sh\n{MAIN}if [ -z "$1" ]; then exec "$0" again; else main; fi\n', False, False),
    "python": (f"#!{PYTHON}\nimport os, sys\nif __name__ == '__main__':\n    {SCAN}", False, True),
    "python by name": (f"#!{PYTHON}\nimport os, sys\nif sys.argv[0].endswith('pre-commit'):\n    {SCAN}", False, False),
    "link with a library": (LINKED, True, False),
}
HUSKY = '#!/usr/bin/env sh\nown="$(dirname "$0")/../$(basename "$0")"\n[ ! -f "$own" ] || sh -e "$own"\nexit\n'


def commit(repo, files):
    repo.stage(files)
    result = repo.run("git", "commit", "-q", "-m", "Through the hook")
    return result._replace(err=result.out + result.err)


def script(repo, name, text):
    repo.write({name: text})
    (repo.path / name).chmod(0o755)
    return repo.path / name


def put(repo, kind):
    text, linked, _ = HOOKS[kind]
    repo.write({"tools/lib.sh": MAIN})
    file = script(repo, "tools/scan" if linked else ".git/hooks/pre-commit", text)
    if linked:
        (repo.path / ".git/hooks/pre-commit").symlink_to("../../tools/scan")
    return file


def hooks_of(repo):
    paths = (repo.path / ".git/hooks").glob("pre-commit*")
    return {path.name: (path.read_bytes(), path.is_symlink()) for path in paths}


def install_0_1_0(repo, folder=".git/hooks"):
    (repo.path / folder / "pre-commit").rename(repo.path / folder / "pre-commit.before-crashguard")
    script(repo, f"{folder}/pre-commit", (ROOT / "tests" / "pre-commit-0.1.0.sh").read_text())
    repo.git("config", "crashguard.python", sys.executable)


def assert_both_work(repo):
    result = commit(repo, {A: java(lines=9)})
    assert (result.status, result.err.count("scanned"), result.err.count("crash risk")) == (0, 1, 1), result.err
    assert "ok      hook" in repo.crashguard("doctor").out
    assert commit(repo, {"secret": ""}).status == 1
    assert commit(repo, {"secret": None} | CRASHES).status == 1


@pytest.mark.parametrize("kind", HOOKS)
@pytest.mark.parametrize("upgrade", [False, True])
def test_init_goes_around_it_or_prints_the_line_to_add(repo, kind, upgrade):
    file, before = put(repo, kind), hooks_of(repo)
    if upgrade:
        install_0_1_0(repo)
    result = repo.crashguard("init")
    assert result.status == (0 if HOOKS[kind][2] else 2)
    if result.status:
        assert hooks_of(repo) == before
        assert "missing hook" in repo.crashguard("doctor").out
        line, text = result.err.partition("add this line")[2].partition(": ")[2], file.read_text()
        file.write_text(text.replace("sys\n", f"sys\n{line}", 1) if "python" in kind else text + line)
        before = hooks_of(repo)
    assert repo.crashguard("init").status == 0
    assert_both_work(repo)
    repo.crashguard("uninstall")
    assert hooks_of(repo) == before
    assert commit(repo, {}) == (0, "", "scanned\n")


@pytest.mark.parametrize("kind", ["sourced if", "python by name"])
def test_an_old_installation_mends_itself_before_a_secret_gets_through(repo, kind):
    put(repo, kind)
    install_0_1_0(repo)
    first = commit(repo, {"secret": ""})
    assert (first.status, "add this line" in first.err) == (1, not HOOKS[kind][2])
    assert commit(repo, {})[::2] == (1, "scanned\n")
    assert ("crash risk" in commit(repo, {"secret": None, A: java()}).err) == HOOKS[kind][2]


def test_lines_added_to_our_script_are_never_lost(repo):
    repo.crashguard("init")
    hook = repo.path / ".git/hooks/pre-commit"
    hook.write_text(text := hook.read_text() + "./scan\n")
    assert (repo.crashguard("init").status, repo.crashguard("uninstall").status, hook.read_text()) == (2, 0, text)


def npm_install(repo):
    """What Husky 9 does then."""
    repo.write({".husky/_/h": "", ".husky/_/.gitignore": "*"})
    script(repo, ".husky/_/pre-commit", HUSKY)
    repo.git("config", "core.hooksPath", ".husky/_")


@pytest.mark.parametrize("own", [f"{MAIN}main\n", f"{MAIN}main && true", f"{MAIN}main\nexit 0\n"])
@pytest.mark.parametrize("state", ["installed", "not yet", "under 0.1.0"])
def test_husky_does_not_drop_it(repo, own, state):
    repo.commit({".husky/pre-commit": own})
    if state != "not yet":
        npm_install(repo)
    if state == "under 0.1.0":
        install_0_1_0(repo, ".husky/_")
        assert "run `crashguard init`" in commit(repo, {"README": ""}).err
        assert repo.git("status", "--short") == ""
    assert [repo.crashguard("init").status for _ in range(2)] == [0, 0]
    assert commit(repo, {A: java()}).err.count("crash risk") == 1
    npm_install(repo)
    assert_both_work(repo)
    os.remove(repo.path / ".git" / "crashguard-hook")  # as in a colleague's clone
    assert commit(repo, {}) == (0, "", "scanned\n")
    repo.crashguard("uninstall")
    assert (repo.path / ".husky/pre-commit").read_text() == own


@pytest.mark.parametrize("indent", ["", "    "])
def test_the_pre_commit_framework_runs_it_from_its_own_file(repo, tmp_path, monkeypatch, indent):
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))
    scan = "{id: s, name: scanned, entry: test ! -e secret, language: system, pass_filenames: false}"
    config = f"repos:  # ours\n{indent}- repo: local\n{indent}  hooks: [{scan}]\n\nfail_fast: false\n"
    repo.commit({".pre-commit-config.yaml": config})
    repo.run(sys.executable, "-m", "pre_commit", "install", check=True)
    before = hooks_of(repo)
    assert ("`git add`" in repo.crashguard("init").out, hooks_of(repo)) == (True, before)
    repo.run(sys.executable, "-m", "pre_commit", "install", "--overwrite", check=True)
    assert_both_work(repo)
    repo.crashguard("uninstall")
    assert (repo.path / ".pre-commit-config.yaml").read_text() == config


@pytest.mark.parametrize(
    "config",
    [
        "# Nothing yet\n",
        "pre-push:\n  commands:\n    test: {run: ./test}",
        "pre-commit:\r\n    parallel: true\r\n    commands:\r\n        lint:\r\n            run: ./lint\r\n",
        "pre-commit: # ours\n  jobs:\n  - run: |\n      ./lint\n\n# Later\npre-push:\n  commands: {}\n",
        "pre-commit:\n  commands:\n    lint: {run: ./lint}\n  piped: true\n",
    ],
)
def test_lefthooks_file_gains_one_command_and_loses_it_again(repo, config):
    repo.write({"lefthook.yml": config})
    script(repo, ".git/hooks/pre-commit", '#!/bin/sh\ncall_lefthook run "pre-commit" "$@"\n')
    before, expected = hooks_of(repo), yaml.safe_load(config) or {}
    expected.setdefault("pre-commit", {}).setdefault("commands", {})["crashguard"] = {"run": CALL}
    assert [repo.crashguard("init").status for _ in range(2)] == [0, 0]
    assert (yaml.safe_load((repo.path / "lefthook.yml").read_text()), hooks_of(repo)) == (expected, before)
    repo.crashguard("uninstall")
    assert (repo.path / "lefthook.yml").read_bytes() == config.encode()


@pytest.mark.parametrize(
    "files", [{"lefthook.toml": "[pre-commit]\n"}, {"lefthook.yml": "pre-commit:\n  commands: {a: {run: b}}\n"}]
)
def test_a_layout_that_cannot_be_edited_is_left_alone(repo, files):
    repo.commit(files)
    script(repo, ".git/hooks/pre-commit", '#!/bin/sh\ncall_lefthook run "pre-commit" "$@"\n')
    result = repo.crashguard("init")
    assert (result.status, CALL in result.err, repo.git("status", "--short")) == (2, True, "")
