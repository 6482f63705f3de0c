"""The ways in which git, and the files in it, differ from the simple case."""

import os
import shutil
import subprocess

import pytest
from conftest import DAY, SRC, java, posix

A, B = f"{SRC}/A.java", f"{SRC}/B.java"
HISTORY_METRICS = ("ndev", "age", "nuc", "exp", "rexp", "sexp")


def paths(assessment):
    return {line["path"] for line in assessment["lines"]}


def test_commit_all_is_read_from_its_temporary_index(repo):
    repo.commit({A: java()})
    repo.write({A: java(lines=9)})
    assert repo.spy_on_hook("-a")["metrics"]["la"] == 6


def test_commit_of_a_path_leaves_out_what_else_is_staged(repo):
    repo.commit({A: java(), B: java("B")})
    repo.stage({B: java("B", 20)})
    repo.write({A: java(lines=5)})
    assessment = repo.spy_on_hook(A)
    assert (assessment["metrics"]["la"], paths(assessment)) == (2, {A})


def test_the_hooks_index_does_not_leak_into_another_repository(repo, monkeypatch):
    repo.commit({A: java()})
    index = repo.path / ".git" / "index"
    before = index.read_bytes()
    monkeypatch.setenv("GIT_INDEX_FILE", str(index))
    monkeypatch.setenv("GIT_DIR", str(repo.path / ".git"))
    assert "crash risk" in repo.crashguard("demo").out
    assert index.read_bytes() == before
    assert repo.git("rev-list", "--count", "HEAD") == "1"


def test_a_partly_staged_file_counts_as_staged(repo):
    repo.commit({A: java()})
    repo.stage({A: java(lines=4)})
    staged = repo.check()
    repo.write({A: java(lines=50, salt="x"), ".gitattributes": "*.java binary\n"})
    assert staged["metrics"]["la"] == 1
    assert repo.check()["lines"] == staged["lines"]


def test_first_commit(repo):
    repo.stage({A: java()})
    metrics = repo.spy_on_hook()["metrics"]
    assert [metrics[name] for name in ("la", "lt", "ndev", "age", "exp")] == [9, 0, 0, None, 0]


def test_the_author_and_date_of_the_commit_count(repo):
    repo.commit({A: java()}, author="Bo <bo@example.com>")
    repo.stage({A: java(lines=4)})
    metrics = repo.spy_on_hook("--author", "Bo <BO@example.com>", "--date", f"{repo.now + 3 * DAY} +0200")["metrics"]
    assert (metrics["exp"], metrics["age"]) == (1, 3)


def test_mailmap_joins_addresses_even_after_indexing(repo):
    repo.commit({A: java()}, author="Ann <old@example.com>")
    repo.commit({A: java(lines=4)})
    repo.stage({A: java(lines=5)})
    assert [repo.check()["metrics"][name] for name in ("ndev", "exp")] == [2, 1]
    repo.write({".mailmap": "Ann <ann@example.com> <old@example.com>\n"})
    assert [repo.check()["metrics"][name] for name in ("ndev", "exp")] == [1, 2]


def test_a_worktree_shares_the_hook_and_the_index(repo, tmp_path):
    repo.commit({A: java()})
    repo.git("worktree", "add", str(tmp_path / "second"))
    second = repo.at(tmp_path / "second")
    assert second.crashguard("init").status == 0
    second.stage({A: java(lines=4)})
    assert "crash risk" in second.run("git", "commit", "-m", "In a worktree", check=True).err
    assert len(list((repo.path / ".git" / "crashguard").glob("history-*"))) == 1


def test_a_submodule_has_its_own_hook_and_is_no_file_of_its_parent(repo, tmp_path):
    repo.commit({A: java()})
    repo.git("clone", ".", str(tmp_path / "library"))
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", str(tmp_path / "library"), "lib.kt")
    assert repo.check()["metrics"]["nf"] == 0
    inner = repo.at(repo.path / "lib.kt")
    inner.crashguard("init")
    inner.stage({A: java(lines=4)})
    assert "crash risk" in inner.run("git", "commit", "-m", "In a submodule", check=True).err
    assert not (repo.path / ".git" / "hooks" / "pre-commit").exists()


