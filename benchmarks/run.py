"""Time the installed crashguard beside PMD and PyDriller, in one run. docs/speed.md has the method and the figures.

python benchmarks/run.py APP [LARGE_APP]
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pydriller

import crashguard
from crashguard.assessment.assessor import find_pmd
from crashguard.features.pmd_process import RULES

COMMITS = 50
PMD_COMMITS = 10
CRASHGUARD = (sys.executable, "-P", "-m", "crashguard")
INDEX = """
from crashguard.git.commits import resolve
from crashguard.git.repository import current_repository
from crashguard.cache import with_cache
from crashguard.history.index import Index
repo = current_repository()
with_cache(repo, lambda folder: Index(repo, folder, ()).update(resolve(repo, "HEAD")))
"""
# A child's peak memory starts at its parent's, so commands are started from a small process of their own.
METER = """
import os, sys, time
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)
print(time.perf_counter() - start, usage.ru_maxrss / 1024, os.waitstatus_to_exitcode(status))
"""


def git(repo, *args):
    return subprocess.check_output(["git", *args], cwd=repo, text=True).strip()


def measure(repo, *command, statuses=(0,), quiet=True, **env):
    """Seconds, and the peak megabytes of the largest process. A `quiet` command that warns has failed."""
    meter = [sys.executable, "-S", "-c", METER, *map(str, command)]
    done = subprocess.run(meter, cwd=repo, env=os.environ | env, capture_output=True, text=True, check=True)
    seconds, megabytes, status = done.stdout.split()
    if int(status) not in statuses or (quiet and "crashguard:" in done.stderr):
        print(done.stderr, end="", file=sys.stderr)
        raise subprocess.CalledProcessError(int(status), command)
    return float(seconds), float(megabytes)


def clone(source, folder):
    git(".", "clone", "--quiet", "--shared", "--no-checkout", str(source), str(folder))
    return folder


def forget(repo):
    shutil.rmtree(repo / ".git" / "crashguard", ignore_errors=True)


def staged_commits(repo, count, *globs):
    """Stage each of the last commits that change such files in turn, on its parent and as its author."""
    head = git(repo, "rev-parse", "HEAD")
    rows = git(repo, "log", "--no-merges", f"-{count}", "--format=%H|%an|%ae|%at", "--", *globs, ":!*[tT]est*")
    for commit, name, address, seconds in (row.split("|") for row in reversed(rows.splitlines())):
        git(repo, "update-ref", "--no-deref", "HEAD", f"{commit}^")
        git(repo, "read-tree", commit)
        yield commit, {"GIT_AUTHOR_NAME": name, "GIT_AUTHOR_EMAIL": address, "GIT_AUTHOR_DATE": f"@{seconds} +0000"}
    git(repo, "update-ref", "--no-deref", "HEAD", head)


def hook_runs(repo, count=COMMITS):
    """The installed hook script, once for each commit, so that it also pays for scoring the commit before."""
    hook = repo / ".git" / "hooks" / "pre-commit"
    runs = []
    for number, (_, env) in enumerate(staged_commits(repo, count, "*.java", "*.kt")):
        if number == 0:  # going back in history calls for other scores
            measure(repo, *CRASHGUARD, "check", **env)
        try:
            runs.append(measure(repo, hook, **env))
        except subprocess.CalledProcessError:  # the history was not ready, which `cold_runs` times
            measure(repo, *CRASHGUARD, "check", **env)
    return runs


def cold_runs(repo):
    """The hook, and `check`, which waits, on the last commit that changes code, in each state of the index."""
    hook, folder = repo / ".git" / "hooks" / "pre-commit", repo / ".git" / "crashguard"

    def outdate():
        measure(repo, sys.executable, "-P", "-c", INDEX.replace('"HEAD"', repr(old)))

    def protect():
        folder.write_text("")  # a file in the folder's place, since permissions do not bind root

    def timed(spoil, *command, **env):
        forget(repo)
        spoil()
        with tempfile.TemporaryDirectory() as cache:
            seconds, _ = measure(repo, *command, quiet=False, XDG_CACHE_HOME=cache, **env)
            measure(repo, *CRASHGUARD, "check", XDG_CACHE_HOME=cache, **env)  # ends with the background process
            time.sleep(3)
        if folder.is_file():
            folder.unlink()
        return seconds

    old = git(repo, "rev-list", "--topo-order", "--max-count=1000", "HEAD").split()[-1]
    for _, env in staged_commits(repo, 1, "*.java", "*.kt"):
        for state, spoil in (("missing", lambda: None), ("1,000 commits old", outdate), ("read-only", protect)):
            yield state, timed(spoil, hook, **env), timed(spoil, *CRASHGUARD, "check", **env)


def pmd_alone(repo, blobs):
    program = Path(find_pmd())
    prefix = program.resolve().parent.parent
    with tempfile.TemporaryDirectory() as folder:
        for blob in blobs:
            Path(folder, f"{blob}.java").write_bytes(
                subprocess.check_output(["git", "cat-file", "blob", blob], cwd=repo)
            )
        command = ("sh", "-c", '"$0" "$@"', program, "check", "-R", RULES, "-d", folder, "-f", "json")
        env = {"CONDA_PREFIX": str(prefix), "PATH": f"{prefix / 'bin'}{os.pathsep}{os.environ['PATH']}"}
        return measure(folder, *command, "--no-cache", "--no-progress", statuses=(0, 4, 5), **env)[0]


def java_blobs(repo, commit):
    rows = git(
        repo, "diff-tree", "-r", "-M", "--no-commit-id", "--diff-filter=d", commit, "--", "*.java", ":!*[tT]est*"
    )
    return [blob for row in rows.splitlines() for blob in row.split()[2:4] if blob.strip("0")]


def pydriller_seconds(repo, commits, read):
    """For the whole history, from an even sample. Commits with a blob that the clone lacks are left out."""
    opened, times = pydriller.Git(str(repo)), []
    for commit in commits[:: max(1, len(commits) // 1000)]:
        start = time.perf_counter()
        try:
            [read(file) for file in opened.get_commit(commit).modified_files]
        except Exception:  # PyDriller raises whatever GitPython does
            continue
        times.append(time.perf_counter() - start)
    return statistics.mean(times) * len(commits)


def row(what, ours, peer, theirs, target):
    print(f"| {what} | {ours:.3g} s | {peer} | {theirs:.3g} s | {theirs / ours:.1f} | {target} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("app", type=Path, help="a clone of a Java app; it is only read")
    parser.add_argument("large_app", type=Path, nargs="?")
    options = parser.parse_args()
    if "site-packages" not in crashguard.__file__ or not find_pmd():
        parser.error("install crashguard from a wheel, so that it has its bytecode, and put PMD on the PATH")
    with tempfile.TemporaryDirectory() as folder:
        repo = clone(options.app.resolve(), Path(folder, "app"))
        commits = git(repo, "rev-list", "--no-merges", "HEAD").split()
        print(
            "| What | crashguard | Peer | Peer's time | Times faster | Target |\n| --- | --- | --- | --- | --- | --- |"
        )
        lines = pydriller_seconds(repo, commits, lambda file: (file.added_lines, file.deleted_lines))
        row("Index", measure(repo, sys.executable, "-P", "-c", INDEX)[0], "PyDriller, line counts", lines, 20)
        forget(repo)
        row("First `init`", measure(repo, *CRASHGUARD, "init")[0], "PyDriller, line counts", lines, 5)

        runs = hook_runs(repo)
        hook = statistics.median(seconds for seconds, _ in runs)
        ours, theirs, single = [], [], []
        for commit, env in staged_commits(repo, PMD_COMMITS, "*.java"):
            for cache in (repo / ".git" / "crashguard").glob("pmd-*"):
                cache.unlink()
            if blobs := java_blobs(repo, commit):
                measure(repo, *CRASHGUARD, "check", **env)  # going back in history calls for other scores
                ours.append(measure(repo, *CRASHGUARD, "check", "--pmd", **env)[0])
                theirs.append(pmd_alone(repo, blobs))
                single.append(pmd_alone(repo, blobs[-1:]))
        row("Hook", hook, "`pmd check`, one file", statistics.median(single), 20)
        row("`check --pmd`", statistics.median(ours), "`pmd check`, the same files", statistics.median(theirs), 1)
        for state, at_once, waiting in cold_runs(repo):
            row(f"Hook, index {state}", at_once, "`check`, which waits", waiting, 10)

        forget(repo)
        history, history_peak = measure(repo, *CRASHGUARD, "history", "--format", "jsonl", quiet=False)
        methods = pydriller_seconds(repo, commits, lambda file: file.changed_methods)
        row("`history`", history, "PyDriller, `changed_methods`", methods, 5)
        slowest = sorted(seconds for seconds, _ in runs)[len(runs) * 9 // 10]
        print(f"\nNine hooks in ten end within {slowest:.2f} s; the largest peaks at {max(p for _, p in runs):.0f} MB.")
        print(f"The largest process of `history` peaks at {history_peak:.0f} MB.")

        if options.large_app:
            large = clone(options.large_app.resolve(), Path(folder, "large"))
            seconds, peak = measure(large, *CRASHGUARD, "init")
            runs = hook_runs(large)
            median = statistics.median(seconds for seconds, _ in runs)
            print(
                f"On the large app, `init` takes {seconds:.0f} s and {peak:.0f} MB. The hook takes {median:.3f} s, "
                f"{median / hook:.2f} times as long, and at most {max(peak for _, peak in runs):.0f} MB."
            )


if __name__ == "__main__":
    main()
