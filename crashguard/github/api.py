"""Posting through GitHub's API. A failure is a warning, because the job has already reported the result."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial

from github import GithubException
from github.CheckRun import CheckRun
from github.IssueComment import IssueComment

from crashguard.github.client import Patience, connect, is_rate_limit, wait_for
from crashguard.github.event import PullRequest
from crashguard.github.posts import Posts

ACTIONS_BOT = "github-actions[bot]"
_PER_REQUEST = 50
_PERMISSIONS = {"check run": "checks: write", "comment": "pull-requests: write", "label": "issues: write"}


class Poster:
    def __init__(self, token: str, request: PullRequest, author: str | None) -> None:
        self._github, self._retry = connect(token), Patience().retry
        self._token, self._request, self._author = token, request, author
        self._repository = self._github.get_repo(request.repository)
        self._issue = self._repository.get_issue(request.number)

    def post(self, posts: Posts, comment: bool, label: str | None) -> Iterator[str]:
        """Yields a warning for each thing that could not be posted."""
        jobs: dict[str, Callable[[], object]] = {}
        if comment:
            jobs["comment"] = partial(self._retry, partial(self._comment, posts))
        jobs["check run"] = partial(self._check_run, posts)
        if label and posts.worth_a_label != (label in self._request.labels):
            change = self._issue.add_to_labels if posts.worth_a_label else self._issue.remove_from_labels
            jobs["label"] = partial(self._retry, partial(change, label))
        for name, job in jobs.items():
            try:
                job()
            except (GithubException, OSError, ValueError) as error:
                yield f"The {name} was not posted: {_cause(name, error)}".replace(self._token, "***")

    def _comment(self, posts: Posts) -> None:
        marked = (comment for comment in self._issue.get_comments() if (comment.body or "").startswith(posts.marker))
        own = next(filter(self._is_own, marked), None)
        if (own and own.body == posts.comment) or not (own or posts.worth_a_comment):
            return
        write = own.edit if own else self._issue.create_comment
        try:
            write(posts.comment)
        except GithubException as error:
            if error.status != 422:
                raise
            write(f"{posts.marker}\n### {posts.title}\n\nThe report is too long for a comment; see the job summary.")

    def _is_own(self, comment: IssueComment) -> bool:
        login = comment.user.login if comment.user else ""
        return login == self._author if self._author else login == ACTIONS_BOT or login == self._login

    @cached_property
    def _login(self) -> str | None:
        """A personal token has a user; GITHUB_TOKEN has none."""
        try:
            return self._github.get_user().login
        except GithubException as error:
            if wait_for(error, 1) is not None:
                raise
        return None

    def _check_run(self, posts: Posts) -> None:
        starts = range(0, len(posts.annotations) or 1, _PER_REQUEST)
        first, *later = (
            {"title": posts.title, "summary": posts.summary, "annotations": posts.annotations[i : i + _PER_REQUEST]}
            for i in starts
        )
        create = partial(self._repository.create_check_run, posts.name, self._request.head, status="completed")
        run: CheckRun = self._retry(partial(create, conclusion=posts.conclusion, output=first))
        for output in later:
            self._retry(partial(run.edit, output=output))


def _cause(name: str, error: Exception) -> str:
    if not isinstance(error, GithubException):
        return f"no usable answer from GitHub ({error if isinstance(error, TimeoutError) else type(error).__name__})"
    if is_rate_limit(error):
        return "GitHub's rate limit was reached; run the job again later"
    if error.status == 403:
        return f"the token is read-only, as on a fork, or the job lacks `{_PERMISSIONS[name]}`"
    return f"GitHub answered {error.status}"