def test_a_shared_hooks_path_serves_only_the_repositories_that_asked(repo, tmp_path):
    repo.git("config", "--global", "core.hooksPath", str(tmp_path / "hooks"))
    repo.commit({A: java()})
    repo.git("clone", ".", str(tmp_path / "other"))
    other = repo.at(tmp_path / "other")

    def reports(where, lines):
        where.stage({A: java(lines=lines)})
        return "crash risk" in where.run("git", "commit", "-m", "Next", check=True).err

    repo.crashguard("init")
    assert (reports(repo, 4), reports(other, 4)) == (True, False)
    other.crashguard("init")
    repo.crashguard("uninstall")
    assert (reports(repo, 5), reports(other, 5)) == (False, True)
    other.crashguard("uninstall")
    assert not list((tmp_path / "hooks").iterdir())


def test_user_configuration_changes_nothing(repo, tmp_path, monkeypatch):
    odd = f"{SRC}/Ünï code.java"
    repo.commit({A: java(lines=30), B: java("B", 30), odd: java("U")}, author="Zoë <old@example.com>")
    repo.commit({A: None, f"{SRC}/C.java": java(lines=31), odd: java("U", 5)}, "Fix crash in café")
    repo.stage({B: java("B", 30).replace("(3)", "(33)").replace("(6)", "(66)"), odd: java("U", 7)})
    monkeypatch.setenv("GIT_AUTHOR_DATE", f"{repo.now + DAY} +0000")
    expected = repo.check(), repo.history()
    (tmp_path / "mailmap").write_text("<ann@example.com> <old@example.com>\n")
    (tmp_path / "attributes").write_text("*.java diff=upper\nB.java -diff\n")
    (tmp_path / "order").write_text("*code*\n")
    options = """diff.noprefix=true diff.external=false diff.algorithm=patience diff.renames=false diff.renameLimit=1
        color.ui=always log.showSignature=true core.quotepath=false diff.upper.textconv=false diff.context=9
        diff.interHunkContext=9 core.abbrev=5 i18n.logOutputEncoding=ISO-8859-1 diff.relative=true
        core.bigFileThreshold=1 diff.indentHeuristic=false format.pretty=oneline log.mailmap=true"""
    files = {"mailmap.file": "mailmap", "core.attributesFile": "attributes", "diff.orderFile": "order"}
    for option in [*options.split(), *(f"{key}={tmp_path / name}" for key, name in files.items())]:
        repo.git("config", *option.split("="))
    monkeypatch.setenv("GIT_DIFF_OPTS", "--unified=7")
    monkeypatch.setenv("GIT_LITERAL_PATHSPECS", "1")
    repo.forget()
    assert (repo.check(), repo.history()) == expected
    assert repo.at(repo.path / "app" / "src").check() == expected[0]


@pytest.mark.parametrize("name", ["a b", "a\tb", 'a"b', "a\nb", "a,b", "[a]*", "é", "\udce9", "\x1b[2J"])
def test_odd_names(repo, name):
    """They go straight into git, because the file systems of macOS and Windows refuse some of them."""
    path, stream = f"{SRC}/{name}.java", ""
    quoted = "".join(f"\\{byte:03o}" for byte in path.encode(errors="surrogateescape"))
    for day, content in enumerate((java(), java(lines=5))):
        stream += f"commit refs/heads/main\ncommitter Ann <ann@example.com> {repo.now + day * DAY} +0000\ndata 0\n"
        stream += f'M 100644 inline "{quoted}"\ndata {len(content)}\n{content}\n'
    command = ["git", "-c", "core.protectNTFS=false", "fast-import", "--quiet"]
    subprocess.run(command, cwd=repo.path, input=stream.encode(), check=True)
    assessment = repo.check("HEAD")
    assert (paths(assessment), assessment["metrics"]["la"], assessment["metrics"]["nuc"]) == ({path}, 2, 1)
    assert all(line.isprintable() for line in repo.crashguard("check", "HEAD", "-v").out.split("\n"))


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("latin-1"),
        lambda text: text.rstrip().encode(),
        lambda text: text.replace("é", "\f\u2028").encode(),
    ],
)
def test_sources_as_editors_save_them(repo, save):
    text = java(lines=6).replace("(2);", "(2); // café")
    repo.stage({A: text})
    clean = repo.check()
    repo.stage({A: save(text)})
    saved = repo.check()
    assert (saved["probability"], saved["skipped"]) == (clean["probability"], [])
    assert [line["line"] for line in saved["lines"]] == [line["line"] for line in clean["lines"]]


