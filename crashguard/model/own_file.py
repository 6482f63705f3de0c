"""Writing an app's own model file, whose lessons stay easy to read, edit and merge."""

import json
import os
from typing import Any, NamedTuple

from crashguard.errors import UserError
from crashguard.files import write_atomically
from crashguard.git.repository import Repository
from crashguard.model.file import FORMAT, OWN_MODEL, SCORING, VERSION, Model
from crashguard.model.lessons import Book
from crashguard.settings import Settings


class OwnFile(NamedTuple):
    path: str
    data: dict[str, Any]  # empty if there is no such file

    @property
    def book(self) -> Book:
        return Book.from_data(self.data)

    @property
    def scores(self) -> bool:
        """Otherwise the shipped model does, in whichever release is installed."""
        return not self.data.keys().isdisjoint(SCORING)

    def write(self, book: Book, scoring: dict[str, Any] | None = None) -> None:
        """Without `scoring`, the rest of the file stays."""
        head = {"format": FORMAT, "version": VERSION} | book.to_data()
        rest = {key: value for key, value in (scoring or self.data).items() if key not in head}
        parts = (f" {json.dumps(key)}: {_laid_out(key, value)}" for key, value in (head | rest).items())
        write_atomically(self.path, ("{\n" + ",\n".join(parts) + "\n}\n").encode())


def _laid_out(key: str, value: object) -> str:
    if key == "lessons" and isinstance(value, list) and value:
        return "[\n" + ",\n".join(f"  {json.dumps(lesson)}" for lesson in value) + "\n ]"
    return json.dumps(value, indent=1).replace("\n", "\n ")


def own_path(repo: Repository, settings: Settings) -> str:
    return os.path.join(repo.root, os.path.expanduser(settings.model or OWN_MODEL))


def open_own(path: str, replaceable: bool = False) -> OwnFile:
    """If it is `replaceable`, a file that is no model counts as absent. One with lessons never does."""
    try:
        with open(path, "rb") as file:
            content = file.read()
    except FileNotFoundError:
        return OwnFile(path, {})
    try:
        return OwnFile(path, Model(os.path.basename(path), content).stored)
    except UserError:
        if replaceable and b'"lessons"' not in content:
            return OwnFile(path, {})
        raise
