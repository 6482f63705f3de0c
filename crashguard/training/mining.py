"""From repositories to datasets, on all cores or on a Dask cluster.

Each step is a task that names its repository, so any worker can run it. Its result is kept in that repository's cache,
which is how an interrupted run resumes.
"""

import os
import re
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from joblib import Memory, Parallel, delayed

import crashguard
from crashguard.cache import fingerprint, with_cache
from crashguard.errors import UserError
from crashguard.git.commits import Commit, find_commit
from crashguard.git.objects import fetched_packs
from crashguard.git.repository import Repository, repository_at
from crashguard.history.index import Progress, no_progress
from crashguard.settings import load_settings
from crashguard.training.clones import ensure_clone, folder_for, forget_stored_secrets, name_of
from crashguard.training.dataset import Dataset, Plan, join, make_plan
from crashguard.training.fix_list import FILE_NAME
from crashguard.training.labelling import Labelling, find_fixes, label, whole_history
from crashguard.training.measuring import Measured, measure_commits, update_index
from crashguard.training.pmd_counts import Counts, count_pmd, with_zeros

_URL = re.compile(r"[\w+]+://|[\w.-]+@[\w.-]+:")
_MIN_BATCH, _MAX_BATCH, _PMD_BATCH = 64, 250, 500  # commits; neighbours share files, which are then parsed once
_KEPT_BYTES = "500M"
_READING = ("git", "history", "project", "source", "code/syntax")
_MEASURING = (*_READING, "code", "facts/platform.bin", "features", "findings", "rules", "training/measuring.py")
_LABELLING = (
    *(*_READING, "code", "traces", "training/szz", "training/szz/weights.json"),
    *("training/labels.py", "training/quoted.py", "training/dataset.py"),
)


class App(NamedTuple):
    location: str  # a path or a URL
    revision: str = "HEAD"

    @property
    def name(self) -> str:
        """It never holds a URL's password."""
        return name_of(self.location)

    @property
    def is_remote(self) -> bool:
        return bool(_URL.match(self.location))

    def open(self, update: bool = False) -> Repository:
        if not self.is_remote:
            return repository_at(self.location)
        if update:  # a cluster's worker has a cache of its own
            forget_stored_secrets()
        folder = folder_for(self.location)
        repo = ensure_clone(self.location, folder, update)
        return repo if update or find_commit(repo, self.revision) else ensure_clone(self.location, folder, True)


def app_at(location: str) -> App:
    """A path is checked at once, and made absolute for the workers."""
    return App(location if _URL.match(location) else repository_at(os.path.expanduser(location)).root)


class Mining(NamedTuple):
    labelling: Labelling = Labelling()
    most_clean: int = 4000  # commits of one app that caused no crash; the sample's weights stand for the rest
    pmd_one_in: int | None = None  # PMD reads under 1 MB a second. The choice is blind to the labels.
    fewest_fixes: int = 0


def mine(apps: Sequence[App], how: Mining, progress: Progress = no_progress) -> list[Dataset]:
    plans = plan_all(apps, how, progress)
    if lack := too_few_fixes(plans, how):
        raise UserError(lack)
    return measure_all(apps, plans, how, progress)


def plan_all(apps: Sequence[App], how: Mining, progress: Progress = no_progress) -> list[Plan]:
    own_bars = progress if len(apps) == 1 else no_progress  # a lone task runs in this process
    return _run("Labelling", [(_plan, app, how, own_bars) for app in apps], progress)


def too_few_fixes(plans: Sequence[Plan], how: Mining) -> str | None:
    crash_fixes = sum(bool(label.inducing) for plan in plans for label in plan.labels)
    lack = f"found {crash_fixes} crash fixes with a known cause, and it needs {how.fewest_fixes}"
    cure = f"add --issues, list fixes in {FILE_NAME}, or name more repositories"
    return f"{lack}; {cure}" if crash_fixes < how.fewest_fixes else None


def measure_all(apps: Sequence[App], plans: Sequence[Plan], how: Mining, progress: Progress) -> list[Dataset]:
    pinned = [app._replace(revision=plan.head) for app, plan in zip(apps, plans, strict=True)]
    _run("Indexing", [(_prepare, app) for app in pinned], progress)
    tasks = [(n, (_measure, pinned[n], batch)) for n, plan in enumerate(plans) for batch in _batches(plan)]
    batches: dict[int, list[Measured]] = defaultdict(list)
    for (number, _), measured in zip(tasks, _run("Measuring", [task for _, task in tasks], progress), strict=True):
        batches[number].append(measured)
    counts: Counts = {}
    if one_in := how.pmd_one_in:
        reads = [(_count_pmd, app, b) for app, plan in zip(pinned, plans, strict=True) for b in _for_pmd(plan, one_in)]
        counts = with_zeros({c: row for found in _run("Running PMD", reads, progress) for c, row in found.items()})
    datasets = [join(app.name, plans[number], batches.pop(number, []), counts) for number, app in enumerate(apps)]
    if not any(dataset.commits for dataset in datasets):
        raise UserError("no commit adds Java or Kotlin to an app; name the repository of an Android app")
    return datasets


