"""Which file of which package each source is."""

import re
from pathlib import Path

from crashguard.facts.generate import android, packages
from crashguard.facts.generate.api import Api
from crashguard.facts.generate.bytecode import entry_of
from crashguard.facts.generate.class_files import read_jar
from crashguard.facts.generate.levels import OLDEST, Level
from crashguard.facts.generate.signature_files import read_signatures, with_java_lang
from crashguard.facts.generate.stubs import read_stubs
from crashguard.facts.generate.typings import read_typings

TYPINGS = "@nativescript/types-android@9.1.1"
TYPINGS_BY_LEVEL = "@nativescript/types-android@9.0.0"  # the last with a file for each level, up to 35
ANDROID_14 = ("trixie", "android-platform-frameworks-base=1:14~beta1-3")
ANDROID_10 = ("bookworm", "android-platform-frameworks-base=1:10.0.0+r36-10")  # still has Bluetooth, Wi-Fi and java.*
ANDROID_STUBS = "chaquopy-stubs-android==36.20260406"
JDK = "openjdk=25.0.1"
_JDK_25_CLASSES = r"\w*P\w*/[\w.]+/(javax?|org)/.*\.sig"  # ct.sym names each release by a digit of base 36


def android_sources(cache: Path) -> android.Sources:
    (merged,) = packages.files_in(
        packages.npm(cache, TYPINGS), "package/lib/android/android-platform-21-37-merged.d.ts"
    )
    typings = read_typings(merged.decode())
    numbers = range(OLDEST, android.STUBS_LEVEL)
    paths = [f"package/lib/android/android-platform-{number}.d.ts" for number in numbers]
    texts = packages.files_in(packages.npm(cache, TYPINGS_BY_LEVEL), *paths)
    levels = [Level(number, read_typings(text.decode())) for number, text in zip(numbers, texts, strict=True)]
    exact: list[Api] = []
    for package, path in [(ANDROID_14, "core/api/current.txt"), (ANDROID_10, "api/current.txt")]:
        (text,) = packages.files_in(packages.debian(cache, *package, source=True), path)
        exact.append(with_java_lang(read_signatures(text.decode()), frozenset(typings)))
    jdk = map(entry_of, read_jar(packages.conda(cache, JDK) / "lib/jvm/lib/ct.sym", _JDK_25_CLASSES))
    exact.append({entry.head.name: entry for entry in jdk})
    return android.Sources(typings, exact, read_stubs(packages.pypi(cache, ANDROID_STUBS)), levels)


def broadcasts(cache: Path) -> list[str]:
    (manifest,) = packages.files_in(packages.debian(cache, *ANDROID_14, source=True), "core/res/AndroidManifest.xml")
    live = re.sub(r"<!--.*?-->", "", manifest.decode(), flags=re.DOTALL)
    return re.findall(r'<protected-broadcast\s+android:name\s*=\s*"([^"]+)"', live)
