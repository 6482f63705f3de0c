"""Assessing a pull request, which is untrusted: only git objects are read, and the rules come from its base."""

from typing import NamedTuple

from crashguard.assessment.assessor import find_pmd
from crashguard.assessment.check import check
from crashguard.assessment.replay import replay, select_history
from crashguard.assessment.result import Assessment
from crashguard.git.repository import Repository
from crashguard.github.event import PullRequest
from crashguard.history.index import no_progress
from crashguard.settings import Settings

MAX_COMMITS = 100  # the latest ones are assessed one by one


class Review(NamedTuple):
    whole: Assessment
    commits: list[Assessment]
    failed: bool  # the gate was tripped


def review(repo: Repository, settings: Settings, request: PullRequest) -> Review:
    if settings.pmd is None:  # nobody is waiting at a terminal
        settings = settings._replace(pmd=find_pmd() is not None)
    target = f"{request.base}..{request.head}"
    whole = check(repo, settings, target)
    selection = select_history(repo, target)
    latest = selection._replace(revisions=selection.revisions[-MAX_COMMITS:])
    commits = list(replay(repo, settings, latest, no_progress)) if len(latest.revisions) > 1 else []
    return Review(whole, commits, whole.trips(settings.fail_on))
