"""Labelling a repository's history, from every source of fixes that was asked for."""

import re
from collections.abc import Sequence
from contextlib import closing
from typing import NamedTuple

from crashguard.cache import with_cache
from crashguard.errors import UserError
from crashguard.git.commits import SHALLOW_CURE, Commit, list_commits, shallow_cuts
from crashguard.git.repository import Repository
from crashguard.history.index import Progress, no_progress
from crashguard.history.messages import Purpose
from crashguard.source.change import ChangeReader
from crashguard.training import fix_list
from crashguard.training.fixes import Fix, fixes_by_message, fixes_in_comments, fixes_of_reports
from crashguard.training.labels import Label, label_fixes, label_with_pydriller

_PROJECT = re.compile(r"(?:^|[:/])([\w.-]+/[\w.-]+?)(?:\.git)?/?$")


class Labelling(NamedTuple):
    szz: str = "crashguard"
    issues: bool = False
    github: str | None = None  # OWNER/NAME, if not that of the remote `origin`
    listed: fix_list.FixList | None = None  # if not the repository's own

    def list_of(self, repo: Repository) -> fix_list.FixList:
        return self.listed or fix_list.FixList(fix_list.FILE_NAME, repo.read_file(fix_list.FILE_NAME) or b"")


def whole_history(repo: Repository, head: str) -> list[Commit]:
    if shallow_cuts(repo, head):
        raise UserError(f"{repo.root} is a shallow clone, and causes lie in the past; {SHALLOW_CURE}")
    return list_commits(repo, [head])


def find_fixes(repo: Repository, history: Sequence[Commit], how: Labelling, progress: Progress) -> list[Fix]:
    """In the order of the history."""
    found = fixes_by_message(history)
    if how.issues or how.github:
        linked = with_cache(repo, lambda folder: _of_issues(history, _project(repo, how), folder, progress))
        found += sorted(linked, key=lambda fix: -(fix.reported or 0))  # of two reports, the earlier stays
    fixes = {fix.commit.hash: fix for fix in fix_list.corrected(found, how.list_of(repo), repo, history)}
    return [fixes[commit.hash] for commit in history if commit.hash in fixes]


def label(
    repo: Repository,
    exclude: tuple[str, ...],
    history: Sequence[Commit],
    fixes: Sequence[Fix],
    szz: str,
    progress: Progress = no_progress,
) -> list[Label]:
    with closing(ChangeReader(repo, exclude)) as reader:
        if szz == "pydriller":
            return label_with_pydriller(reader, [fix for fix in fixes if fix.purpose == Purpose.CRASH_FIX])
        return label_fixes(reader, history, fixes, progress)


def _project(repo: Repository, how: Labelling) -> str:
    remote = repo.ask("config", "--get", "remote.origin.url") or ""
    if named := _PROJECT.search(how.github or (remote if "github" in remote else "")):
        return named[1]
    raise UserError(f"cannot tell which project on GitHub {repo.root} is; name it, as in --github OWNER/NAME")


def _of_issues(history: Sequence[Commit], project: str, folder: str, progress: Progress) -> list[Fix]:
    from crashguard.github.issues import Tracker

    with closing(Tracker(project, folder)) as tracker:
        reports = tracker.crash_reports()
        fixes = list(fixes_of_reports(history, reports, project))
        linked = {fix.issue for fix in fixes}
        rest = [report for report in reports if report.number not in linked]
        with progress("Reading comments", len(rest)) as advance:
            for report in rest:
                fixes += fixes_in_comments(history, report, tracker.hashes_in_comments(report.number))
                advance(1)
    return fixes
