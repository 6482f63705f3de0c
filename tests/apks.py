"""Real APKs, built by Android's own aapt2."""

import io
import os
import re
import shutil
import struct
import subprocess
import tempfile
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from conftest import require
from PIL import Image

PACKAGE = "com.example.notes"
FRAMEWORK = "/usr/share/android-framework-res/framework-res.apk"
NS = 'xmlns:android="http://schemas.android.com/apk/res/android"'
LAUNCHER = """<activity android:name=".Main"><intent-filter><action android:name="android.intent.action.MAIN"/>
<category android:name="android.intent.category.LAUNCHER"/></intent-filter></activity>"""


def picture(kind):
    Image.new("RGB", (2, 2)).save(file := io.BytesIO(), kind)
    return file.getvalue()


RESOURCES = {
    "layout/main.xml": f'<LinearLayout {NS}><include layout="@layout/bar"/>'
    "<FrameLayout><Button/></FrameLayout></LinearLayout>",
    "layout-land/main.xml": f"<FrameLayout {NS}/>",
    "layout/bar.xml": f'<merge {NS}><TextView android:onClick="go"/><ImageView/></merge>',
    "layout/abc_action_bar.xml": f"<FrameLayout {NS}/>",
    "drawable/logo.xml": f'<vector {NS} android:width="2dp"><path android:pathData="M0,0"/></vector>',
    "drawable/border.xml": f'<shape {NS} android:name="vector"/>',
    "drawable/photo.webp": picture("WEBP"),
    "drawable-hdpi/icon.png": picture("PNG"),
    "raw/bell.mp3": "sound",
    "values/strings.xml": '<resources><string name="title">Notes</string></resources>',
}


def multiplying(count, last="<merge/>"):
    """Layouts that each include the next four times."""
    includes = {n: f'<include layout="@layout/l{n + 1}"/>' * 4 for n in range(count - 1)}
    return {f"layout/l{n}.xml": f"<merge>{includes[n]}</merge>" if n in includes else last for n in range(count)}


def manifest(package=PACKAGE, version="1.0", permissions=("CAMERA",), inside=LAUNCHER, split="", root="", app=""):
    asked = "".join(f'<uses-permission android:name="android.permission.{name}"/>' for name in permissions)
    return f"""<manifest {NS} package="{package}" android:versionName="{version}" {split and f'split="{split}"'} {root}>
<uses-sdk android:minSdkVersion="24"/>{asked}<application {app}>{inside}</application></manifest>"""


def dex(*classes):
    """The header and the tables that name the classes."""
    count, names = len(classes), sorted(f"L{name.replace('.', '/')};".encode() for name in classes)
    strings, types, definitions, text = (0x70 + count * width for width in (0, 4, 8, 40))
    starts = [text + sum(len(name) + 2 for name in names[:number]) for number in range(count)]
    header = b"dex\n035\0".ljust(0x38, b"\0") + struct.pack(
        "<4I24x2I8x", count, strings, count, types, count, definitions
    )
    tables = struct.pack(f"<{2 * count}I", *starts, *range(count)) + b"".join(
        struct.pack("<I28x", n) for n in range(count)
    )
    whole = header + tables + b"".join(bytes([len(name)]) + name + b"\0" for name in names)
    return whole[:0x20] + struct.pack("<I", len(whole)) + whole[0x24:]


def classes_of(package=PACKAGE, inside=LAUNCHER, **_):
    names = re.findall(r'<(?:activity|service|receiver|provider)\s[^>]*?android:name="(.*?)"', inside)
    return [name if "." in name[1:] and name[0] != "." else f"{package}.{name.lstrip('.')}" for name in names]


def build(path, resources=RESOURCES, files=None, shrink=False, **about):
    aapt2 = require("aapt2, with Android's framework", os.path.exists(FRAMEWORK) and shutil.which("aapt2"))
    with tempfile.TemporaryDirectory() as folder:
        for name, content in {
            "../AndroidManifest.xml": manifest(**about),
            "values/none.xml": "<resources/>",
            **resources,
        }.items():
            (file := Path(os.path.normpath(Path(folder, "res", name)))).parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content if isinstance(content, bytes) else content.encode())
        steps = ["compile --dir res -o res.zip", f"link -I {FRAMEWORK} --manifest AndroidManifest.xml -o a.apk res.zip"]
        for step in (
            steps + ["optimize --enable-resource-path-shortening --enable-sparse-encoding -o b.apk a.apk"] * shrink
        ):
            subprocess.run([aapt2, *step.split()], cwd=folder, check=True)
        shutil.copy(Path(folder, "b.apk" if shrink else "a.apk"), path)
    with ZipFile(path, "a", ZIP_DEFLATED) as archive:
        for name, content in ({"classes.dex": dex(*classes_of(**about))} | (files or {})).items():
            archive.writestr(name, content)
    return path
