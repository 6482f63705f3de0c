"""Time `appq forecast` beside `pmd check`, and on ever larger apps. docs/forecast.md has the figures.

python benchmarks/forecast_speed.py APP [OTHER_APP ...]
"""

import argparse
import json
import os
import resource
import statistics
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import numpy as np
from run import measure

from crashguard.appq.sources import commit_files
from crashguard.assessment.assessor import find_pmd
from crashguard.features.pmd_process import RULES
from crashguard.git.objects import BlobReader
from crashguard.git.repository import repository_at

ROUNDS = 3
STEEPEST = 1.15  # 1 is linear, and 2 quadratic
TO_FILE = ("sh", "-c", 'exec "$@" > "$0"')


def export(clone, folder):
    """Only the files that a forecast reads, so that PMD is not charged for the tests."""
    repo = repository_at(str(clone))
    with closing(BlobReader(repo)) as reader:
        files = commit_files(repo, "HEAD", reader)
        for path in files.of_kind("java", "kotlin", "manifest", "resource"):
            if isinstance(content := files.read(path), bytes):
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                (folder / path).write_bytes(content)
    return folder


def timed(tree, *command, **options):
    """Seconds on the clock, seconds of CPU, and peak megabytes."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    seconds, megabytes = measure(tree, *TO_FILE, tree.parent / "output", *command, **options)
    return seconds, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, megabytes


def forecast(tree):
    return timed(tree, sys.executable, "-P", "-m", "crashguard.appq", "forecast", "--format", "json")


def pmd(tree, rules):
    program = Path(find_pmd())
    prefix = program.resolve().parent.parent
    env = {"CONDA_PREFIX": str(prefix), "PATH": f"{prefix / 'bin'}{os.pathsep}{os.environ['PATH']}"}
    return timed(tree, program, "check", "-R", rules, "-d", ".", "--no-cache", "--no-progress", statuses=(0, 4), **env)


def beats_pmd(tree):
    runs = {
        "`appq forecast`": lambda: forecast(tree),
        "`pmd check`, its quickstart rules": lambda: pmd(tree, "rulesets/java/quickstart.xml"),
        "`pmd check`, crashguard's rules": lambda: pmd(tree, RULES),
    }
    rounds = [[run() for run in runs.values()] for _ in range(ROUNDS)]
    medians = [[*map(statistics.median, zip(*results, strict=True))] for results in zip(*rounds, strict=True)]
    print(f"| On {tree.name} | Clock | Times as long | CPU | Memory |\n| --- | --- | --- | --- | --- |")
    for title, (seconds, cpu, megabytes) in zip(runs, medians, strict=True):
        print(f"| {title} | {seconds:.1f} s | {seconds / medians[0][0]:.1f} | {cpu:.1f} s | {megabytes:.0f} MB |")
    return medians[0] == min(medians)


def grows_linearly(trees):
    rows = []
    for tree in trees:
        _, cpu, megabytes = forecast(tree)
        result = json.loads((tree.parent / "output").read_text())
        rows.append((result["metrics"]["size"], cpu, megabytes, len(result["skipped"]), tree.name))
    print("\n| App | Lines | Skipped files | CPU | CPU per 10,000 lines | Memory |\n|" + " --- |" * 6)
    for lines, cpu, megabytes, skipped, name in sorted(rows):
        print(f"| {name} | {lines:,} | {skipped} | {cpu:.1f} s | {cpu / lines * 1e4:.2f} s | {megabytes:.0f} MB |")
    # The smallest app is taken off the others, or the cost of starting would hide a steep curve.
    smallest, *others = np.array(sorted(row[:3] for row in rows))
    lines, *costs = np.log(others - smallest).T
    powers = [np.polyfit(lines, cost, 1)[0] for cost in costs]
    print(f"\nBeyond the smallest app, time grows with lines to the power {powers[0]:.2f}, and memory {powers[1]:.2f}.")
    return max(powers) <= STEEPEST


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("apps", type=Path, nargs="+", help="clones; PMD checks the first, and growth needs four")
    options = parser.parse_args()
    if not find_pmd():
        parser.error("put PMD on the PATH")
    with tempfile.TemporaryDirectory() as folder:
        trees = [export(app.resolve(), Path(folder, app.name)) for app in options.apps]
        met = [beats_pmd(trees[0]), len(trees) < 4 or grows_linearly(trees)]
    raise SystemExit(0 if all(met) else "A target was missed.")


if __name__ == "__main__":
    main()
