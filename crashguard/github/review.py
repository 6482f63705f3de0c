"""Assessing a pull request, which is untrusted: only git objects are read, and the rules come from its base."""

from typing import NamedTuple
from urllib.parse import quote

from crashguard.assessment.assessor import find_pmd
from crashguard.assessment.check import check
from crashguard.assessment.ranges import one_by_one
from crashguard.git.commits import merge_base
from crashguard.git.objects import list_tree
from crashguard.git.repository import Repository, encode
from crashguard.github.event import PullRequest, server_url
from crashguard.history.index import no_progress
from crashguard.report.markdown import Address
from crashguard.report.verdict import Verdict, shows_risk
from crashguard.settings import Settings


class Review(NamedTuple):
    verdict: Verdict
    address: Address
    failed: bool  # the gate was tripped


def review(repo: Repository, settings: Settings, request: PullRequest) -> Review:
    if settings.pmd is None:  # nobody is waiting at a terminal
        settings = settings._replace(pmd=find_pmd() is not None)
    target = f"{request.base}..{request.head}"
    whole = check(repo, settings, target)
    with_risk = shows_risk(whole, settings)
    commits = one_by_one(repo, settings, target, no_progress) if with_risk else []
    return Review(Verdict(whole, commits, with_risk), _addresses(repo, request), whole.trips(settings.fail_on))


def _addresses(repo: Repository, request: PullRequest) -> Address:
    """A finding may stand in a file that the request deletes."""
    kept, base = list_tree(repo, request.head), merge_base(repo, request.base, request.head)

    def address(path: str, line: int) -> str:
        commit = request.head if path in kept else base
        return f"{server_url()}/{quote(request.repository)}/blob/{commit}/{quote(encode(path))}#L{line}"

    return address
