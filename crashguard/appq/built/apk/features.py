"""The paper's app-level features."""

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from crashguard.appq.ads import ad_libraries
from crashguard.appq.built.apk.archive import MANIFEST, open_apk, read_member
from crashguard.appq.built.apk.binary_xml import is_vector_image, parse_xml
from crashguard.appq.built.apk.dex import packages_in
from crashguard.appq.built.apk.manifest import BY_RESOURCE, Manifest, read_manifest
from crashguard.appq.built.apk.resources import resolve
from crashguard.errors import UserError

IMAGES = (".jpg", ".jpeg", ".png", ".bmp", ".gif", ".webp", ".svg")
MEDIA = (".mp4", ".avi", ".wmv", ".flv", ".mp3")
_DEX = re.compile(r"classes\d*\.dex")
_PACKAGE = re.compile(r"[A-Za-z]\w*(?:\.\w+)*", re.ASCII)


class AppFeatures(NamedTuple):
    package: str
    version: str
    permissions: list[str]
    activities: list[str]
    images: int
    media: int
    ad_libraries: list[str]
    size: int  # in bytes

    @property
    def system_permissions(self) -> list[str]:
        return [name for name in self.permissions if name.startswith(("android.permission.", "com.android."))]


def base_manifest(files: Sequence[str]) -> Manifest:
    """With what its splits add to it."""
    manifests = []
    for path in files:
        with open_apk(path) as archive:
            root = parse_xml(archive, MANIFEST)
            resolve(archive, root.findall("application//*"), BY_RESOURCE)
            manifests.append(read_manifest(root))
        if not _PACKAGE.fullmatch(manifests[-1].package):
            raise UserError(f"{path} has no valid package name in its manifest; build it again")
    bases = [manifest for manifest in manifests if not manifest.split]
    if len(bases) != 1 or len({manifest.package for manifest in manifests}) > 1:
        cause = "these are several apps" if bases else "there is no base APK among these splits"
        raise UserError(f"{cause}; name one app's APK, with its splits if it has any")
    return bases[0]._replace(
        permissions=sorted({name for manifest in manifests for name in manifest.permissions}),
        activities=sorted({name for manifest in manifests for name in manifest.activities}),
        entries=[entry for manifest in manifests for entry in manifest.entries],
    )


def inspect(files: Sequence[str]) -> AppFeatures:
    manifest, images, media = base_manifest(files), 0, 0
    packages: set[str] = set()
    for path in files:
        with open_apk(path) as archive:
            for name in set(archive.namelist()):
                lower = name.lower()
                images += lower.endswith(IMAGES) or (lower.endswith(".xml") and is_vector_image(archive, name))
                media += lower.endswith(MEDIA)
                if _DEX.fullmatch(name):
                    packages |= packages_in(read_member(archive, name))
    declared = (manifest.package, manifest.version, manifest.permissions, manifest.activities)
    return AppFeatures(*declared, images, media, ad_libraries(packages), sum(map(os.path.getsize, files)))
