"""`flutter.minSdkVersion` and `flutter.targetSdkVersion`, which come from the Flutter SDK and not from the app."""

import re

from crashguard.project.build import Build
from crashguard.project.files import folders_above

# The release of Flutter from which each pair holds.
_LEVELS = {
    (2, 8): (16, 31),
    (3, 7): (16, 33),
    (3, 13): (19, 33),
    (3, 22): (21, 34),
    (3, 27): (21, 35),
    (3, 35): (24, 36),
}
_NAMES = ("minSdkVersion", "targetSdkVersion")


def flutter_level(build: Build, name: str) -> int | None:
    """That of the release which the app pins with FVM, or else of the latest."""
    if name not in _NAMES:
        return None
    pins = (
        folder + pin for folder in reversed(folders_above(build.root)) for pin in (".fvmrc", ".fvm/fvm_config.json")
    )
    pinned = re.search(r'"flutter\w*"\s*:\s*"(\d{1,3})\.(\d{1,3})', "".join(map(build.text, pins)))
    release = (int(pinned[1]), int(pinned[2])) if pinned else max(_LEVELS)
    return _LEVELS[max((since for since in _LEVELS if since <= release), default=min(_LEVELS))][_NAMES.index(name)]
