"""Classes that XML names and Android loads by reflection, so that no compiler notices when they are gone."""

import re
from collections.abc import Callable, Iterator
from itertools import takewhile
from typing import NamedTuple

from crashguard.findings.context import Context, remembered
from crashguard.findings.doubts import IN_SUBMODULE, MALFORMED
from crashguard.findings.rule import HINT, WARNING, Fault, Place
from crashguard.project.files import UnreadableError
from crashguard.project.graph import FOR_TESTS, TESTS
from crashguard.project.layout import CODE_SUFFIXES
from crashguard.rules.resources.shared import unseen_classes
from crashguard.rules.shared import mentions, resources
from crashguard.source.app import App, classes_in
from crashguard.source.change import FileChange
from crashguard.source.paths import stem_of
from crashguard.source.xml import Element, elements

_FILTER_TAGS = ("intent-filter", "action", "category", "data", "meta-data")
_SENDERS = ("android", "com.android.", "com.google.")
_AIMED = ("android.intent.action.SEARCH", "android.intent.action.VIEW")  # without data, only the app sends these


class _Reference(NamedTuple):
    name: str  # if it starts with a dot, it is relative to a package that could not be read, and any will do
    written: str
    place: Place
    is_new: bool
    internal: str  # the tag of a component that only the app's own code can start
    is_unsummoned: bool  # its filters hold no action that Android or a library sends by itself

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
        if reference.place[0].endswith("Manifest.xml") and _is_harmless_entry(context, reference, namesakes):
            continue
        causes = [file for gone, file in removed.get(simple, {}).items() if reference.means(gone)]
        places = [place for place in context.mentions(f"class {simple}") if place[0].endswith(CODE_SUFFIXES)]
        places = [] if reference.is_new else [*places, *((file, 0) for file in causes)]
        detail = f"{path.rpartition('/')[2]} names `{reference.written}`, and there is no such class"
        is_leftover = not _can_start(context, reference, namesakes) or (
            not reference.is_new and _is_abandoned(context, path)
        )
        is_doubtful = reference.is_unsummoned and not namesakes and not _is_wanted(context, reference, namesakes)
        severity = HINT if is_leftover else WARNING if is_doubtful else None
        yield Fault(simple, detail, (*places, reference.place), severity=severity)


def _is_abandoned(context: Context, path: str) -> bool:
    """The app loads other files of its kind by name, and not this one."""
    kind = resources.folder_of(path).partition("-")[0]
    if path.endswith("Manifest.xml") or mentions.is_used(context, f"{kind}/{stem_of(path)}"):
        return False
    return bool(context.app.users([f".{kind}"]))


def has_component_factory(context: Context) -> bool:
    """One of the app's own may make a component from any name, and with any constructor."""
    factories = (
        each.attributes.get("android:appComponentFactory", "") for _, each in context.components("application")
    )
    return any(
        name and not name.startswith(unseen_classes.LIBRARIES) and name.rpartition(".")[2][:1].isupper()
        for name in factories
    )


def _is_harmless_entry(context: Context, reference: _Reference, namesakes: list[str]) -> bool:
    """The build makes the class, a factory may answer to its name, or the entry is left behind."""
    if reference.is_new and not namesakes and unseen_classes.is_compiled_against(context, reference.simple_name):
        return True
    if has_component_factory(context):
        return True
    listed = {context.component_class(path, element.name) for path, element in context.components(reference.internal)}
    if not listed.isdisjoint([*namesakes, *_successors(context, reference)]):
        return True
    return not reference.is_new and not _can_start(context, reference, namesakes)


def _can_start(context: Context, reference: _Reference, namesakes: list[str]) -> bool:
    return not reference.internal or _is_wanted(context, reference, namesakes)


