"""A change to the build that takes newer APIs away, and the code that is likeliest to have used them."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from crashguard.facts import platform
from crashguard.findings.changed_code import Code
from crashguard.findings.context import Context
from crashguard.findings.rule import Place
from crashguard.project.layout import CODE_SUFFIXES

_NEVER_IMPORTED = ("java.lang.String", "java.util.List", "java.util.Map", "android.app.Activity", "android.view.View")
_MAX_FILES = 5_000  # that are searched
_MAX_LINES = 20_000  # that are analysed


class Lowering(NamedTuple):
    what: str
    levels: range  # that can no longer be counted on
    loses_desugaring: bool
    places: tuple[Place, ...]


def lowering(context: Context) -> Lowering | None:
    files = [file for file in context.changed("gradle", "manifest") if re.search("(?i)min|esugar", file.deleted_text)]
    if not files:
        return None
    now, before = context.app.project, context.earlier.app.project
    added = {(file.path, line) for file in files for line in file.added}
    for app in now.apps or now.modules:
        earlier = before.module_at(app.folder)
        new, old = now.level_of(app, "minSdk"), before.level_of(earlier, "minSdk")
        if not earlier or not new or not old:
            continue
        is_lost, levels = earlier.desugars and not app.desugars, range(new.number + 1, old.number + 1)
        if levels:
            places = tuple(place for place in new.places if place in added) or (*new.places, (files[0].path, 0))
            return Lowering(f"With minSdk `{new.number}`", levels, is_lost, places)
        if is_lost:
            return Lowering("Without desugaring", levels, True, context.mentions("oreLibraryDesugaringEnabled"))
    return None


def likely_users(context: Context, lost: Lowering) -> Iterator[Code]:
    """The functions that hold the name of something lost. A rare name is the better sign, so those come first."""
    app, imported, words = context.app, set(_NEVER_IMPORTED), dict[str, set[str]]()
    for path in app.present(app.paths(*CODE_SUFFIXES)[:_MAX_FILES]):
        text = app.peek(path).text
        imported.update(re.findall(r"(?m)^import (?:static )?((?:android|javax?)\.[\w.]+)", text))
        words[path] = set(re.findall(r"\w{3,}", text))
    classes = {ancestor for name in imported for ancestor in app.program.ancestors(name)}
    names = {spelling for owner in classes for name in _lost_in(owner, lost) for spelling in _spellings(name)}
    words = {path: shared for path, held in words.items() if (shared := held & names)}
    files, budget = Counter(word for held in words.values() for word in held), _MAX_LINES
    for path in sorted(words, key=lambda path: min(map(files.__getitem__, words[path]))):
        source = app.source(path)
        rows = [range(row, row + 1) for row, line in enumerate(source.tokens) if not words[path].isdisjoint(line)]
        touched = source.syntax.touched_by(rows)
        yield Code(context, path, {(owner, definition.member.name) for _, owner, definition in touched})
        if (budget := budget - source.line_count // 4 - sum(len(each.lines) for *_, each in touched)) < 0:
            return


def _lost_in(owner: str, lost: Lowering) -> Iterator[str]:
    for name in platform.member_names(owner):
        for member in platform.members(owner, name):
            if member.since in lost.levels or (lost.loses_desugaring and "desugared" in member.modifiers):
                yield owner.rpartition(".")[2] if name == "<init>" else name


def _spellings(name: str) -> tuple[str, ...]:
    """Kotlin writes getters and setters as properties."""
    return (name, name[3:4].lower() + name[4:], f"is{name[3:]}") if name.startswith(("get", "set")) else (name,)
