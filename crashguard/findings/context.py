"""One side of a change, with the facts about the whole app that several rules need."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property, wraps

from crashguard.findings.doubts import MALFORMED, about_level
from crashguard.findings.rule import Place, Rule
from crashguard.git.objects import ABSENT
from crashguard.history.past import Past
from crashguard.project.files import UnreadableError
from crashguard.project.levels import Which
from crashguard.source.app import Apps
from crashguard.source.change import Change, FileChange
from crashguard.source.file import Source
from crashguard.source.xml import Element, elements

_MAY_SET_A_LEVEL = r"(?i)sdk|apply|plugin|flutter|(?<![\w.])[2-9]\d(?![\w.])"


def remembered[**P, T](question: Callable[P, T]) -> Callable[P, T]:
    """Keeps the answers on the question's first argument, a context or an app, so that they go when that does."""

    @wraps(question)
    def ask(*arguments: P.args, **named: P.kwargs) -> T:
        answers: dict[object, T] = vars(arguments[0]).setdefault("_answers", {})
        key = (question, *arguments[1:], *named.values())
        if key not in answers:
            answers[key] = question(*arguments, **named)
        return answers[key]

    return ask


class Context:
    """It starts as the side after the change; `earlier` is the side before."""

    def __init__(self, apps: Apps, change: Change, past: Past | None, latest: Context | None = None) -> None:
        self._apps, self.tree, self.change, self.past, self._latest = apps, apps.tree, change, past, latest
        self.after = latest is None
        self.app = apps.of(change, self.after)
        self.unknown_levels: list[tuple[Which, str]] = []  # those that were asked for, with the doubt

    @cached_property
    def earlier(self) -> Context:
        return Context(self._apps, self.change, self.past, self)

    @property
    def latest(self) -> Context:
        return self._latest or self

    def side(self, file: FileChange) -> tuple[str, Source]:
        return (file.path, file.after) if self.after else (file.old_path, file.before)

    def changed(self, *kinds: str) -> list[FileChange]:
        return [file for file in self.change.files if file.kind in kinds]

    def mentions(self, word: str) -> tuple[Place, ...]:
        """Where the change adds a word, then where it deletes it: the cause of a fault that lies in another file."""
        added = [
            (file.path, line)
            for file in self.change.files
            if word in file.after.text
            for line in file.added
            if word in file.after.lines[line] and file.after.holds_code(line)
        ]
        deleted = [
            (file.path, hunk.new.start if file.after.text else line)
            for file in self.change.files
            if word in file.before.text
            for hunk in file.hunks
            for line in hunk.old
            if word in file.before.lines[line] and file.before.holds_code(line)
        ]
        return (*added, *deleted)

    @cached_property
    def _manifests(self) -> dict[str, list[Element] | str]:
        """The elements of each, or why there are none."""
        paths = self.app.named("AndroidManifest", ".xml")
        absent = self.app.absent(paths)
        return {path: ABSENT if path in absent else elements(self.app.source(path)) or MALFORMED for path in paths}

    @property
    def manifests(self) -> list[tuple[str, list[Element]]]:
        """Those of every module and flavour that can be read. Ask `manifests_hide` before relying on an absence."""
        return [(path, parsed) for path, parsed in self._manifests.items() if not isinstance(parsed, str)]

    def manifests_hide(self, word: str, path: str) -> bool:
        """Whether one that cannot be read may hold the word, and ship with this file."""
        for manifest, reason in self._manifests.items():
            may_hold = isinstance(reason, str) and (reason == ABSENT or word in self.app.source(manifest).text)
            if may_hold and self.app.project.ship_together(path, manifest):
                self.app.passed_over.append(UnreadableError(manifest, str(reason)))
                return True
        return False

    def components(self, *tags: str) -> Iterator[tuple[str, Element]]:
        return ((path, element) for path, parsed in self.manifests for element in parsed if element.tag in tags)

    def level(self, path: str, which: Which) -> int:
        """Of the apps that ship a file. It is 0 where it cannot be known, and the report then says so."""
        project = self.app.project
        if level := project.level(path, which):
            return level.number
        self.unknown_levels.append((which, about_level(which, (app.name for app in project.apps_of(path)))))
        return 0

    def targets_below(self, path: str, level: int) -> bool:
        """Whether a file is known to be exempt from what Android forbids from that targetSdk on."""
        target = self.app.project.level(path, "targetSdk")
        return target is not None and target.number < level

    @remembered
    def broken_by(self, rule: Rule) -> list[tuple[str, Place]]:
        return list(dict.fromkeys(rule.breaks(self))) if rule.breaks else []

    def raising_target_sdk_to(self, level: int) -> tuple[Place, ...]:
        """The lines by which the change takes an app's targetSdk to this level or beyond."""
        return tuple(place for old, new, places in self.latest._raised if old < level <= new for place in places)

    @cached_property
    def _raised(self) -> list[tuple[int, int, tuple[Place, ...]]]:
        files = self.changed("gradle") + [file for file in self.changed("manifest") if "Sdk" in file.changed_text]
        if not (files := [file for file in files if re.search(_MAY_SET_A_LEVEL, file.changed_text)]):
            return []
        now, before, raised = self.app.project, self.earlier.app.project, []
        added = {(file.path, line) for file in files for line in file.added}
        for app in now.apps or now.modules:
            new, old = now.level_of(app, "targetSdk"), before.level_of(before.module_at(app.folder), "targetSdk")
            if new and old and old.number < new.number:
                places = tuple(place for place in new.places if place in added)
                raised.append((old.number, new.number, places or (*new.places, (files[0].path, 0))))
        return raised

    def namespace(self, manifest: str, root: Element) -> str:
        """What a class name that starts with a dot is relative to, or "" if that cannot be read."""
        module = self.app.project.home(manifest).module
        return (module and module.namespace) or root.attributes.get("package", "")

    def component_class(self, manifest: str, written: str) -> str:
        """The qualified name, which starts with a dot if the package that it is relative to cannot be read."""
        if "." not in written[1:] or written.startswith("."):
            root = (elements(self.app.source(manifest)) or [Element("", {}, range(0))])[0]
            written = f"{self.namespace(manifest, root)}.{written.lstrip('.')}"
        return written.replace("$", ".")
