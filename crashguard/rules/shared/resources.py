"""Where resources are defined. A resource goes by its type and name, as in "string/title"."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import islice
from typing import NamedTuple

from crashguard.code.flow.use import READ
from crashguard.code.flow.value import RESOURCE, Value
from crashguard.findings.changed_code import Code
from crashguard.findings.context import Context, remembered
from crashguard.rules.shared import mentions
from crashguard.source.app import App
from crashguard.source.change import FileChange
from crashguard.source.file import Source
from crashguard.source.paths import stem_of

_VALUES = "string|dimen|color|bool|integer|plurals|array|drawable"
_FILES = ("layout", "drawable", "menu", "raw", "xml", "anim", "color")
_TYPES = (*_VALUES.split("|"), *_FILES)
# These only choose the files to parse.
_LIKE_A_NAME = rf"({'|'.join(_TYPES)})\s*\.\s*(\w+)"
_SHORTENS_R = r"import [\w. ]+\.R2?(?:\.| +as )"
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
        if name := mentions.resource_at(f"{imported}{rest}".split(".")):
            return name
    return ""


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


def entries_in(path: str, source: Source, names: set[str]) -> dict[str, Entry]:
    """A few are sought one by one; for more, the file is indexed."""
    if len(names) <= _MAX_SOUGHT:
        return {name: entry for name in names for entry in islice(seek(path, source, name), 1)}
    text, starts = definitions(source)
    return {name: Entry(path, text, starts[name]) for name in names & starts.keys()}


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


@remembered
def defaults_on(context: Context, added: bool) -> set[str]:
    """The resources without qualifiers that the added lines define, or else the deleted ones."""
    found = set()
    for file in context.changed("resource"):
        path, source, lines = (
            (file.path, file.after, file.added) if added else (file.old_path, file.before, file.deleted)
        )
        if (folder := folder_of(path)) == "values":
            found |= defined_in("\n".join([source.bare_lines[line] for line in lines]))
        elif folder in _FILES and source.text:
            found.add(f"{folder}/{stem_of(path)}")
    return found


def named_on(context: Context, added: bool) -> set[str]:
    """By the added lines, or else by the deleted ones. The defaults that the change adds are left out."""
    own, files = defaults_on(context, added=True), _naming_files(context)
    sides = ((file.after, file.added) if added else (file.before, file.deleted) for file in files)
    likely = (side for side in sides if not own or not side[0].is_code or _may_name_another(side[0], own))
    return {name for side in likely for name in mentions.on_lines(*side) if name.partition("/")[0] in _TYPES} - own


def _may_name_another(source: Source, known: set[str]) -> bool:
    """It spares a scan, which adds every resource, the parsing of every file."""
    start = r"\b" if re.search(_SHORTENS_R, source.text) else r"R2?\s*\.\s*"
    return any(f"{kind}/{name}" not in known for kind, name in re.findall(start + _LIKE_A_NAME, source.text))


@remembered
def newly_used(context: Context) -> set[str]:
    """The old resources that the change names, and that none of its files named before."""
    named = named_on(context, added=True)
    return named - mentions.among((file.before for file in _naming_files(context)), named)


def _naming_files(context: Context) -> list[FileChange]:
    files = context.changed("java", "kotlin", "resource", "manifest")
    return [file for file in files if not folder_of(file.path).startswith("values-")]
