"""Time every command on a small input, a usual one and one ten times as large. docs/speed.md has the figures.

python benchmarks/commands.py APP APK [--only GROUP ...]
"""

import argparse
import random
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from contextlib import closing
from pathlib import Path

from apk_speed import APPQ, enlarged
from pull_request import copy_files, run_job
from run import CRASHGUARD, clone, forget, git, hook_runs, measure

sys.path.append(str(Path(__file__).parent.parent / "tests"))
import usage_logs
from adb_device import AdbDevice, AdbServer
from apks import PACKAGE, build
from phone_apps import App, page
from replayed_phone import ReplayedPhone
from test_grading import explored

from crashguard.appq.built.exploration import save


def history(options, folder):
    """The app as it stood after a hundredth of its commits, after a tenth, and at its end."""
    repo = clone(options.app, folder / "app")
    mainline = git(repo, "rev-list", "--first-parent", "--reverse", "HEAD").split()
    total = count_commits(repo, "HEAD")
    for wanted in (total // 100, total // 10, total):
        head = next(c for c in (*mainline[::10], mainline[-1]) if count_commits(repo, c) >= wanted)
        git(repo, "update-ref", "--no-deref", "HEAD", head)
        size = f"{count_commits(repo, head):,} commits"
        for command in ("history --no-pmd --format jsonl", "label", "train --no-pmd", "evaluate --no-pmd", "init"):
            forget(repo)
            yield f"crashguard {command.partition(' --format')[0]}", size, attempt(repo, *CRASHGUARD, *command.split())
        runs = hook_runs(repo, 10)
        yield "pre-commit", size, sorted(runs)[len(runs) // 2]
        for command in ("doctor", "uninstall"):
            yield f"crashguard {command}", size, measure(repo, *CRASHGUARD, *command.split())


def change(options, folder):
    """New files, which are copies of the app's own."""
    repo = clone(options.app, folder / "app")
    base = git(repo, "rev-parse", "HEAD")
    measure(repo, *CRASHGUARD, "init")
    for count in (1, 10, 100):
        head = copy_files(repo, count)
        yield "crashguard check --no-pmd", f"{count} new files", measure(repo, *CRASHGUARD, "check", "--no-pmd")
        yield "crashguard pr --no-pmd", f"{count} new files", run_job(repo, base, head)[:2]
    for command in ("explain", "demo"):
        yield f"crashguard {command}", "no input", measure(repo, *CRASHGUARD, command, quiet=False)


def source(options, folder):
    """The first hundredth of the app's source files, the first tenth, and all."""
    repo = clone(options.app, folder / "app")
    files = [name for name in git(repo, "ls-tree", "-r", "--name-only", "HEAD").split("\n") if "/src/main/" in name]
    code = [name for name in files if name.endswith((".java", ".kt"))]
    git(repo, "checkout", "--quiet", "HEAD", "--", "*AndroidManifest.xml")
    for count in (max(10, len(code) // 100), len(code) // 10, len(code)):
        git(repo, "checkout", "--quiet", "HEAD", "--", *code[:count])
        yield "appq forecast", f"{count:,} files", measure(repo, *APPQ, "forecast")


def package(options, folder):
    for apk in (build(folder / "small.apk"), options.apk, enlarged(options.apk, folder)):
        size = f"{Path(apk).stat().st_size / 1e6:.2f} MB"
        yield "appq inspect", size, measure(folder, *APPQ, "inspect", apk)
        yield "appq grade --no-device", size, measure(folder, *APPQ, "grade", apk, "--no-device")


def device(options, folder):
    """On the tests' replayed phone, whose app is a chain of screens."""
    apk, server = build(folder / "app.apk"), AdbServer(shutil.which("adb"), folder)
    try:
        for count in (1, 4, 40):
            screens = {f"s{n}": page(PACKAGE, "", f"next{n}", padding=n) for n in range(count)}
            app = App(PACKAGE, "s0", screens, {(f"s{n}", 2): f"s{n + 1}" for n in range(count - 1)}, {})
            with closing(AdbDevice(ReplayedPhone(app), server)):
                for command in ("explore", "grade"):
                    cost = measure(folder, *APPQ, command, apk, ANDROID_ADB_SERVER_PORT=str(server.port))
                    yield f"appq {command}", f"{count} screens", cost
            server.run("disconnect")
    finally:
        server.run("kill-server")


def grading(options, folder):
    (folder / "saved").mkdir()
    for count in (12, 100, 1000):
        for n in range(count):
            save(explored(f"org.app{n}", n % 3, random.Random(n)), str(folder / "saved" / f"{n}.json"))
        rows = (f"org.app{n},{2 + n % 3 + n % 7 / 10},{10 ** (1 + n % 3)}" for n in range(count))
        (folder / "store.csv").write_text("\n".join(("package,rating,ratings", *rows)))
        cost = measure(folder, *APPQ, "train", "saved", "--store", "store.csv", "-o", "model.json")
        yield "appq train", f"{count:,} apps", cost


def usage(options, folder):
    for users in (400, 20_000, 200_000):
        log = usage_logs.store_log(users, apps=100, days=800, seed=7)
        log.to_csv(folder / "log.csv", index=False)
        for command in (("retention",), ("lifecycle",), ("recommend", "--user", "u1")):
            yield f"appq {command[0]}", f"{len(log):,} events", attempt(folder, *APPQ, *command, "log.csv")


GROUPS = {group.__name__: group for group in (history, change, source, package, device, grading, usage)}


def count_commits(repo, head):
    return int(git(repo, "rev-list", "--no-merges", "--count", head))


def attempt(*command):
    """None where the command refuses so small an input."""
    try:
        return measure(*command)
    except subprocess.CalledProcessError as error:
        if error.returncode != 2:
            raise
        return None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("app", type=lambda path: Path(path).resolve(), help="a clone of an app; it is only read")
    parser.add_argument("apk", type=lambda path: Path(path).resolve(), help="one of about 10 MB")
    parser.add_argument("--only", nargs="+", choices=GROUPS, default=GROUPS, metavar="GROUP", help=", ".join(GROUPS))
    options = parser.parse_args()
    print("| Command | Input | Small | Usual | Ten times | Growth of time, memory |\n|" + " --- |" * 6)
    for name in options.only:
        results = defaultdict(dict)
        with tempfile.TemporaryDirectory() as folder:
            for command, size, cost in GROUPS[name](options, Path(folder)):
                results[command][size] = cost
        for command, costs in results.items():
            cells = ["{:.2f} s, {:.0f} MB".format(*cost) if cost else "too small" for cost in costs.values()]
            last_two = list(costs.values())[1:]
            growth = [f"{b / a:.1f}" for a, b in zip(*last_two, strict=True)] if last_two and all(last_two) else []
            cells += [""] * (3 - len(cells))
            *smaller, largest = costs
            sizes = " / ".join([*(size.split()[0] for size in smaller), largest])
            print(f"| `{command}` | {sizes} | {' | '.join(cells)} | {', '.join(growth)} |", flush=True)


if __name__ == "__main__":
    main()
