"""The files that `train` and `evaluate` read, which they must not write over."""

import os
from collections.abc import Iterator, Sequence

from crashguard import settings
from crashguard.files import bundled
from crashguard.source.paths import file_kind
from crashguard.training import fix_list
from crashguard.training.mining import App

_STEERING = (settings.FILE_NAME, fix_list.FILE_NAME, ".mailmap", ".git-blame-ignore-revs", ".git")


def inputs_of(apps: Sequence[App], *named: str | None) -> Iterator[str | None]:
    yield from (*named, bundled("models", "crash.json"))
    for repo in (app.open() for app in apps if not app.is_remote):
        yield repo.common_dir
        sources = filter(file_kind, (repo.ask("ls-files", "-z") or "").split("\0"))
        yield from (os.path.join(repo.root, name) for name in (*_STEERING, *sources))
