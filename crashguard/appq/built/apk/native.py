"""Native libraries that some phones cannot load."""

import re
from collections import defaultdict
from collections.abc import Iterator
from struct import unpack
from typing import NamedTuple
from zipfile import ZIP_STORED, ZipInfo

from crashguard.appq.built.apk.archive import open_member
from crashguard.appq.built.apk.bytecode import users_of_strings
from crashguard.appq.built.apk.contents import Contents, Part
from crashguard.appq.built.apk.elf import Elf, needed_by, read_elf
from crashguard.appq.built.apk.faults import Fault, doubted

_LIBRARY = re.compile(r"lib/(arm64-v8a|armeabi-v7a|armeabi|x86_64|x86|riscv64|mips|mips64)/(lib[^/]*\.so)")
_PAGE, _WITH_LARGE_PAGES = 16384, ("arm64-v8a", "x86_64")
_COMPATIBILITY_ON = ("32", "0x00000020")  # android:pageSizeCompat="enabled"
_FOR_ONE_ABI = re.compile(r"(?i)[-_.](?:arm|aarch|x86|x64|a32|a64|v7a?\b|v8a?\b|neon|mips|i686)|(?:32|64)\.so$")


class Library(NamedTuple):
    part: Part
    member: ZipInfo
    abi: str
    name: str
    elf: Elf | None

    @property
    def module(self) -> str:
        """The base or the feature that it belongs to."""
        split = self.part.root.get("split", "")
        return self.part.root.get("configForSplit") or re.sub(r"\.?\bconfig\..*", "", split)

    def needs(self) -> set[str]:
        with self.part.opened() as archive, open_member(archive, self.member.filename) as file:
            return needed_by(self.elf, file) if self.elf else set()


def native_faults(app: Contents) -> Iterator[Fault]:
    modules = defaultdict(list)
    for library in _libraries(app):
        modules[library.module].append(library)
        yield from _unaligned(app, library)
    for libraries in modules.values():
        yield from _missing(app, libraries)


def _libraries(app: Contents) -> Iterator[Library]:
    for part in app.parts:
        if paths := list(filter(None, map(_LIBRARY.fullmatch, part.names))):
            with part.opened() as archive:
                for path in paths:
                    with open_member(archive, path[0]) as file:
                        yield Library(part, archive.getinfo(path[0]), path[1], path[2], read_elf(file))


def _unaligned(app: Contents, library: Library) -> Iterator[Fault]:
    if library.abi not in _WITH_LARGE_PAGES or not library.elf or not library.elf.is_64_bit:
        return
    path, alignment = library.member.filename, library.elf.alignment
    is_mapped = app.setting("extractNativeLibs") == "false" and library.member.compress_type == ZIP_STORED
    if alignment is not None and alignment < _PAGE:
        cause = f"is linked for pages of {max(alignment // 1024, 1)} KB"
        cure = "Build it with NDK r28 or -Wl,-z,max-page-size=16384, or update the dependency that brings it."
    elif is_mapped and _start_of(library) % _PAGE:
        cause, cure = "is not aligned to 16 KB within the APK", "Use Android Gradle Plugin 8.5.1, or `zipalign -P 16`."
    else:
        return
    text = f"{path} {cause}, so a phone with 16 KB pages cannot load it outside compatibility mode."
    yield doubted(
        Fault("unaligned-library", path, text, cure),
        "the manifest asks for that mode, which Android 16 has" * (app.setting("pageSizeCompat") in _COMPATIBILITY_ON),
        "it is a program, which runs in a process of its own" * library.elf.is_program,
    )


def _start_of(library: Library) -> int:
    """The padding is in the file's own header, and not in the directory."""
    with open(library.part.path, "rb") as file:
        file.seek(library.member.header_offset + 26)
        name, padding = unpack("<HH", file.read(4))
        return int(file.tell() + name + padding)


def _missing(app: Contents, libraries: list[Library]) -> Iterator[Fault]:
    """A phone takes the libraries of the one ABI that it likes best, and never looks in another's folder."""
    have = defaultdict[str, dict[str, Library]](dict)
    for library in libraries:
        have[library.name][library.abi] = library
    abis = {library.abi for library in libraries}
    if not (gaps := sorted((name, abi) for name in have for abi in abis - have[name].keys())):
        return
    needs = {(library.name, library.abi): library.needs() for library in libraries}
    needed = {(name, abi): user for (user, abi), names in needs.items() for name in names}
    spellings, guards = {text: name for name, _ in gaps for text in (name, name[3:-3])}, defaultdict(set)
    for text, body in app.search(lambda dex: users_of_strings(dex, spellings)):
        guards[spellings[text]].add(body.has_try)
    for name, abi in gaps:
        others, user = sorted(have[name]), needed.get((name, abi))
        text = f"{name} is there for {', '.join(others)} but not for {abi}, so on such a device the app crashes when it"
        fault = Fault(
            *("missing-library", f"lib/{abi}/{name}", f"{text} loads {f'{user}, which needs it' if user else 'it'}."),
            f"Build it for {abi} too, or leave {abi} out with abiFilters.",
        )
        is_unused = abi.startswith("mips") or (abi == "armeabi" and "armeabi-v7a" in abis)
        is_linked = not guards[name] and any((name, other) in needed for other in others)
        is_library = any(not each.elf or not each.elf.is_program for each in have[name].values())
        doubts = (
            "its name says that it is for some processors only" * bool(_FOR_ONE_ABI.search(name)),
            "it is a program, which runs in a process of its own" * (not is_library),
            f"only other libraries need it, and those of {abi} do not" * is_linked,
            "the code that names it has a try, which may catch the error" * (guards[name] == {True}),
        )
        yield doubted(fault, f"no device of today picks {abi}" * is_unused, *(() if user else doubts))
