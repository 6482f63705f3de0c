"""The lessons that `train` leaves in use."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from math import inf
from typing import NamedTuple

from crashguard.cache import with_cache
from crashguard.findings.lessons import Lesson, Symbol
from crashguard.git.objects import list_tree
from crashguard.git.repository import Repository
from crashguard.history.index import Progress, no_progress
from crashguard.model.file import shipped_model
from crashguard.project.layout import CODE_SUFFIXES
from crashguard.settings import load_settings
from crashguard.source.change import ChangeReader
from crashguard.source.paths import stem_of
from crashguard.training.adapt import name_test
from crashguard.training.dataset import Plan
from crashguard.training.labelling import whole_history
from crashguard.training.lessons.trial import School


class Taught(NamedTuple):
    kept: list[Lesson]
    dropped: int  # as they would have spoken too often


@contextmanager
def school_of(repo: Repository, plan: Plan, progress: Progress = no_progress) -> Iterator[School]:
    settings, folder = load_settings(repo), with_cache(repo, str)
    with closing(ChangeReader(repo, settings.exclude, settings.levels, folder)) as reader:
        yield School(reader, settings, whole_history(repo, plan.head), plan.labels, progress)


def keep(school: School, head: str, until: float = inf) -> Taught:
    """As `train` would at that commit and time."""
    classes = {stem_of(path) for path in list_tree(school.reader.repo, head) if path.endswith(CODE_SUFFIXES)}
    names_person = name_test(shipped_model().data, {commit.author for commit in school.commits}, classes)
    tried = school.tried(head, until)
    kept = [lesson for each in tried if (lesson := each.kept)]
    return Taught([each for lesson in kept if (each := _impersonal(lesson, names_person))], len(tried) - len(kept))


def _impersonal(lesson: Lesson, names_person: Callable[[str], bool]) -> Lesson | None:
    """Many packages are named after an author. That part is withheld; a lesson with a name elsewhere is not kept."""

    def masked(owner: str) -> str:
        return ".".join("*" if part[:1].islower() and names_person(part) else part for part in owner.split("."))

    symbol, on = (text and str((s := Symbol.of(text))._replace(owner=masked(s.owner))) for text in lesson[1:3])
    lesson = lesson._replace(symbol=symbol, on=on, exception=masked(lesson.exception))
    return None if any(map(names_person, (symbol, on, lesson.key, lesson.callback, lesson.exception))) else lesson
