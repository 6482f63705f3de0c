"""An app's files, as the analysis of code asks for them."""

from typing import TYPE_CHECKING

from crashguard.code.names.folders import folder_key, may_hold
from crashguard.code.names.summary import Summary, summarise
from crashguard.code.syntax.tree import FileTree
from crashguard.git.objects import ABSENT
from crashguard.git.repository import GitError
from crashguard.project.files import UnreadableError
from crashguard.project.layout import CODE_SUFFIXES
from crashguard.source.summaries import Summaries
from crashguard.source.xml import elements

if TYPE_CHECKING:
    from crashguard.source.app import App

_NOTHING = summarise(FileTree("java"), "")


class CodeFiles:
    def __init__(self, app: App, summaries: Summaries) -> None:
        self._app, self._summaries = app, summaries
        self._layouts: dict[str, list[dict[str, str]]] = {}

    def code_named(self, stem: str) -> list[str]:
        paths = self._app.named(stem, *CODE_SUFFIXES)
        return sorted(paths, key=lambda path: "/src/main/" not in path) if len(paths) > 1 else paths

    def kotlin_in(self, package: str, near: str) -> list[str]:
        folder, app = near[: near.rfind("/") + 1], self._app
        beside = [path for path in app.kotlin_under(folder_key(near)) if path.startswith(folder)] if near else []
        return [*may_hold(app.kotlin_under(package.rpartition(".")[2]), package), *beside]

    def summary(self, path: str) -> Summary:
        """What a file that cannot be read declares is unknown, and so stays quiet."""
        try:
            blob = self._app.blob_to_summarise(path)
            return self._summaries.of(blob, "kotlin" if path.endswith(".kt") else "java") if blob else _NOTHING
        except GitError:
            self._app.passed_over.append(UnreadableError(path, ABSENT))
            return _NOTHING

    def syntax(self, path: str) -> FileTree:
        return self._app.source(path).syntax

    def layout_views(self, name: str) -> list[dict[str, str]]:
        if name not in self._layouts:
            paths = self._app.present([path for path in self._app.named(name, ".xml") if "/layout" in path])
            self._layouts[name] = [self._views(path) for path in paths]
        return self._layouts[name]

    def _views(self, path: str) -> dict[str, str]:
        views: dict[str, str] = {}
        for tag, attributes, _ in elements(self._app.source(path)) or ():
            if tag not in ("layout", "data", "variable", "import"):  # data binding's
                view = attributes.get("layout" if tag == "include" else "class" if tag == "view" else "", tag)
                views.setdefault("", view)
                if view_id := attributes.get("android:id", "").rpartition("/")[2]:
                    views[view_id] = view
        return views
