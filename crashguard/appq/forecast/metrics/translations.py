"""The languages that an app is translated into, from the paths of its files."""

import re
from collections.abc import Iterable
from locale import locale_alias

# Android's resources and Compose Multiplatform's; then moko-resources'. There any short name is a language.
_RESOURCE = re.compile(
    r"/(?:values-(?:m[cn]c\d+-)*(?:b\+)?(?!car\b|hdr\b)|(?:moko-resources|resources/MR)/)([a-z]{2,3})(?:[-+][^/]*)?"
    r"/[^/]+\.xml$"
)
_LOCALE = r"([a-z]{2,3})(?:[-_](?:r?[A-Z]{2}|[A-Z][a-z]{3}))*"
_TEXTS = r"\.(?:json|xml|ya?ml|properties)$"
_FOLDER = r"/(?:i18n|l10n|langs?|languages|locales?|translations?|libres/strings)/"
_CATALOGUES = [
    re.compile(pattern)
    for pattern in (
        rf"{_FOLDER}(?:[^/]+?[-_.])?{_LOCALE}{_TEXTS}",
        rf"{_FOLDER}{_LOCALE}/[^/]+{_TEXTS}",
        rf"/resources/(?:[^/]+/)*[^/]+?_{_LOCALE}\.properties$",
        rf"[/_]{_LOCALE}(?:/LC_MESSAGES/[^/]+)?\.(?:po|arb)$",
    )
]
_KNOWN = {name.partition("_")[0] for name in locale_alias.values()}
_RENAMED = {"in": "id", "iw": "he", "ji": "yi"}  # apps keep both folders, for old and new versions of Android


def languages(paths: Iterable[str]) -> set[str]:
    return {_RENAMED.get(name, name) for path in paths if (name := _language(f"/{path}"))}


def _language(path: str) -> str | None:
    if found := _RESOURCE.search(path):
        return found[1]
    named = (found[1] for pattern in _CATALOGUES if (found := pattern.search(path)))
    return next((name for name in named if name in _KNOWN), None)
