"""Calling GitHub's API within its rate limits."""

import os
import time
from collections.abc import Callable
from contextlib import suppress

from github import Auth, Github, GithubException

TIME_LIMIT = 10  # of one request
PATIENCE = 130  # seconds of waiting in all
_ATTEMPTS = 3


def connect(token: str) -> Github:
    # PyGithub's own retries would post a comment twice if the first answer were lost, so they are ours.
    return Github(
        auth=Auth.Token(token) if token else None,
        base_url=(os.environ.get("GITHUB_API_URL") or "https://api.github.com").rstrip("/"),
        timeout=TIME_LIMIT,
        per_page=100,
        retry=None,
        seconds_between_requests=None,
        seconds_between_writes=None,
        lazy=True,
    )


class Patience:
    def __init__(self) -> None:
        self._seconds: float = PATIENCE

    def retry[T](self, call: Callable[[], T]) -> T:
        for attempt in range(1, _ATTEMPTS):
            if self._seconds < 0:
                raise TimeoutError("GitHub has asked for a longer wait than this job will make")
            try:
                return call()
            except (GithubException, OSError) as error:
                wait = wait_for(error, attempt)
                self._seconds -= wait or 0
                if wait is None or self._seconds < 0:
                    raise
                time.sleep(wait)
        return call()


def wait_for(error: Exception, attempt: int) -> float | None:
    """Seconds until it is worth trying again, or None if it never will be."""
    if not isinstance(error, GithubException) or error.status >= 500:
        return attempt
    if error.status not in (403, 429):
        return None
    headers = {name.lower(): value for name, value in (error.headers or {}).items()}
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after"]))
    with suppress(KeyError, ValueError):
        if headers["x-ratelimit-remaining"] == "0":
            return max(0.0, float(headers["x-ratelimit-reset"]) - time.time()) + 1
    return 60 if error.status == 429 or "rate limit" in str(error.data).lower() else None


def is_rate_limit(error: GithubException) -> bool:
    return error.status in (403, 429) and wait_for(error, 1) is not None
