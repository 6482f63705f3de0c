"""One app's APKs: a base and its splits. What several checks need is read once."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import NamedTuple
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from crashguard.appq.built.apk.archive import MANIFEST, apk_at, read_member, reading
from crashguard.appq.built.apk.binary_xml import parse_xml
from crashguard.appq.built.apk.dex import Dex, dexes_in
from crashguard.appq.built.apk.manifest import BY_RESOURCE, COMPONENTS, Manifest, attribute, qualified, read_manifest
from crashguard.appq.built.apk.resources import resolve
from crashguard.errors import UserError

DEX = re.compile(r"classes\d*\.dex")
_PACKAGE = re.compile(r"[A-Za-z]\w*(?:\.\w+)*", re.ASCII)
_KEPT_BYTES = 24_000_000  # of inflated code


class Part(NamedTuple):
    path: str
    root: Element  # of its manifest
    names: list[str]  # of its files
    archive: ZipFile

    @contextmanager
    def opened(self) -> Iterator[ZipFile]:
        with reading(self.path):
            yield self.archive


class Contents:
    def __init__(self, files: Sequence[str]) -> None:
        self.files, self.parts = files, [_read_part(path) for path in files]
        bases = [part for part in self.parts if not part.root.get("split")]
        if len(bases) != 1 or len({part.root.get("package") for part in self.parts}) > 1:
            cause = "these are several apps" if bases else "there is no base APK among these splits"
            raise UserError(f"{cause}; name one app's APK, with its splits if it has any")
        self.base, self.package = bases[0], bases[0].root.attrib["package"]
        self._kept: dict[tuple[str, str], bytes] = {}

    @cached_property
    def manifest(self) -> Manifest:
        """With what the splits add to it."""
        manifests = [read_manifest(part.root) for part in self.parts]
        return manifests[self.parts.index(self.base)]._replace(
            permissions=sorted({name for manifest in manifests for name in manifest.permissions}),
            activities=sorted({name for manifest in manifests for name in manifest.activities}),
            entries=[entry for manifest in manifests for entry in manifest.entries],
        )

    def setting(self, name: str) -> str:
        """An attribute of the base's `application`."""
        return next((attribute(element, name) for element in self.base.root.iterfind("application")), "")

    def declared(self, *tags: str) -> list[Element]:
        return [each for part in self.parts for each in part.root.iterfind("application/*") if each.tag in tags]

    @cached_property
    def components(self) -> list[tuple[str, Element]]:
        named = ((attribute(element, "name"), element) for element in self.declared(*COMPONENTS))
        return [(qualified(name, self.package), element) for name, element in named if name]

    @cached_property
    def classes(self) -> set[str]:
        return set(self.search(Dex.classes))

    @cached_property
    def packages(self) -> set[str]:
        return {name.rpartition(".")[0] for name in self.classes}

    @cached_property
    def has_methods(self) -> bool:
        """Some packers take every method's body out, and then nothing can be called unused."""
        return any(self.search(lambda dex: [dex.code.items]))

    def search[T](self, find: Callable[[Dex], Iterable[T]]) -> list[T]:
        """Much of a large app's code is inflated anew, so ask all questions at once."""
        found: list[T] = []
        for part in self.parts:
            with part.opened():
                for name in filter(DEX.fullmatch, part.names):
                    found += (each for dex in dexes_in(self._code(part, name), name) for each in find(dex))
        return found

    def _code(self, part: Part, name: str) -> bytes:
        data = self._kept.get((part.path, name)) or read_member(part.archive, name)
        if len(data) + sum(map(len, self._kept.values())) <= _KEPT_BYTES:
            self._kept[part.path, name] = data
        return data

    def is_own(self, name: str) -> bool:
        """A build's package may have a suffix that its classes lack."""
        return name.startswith(".".join(self.package.split(".")[:3]) + ".")


def _read_part(path: str) -> Part:
    with reading(path):
        root = parse_xml(archive := apk_at(path), MANIFEST)
        resolve(archive, [root, *root.iterfind("application"), *root.iterfind("application//*")], BY_RESOURCE)
        if not _PACKAGE.fullmatch(root.get("package", "")):
            raise UserError(f"{path} has no valid package name in its manifest; build it again")
        return Part(path, root, sorted(set(archive.namelist())), archive)
