"""Which commits are fixes, by their messages and by the crash reports that they close."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from crashguard.git.commits import Commit
from crashguard.history.messages import Purpose, purpose_of
from crashguard.history.past import DAY

if TYPE_CHECKING:
    from crashguard.github.issues import CrashReport

_MERGE = re.compile(r"Merge (?:pull request #\d+ from [^/\s]+/(\S+)|(?:remote-tracking )?branch '([^']+)'|.*)")
_CLOSES = re.compile(
    r"\b(?:(?:bug|hot)?fix(?:e[sd]|ing)?|close[sd]?|closing|(?:re)?solve[sd]?)\b:?(?: +(?:for|issue|bug|crash))*"
    r"((?:[ ,(]*(?:and )?(?:#|gh-|https://github\.com/[\w.-]+/[\w.-]+/issues/)\d+\b)+)",
    re.IGNORECASE,
)
_ISSUE = re.compile(r"(?:github\.com/([\w.-]+/[\w.-]+)/issues/|#|gh-)(\d{1,9})\b", re.IGNORECASE)
_HASH = re.compile(r"(?<![\w@$.-])[0-9a-f]{7,40}\b")
_MAX_MESSAGE = 5000
_MIN_TITLE_WORDS = 4  # "App crashes" is the title of many reports
_LATE = 7 * DAY  # an issue is often closed just before its fix is pushed


class Testimony(NamedTuple):
    """What one trace says of the cause."""

    name: str  # of its file or issue
    suspects: tuple[tuple[str, float], ...]  # the shares add up to 1
    is_sure: bool = False


class Fix(NamedTuple):
    commit: Commit
    purpose: Purpose
    source: str  # "message", "merge", "issue", "trace" or "list"
    reported: int | None = None  # no later commit can be the cause
    issue: int | None = None
    inducing: tuple[str, ...] = ()  # as the user gave them
    traces: tuple[Testimony, ...] = ()


def fixes_by_message(history: Sequence[Commit]) -> list[Fix]:
    """A merge counts if its title names a crash, and none of the commits that it brings does."""
    purposes = {commit.hash: purpose_of(commit.message) for commit in history if len(commit.parents) == 1}
    merges = [c for c in history if len(c.parents) == 2 and purpose_of(title_of(c)) == Purpose.CRASH_FIX]
    brought = _brought_by(merges, history)
    return [Fix(commit, purposes[commit.hash], "message") for commit in history if purposes.get(commit.hash)] + [
        Fix(merge, Purpose.CRASH_FIX, "merge")
        for merge in merges
        if Purpose.CRASH_FIX not in map(purposes.get, brought[merge.hash])
    ]


def title_of(commit: Commit) -> str:
    """A forge puts a pull request's title in the body of its merge. Failing that, the branch's name says most."""
    if len(commit.parents) < 2 or not (standard := _MERGE.match(commit.subject)):
        return commit.subject
    body = commit.message.partition("\n")[2].strip().partition("\n")[0]
    if body and not body.startswith(("#", "*", "Conflicts")):
        return body
    branch = standard[1] or standard[2]
    return re.sub(r"[-_/]", " ", branch) if branch else "" if " into " in commit.subject else commit.subject[6:]


def _brought_by(merges: list[Commit], history: Sequence[Commit]) -> dict[str, set[str]]:
    parents = {commit.hash: commit.parents for commit in history}
    position = {commit.hash: number for number, commit in enumerate(history)}
    brought: dict[str, set[str]] = {}
    for merge in merges:
        own, old, new = set(), {merge.parents[0]}, {merge.parents[1]}
        while new - old:  # newest first, so a commit is known to be old before its turn comes
            commit = max(old | new, key=position.__getitem__)
            side = old if commit in old else new
            if side is new:
                own.add(commit)
            old.discard(commit)
            new.discard(commit)
            side.update(parents[commit])
        brought[merge.hash] = own
    return brought


def fixes_of_reports(history: Sequence[Commit], reports: Sequence[CrashReport], project: str) -> Iterator[Fix]:
    """Commits that close a report by its number, or repeat its title."""
    by_number = {report.number: report for report in reports}
    titles = [(f" {_words(r.title)} ", r) for r in reports if len(_words(r.title).split()) >= _MIN_TITLE_WORDS]
    for commit in history:
        message = commit.message[:_MAX_MESSAGE]
        if commit.parents and not message.startswith("Revert"):
            links = (link for closing in _CLOSES.findall(message) for link in _ISSUE.findall(closing))
            numbers = [int(number) for name, number in links if name.lower() in ("", project.lower())]
            words = f" {_words(message)} "
            named = [report for title, report in titles if is_in_time(commit, report) and title in words]
            # Numbers in much older commits belong to the tracker that the project used then.
            closed = [r for r in map(by_number.get, numbers) if r and r.created - _LATE <= commit.time]
            yield from (fix_of(commit, report) for report in closed + named)


def fixes_in_comments(history: Sequence[Commit], report: CrashReport, comments: str) -> list[Fix]:
    """A commit from before the report is named as its cause, or as the version that crashed."""
    prefixes = tuple(_HASH.findall(comments))
    named = (commit for commit in history if commit.hash.startswith(prefixes)) if prefixes else ()
    return [fix_of(commit, report) for commit in named if commit.parents and is_in_time(commit, report)]


def is_in_time(commit: Commit, report: CrashReport) -> bool:
    return report.created <= commit.time <= report.closed + _LATE


def fix_of(commit: Commit, report: CrashReport) -> Fix:
    return Fix(commit, Purpose.CRASH_FIX, "issue", report.created, report.number)


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.lower()))