def test_a_shallow_clone_is_named_and_its_history_is_missing(repo, tmp_path):
    for lines in range(1, 5):
        repo.commit({A: java(lines=lines)})
    repo.git("branch", "old", "HEAD~3")
    repo.git("clone", "--depth=2", "--no-single-branch", repo.path.as_uri(), str(tmp_path / "shallow"))
    shallow = repo.at(tmp_path / "shallow")
    assessment = shallow.check("HEAD")
    assert [assessment["metrics"][name] for name in HISTORY_METRICS] == [None] * 6
    assert assessment["metrics"]["la"] == 1
    assert "git fetch --unshallow" in shallow.crashguard("check", "HEAD").err
    for target in ("HEAD~1", "HEAD~2", "origin/old..HEAD"):
        result = shallow.crashguard("check", target)
        assert (result.status, "--unshallow" in result.err) == (2, True)
    assert shallow.history() == [assessment]
    assert shallow.check("origin/old")["metrics"]["exp"] == 0  # its own ancestors are all there
    shallow.git("fetch", "--unshallow")
    assert shallow.check("HEAD") == repo.check("HEAD")


def test_a_partial_clone_is_scored_without_the_network_and_heals(repo, tmp_path):
    repo.commit({A: java(lines=400), B: java("B"), "video.mp4": os.urandom(9000)})
    repo.commit({A: None, f"{SRC}/C.java": java(lines=401), B: java("B", 5), "video.mp4": None})
    repo.commit({f"{SRC}/C.java": java(lines=402)})
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "--filter=blob:limit=2k", repo.path.as_uri(), str(tmp_path / "partial"))
    partial = repo.at(tmp_path / "partial")
    packs = sorted((partial.path / ".git/objects/pack").iterdir())
    second = partial.history()[1]
    assert second["metrics"]["la"] == 2
    assert {skip["reason"] for skip in second["skipped"]} == {"not in this partial clone"}
    assert sorted((partial.path / ".git/objects/pack").iterdir()) == packs
    partial.run("git", "log", "-p", env={"GIT_NO_LAZY_FETCH": "0"}, check=True)
    assert partial.history() == repo.history()


@posix
def test_an_ide_commits_with_no_terminal_and_another_path(repo, tmp_path):
    repo.crashguard("init")
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "git").symlink_to(shutil.which("git"))
    repo.stage({A: java(), "json.py": "raise SystemExit(75)"})
    result = repo.run("git", "commit", "-m", "From an IDE", env={"PATH": str(tmp_path / "bin"), "PYTHONPATH": "."})
    assert (result.status, "crash risk" in result.err, "\x1b" in result.err) == (0, True, False)
    assert b"\r" not in (repo.path / ".git/hooks/pre-commit").read_bytes()


@posix
def test_links_and_files_only_announced_are_not_code(repo):
    repo.commit({A: java(), B: java("B")})
    (repo.path / B).unlink()
    (repo.path / B).symlink_to("A.java")
    repo.git("add", "-A")
    repo.write({f"{SRC}/Later.java": java("Later")})
    repo.git("add", "--intent-to-add", ".")
    assert [repo.check()["metrics"][name] for name in ("nf", "la", "ld")] == [1, 0, 9]


def test_sha256_repository(repo):
    shutil.rmtree(repo.path / ".git")
    repo.git("init", "--object-format=sha256")
    repo.stage({A: java()})
    assert repo.check()["metrics"]["la"] == 9
    repo.commit()
    repo.commit({A: java(lines=4)})
    assert [row["metrics"]["exp"] for row in repo.history()] == [0, 1]
