"""Run `doctor` on many apps, and count those whose app and both SDK levels it finds. docs/metrics.md has the figure.

python benchmarks/projects.py CLONE[@COMMIT] ...
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path


def app_rows(clone, commit, folder):
    """From a copy that shares the clone's objects, so that nothing is written to the clone."""
    subprocess.run(["git", "clone", "--quiet", "--bare", "--shared", clone, folder], check=True, timeout=300)
    if commit:
        subprocess.run(["git", "update-ref", "--no-deref", "HEAD", commit], cwd=folder, check=True, timeout=60)
    command, env = [sys.executable, "-m", "crashguard", "doctor"], os.environ | {"CRASHGUARD_PMD": "none"}
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, timeout=300)
    return re.findall(r"(?m)^(\w+) +(app|rules) +(.*)", done.stdout) or [("broken", "app", done.stderr.strip())]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", nargs="+")
    clones, complete = parser.parse_args().clones, 0
    for argument in clones:
        clone, _, commit = argument.partition("@")
        with tempfile.TemporaryDirectory() as folder:
            rows = app_rows(Path(clone).resolve(), commit, folder)
        complete += all(state == "ok" for state, part, _ in rows if part == "app")
        print(clone, *(f"    {text}" for state, part, text in rows if (state, part) != ("ok", "rules")), sep="\n")
    print(f"Apps and both levels found in {complete} of {len(clones)}")


if __name__ == "__main__":
    main()
