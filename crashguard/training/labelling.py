"""Labelling a repository's history, from every source of fixes that was asked for."""

import re
from collections.abc import Sequence
from contextlib import closing
from typing import TYPE_CHECKING, NamedTuple

from crashguard.cache import with_cache
from crashguard.errors import UserError
from crashguard.git.commits import SHALLOW_CURE, Commit, list_commits, shallow_cuts
from crashguard.git.repository import Repository
from crashguard.history.index import Progress, no_progress
from crashguard.history.messages import Purpose
from crashguard.source.change import ChangeReader
from crashguard.traces.reading import Report, report_of
from crashguard.traces.resolving import Resolver
from crashguard.training import fix_list
from crashguard.training.fixes import Fix, fixes_by_message, fixes_in_comments, fixes_of_reports
from crashguard.training.labels import Label, label_fixes, label_with_pydriller
from crashguard.training.quoted import quoted_frames

if TYPE_CHECKING:
    from crashguard.github.issues import CrashReport
    from crashguard.training.trace_fixes import Told

_PROJECT = re.compile(r"(?:^|[:/])([\w.-]+/[\w.-]+?)(?:\.git)?/?$")


class Labelling(NamedTuple):
    szz: str = "crashguard"
    issues: bool = False
    github: str | None = None  # OWNER/NAME, if not that of the remote `origin`
    listed: fix_list.FixList | None = None  # if not the repository's own
    traces: Sequence[Report] = ()

    def list_of(self, repo: Repository) -> fix_list.FixList:
        return self.listed or fix_list.FixList(fix_list.FILE_NAME, repo.read_file(fix_list.FILE_NAME) or b"")


def whole_history(repo: Repository, head: str) -> list[Commit]:
    if shallow_cuts(repo, head):
        raise UserError(f"{repo.root} is a shallow clone, and causes lie in the past; {SHALLOW_CURE}")
    return list_commits(repo, [head])


def find_fixes(
    repo: Repository, history: Sequence[Commit], how: Labelling, progress: Progress, only: Commit | None = None
) -> list[Fix]:
    """In the order of the history. With `only`, no other commit's message is read."""
    found = fixes_by_message(history) if not only or len(only.parents) > 1 else fixes_by_message([only])
    found += _quoting(repo, [only] if only else history, found)
    told: list[Told] = [(report, None) for report in how.traces]
    if how.issues or how.github:
        linked, texts = with_cache(repo, lambda folder: _of_issues(history, _project(repo, how), folder, progress))
        found += sorted(linked, key=lambda fix: -(fix.reported or 0))  # of two reports, the earlier stays
        wanted = {fix.issue for fix in linked if fix.commit == only}
        reports = ((report_of(f"#{i.number}", text), i) for i, text in texts if not only or i.number in wanted)
        told += [(report, issue) for report, issue in reports if report.traces]
    if told:
        from crashguard.training.trace_fixes import with_traces  # it loads the rules

        found = with_traces(repo, history, found, told, progress)
    fixes = {fix.commit.hash: fix for fix in fix_list.corrected(found, how.list_of(repo), repo, history)}
    return [fixes[commit.hash] for commit in history if commit.hash in fixes]


def _quoting(repo: Repository, commits: Sequence[Commit], found: Sequence[Fix]) -> list[Fix]:
    """Those that quote a crash of the app, and do not say that they fix one."""
    known = {fix.commit.hash for fix in found if fix.purpose == Purpose.CRASH_FIX}
    with closing(ChangeReader(repo)) as reader:
        resolver, others = Resolver(reader), (c for c in commits if len(c.parents) == 1 and c.hash not in known)
        return [Fix(commit, Purpose.CRASH_FIX, "trace") for commit in others if quoted_frames(resolver, commit)]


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


def _of_issues(
    history: Sequence[Commit], project: str, folder: str, progress: Progress
) -> tuple[list[Fix], list[tuple[CrashReport, str]]]:
    """Also the text of each report, with its comments if those had to be read."""
    from crashguard.github.issues import Tracker

    with closing(Tracker(project, folder)) as tracker:
        reports = tracker.crash_reports()
        fixes, comments = list(fixes_of_reports(history, reports, project)), {}
        linked = {fix.issue for fix in fixes}
        rest = [report for report in reports if report.number not in linked]
        with progress("Reading comments", len(rest)) as advance:
            for report in rest:
                comments[report.number] = tracker.comments(report.number)
                fixes += fixes_in_comments(history, report, comments[report.number])
                advance(1)
    return fixes, [(report, f"{report.body}\n\n{comments.get(report.number, '')}") for report in reports]
