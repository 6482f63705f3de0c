"""A build as an update of another."""

import os
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from crashguard.appq.built.apk.contents import DEX, Contents
from crashguard.appq.built.apk.faults import Fault
from crashguard.appq.built.apk.manifest import attribute, is_exported
from crashguard.appq.built.apk.resources import TABLE
from crashguard.appq.built.apk.signers import signers_of

_FOLDERS = {"lib": "native libraries", "assets": "assets", "res": "resources", "r": "resources", TABLE: "resources"}
_PARTS = ("code", "resources", "native libraries", "assets", "other")
_PROVIDERS_CLOSED_FROM = 17


class Exported(NamedTuple):
    kind: str
    name: str
    permission: str


class Update(NamedTuple):
    faults: list[Fault]  # each should stop a release
    exported: list[Exported]  # open to other apps, as it was not before
    sizes: dict[str, tuple[int, int]]  # in bytes, now and before
    unsigned: list[str]  # the builds whose signer is unknown


def compare(app: Contents, old: Contents) -> Update:
    signers = {"this build": signers_of(app.base.path), "the baseline": signers_of(old.base.path)}
    (now, before), faults = signers.values(), []
    if None not in (codes := (_version_code(app), _version_code(old))) and (codes[0] or 0) < (codes[1] or 0):
        text = f"The versionCode went down from {codes[1]} to {codes[0]}, so Android refuses the update."
        faults.append(Fault("lower-version-code", str(codes[0]), text, f"Raise it above {codes[1]}."))
    if now.certificates and before.certificates and not now.may_replace(before):
        new, known = (", ".join(digest[:16] for digest in each.digests) for each in (now, before))
        text = f"The signer's SHA-256 starts {new} and the baseline's {known}, so Android refuses the update."
        cure = "Sign it with the baseline's key, or prove the rotation with `apksigner rotate`."
        faults.append(Fault("another-signer", " ".join(now.digests), text, cure))
    if app.setting("debuggable") == "true" and old.setting("debuggable") != "true":
        text = "This build is debuggable and the baseline is not, so anyone with adb can read its data."
        faults.append(Fault("debuggable", app.package, text, "Release a build with isDebuggable = false."))
    was = {each.name: each.permission for each in _exported(old)}
    opened = {each for each in _exported(app) if each.name not in was or (was[each.name] and not each.permission)}
    sizes, old_sizes = _sizes(app), _sizes(old)
    unsigned = [name for name, each in signers.items() if not each.certificates]
    return Update(faults, sorted(opened), {part: (sizes[part], old_sizes[part]) for part in _PARTS}, unsigned)


def _number(text: str) -> int | None:
    try:
        return int(text or "0", 0)
    except ValueError:
        return None


def _version_code(app: Contents) -> int | None:
    major, minor = (_number(attribute(app.base.root, name)) for name in ("versionCodeMajor", "versionCode"))
    return None if major is None or minor is None else major << 32 | minor & 0xFFFFFFFF


def _exported(app: Contents) -> Iterator[Exported]:
    sdks = app.base.root.iterfind("uses-sdk")
    target = next((_number(attribute(e, "targetSdkVersion") or attribute(e, "minSdkVersion")) for e in sdks), 0)
    for name, element in app.components:
        is_old = element.tag == "provider" and target is not None and target < _PROVIDERS_CLOSED_FROM
        is_open = is_exported(element) or (is_old and not attribute(element, "exported"))
        if is_open and attribute(element, "enabled") != "false":
            guards = (attribute(element, key) for key in ("permission", "readPermission", "writePermission"))
            yield Exported(element.tag, name, next(filter(None, guards), app.setting("permission")))


def _sizes(app: Contents) -> Counter[str]:
    """As stored, so that the parts add up to the files' size."""
    sizes = Counter[str]()
    for part in app.parts:
        with part.opened() as archive:
            for member in archive.infolist():
                name = member.filename
                kind = "code" if DEX.fullmatch(name) else _FOLDERS.get(name.partition("/")[0], "other")
                sizes[kind] += member.compress_size
    sizes["other"] += sum(map(os.path.getsize, app.files)) - sizes.total()
    return sizes
