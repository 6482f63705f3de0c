"""Resource files and manifests as trees."""

from collections.abc import Iterator
from functools import lru_cache
from xml.parsers import expat

from crashguard.findings.context import Context
from crashguard.findings.rule import Fault, Place, Severity
from crashguard.rules.shared.resources import folder_of
from crashguard.source.file import Source

type Flaws = Iterator[tuple[Place, str, Severity]]
_PREFIXES = {"apk/res/android": "android", "apk/res-auto": "app", "tools": "tools"}


class Tag:
    """Attributes go by the usual prefix of their namespace, whichever the file has chosen."""

    __slots__ = ("attributes", "children", "line", "name", "parent", "path", "source", "text")

    def __init__(self, path: str, source: Source, name: str, line: int, parent: Tag | None) -> None:
        self.path, self.source, self.name, self.line, self.parent = path, source, name, line, parent
        self.attributes: dict[str, str] = {}
        self.children: list[Tag] = []
        self.text = ""

    def get(self, *attributes: str) -> str:
        """The first of them that it has."""
        return next((self.attributes[each] for each in attributes if each in self.attributes), "")

    @property
    def id(self) -> str:
        return self.get("android:id").rpartition("/")[2]

    @property
    def title(self) -> str:
        return f"`{self.name.rpartition('.')[2]}`"

    def place(self, attribute: str = "") -> Place:
        written, lines = f"{attribute.rpartition(':')[2]}=", self.source.bare_lines
        for row in range(self.line, len(lines)) if attribute else ():
            if any(start + written in f" {lines[row]}" for start in ": \t"):
                return self.path, row
            if ">" in lines[row]:
                break
        return self.path, self.line

    def walk(self) -> Iterator[Tag]:
        pending = [self]
        while pending:
            yield (tag := pending.pop())
            pending += reversed(tag.children)


@lru_cache(maxsize=256)
def _parse(path: str, source: Source) -> Tag | None:
    top = Tag(path, source, "", 0, None)
    parser, opened, renamed = expat.ParserCreate(), [top], dict[str, str]()

    def start(name: str, attributes: dict[str, str]) -> None:
        tag = Tag(path, source, name, parser.CurrentLineNumber - 1, opened[-1] if len(opened) > 1 else None)
        for key, value in attributes.items():
            if key.startswith("xmlns:") and (usual := _PREFIXES.get(value.partition(".com/")[2], key[6:])) != key[6:]:
                renamed[key[6:]] = usual
        for key in list(attributes) if renamed else ():
            prefix, _, own = key.partition(":")
            if prefix in renamed:
                attributes[f"{renamed[prefix]}:{own}"] = attributes.pop(key)
        tag.attributes = attributes
        opened[-1].children.append(tag)
        opened.append(tag)

    def text(data: str) -> None:
        opened[-1].text += data

    parser.buffer_text = True
    parser.StartElementHandler, parser.CharacterDataHandler = start, text
    parser.EndElementHandler = lambda _: opened.pop()
    try:
        parser.Parse(source.text, True)
    except expat.ExpatError:
        return None
    return top.children[0]


def root_of(context: Context, path: str) -> Tag | None:
    """None if there is no such file, or it is not well-formed."""
    return _parse(path, context.app.source(path))


def kind_of(path: str) -> str:
    """Such as "layout" or "values", and "manifest" for one."""
    return "manifest" if path.endswith("AndroidManifest.xml") else folder_of(path).partition("-")[0]


def changed_roots(context: Context, *kinds: str, touching: tuple[str, ...] = ("",)) -> Iterator[Tag]:
    """Of the files in which a line with one of these words is added or deleted, or that are only moved."""
    for file in context.changed("resource", "manifest"):
        path, source = context.side(file)
        is_concerned = kind_of(path) in kinds and (not file.hunks or any(map(file.changed_text.__contains__, touching)))
        if is_concerned and (root := _parse(path, source)):
            yield root


def variants(context: Context, resource: str) -> list[Tag]:
    """The roots of the files of a resource such as "layout/main"."""
    kind, _, name = resource.partition("/")
    paths = (path for path in context.app.named(name, ".xml") if kind_of(path) == kind)
    return [root for path in paths if (root := root_of(context, path))]


def referred(value: str) -> str:
    """The app's resource that an attribute names, as in "layout/main", or ""."""
    value = value.strip()
    return value[1:].lstrip("+") if value[:1] == "@" and "/" in value and not {":", "{"} & set(value) else ""


def fault(place: Place, detail: str, severity: Severity, *causes: Place) -> Fault:
    """As in code, the names in backticks are no part of its identity."""
    return Fault("".join(detail.split("`")[::2]), detail, (place, *causes), bool(causes), severity)
