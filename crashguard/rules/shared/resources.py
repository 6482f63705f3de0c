"""Where resources are defined and named. A resource goes by its type and name, as in "string/title"."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from crashguard.code.flow.use import READ
from crashguard.code.flow.value import RESOURCE, Value
from crashguard.findings.changed_code import Code
from crashguard.findings.context import Context, remembered
from crashguard.project.layout import CODE_SUFFIXES
from crashguard.source.app import App
from crashguard.source.file import Source
from crashguard.source.paths import stem_of

_VALUES = "string|dimen|color|bool|integer|plurals|array|drawable"
_FILES = ("layout", "drawable", "menu", "raw", "xml", "anim", "color")
_TYPES = "|".join([_VALUES, *_FILES])
_IN_CODE = rf"\b(?<!android\.R\.)({_TYPES})\s*\.(\w+)"  # an import may give R another name, or leave it out
_MAX_NAME_LINES = 4
_IN_XML = rf"@({_TYPES})/(\w+)"
_DEFINITION = rf"""<(?:(?:\w+-)?({_VALUES})|item(?=[^>]*\btype=["']({_VALUES})))\s[^>]*?\bname=["']([\w.]+)[^>]*>"""
_MAX_SOUGHT = 20


class Entry(NamedTuple):
    """A definition in a file of values."""

    path: str
    text: str  # of the whole file, with no comment within the definition
    start: int  # of what follows the start tag

    @property
    def folder(self) -> str:
        return folder_of(self.path)


def folder_of(path: str) -> str:
    return f"/{path}".split("/")[-2]


def title(resource: str) -> str:
    return f"`R.{resource.replace('/', '.')}`"


def name_of(code: Code, value: Value) -> str:
    """Also where the code imports the resource or its type, as in `import x.R.string.title`. Empty for any other."""
    use, imports = value.origin, code.flow.names.imports
    if value.form == RESOURCE or not use or use.member or use.kind != READ:
        return value.name if value.form == RESOURCE else ""
    holder = use.receiver.origin if use.explicit and use.receiver else None
    first, rest = (holder.name, f".{use.name}") if holder and not holder.explicit else (use.name, "")
    for imported in imports.get(first, ()) if holder or not use.explicit else ():
        package, _, name = f"{imported}{rest}".rpartition(".R.")
        if package not in ("", "android") and name.count(".") == 1:
            return name.replace(".", "/")
    return ""


def named_in(text: str) -> set[str]:
    return {f"{kind}/{name}" for pattern in (_IN_CODE, _IN_XML) for kind, name in re.findall(pattern, text)}


def users(context: Context, resources: Iterable[str], suffixes: tuple[str, ...] = CODE_SUFFIXES) -> list[str]:
    words = [word for resource in resources for word in spellings(resource)]
    return context.app.users([*words, *(f"@{each}" for each in resources if ".xml" in suffixes)], suffixes)


def may_be_used(context: Context, resource: str) -> bool:
    """A layout may also be reached through its binding class."""
    kind, _, name = resource.partition("/")
    binding = ["".join(part[:1].upper() + part[1:] for part in name.split("_")) + "Binding"] if kind == "layout" else []
    paths = context.app.users([*spellings(resource), f"@{resource}", *binding], (*CODE_SUFFIXES, ".xml"))
    whole = "|".join([rf"[./]{re.escape(name)}\b", *binding])  # not as the start of a longer name
    return any(re.search(whole, source.text) for _, source in context.app.sources(paths))


def spellings(resource: str) -> list[str]:
    """One of these is on a line of any code that names it, even if a formatter has broken the name at a dot."""
    kind, _, name = resource.partition("/")
    return [f"{kind}.{name}", f" .{name}", f"\t.{name}"]


@lru_cache(maxsize=32)
def definitions(source: Source) -> tuple[str, dict[str, int]]:
    """The text without comments, and where the content of each value starts."""
    return source.bare_text, {_name(tag): tag.end() for tag in re.finditer(_DEFINITION, source.bare_text)}


def defined_in(text: str) -> set[str]:
    return set(map(_name, re.finditer(_DEFINITION, text)))


def _name(tag: re.Match[str]) -> str:
    return f"{tag[1] or tag[2]}/{tag[3].replace('.', '_')}"


def seek(path: str, source: Source, resource: str) -> Iterator[Entry]:
    """Blanking a file's comments takes longer than the search, so it is done only where one is in the way."""
    text, (kind, _, name) = source.text, resource.partition("/")
    if name not in text and name.replace("_", ".") not in text:
        return
    for named in re.finditer(f"""name=["']{name.replace("_", "[_.]")}["']""", text):
        start = text.rfind("<", 0, named.start())
        is_commented = text.rfind("<!--", 0, start + 4) > text.rfind("-->", 0, start)
        tag = None if is_commented else re.compile(_DEFINITION).match(text, start)
        if tag and _name(tag) == resource:
            holds_comment = "<!--" in text[start : text.find(f"</{kind}>", start)]
            yield Entry(path, source.bare_text if holds_comment else text, tag.end())


class Resources:
    """Each file of values is read at most once, and only when the likelier ones leave a question open."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._entries: dict[str, list[Entry]] = {}
        self._sought: dict[str, list[Entry]] = {}
        self._texts: dict[str, Source] = {}
        self._read: set[str] = set()
        self._groups: set[tuple[bool, str]] = set()

    @cached_property
    def value_files(self) -> list[str]:
        return self._app.paths(".xml", containing="/values")

    def entries(self, resource: str, qualified: bool, stem: str = "") -> list[Entry]:
        """In the folders with qualifiers, or in those without; at least in the files whose name holds `stem`."""
        if (qualified, stem) not in self._groups:
            paths = [p for p in self.value_files if ("/values/" not in p) == qualified and stem in stem_of(p)]
            if qualified and (resource in self._sought or len(self._sought) < _MAX_SOUGHT):
                if resource not in self._sought:
                    likely = self._named_like_default(resource, paths)
                    self._sought[resource] = [entry for path in likely for entry in self._seek(path, resource)]
                return self._sought[resource]
            for path, source in self._app.sources(path for path in paths if path not in self._read):
                text, starts = definitions(source)
                self._read.add(path)
                for name, start in starts.items():
                    self._entries.setdefault(name, []).append(Entry(path, text, start))
            self._groups.add((qualified, stem))
        return [entry for entry in self._entries.get(resource, ()) if ("/values/" not in entry.path) == qualified]

    def _named_like_default(self, resource: str, paths: list[str]) -> list[str]:
        """Of a folder that has a file named like the default's, only that file."""
        names = {entry.path.rpartition("/")[2] for entry in self.entries(resource, qualified=False)}
        settled = {path.rpartition("/")[0] for path in paths if path.rpartition("/")[2] in names}
        return [path for path in paths if path.rpartition("/")[2] in names or path.rpartition("/")[0] not in settled]

    def _seek(self, path: str, resource: str) -> Iterator[Entry]:
        """Translations are most of an app, so for a few names they are searched, and neither indexed nor kept."""
        if path not in self._texts:
            self._texts[path] = self._app.peek(path)
        return seek(path, self._texts[path], resource)

    def files(self, resource: str) -> Iterator[str]:
        """Lazily, and the likeliest default first, as most questions end there. A file may come twice."""
        kind, _, name = resource.partition("/")
        if kind in _FILES:
            paths = (path for path in self._app.all_named(name) if folder_of(path).partition("-")[0] == kind)
            yield from sorted(paths, key=folder_of)
        if kind in _VALUES.split("|"):
            for qualified, stem in ((False, kind), (False, ""), (True, "")):
                yield from (entry.path for entry in self.entries(resource, qualified, stem))


@remembered
def of(app: App) -> Resources:
    return Resources(app)


class Edits(NamedTuple):
    added: set[str]  # defaults
    removed: set[str]
    newly_named: set[str]  # on an added line
    no_longer_named: set[str]  # on a deleted line
    named_before: set[str]  # anywhere in the files that change


def _from_its_start(source: Source, line: int) -> str:
    """With the lines that it goes on from, as far back as a resource's name can reach."""
    text = source.lines[line]
    for earlier in reversed(source.lines[max(0, line - _MAX_NAME_LINES) : line]):
        if not text.lstrip().startswith("."):
            break
        text = f"{earlier}\n{text}"
    return text


@remembered
def edits(context: Context) -> Edits:
    found = Edits(set(), set(), set(), set(), set())
    for file in context.changed("java", "kotlin", "resource", "manifest"):
        if folder_of(file.path).startswith("values-"):
            continue
        sides = (file.path, file.after, file.added), (file.old_path, file.before, file.deleted)
        for (path, source, lines), named, defined in zip(sides, found[2:4], found[:2], strict=True):
            named |= named_in("\n".join([_from_its_start(source, line) for line in lines]))
            if (folder := folder_of(path)) == "values":
                defined |= defined_in("\n".join([source.bare_lines[line] for line in lines]))
            elif folder in _FILES and source.text and not source.is_code:
                defined.add(f"{folder}/{stem_of(path)}")
    for file in context.change.files if found.newly_named else ():
        found.named_before.update(() if folder_of(file.path).startswith("values-") else named_in(file.before.text))
    return found
