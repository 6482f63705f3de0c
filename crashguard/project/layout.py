"""What a path says by itself. Whether a file ships also depends on the build: ask `Project.kind`."""

import re
from functools import lru_cache
from typing import Literal

Kind = Literal["java", "kotlin", "manifest", "resource", "gradle", "keep rules"]

CODE_SUFFIXES = (".java", ".kt")
KEEP_SUFFIXES = (".pro", "proguard.cfg", "proguard.txt", "proguard-project.txt", "proguard-rules.txt")
SUFFIXES = (*CODE_SUFFIXES, ".xml", ".gradle", ".gradle.kts", ".versions.toml", "gradle.properties", *KEEP_SUFFIXES)
MANIFEST = "AndroidManifest.xml"
IN_SOURCE_SET = r"src/(?P<set>[^/]+)/(?=(?:java|kotlin|res[^/]*|assets)/|AndroidManifest\.xml)"

_LAYOUT = re.compile(rf"(?P<module>(?:[^/]+/)*?)(?:{IN_SOURCE_SET}|src/|(?=res/))")
# Android's plugin refuses a flavour or build type that starts like its own test sets. The rest are Kotlin's.
_ALWAYS_TESTS = re.compile(
    r"test|androidTest|screenshotTest|(?:common|jvm|android(?:Unit|Host|Device|Instrumented))Test"
)
_RESOURCE = re.compile(r"(?:^|/)res[^/]*/(?:[^/]+/)*[a-z]+(?:-[^/]+)?/[^/]+\.xml$")
_TEST_NAME = r"(?:^|[/_-])(?:tests?|testing|test[A-Z]\w*|\w*[a-z]Tests?(?:[A-Z]\w*)?|benchmarks?)(?:[/_-]|$)"
_FOREIGN = r"(?i)(?:^|/)(?:build|gen|generated|vendor|vendored|external|third[-_]?party|3rdparty)/"


@lru_cache(maxsize=1 << 16)
def possible_kind(path: str) -> Kind | None:
    """What the file is if it ships. None if no build would ship it, or crashguard does not read its like."""
    if not path.endswith(SUFFIXES) or path.endswith(KEEP_SUFFIXES) or never_ships(path):
        return None
    if path.endswith(".properties"):
        return "gradle" if f"/{path}".endswith("/gradle.properties") else None
    if path.endswith(".xml"):
        if "/resources/" in path or re.search(r"src/[^/]+/assets/", path):
            return None
        return "manifest" if f"/{path}".endswith(f"/{MANIFEST}") else "resource" if _RESOURCE.search(path) else None
    if not path.endswith(CODE_SUFFIXES) or "/buildSrc/" in f"/{path}":
        return "gradle"
    return "java" if path.endswith(".java") else "kotlin"


def never_ships(path: str) -> bool:
    return "/node_modules/" in f"/{path}" or bool(_ALWAYS_TESTS.match(source_set_of(path)))


def is_named_for_tests(name: str) -> bool:
    return name != "main" and bool(re.search(_TEST_NAME, name))


def guess_from_names(path: str) -> str:
    """Why a file that no module claims seems to be no part of an app, or "". A package's name says nothing."""
    layout = _LAYOUT.match(path)
    above = layout[0] if layout else path.rpartition("/")[0] + "/"
    if re.search(_FOREIGN, above):
        return "vendored or generated"
    is_test = re.search(r"[a-z]Tests?\.(?:java|kt)$", path) or path[len(above) :].startswith(("test/", "androidTest/"))
    return "tests" if is_named_for_tests(above) or (is_test and not (layout and layout["set"])) else ""


@lru_cache(maxsize=1 << 16)
def module_of(path: str) -> str:
    """The folder of the Gradle module: what stands before `src/`, or else the file's own folder."""
    layout = _LAYOUT.match(path)
    if layout:
        return layout["module"].rstrip("/")
    return path.partition("/")[0] if path.endswith(CODE_SUFFIXES) and "/" in path else path.rpartition("/")[0]


def source_set_of(path: str) -> str:
    layout = _LAYOUT.match(path)
    return (layout and layout["set"]) or "main"