def _run(title: str, tasks: Sequence[tuple[Any, ...]], progress: Progress) -> list[Any]:
    """Each task is a function and its arguments."""
    version, results = _version(*_MEASURING, *_LABELLING), []
    with progress(title, len(tasks) * _MIN_BATCH if len(tasks) > 1 else 0) as advance, warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".* tasks .*(cancelled|successfully)|A worker stopped")
        parallel = Parallel(-1 if len(tasks) > 1 else 1, return_as="generator", batch_size=1)
        for result in parallel(delayed(_perform)(version, *task) for task in tasks):
            results.append(result)
            advance(_MIN_BATCH)
    return results


def _perform[T](version: str, function: Callable[..., T], *arguments: object) -> T:
    if version != _version(*_MEASURING, *_LABELLING):
        raise UserError("a worker has another release of crashguard; install the same one on all of them")
    return function(*arguments)


def _batches(plan: Plan) -> Iterator[list[Commit]]:
    """A commit's own hash ends a batch, so that a changed sample leaves most stored results usable."""
    batch: list[Commit] = []
    for commit in plan.sample:
        batch.append(commit)
        if len(batch) >= _MIN_BATCH and (int(commit.hash[4:8], 16) % _MIN_BATCH == 0 or len(batch) >= _MAX_BATCH):
            yield batch
            batch = []
    yield from filter(None, [batch])


def _for_pmd(plan: Plan, one_in: int) -> Iterator[list[Commit]]:
    chosen = [commit for commit in plan.sample if int(commit.hash[:4], 16) % one_in == 0]
    return (chosen[start : start + _PMD_BATCH] for start in range(0, len(chosen), _PMD_BATCH))


def _plan(app: App, how: Mining, progress: Progress) -> Plan:
    repo = app.open(update=True)
    if (head := find_commit(repo, app.revision)) is None:
        raise UserError(f"{app.name} has no commit {app.revision}; name a repository with a history")
    exclude, history, szz = load_settings(repo).exclude, whole_history(repo, head), how.labelling.szz
    fixes = find_fixes(repo, history, how.labelling, progress)
    key = (_version(*_LABELLING), head, exclude, ascii(fixes), szz, repo.read_file(".git-blame-ignore-revs"))
    labels = _stored(repo, key, lambda: label(repo, exclude, history, fixes, szz, progress))
    return make_plan(repo, exclude, history, labels, how.most_clean)


def _prepare(app: App) -> None:
    repo = app.open()
    update_index(repo, load_settings(repo).exclude, app.revision)
    with_cache(repo, lambda folder: Memory(os.path.join(folder, "training"), verbose=0).reduce_size(_KEPT_BYTES))


def _measure(app: App, commits: list[Commit]) -> Measured:
    settings = load_settings(repo := app.open())
    steering = (
        settings.exclude,
        settings.levels,
        settings.ignore_rules,
        settings.ignore_paths,
        repo.read_file(".mailmap"),
    )
    key = (_version(*_MEASURING), steering, [commit.hash for commit in commits])
    return _stored(repo, key, lambda: measure_commits(repo, settings, app.revision, commits))


def _count_pmd(app: App, commits: list[Commit]) -> Counts:
    return count_pmd(app.open(), commits)


def _stored[T](repo: Repository, key: tuple[object, ...], compute: Callable[[], T]) -> T:
    def recall(folder: str) -> T:
        stored = Memory(os.path.join(folder, "training"), verbose=0).cache(_computed, ignore=["compute"])
        result: T = stored(ascii((key, fetched_packs(repo))), compute)
        return result

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="joblib")  # a damaged or unwritable entry is only computed again
        return with_cache(repo, recall)


def _computed[T](key: str, compute: Callable[[], T]) -> T:
    return compute()


@cache
def _version(*parts: str) -> str:
    """A stored result is used again only while the code that made it stays the same."""
    paths = (Path(crashguard.__file__).parent / part for part in parts)
    return fingerprint([file.read_bytes() for path in paths for file in sorted(path.rglob("*.py")) or [path]])
