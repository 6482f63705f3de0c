"""R8's and ProGuard's mapping.txt. It may have hundreds of megabytes, so a class is read only when it is asked for."""

import mmap
import re
from dataclasses import dataclass, field

from crashguard.errors import UserError

_CLASS = rb"([^\s#]\S*+) -> (\S+):"
_MEMBER = re.compile(
    r"\s+(?:(\d{1,9}):(\d{1,9}):)?\S+ (?:([^\s(]+)\.)?([^.(]+?)(?:\((.*)\)(?::(\d{1,9})(?::(\d{1,9}))?)?)? -> (\S+)"
)
_NOTE = re.compile(r"\s*# *\{.*?\bid\W+(?:com\.android\.tools\.r8\.)?(\w+)")
_FILE_NAME = re.compile(r"fileName\W+([^\"']+)")


@dataclass
class Position:
    """A range of lines in one of the original methods."""

    owner: str
    name: str
    parameters: str
    first: int | None
    last: int | None
    is_synthesized: bool = False


@dataclass
class Range:
    """Lines of an obfuscated method, and the calls that were inlined there, the innermost first."""

    lines: range | None
    positions: list[Position]
    is_outline: bool = False
    outline_lines: dict[int, int] = field(default_factory=dict)  # a line of the outline called here: the caller's
    dropped: dict[str, int] = field(default_factory=dict)  # by exception: inner frames that were never entered


@dataclass
class MappedClass:
    name: str
    methods: dict[str, list[Range]] = field(default_factory=dict)
    fields: dict[str, str] = field(default_factory=dict)


class Mapping:
    def __init__(self, path: str) -> None:
        try:
            with open(path, "rb") as file:
                self._text = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        except OSError as error:
            raise UserError(f"cannot read {path}: {error.strerror}; give the release's mapping.txt") from error
        except ValueError as error:
            raise UserError(f"{path} is empty; give the release's mapping.txt") from error
        first = re.compile(rb"(?:\xef\xbb\xbf)?+" + _CLASS).match(self._text)
        classes = [*filter(None, [first]), *re.finditer(rb"\n" + _CLASS, self._text)]
        if not classes:
            raise UserError(f"{path} is not a mapping file; give app/build/outputs/mapping/VARIANT/mapping.txt")
        ends = [*(found.start() for found in classes[1:]), len(self._text)]
        self._spans = {found[2]: (found[1], found.end(), end) for found, end in zip(classes, ends, strict=True)}
        self._starts = {name: start for name, start, _ in self._spans.values()}
        named = re.search(rb"# pg_map_id: (\w+)", self._text[: classes[0].start()])
        self.build = named[1].decode() if named else ""
        self._read: dict[str, MappedClass] = {}

    def file_of(self, original: str) -> str:
        """The name of a class's source file, if the mapping has it."""
        start = self._starts.get(original.encode())
        note = self._text[start : start + 300].decode(errors="replace").partition(" -> ")[0] if start else ""
        return found[1] if (found := _FILE_NAME.search(note)) else ""

    def get(self, obfuscated: str) -> MappedClass | None:
        if obfuscated not in self._read and (span := self._spans.get(obfuscated.encode())):
            name, body = span[0].decode(errors="replace"), self._text[span[1] : span[2]].decode(errors="replace")
            self._read[obfuscated] = _read_class(name, body)
        return self._read.get(obfuscated)


def _read_class(name: str, body: str) -> MappedClass:
    mapped, last, last_name = MappedClass(name), None, ""
    for line in body.splitlines():
        if note := _NOTE.match(line):
            if last:
                _annotate(last, note[1], line)
        elif not line.lstrip().startswith("#") and (member := _MEMBER.match(line)):
            start, end, owner, original, parameters, first, final, obfuscated = member.groups()
            if parameters is None:
                mapped.fields[obfuscated], last = original, None
                continue
            lines = range(int(start), int(end) + 1) if start else None
            numbers = int(first) if first else None, int(final) if final else None
            position = Position(owner or name, original, parameters, *numbers)
            # A caller has one line. Two ranges in a row are overloads that share their numbers.
            if last and lines and (last.lines, last_name) == (lines, obfuscated) and first and final in (None, first):
                last.positions.append(position)
            else:
                last, last_name = Range(lines, [position]), obfuscated
                mapped.methods.setdefault(obfuscated, []).append(last)
    return mapped


def _annotate(lines: Range, kind: str, note: str) -> None:
    """R8 writes its notes as JSON, and its specification with other quotes or none."""
    if kind == "synthesized":
        lines.positions[-1].is_synthesized = True
    elif kind == "outline":
        lines.is_outline = True
    elif kind == "outlineCallsite":
        pairs = re.findall(r"(\d{1,9})[\"']? ?: ?(\d{1,9})", note)
        lines.outline_lines = {int(inner): int(outer) for inner, outer in pairs}
    elif kind == "rewriteFrame" and (thrown := re.search(r"throws\(L(.*?);\)", note)):
        counts = re.findall(r"removeInnerFrames\((\d{1,9})\)", note)
        lines.dropped[thrown[1].replace("/", ".")] = sum(map(int, counts))
