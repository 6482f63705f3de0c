"""Classes that XML names and Android loads by reflection, so that no compiler notices when they are gone."""

import re
from collections.abc import Callable, Iterator
from itertools import zip_longest
from typing import NamedTuple

from crashguard.findings.context import Context, remembered
from crashguard.findings.doubts import IN_SUBMODULE, MALFORMED
from crashguard.findings.rule import HINT, Fault, Place
from crashguard.project.files import UnreadableError
from crashguard.project.graph import FOR_TESTS, TESTS
from crashguard.project.layout import CODE_SUFFIXES
from crashguard.rules.shared import mentions, resources
from crashguard.source.app import App, classes_in
from crashguard.source.change import FileChange
from crashguard.source.paths import stem_of
from crashguard.source.xml import Element, elements

_GENERATED = r"_$|^(?:Hilt_|Dagger|Sentry|Flutter)"
_LIBRARIES = ("android.", "androidx.", "com.google.android.")


class _Reference(NamedTuple):
    name: str  # if it starts with a dot, it is relative to a package that could not be read, and any will do
    written: str
    place: Place
    is_new: bool
    is_internal: bool  # a component that only the app's own code can start

    @property
    def simple_name(self) -> str:
        return self.name.rpartition(".")[2]

    def means(self, qualified: str) -> bool:
        return f".{qualified}".endswith(self.name) if self.name.startswith(".") else qualified == self.name


def missing_classes(context: Context, folder: str, named_by: Callable[[Element], str]) -> Iterator[Fault]:
    """`folder` is a part of the paths of the XML files to look in."""
    removed = _removed_classes(context.latest)
    suspects = [each for each in _references(context, folder, named_by) if _may_be_missing(context, each)]
    declared = context.app.declarations({each.name for each in suspects}) if suspects else {}
    for reference in suspects:
        simple, (path, _) = reference.simple_name, reference.place
        namesakes = declared.get(simple, [])
        if any(map(reference.means, namesakes)) or _may_be_unread(context, reference, namesakes):
            continue
        if _is_stale(context, reference) or _is_superseded(context, reference, namesakes):
            continue
        if (
            reference.is_new
            and path.endswith("Manifest.xml")
            and not namesakes
            and _is_compiled_against(context, simple)
        ):
            continue
        causes = [file for gone, file in removed.get(simple, {}).items() if reference.means(gone)]
        places = [place for place in context.mentions(f"class {simple}") if place[0].endswith(CODE_SUFFIXES)]
        places = [] if reference.is_new else [*places, *((file, 0) for file in causes)]
        detail = f"{path.rpartition('/')[2]} names `{reference.written}`, and there is no such class"
        # A scan cannot tell an entry that is misspelt from one whose class went long ago.
        is_leftover = reference.is_internal and not namesakes and not context.change.revision.span.base
        is_leftover = is_leftover or (not reference.is_new and _is_abandoned(context, path))
        yield Fault(simple, detail, (*places, reference.place), severity=HINT if is_leftover else None)


def _is_abandoned(context: Context, path: str) -> bool:
    """The app loads other files of its kind by name, and not this one."""
    kind = resources.folder_of(path).partition("-")[0]
    if path.endswith("Manifest.xml") or mentions.is_used(context, f"{kind}/{stem_of(path)}"):
        return False
    return bool(context.app.users([f".{kind}"]))


def _is_compiled_against(context: Context, simple: str) -> bool:
    """Then the class is generated, or else the build fails."""
    sources = (file.after for file in context.change.code_files if simple in file.after.text)
    return any(simple in line for source in sources for line in source.tokens)


def has_component_factory(context: Context) -> bool:
    """One of the app's own may make a component from any name, and with any constructor."""
    factories = (
        each.attributes.get("android:appComponentFactory", "") for _, each in context.components("application")
    )
    return any(name and not name.startswith(_LIBRARIES) and name.rpartition(".")[2][:1].isupper() for name in factories)


def _is_superseded(context: Context, reference: _Reference, namesakes: list[str]) -> bool:
    """A factory may answer to the name, or the class has moved and has an entry under its new name."""
    if not reference.place[0].endswith("Manifest.xml"):
        return False
    entries = context.components("activity", "service", "receiver") if reference.is_internal else ()
    listed = {context.component_class(path, element.name) for path, element in entries}
    return has_component_factory(context) or not listed.isdisjoint(namesakes)


