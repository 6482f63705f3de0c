"""What a job does before it installs PMD. Only a cache that was saved on the default branch serves every request."""

import os

from crashguard.assessment.catching_up import warm_up
from crashguard.git import commits
from crashguard.git.diff import Span, list_diffs
from crashguard.git.objects import list_tree
from crashguard.github.event import checkout_for, checkout_of_branch, read_event
from crashguard.history.index import no_progress
from crashguard.settings import load_settings
from crashguard.source.change import Revision

_BRANCH_EVENTS = ("push", "schedule", "workflow_dispatch")


def prepare() -> bool:
    """Fetch the history, and on a branch fill the cache. The answer is whether PMD is worth installing."""
    if os.environ.get("GITHUB_EVENT_NAME") in _BRANCH_EVENTS:
        repo = checkout_of_branch()
        warm_up(repo, load_settings(repo), no_progress)
        paths = list(list_tree(repo, repo.trusted))
    else:
        repo = checkout_for(request := read_event())
        listed = commits.list_commits(repo, [f"{request.base}..{request.head}"], "--no-merges")
        spans = [Revision.of(commit).span for commit in listed]
        spans.append(Span(commits.merge_base(repo, request.base, request.head), request.head))
        paths = [file.path for diff in list_diffs(repo, spans) for file in diff]
    return load_settings(repo).pmd is not False and any(path.endswith(".java") for path in paths)
