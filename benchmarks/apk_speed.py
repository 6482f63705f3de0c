"""`appq inspect` beside aapt and androguard. docs/apk-checks.md has the method and the figures.

python benchmarks/apk_speed.py APK [APK ...]   # the first one is timed
"""

import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from statistics import median
from zipfile import ZIP_DEFLATED, ZipFile

from run import measure

from crashguard.appq.built.apk.checks import check
from crashguard.appq.built.apk.contents import Contents
from crashguard.appq.built.apk.layouts import layouts_of

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from apks import RESOURCES, build, multiplying

APPQ = (sys.executable, "-P", "-m", "crashguard.appq")
ANDROGUARD = (
    "import sys, loguru; loguru.logger.remove(); from androguard.misc import AnalyzeAPK; AnalyzeAPK(sys.argv[1])"
)


def by_aapt(apk):
    def dump(*what):
        return subprocess.run(["aapt", "dump", *what], capture_output=True, errors="replace").stdout

    listed = dump("permissions", apk)
    if not (package := re.search(r"package: (\S+)", listed)):
        return None
    elements = re.split(r"\n *E: ", dump("xmltree", apk, "AndroidManifest.xml"))
    names = (
        re.search(r'\(0x01010003\)="(.*?)"', element)[1] for element in elements if element.startswith("activity ")
    )
    activities = {name if "." in name[1:] and name[0] != "." else f"{package[1]}.{name.lstrip('.')}" for name in names}
    return [package[1], sorted(set(re.findall(r"uses-permission\S* name='(.*?)'", listed))), sorted(activities)]


def by_appq(apk):
    done = subprocess.run([*APPQ, "inspect", apk, "--format", "json"], capture_output=True)
    if done.returncode == 2:
        return None
    found = json.loads(done.stdout)
    for kind in ("certain_crashes", "doubtful"):
        if found[kind]:
            print(f"{Path(apk).name}: {len(found[kind])} {kind}, such as {found[kind][0]['subject']}")
    return [found[key] for key in ("package", "permissions", "activities")]


def planted(apks, folder):
    """In each app, a component of the manifest and a view of a layout are renamed in the code, as R8 might."""
    chance, verdicts = random.Random(0), Counter()
    for apk in apks:
        app = Contents([apk])
        views = {element.tag for layout in layouts_of([apk]) for element in layout.root.iter()}
        for kind, names in (("component", dict(app.components).keys()), ("view", views)):
            if not (names := sorted(names & app.classes)):
                continue
            descriptor = f"L{(name := chance.choice(names)).replace('.', '/')};".encode()
            with ZipFile(apk) as source, ZipFile(copy := os.path.join(folder, "planted.apk"), "w") as target:
                for member in app.base.names:
                    target.writestr(member, source.read(member).replace(descriptor, descriptor[:-2] + b"_;"))
            checks = check(Contents([copy]))
            found = (fault.doubt or "certain" for fault in (*checks.crashes, *checks.doubtful) if fault.subject == name)
            verdicts[kind, next(found, "missed")] += 1
    return verdicts


def cpu_seconds(*command):
    before = os.times()
    subprocess.run(command, check=True, capture_output=True)
    return sum(os.times()[2:4]) - sum(before[2:4])


def enlarged(apk, folder):
    """With 30 more copies of its code, and assets that bring it to 100 MB."""
    with ZipFile(large := shutil.copy(apk, Path(folder, "large.apk")), "a", ZIP_DEFLATED) as archive:
        code = max((archive.read(name) for name in archive.namelist() if name.endswith(".dex")), key=len)
        for number in range(100, 130):
            archive.writestr(f"classes{number}.dex", code, compresslevel=1)
        while os.path.getsize(large) < 100e6:
            archive.writestr(f"assets/{len(archive.namelist())}.png", os.urandom(10**5), compresslevel=0)
    return large


def main(apks):
    answers = {apk: (by_aapt(apk), by_appq(apk)) for apk in apks}
    different = [apk for apk, (theirs, ours) in answers.items() if theirs != ours]
    refused = sum(pair == (None, None) for pair in answers.values())
    print(f"Of {len(apks)} APKs, both refuse {refused}, and they differ on {len(different)}.", *different)
    ours = median(cpu_seconds(*APPQ, "inspect", apks[0]) for _ in range(5))
    theirs = cpu_seconds(sys.executable, "-c", ANDROGUARD, apks[0])
    print(f"`inspect` takes {ours:.2f} s of CPU and AnalyzeAPK {theirs:.1f} s: {theirs / ours:.1f} times as long.")
    with tempfile.TemporaryDirectory() as folder:
        for (kind, verdict), count in sorted(planted([apk for apk in apks if answers[apk][1]], folder).items()):
            print(f"A renamed {kind}: {count} {verdict}")
        plain, nested = (
            measure(".", *APPQ, "grade", build(Path(folder, "small.apk"), resources), "--no-device")[0]
            for resources in (RESOURCES, RESOURCES | multiplying(20))
        )
        print(
            f"With 20 layouts that each include the next four times, `grade` takes {nested:.2f} s, not {plain:.2f} s."
        )
        large = enlarged(apks[0], folder)
        for command in (("inspect", large), ("grade", large, "--no-device")):
            print("On 100 MB, `{}` takes {:.1f} s and {:.0f} MB.".format(command[0], *measure(".", *APPQ, *command)))


if __name__ == "__main__":
    main(sys.argv[1:])