def _references(context: Context, folder: str, named_by: Callable[[Element], str]) -> Iterator[_Reference]:
    """Those that the change writes, and those to a class that it removes."""
    app, removed = context.app, _removed_classes(context.latest)
    files = [file for file in context.changed("manifest", "resource") if folder in file.path]
    written = {context.side(file)[0]: _capitalised(file.added_text) for file in files}
    paths = {path for path, names in written.items() if names}
    for path, source in app.sources(app.present(app.paths(".xml", containing=folder)) if removed else ()):
        paths |= set() if _capitalised(source.text).isdisjoint(removed) else {path}
    for path, source in app.sources(sorted(paths)):
        parsed = elements(source) or []
        if source.text and not parsed:
            app.passed_over.append(UnreadableError(path, MALFORMED))
        for element, following in zip_longest(parsed, parsed[1:]):
            text = named_by(element)
            if not text or "${" in text or element.attributes.get("tools:node") == "remove":
                continue
            name = context.component_class(path, text) if source.kind == "manifest" else text.replace("$", ".")
            parts = _capitalised(f".{text}")
            if (is_new := not parts.isdisjoint(written.get(path, ()))) or not parts.isdisjoint(removed):
                line = next((line for line in element.lines if text in source.lines[line]), element.lines.start)
                yield _Reference(name, text, (path, line), is_new, _is_internal(element, following))


def _is_internal(element: Element, following: Element | None) -> bool:
    has_children = following is not None and following.tag in ("intent-filter", "meta-data")
    is_open = has_children or element.attributes.get("android:exported", "false") != "false"
    return element.tag in ("activity", "service", "receiver") and not is_open


def _is_stale(context: Context, reference: _Reference) -> bool:
    """The entry of a class that is deleted, not renamed or moved, and that nothing can start any more."""
    paths = _removed_classes(context.latest).get(reference.simple_name, {}).values()
    if not (paths and reference.is_internal and reference.place[0].endswith("Manifest.xml")) or reference.is_new:
        return False
    files = context.change.code_files
    if any(set(classes_in(file.after)) - set(classes_in(file.before)) for file in files if file.path in paths):
        return False
    return context.app.search([reference.simple_name], (*CODE_SUFFIXES, ".xml")) == [reference.place[0]]


def _capitalised(text: str) -> set[str]:
    """The parts of names that may be a class's."""
    return set(re.findall(r'[.$"]([A-Z]\w*)', text))


@remembered
def _removed_classes(context: Context) -> dict[str, dict[str, str]]:
    """By simple name, then by qualified name: the path that each is removed from."""
    files = context.change.code_files
    before = {name: file.path for file in files if _may_remove_class(file) for name in classes_in(file.before)}
    kept = {name for file in files if file.after.text for name in classes_in(file.after)} if before else set()
    removed: dict[str, dict[str, str]] = {}
    for name in before.keys() - kept:
        removed.setdefault(name.rpartition(".")[2], {})[name] = before[name]
    return removed


def _may_remove_class(file: FileChange) -> bool:
    return any(word in file.before.lines[line] for line in file.deleted for word in ("class ", "package "))


def _was_here(context: Context, reference: _Reference) -> bool:
    return any(map(reference.means, _removed_classes(context.latest).get(reference.simple_name, ())))


def _may_be_missing(context: Context, reference: _Reference) -> bool:
    """A class that was never here may come from a library, unless its package is one of the app's own."""
    name, simple = reference.name, reference.simple_name
    if not simple[:1].isupper() or re.search(_GENERATED, simple) or name.startswith(_LIBRARIES):
        return False
    if not name.startswith(".") and context.app.program.home_of(name):
        return False
    package = re.split(r"\.[A-Z]", name)[0]
    return name.startswith(".") or _was_here(context, reference) or _has_package(context.app, package)


@remembered
def _has_package(app: App, package: str) -> bool:
    return bool(app.paths(*CODE_SUFFIXES, containing=f"/{package.replace('.', '/')}/"))


def _may_be_unread(context: Context, reference: _Reference, namesakes: list[str]) -> bool:
    """In vendored or generated code, in a library that the change adds, or in a submodule."""
    app, top = context.app, next(part for part in reference.name.split(".") if part[:1].isupper())
    named = (path for path in app.all_named(top) if path.endswith((*CODE_SUFFIXES, ".scala", ".groovy")))
    if any(app.project.home(path).left_out not in (TESTS, FOR_TESTS) for path in named) and not app.class_files(top):
        return True
    libraries = (re.search(r"(?:mplementation|api|compile)\b", file.added_text) for file in context.changed("gradle"))
    if not namesakes and context.change.revision.span.base and any(libraries):  # a scan adds every library
        return True
    submodules, before = context.latest.app.submodules, context.latest.earlier.app
    # A class that was here can have moved only into a submodule that the change moves too.
    was_here = _was_here(context, reference)
    homes = [path for path, commit in submodules.items() if not was_here or before.submodules.get(path) != commit]
    app.passed_over += [UnreadableError(path, IN_SUBMODULE) for path in homes[:1]]
    return bool(homes)
