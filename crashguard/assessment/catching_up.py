"""Indexing the history and scoring its recent commits ahead of need, so that no commit waits for it."""

import os
import subprocess
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, closing, suppress

from crashguard.assessment.assessor import Assessor, why_no_history
from crashguard.assessment.ranking import Ranker
from crashguard.cache import with_cache
from crashguard.git import commits
from crashguard.git.repository import Repository
from crashguard.history.index import Progress, no_progress
from crashguard.model.file import load_model
from crashguard.settings import Settings

NOT_READY = "The history is not ready, so the risk is a rough one; it is being indexed, and `crashguard check` waits"
# What the hook does on the spot. Each is a few tenths of a second.
_MOST_TO_INDEX, _MOST_TO_SCORE = 300, 5


class _TooMuchError(Exception):
    pass


def warm_up(repo: Repository, settings: Settings, progress: Progress) -> None:
    model, head = load_model(repo, settings), commits.find_commit(repo, "HEAD")

    def fill(folder: str) -> None:
        if head and not why_no_history(repo, head):
            with closing(Assessor(repo, settings, model, folder)) as assessor:
                assessor.index.update(head, progress)
                Ranker(assessor).references(head, progress)

    with_cache(repo, fill)


def index_if_quick(assessor: Assessor, base: str) -> bool:
    if not len(assessor.index) and assessor.repo.text("rev-list", f"--skip={_MOST_TO_INDEX}", "-1", base):
        return False  # even listing a long history takes a while
    with suppress(_TooMuchError):
        assessor.index.update(base, _at_most(_MOST_TO_INDEX))
        return True
    return False


def score_if_quick(ranker: Ranker, base: str | None) -> bool:
    with suppress(_TooMuchError):
        ranker.references(base, _at_most(_MOST_TO_SCORE))
        return True
    return False


def _at_most(limit: int) -> Progress:
    def progress(title: str, total: int) -> AbstractContextManager[Callable[[int], None]]:
        if total > limit:
            raise _TooMuchError
        return no_progress(title, total)

    return progress


def catch_up_in_background(repo: Repository) -> None:
    env = {name: value for name, value in repo.env.items() if name != "GIT_INDEX_FILE"}
    run_in_background(("crashguard", "hook", "--catch-up"), repo.root, env)


def run_in_background(module: tuple[str, ...], folder: str, env: dict[str, str] | None = None) -> None:
    """The process holds none of git's pipes, which an IDE would wait for, and outlives the terminal."""
    isolation = ("-E", "-P") if sys.flags.ignore_environment else ("-P",)
    subprocess.Popen(
        (sys.executable, *isolation, "-m", *module),
        cwd=folder,
        env=env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=os.name == "posix",
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
