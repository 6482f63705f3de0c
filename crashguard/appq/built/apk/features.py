"""The paper's app-level features."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from crashguard.appq.ads import ad_libraries
from crashguard.appq.built.apk.binary_xml import is_vector_image
from crashguard.appq.built.apk.contents import Contents
from crashguard.appq.built.apk.manifest import Manifest

IMAGES = (".jpg", ".jpeg", ".png", ".bmp", ".gif", ".webp", ".svg")
MEDIA = (".mp4", ".avi", ".wmv", ".flv", ".mp3")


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
    return Contents(files).manifest


def inspect(files: Sequence[str]) -> AppFeatures:
    return features_of(Contents(files))


def features_of(app: Contents) -> AppFeatures:
    manifest, images, media = app.manifest, 0, 0
    for part in app.parts:
        with part.opened() as archive:
            for name in part.names:
                lower = name.lower()
                images += lower.endswith(IMAGES) or (lower.endswith(".xml") and is_vector_image(archive, name))
                media += lower.endswith(MEDIA)
    declared = (manifest.package, manifest.version, manifest.permissions, manifest.activities)
    return AppFeatures(*declared, images, media, ad_libraries(app.packages), sum(map(os.path.getsize, app.files)))
