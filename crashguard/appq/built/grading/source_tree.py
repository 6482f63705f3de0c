"""What an app's source says its APK will hold. The shipped model learns from sources, and grades APKs."""

import re
from collections.abc import Iterator
from xml.etree import ElementTree

from crashguard.appq.ads import ad_libraries
from crashguard.appq.built.apk.features import IMAGES, MEDIA, AppFeatures
from crashguard.appq.built.apk.layout_graph import Layout, static_graph
from crashguard.appq.built.apk.manifest import read_manifest
from crashguard.appq.built.views.graph import ViewGraph
from crashguard.appq.sources import Files
from crashguard.source.file import Source

_RESOURCE = re.compile(r"(?:^|/)res[^/]*/(?:[^/]+/)*(layout|drawable|mipmap)(?:-([^/]+))?/([^/]+)\.xml$")
_PACKED = re.compile(r"(?:^|/)(?:res[^/]*|assets)/")


def _roots(files: Files, paths: list[str]) -> Iterator[tuple[str, ElementTree.Element]]:
    for path in paths:
        try:
            content = files.read(path)
            yield from [(path, ElementTree.fromstring(content.strip()))] if isinstance(content, bytes) else ()
        except ElementTree.ParseError, ValueError, LookupError:
            continue  # the build would have failed on it, so it was no part of the release


def read_source(files: Files, package: str) -> tuple[AppFeatures, ViewGraph]:
    manifests = [read_manifest(root) for _, root in _roots(files, list(files.of_kind("manifest")))]
    resources = {path: found for path in files.of_kind("resource") if (found := _RESOURCE.search(path))}
    roots = list(_roots(files, list(resources)))
    layouts = [Layout(resources[p][3], resources[p][2] or "", root) for p, root in roots if resources[p][1] == "layout"]
    packed = [path.lower() for path in files.paths if _PACKED.search(path)]
    sources = (files.source(path, kind) for path, kind in files.of_kind("java", "kotlin").items())
    imported = {each.name for source in sources if isinstance(source, Source) for each in source.syntax.imports}
    features = AppFeatures(
        *(package, ""),
        sorted({name for manifest in manifests for name in manifest.permissions}),
        sorted({name for manifest in manifests for name in manifest.activities}),
        sum(path.endswith(IMAGES) for path in packed) + sum(root.tag == "vector" for _, root in roots),
        sum(path.endswith(MEDIA) for path in packed),
        *(ad_libraries(imported), 0),
    )
    return features, static_graph(layouts)
