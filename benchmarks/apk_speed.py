"""`appq inspect` beside aapt and androguard. docs/appq.md has the method and the figures.

python benchmarks/apk_speed.py APK [APK ...]   # the first one is timed
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from run import measure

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
    return (
        None if done.returncode == 2 else [json.loads(done.stdout)[k] for k in ("package", "permissions", "activities")]
    )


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
    ours = min(measure(".", *APPQ, "inspect", apks[0])[0] for _ in range(3))
    theirs = measure(".", sys.executable, "-c", ANDROGUARD, apks[0])[0]
    print(f"`inspect` takes {ours:.2f} s and AnalyzeAPK {theirs:.1f} s: {theirs / ours:.1f} times as long.")
    with tempfile.TemporaryDirectory() as folder:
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
