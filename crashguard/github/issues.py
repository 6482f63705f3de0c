"""A project's closed crash reports. Each answer is stored as it comes, so a run that is cut short loses nothing."""

import os
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from typing import NamedTuple

from github import GithubException

from crashguard import cache
from crashguard.errors import UserError
from crashguard.github.client import Patience, connect, is_rate_limit, wait_for

# One search each, because GitHub's two syntaxes disagree on what OR binds, and one refuses brackets.
_KEYWORDS = ("crash", "crashing", "exception", "freeze", "hang")
_PAGE, _PAGES = 100, 10  # a search shows its first 1,000 results only
_SCHEMA = """CREATE TABLE IF NOT EXISTS issues (
    number INTEGER PRIMARY KEY, title TEXT, created INTEGER, closed INTEGER,
    updated INTEGER, comments TEXT, body TEXT);
CREATE TABLE IF NOT EXISTS searches (keyword TEXT PRIMARY KEY, reached INTEGER)"""


class CrashReport(NamedTuple):
    number: int
    title: str
    created: int
    closed: int
    body: str = ""


class Tracker:
    def __init__(self, project: str, folder: str) -> None:
        self._project = project
        self._github = connect((os.environ.get("GITHUB_TOKEN") or os.environ.get("GH_TOKEN") or "").strip())
        server = os.environ.get("GITHUB_API_URL", "")
        self._database = cache.connect(folder, f"issues-{cache.fingerprint(server, project.lower(), _SCHEMA)}", _SCHEMA)

    def close(self) -> None:
        self._database.close()

    def crash_reports(self) -> list[CrashReport]:
        """Searches from the least recently updated on, and again from where the results ran out."""
        for keyword in _KEYWORDS:
            since = self._reached(keyword)
            while self._search(keyword, since):
                since = max(since + 1, self._reached(keyword))  # it moves on even if a thousand share one second
        rows = self._database.execute("SELECT number, title, created, closed, body FROM issues")
        return list(map(CrashReport._make, rows))

    def comments(self, number: int) -> str:
        (text,) = self._database.execute("SELECT comments FROM issues WHERE number = ?", (number,)).fetchone()
        if text is None:
            text = self._ask(partial(self._comments, number))
            with self._database:
                self._database.execute("UPDATE issues SET comments = ? WHERE number = ?", (text, number))
        return str(text)

    def _reached(self, keyword: str) -> int:
        query = "SELECT ifnull(max(reached), 0) FROM searches WHERE keyword = ?"
        return int(self._database.execute(query, (keyword,)).fetchone()[0])

    def _search(self, keyword: str, since: int) -> bool:
        """Whether there may be more."""
        query = f"{keyword} in:title is:issue is:closed repo:{self._project}"
        query += f" updated:>={datetime.fromtimestamp(since, UTC):%Y-%m-%dT%H:%M:%SZ}" if since else ""
        results = self._github.search_issues(query, sort="updated", order="asc")
        for page in range(_PAGES):
            issues = self._ask(partial(results.get_page, page))
            with self._database:
                for issue in issues:
                    times = (issue.created_at, issue.closed_at or issue.updated_at, issue.updated_at)
                    self._database.execute(
                        "REPLACE INTO issues SELECT ?1, ?2, ?3, ?4, ?5, "
                        "ifnull(?6, (SELECT comments FROM issues WHERE number = ?1 AND updated = ?5)), ?7",
                        (
                            issue.number,
                            issue.title,
                            *(int(t.timestamp()) for t in times),
                            None if issue.comments else "",
                            issue.body or "",
                        ),
                    )
                    self._database.execute("REPLACE INTO searches VALUES (?, ?)", (keyword, int(times[-1].timestamp())))
            if len(issues) < _PAGE:
                return False
        return True

    def _comments(self, number: int) -> str:
        try:
            comments = self._github.get_repo(self._project).get_issue(number).get_comments()
            return "\n\n".join(comment.body or "" for comment in comments)
        except GithubException as error:
            if error.status in (404, 410):  # the issue was deleted or moved
                return ""
            raise

    def _ask[T](self, call: Callable[[], T]) -> T:
        try:
            return Patience().retry(call)
        except GithubException as error:
            if is_rate_limit(error):
                cause = f"the rate limit is reached; run this again in {(wait_for(error, 1) or 0) / 60 + 1:.0f} minutes"
                cause += ", and it will go on from here (GITHUB_TOKEN raises the limit)"
            else:
                cause = f"it answered {error.status}; check the name, and that GITHUB_TOKEN may read them"
        except (OSError, ValueError) as error:
            cause = f"there was no usable answer ({type(error).__name__}); run this again to go on from here"
        raise UserError(f"cannot get the issues of {self._project} from GitHub: {cause}")
