"""The commits of a range, one by one."""

from crashguard.assessment.check import code_files_by_commit
from crashguard.assessment.replay import replay, select_history
from crashguard.assessment.result import Assessment
from crashguard.git.repository import Repository
from crashguard.history.index import Progress
from crashguard.settings import Settings

MAX_COMMITS = 100


def one_by_one(repo: Repository, settings: Settings, target: str, progress: Progress) -> list[Assessment]:
    """Those that change code, oldest first. Of a long range it takes the largest, as risk grows with size."""
    selection = select_history(repo, target)
    sizes = code_files_by_commit(repo, settings, selection.revisions)
    if len(sizes) < 2:
        return []
    largest = set(sorted(sizes, key=sizes.__getitem__)[-MAX_COMMITS:])
    chosen = selection._replace(revisions=[revision for revision in selection.revisions if revision in largest])
    return list(replay(repo, settings._replace(pmd=False), chosen, progress))
