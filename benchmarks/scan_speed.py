"""Time `crashguard scan` beside PMD in one run, and measure its memory and growth. It needs Linux.

python benchmarks/scan_speed.py JAVA_APP [LARGE_APP]
"""

import argparse
import statistics
import subprocess
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path

from run import CRASHGUARD, clone, forget, git, measure, pmd_alone, row

from crashguard.assessment.assessor import find_pmd
from crashguard.assessment.scan.parts import Scanner
from crashguard.assessment.scan.run import list_files
from crashguard.git.repository import repository_at
from crashguard.project.layout import CODE_SUFFIXES
from crashguard.settings import Settings

SCAN = (*CRASHGUARD, "scan", "--format", "json")


def code_of(folder):
    """The blob of each of the app's Java and Kotlin files: without tests, which PMD is not given either."""
    repo = repository_at(str(folder))
    listing = list_files(repo, "HEAD")
    with closing(Scanner(repo, Settings(), listing, None)) as scanner:
        return {path: listing.blobs[path] for path in scanner.own_paths() if path.endswith(CODE_SUFFIXES)}


def beside_pmd(repo, rounds):
    subprocess.run(["git", "checkout", "--quiet", "HEAD", "--", "."], cwd=repo, check=False)  # a mirror may lack images
    java = {path: blob for path, blob in code_of(repo).items() if path.endswith(".java")}
    times = []
    for number in range(rounds):
        forget(repo)
        cold, repeated = (measure(repo, *SCAN, quiet=False)[0] for _ in range(2))
        path = repo / list(java)[len(java) * (2 * number + 1) // (2 * rounds)]
        path.write_bytes(path.read_bytes() + b"// An edit\n")
        times.append((cold, repeated, measure(repo, *SCAN, quiet=False)[0], pmd_alone(repo, java.values())))
    cold, repeated, edited, pmd = map(statistics.median, zip(*times, strict=True))
    print("| What | crashguard | Peer | Peer's time | Times faster | Target |\n" + "| --- " * 6 + "|")
    for what, seconds, target in (("cold", cold, 3), ("repeated", repeated, 15), ("after an edit", edited, "none")):
        row(f"`scan`, {what}", seconds, f"`pmd check`, {len(java)} files", pmd, target)


def family_megabytes(pid):
    """Resident now, in a process and all below it. Pages that they share count for each."""
    with suppress(OSError, StopIteration):
        lines = Path(f"/proc/{pid}/status").read_text().splitlines()
        own = int(next(line for line in lines if line.startswith("VmRSS")).split()[1]) / 1024
        children = [
            child for task in Path(f"/proc/{pid}/task").glob("*/children") for child in task.read_text().split()
        ]
        return own + sum(map(family_megabytes, children))
    return 0


def cold_scan(repo, commit):
    forget(repo)
    start, peak = time.perf_counter(), 0
    with subprocess.Popen([*SCAN, "--at", commit], cwd=repo, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, family_megabytes(process.pid))
            time.sleep(0.05)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, SCAN)
    return time.perf_counter() - start, peak


def growth(repo):
    """The same app with the first quarter and the first half of its code files, and whole."""
    code = code_of(repo)
    print("\n| Files | Code | Cold `scan` | For each MB | Peak of all processes |\n" + "| --- " * 5 + "|")
    for count in (len(code) // 4, len(code) // 2, len(code)):
        git(repo, "read-tree", "HEAD")
        dropped = "".join(f"{path}\0" for path in list(code)[count:])
        subprocess.run(
            ["git", "update-index", "--force-remove", "-z", "--stdin"], cwd=repo, input=dropped, text=True, check=True
        )
        identity = ("-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com")
        commit = git(repo, *identity, "commit-tree", "-m", "Part", git(repo, "write-tree", "--missing-ok"))
        blobs = "\n".join(list(code.values())[:count])
        sizes = subprocess.check_output(
            ["git", "cat-file", "--batch-check=%(objectsize)"], cwd=repo, input=blobs, text=True
        )
        size = sum(int(word) for word in sizes.split() if word.isdecimal()) / 1e6
        seconds, peak = cold_scan(repo, commit)
        print(f"| {count:,} | {size:.1f} MB | {seconds:.1f} s | {seconds / size:.2f} s | {peak:.0f} MB |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("app", type=Path, help="a clone of a Java app; it is only read")
    parser.add_argument("large_app", type=Path, nargs="?")
    parser.add_argument("--rounds", type=int, default=3, help="beside PMD; the median is printed")
    options = parser.parse_args()
    if not find_pmd():
        parser.error("put PMD on the PATH")
    with tempfile.TemporaryDirectory() as folder:
        if options.rounds:
            beside_pmd(clone(options.app.resolve(), Path(folder, "app")), options.rounds)
        if options.large_app:
            growth(clone(options.large_app.resolve(), Path(folder, "large")))


if __name__ == "__main__":
    main()
