"""Opening an APK, which may be anything."""

import os
import struct
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from glob import escape, glob
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from androguard.core.axml import ResParserError
from loguru import logger

from crashguard.errors import UserError

MANIFEST = "AndroidManifest.xml"
MAX_MEMBER_BYTES = 128_000_000  # of the files that are read: code, the resource table and XML
_ALWAYS_FINE, _MAX_RATIO = 500_000_000, 20  # real APKs expand two or three times
_DAMAGE = (BadZipFile, zlib.error, EOFError, struct.error, ResParserError, ValueError, LookupError, RuntimeError)

logger.disable("androguard")


def apk_files(paths: Sequence[str]) -> list[str]:
    """A folder stands for the split APKs in it."""
    files = []
    for path in map(os.path.expanduser, paths):
        found = sorted(glob(os.path.join(escape(path), "*.[aA][pP][kK]"))) if os.path.isdir(path) else [path]
        if not found or not os.path.isfile(found[0]):
            raise UserError(f"there is no APK at {path}; check the name, or build the app first")
        files += found
    return list(dict.fromkeys(files))


@contextmanager
def open_apk(path: str) -> Iterator[ZipFile]:
    """Whatever damage is met while it is open becomes one clear line."""
    with open(path, "rb") as file:
        if file.read(2) != b"PK":
            raise UserError(f"{path} is not an APK; name the file that `./gradlew assembleDebug` builds")
        try:
            with ZipFile(file) as archive:
                _check(path, archive)
                yield archive
        except _DAMAGE as error:
            raise UserError(f"{path} is truncated or damaged ({error}); build or download it again") from None


def _check(path: str, archive: ZipFile) -> None:
    names = archive.namelist()
    if "BundleConfig.pb" in names or "base/manifest/AndroidManifest.xml" in names:
        raise UserError(f"{path} is an app bundle (AAB), which cannot be installed; use `bundletool build-apks`")
    if MANIFEST not in names:
        is_set = any(name.endswith(".apk") for name in names)
        cure = "unpack it, and name the APKs for your device" if is_set else "name a built app"
        raise UserError(f"{path} is not an APK, as it has no manifest; {cure}")
    expanded = sum(member.file_size for member in archive.infolist())
    if expanded > max(_ALWAYS_FINE, _MAX_RATIO * os.path.getsize(path)):
        raise UserError(f"{path} would expand to {expanded // 10**6:,} MB, as no real app does; name a built app")


def read_member(archive: ZipFile, name: str) -> bytes:
    member = archive.getinfo(name)
    if member.file_size > MAX_MEMBER_BYTES or member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise ValueError(f"{name} expands to over {MAX_MEMBER_BYTES // 10**6} MB, or is not deflated")
    with archive.open(member) as file:
        return file.read(member.file_size)  # without a size, one that was understated would be inflated in full
