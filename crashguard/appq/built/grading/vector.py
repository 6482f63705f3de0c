"""An app as the classifiers see it: the view graph's vector, and then the app-level features."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from crashguard.appq.built.apk.features import AppFeatures
from crashguard.appq.built.views.graph import ViewGraph, view_vector

_PERMISSIONS = 128
# Libraries merge these into an APK's manifest, so a source tree does not show them.
_MERGED = frozenset(
    f"android.permission.{name}"
    for name in "INTERNET ACCESS_NETWORK_STATE WAKE_LOCK RECEIVE_BOOT_COMPLETED FOREGROUND_SERVICE POST_NOTIFICATIONS "
    "USE_BIOMETRIC USE_FINGERPRINT".split()
)


class Subject(NamedTuple):
    app: AppFeatures
    graph: ViewGraph
    crashed: bool = False


def _permissions(app: AppFeatures, graph: str) -> list[str]:
    own = (name for name in app.permissions if name.startswith("android.permission.") and name not in _MERGED)
    return list(own) if graph == "static" else app.system_permissions


def usual_permissions(subjects: Sequence[Subject], graph: str) -> list[str]:
    """The paper has a dimension for each of 128 permissions, and does not list them; these are the most asked for."""
    counts = Counter(name for subject in subjects for name in _permissions(subject.app, graph))
    return sorted(sorted(counts, key=lambda name: (-counts[name], name))[:_PERMISSIONS])


def vector_of(subject: Subject, graph: str, permissions: Sequence[str]) -> list[float]:
    """For the "static" graph, only what is the same in an app's source and in its APK."""
    app, asked = subject.app, _permissions(subject.app, graph)
    if graph == "static":
        counts = [len(subject.graph.views), app.media]
    else:
        counts = [len(app.activities), len(app.ad_libraries), app.media, app.images, subject.crashed]
    return [*view_vector(subject.graph), *(name in asked for name in permissions), len(asked), *counts]