def _is_wanted(context: Context, reference: _Reference, namesakes: list[str]) -> bool:
    """An alarm of the installed version still starts a class by its old name; an activity's own intents miss it."""
    if _was_here(context, reference) and (namesakes or _successors(context, reference)):
        return True
    if namesakes:
        return reference.internal == "activity" and len(context.app.search([reference.simple_name])) > 1
    sources = context.app.sources(context.app.search([reference.simple_name], (*CODE_SUFFIXES, ".xml")))
    return any(
        mentions.spells_class(source, reference.simple_name) for path, source in sources if source.kind != "manifest"
    )


def _successors(context: Context, reference: _Reference) -> set[str]:
    """The classes that are new in the file which the class is removed from."""
    paths = _removed_classes(context.latest).get(reference.simple_name, {}).values()
    files = (file for file in context.change.code_files if file.path in paths)
    return {name for file in files for name in set(classes_in(file.after)) - set(classes_in(file.before))}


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
        for index, element in enumerate(parsed):
            text = named_by(element)
            if not text or "${" in text or element.attributes.get("tools:node") == "remove":
                continue
            name = context.component_class(path, text) if source.kind == "manifest" else text.replace("$", ".")
            parts = _capitalised(f".{text}")
            if (is_new := not parts.isdisjoint(written.get(path, ()))) or not parts.isdisjoint(removed):
                line = next((line for line in element.lines if text in source.lines[line]), element.lines.start)
                yield _Reference(
                    name, text, (path, line), is_new, _internal_kind(parsed, index), _is_unsummoned(parsed, index)
                )


def _internal_kind(parsed: list[Element], index: int) -> str:
    element = parsed[index]
    following = next((each.tag for each in parsed[index + 1 :] if each.tag != "meta-data"), "")
    is_exported = element.attributes.get("android:exported", "false") != "false"
    is_open = following == "intent-filter" or (is_exported and element.tag != "receiver")
    is_aliased = any(each.attributes.get("android:targetActivity") == element.name for each in parsed)
    return element.tag if element.tag in ("activity", "service", "receiver") and not (is_open or is_aliased) else ""


def _is_unsummoned(parsed: list[Element], index: int) -> bool:
    inside = list(takewhile(lambda each: each.tag in _FILTER_TAGS, parsed[index + 1 :]))
    if any(each.tag == "data" for each in inside):
        return False
    actions = [each.name for each in inside if each.tag == "action"]
    return bool(actions) and all(each in _AIMED or not each.startswith(_SENDERS) for each in actions)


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
    if not simple[:1].isupper() or name.startswith(unseen_classes.LIBRARIES):
        return False
    if not name.startswith(".") and context.app.program.home_of(name):
        return False
    package = re.split(r"\.[A-Z]", name)[0]
    is_own = name.startswith(".") or _was_here(context, reference) or _has_package(context.app, package)
    return is_own and not unseen_classes.is_generated(context, name)


@remembered
def _has_package(app: App, package: str) -> bool:
    return bool(app.paths(*CODE_SUFFIXES, containing=f"/{package.replace('.', '/')}/"))


def _may_be_unread(context: Context, reference: _Reference, namesakes: list[str]) -> bool:
    """In vendored or generated code, in a library that the change adds, or in a submodule."""
    app, top = context.app, next(part for part in reference.name.split(".") if part[:1].isupper())
    named = (path for path in app.all_named(top) if path.endswith((*CODE_SUFFIXES, ".scala", ".groovy")))
    if any(app.project.home(path).left_out not in (TESTS, FOR_TESTS) for path in named) and not app.class_files(top):
        return True
    if not namesakes and unseen_classes.adds_a_library(context):
        return True
    submodules, before = context.latest.app.submodules, context.latest.earlier.app
    # A class that was here can have moved only into a submodule that the change moves too.
    was_here = _was_here(context, reference)
    homes = [path for path, commit in submodules.items() if not was_here or before.submodules.get(path) != commit]
    app.passed_over += [UnreadableError(path, IN_SUBMODULE) for path in homes[:1]]
    return bool(homes)
