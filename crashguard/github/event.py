"""The pull request that a workflow run is about."""

import json
import os
import re
from typing import NamedTuple

from crashguard.errors import UserError
from crashguard.git.commits import resolve
from crashguard.git.fetch import fetch_history
from crashguard.git.repository import Repository, current_repository


class PullRequest(NamedTuple):
    repository: str  # OWNER/NAME
    number: int
    base: str
    head: str  # GITHUB_SHA is a synthetic merge, whose line numbers nobody sees
    labels: frozenset[str]


def read_event() -> PullRequest:
    if not (path := os.environ.get("GITHUB_EVENT_PATH")):
        raise UserError("GITHUB_EVENT_PATH is not set; outside GitHub Actions, use `crashguard check BASE..HEAD`")
    try:
        with open(path, "rb") as file:
            event = json.load(file)
        request = event["pull_request"]
        found = PullRequest(
            os.environ.get("GITHUB_REPOSITORY") or event["repository"]["full_name"],
            int(request.get("number") or event["number"]),
            request["base"]["sha"],
            request["head"]["sha"],
            frozenset(label["name"] for label in request.get("labels", ())),
        )
        if all(re.fullmatch(r"[0-9a-f]{40,64}", name) for name in (found.base, found.head)):
            return found
    except OSError, ValueError, LookupError, TypeError, AttributeError:
        pass
    raise UserError(f"{path} describes no pull request; run this job with `on: pull_request`")


def job_token() -> str:
    return os.environ.get("GITHUB_TOKEN", "").strip()


def server_url() -> str:
    return os.environ.get("GITHUB_SERVER_URL", "").rstrip("/") or "https://github.com"


def checkout_for(request: PullRequest) -> Repository:
    """With the request's whole history, and the rules of its base."""
    return _completed(current_repository(), request.base, request.head)


def checkout_of_branch() -> Repository:
    """As the base of a later request will be seen."""
    return _completed(checkout := current_repository(), resolve(checkout, "HEAD"))


def _completed(checkout: Repository, trusted: str, *others: str) -> Repository:
    fetch_history(checkout, (trusted, *others), server_url(), job_token())
    return checkout.trusting(trusted)
