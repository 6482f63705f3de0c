"""Opening an APK, which may be anything."""

import atexit
import os
import re
import shutil
import struct
import tempfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from glob import escape, glob
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from androguard.core.axml import ResParserError
from loguru import logger

from crashguard.errors import UserError

MANIFEST = "AndroidManifest.xml"
MAX_MEMBER_BYTES = 128_000_000  # of the files that are read: code, the resource table and XML
_ALWAYS_FINE, _MAX_RATIO = 500_000_000, 20  # real APKs expand two or three times
_DAMAGE = (BadZipFile, zlib.error, EOFError, struct.error, ResParserError, ValueError, LookupError, RuntimeError)
_MAX_IN_SET = 5000
_VARIANT = re.compile(r"(splits/.*?)(?:(?<!x86)_(\d{1,4}))?\.apk")

logger.disable("androguard")


def apk_files(paths: Sequence[str]) -> list[str]:
    """A folder, an XAPK or an APKS stands for the split APKs in it."""
    files = []
    for path in map(os.path.expanduser, paths):
        if not (found := files_at(path)) or not os.path.isfile(found[0]):
            raise UserError(f"there is no APK at {path}; check the name, or build the app first")
        files += found
    return [apk for path in dict.fromkeys(files) for apk in _unpacked(path) or [path]]


def files_at(path: str) -> list[str]:
    return sorted(glob(os.path.join(escape(path), "*.[aA][pP][kK]"))) if os.path.isdir(path) else [path]


def _unpacked(path: str) -> list[str]:
    """The APKs of a set, as files that last until the program ends."""
    with reading(path), _zip_at(path) as archive:
        if MANIFEST in archive.namelist() or not (names := _for_one_phone(archive.namelist())):
            return []
        if len(names) > _MAX_IN_SET:
            raise UserError(f"{path} holds over {_MAX_IN_SET:,} APKs, as no real app does; name a built app")
        atexit.register(shutil.rmtree, folder := tempfile.mkdtemp(prefix="appq-"), ignore_errors=True)
        return [archive.extract(_member(archive, name), os.path.join(folder, os.path.basename(path))) for name in names]


def _for_one_phone(names: list[str]) -> list[str]:
    """bundletool packs a variant for each range of Android versions, and numbers those for the later ones."""
    apks = sorted({name for name in names if name.lower().endswith(".apk") and not name.startswith("__MACOSX/")})
    variants = sorted(filter(None, map(_VARIANT.fullmatch, apks)), key=lambda found: int(found[2] or 0))
    if variants:
        return sorted({found[1]: found[0] for found in variants}.values())
    whole = [name for name in apks if name.startswith("standalones/")]
    return [max(whole, key=lambda name: "arm64" in name)] if whole else apks


@contextmanager
def open_apk(path: str) -> Iterator[ZipFile]:
    with reading(path), apk_at(path) as archive:
        yield archive


def apk_at(path: str) -> ZipFile:
    if MANIFEST not in (archive := _zip_at(path)).namelist():
        raise UserError(f"{path} is not an APK, as it has no manifest; name a built app")
    return archive


@contextmanager
def reading(path: str) -> Iterator[None]:
    """Whatever damage is met meanwhile becomes one clear line."""
    try:
        yield
    except _DAMAGE as error:
        raise UserError(f"{path} is truncated or damaged ({error}); build or download it again") from None


def _zip_at(path: str) -> ZipFile:
    with open(path, "rb") as file:
        if file.read(2) != b"PK":
            raise UserError(f"{path} is not an APK; name the file that `./gradlew assembleDebug` builds")
    _check(path, archive := ZipFile(path))
    return archive


def _check(path: str, archive: ZipFile) -> None:
    names = archive.namelist()
    if "BundleConfig.pb" in names or "base/manifest/AndroidManifest.xml" in names:
        raise UserError(f"{path} is an app bundle (AAB), which cannot be installed; use `bundletool build-apks`")
    expanded = sum(member.file_size for member in archive.infolist())
    if expanded > max(_ALWAYS_FINE, _MAX_RATIO * os.path.getsize(path)):
        raise UserError(f"{path} would expand to {expanded // 10**6:,} MB, as no real app does; name a built app")


def _member(archive: ZipFile, name: str) -> ZipInfo:
    if (member := archive.getinfo(name)).compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise ValueError(f"{name} is neither stored nor deflated")
    return member


def open_member(archive: ZipFile, name: str) -> IO[bytes]:
    return archive.open(_member(archive, name))


def read_member(archive: ZipFile, name: str) -> bytes:
    if (size := archive.getinfo(name).file_size) > MAX_MEMBER_BYTES:
        raise ValueError(f"{name} expands to over {MAX_MEMBER_BYTES // 10**6} MB")
    with open_member(archive, name) as file:
        return file.read(size)  # without a size, one that was understated would be inflated in full
