"""The commits that may have caused a crash, by `crashguard trace`'s means."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from crashguard.appq.built.crashes import Crash
from crashguard.appq.built.grading.changed_lines import Changes
from crashguard.errors import UserError
from crashguard.git.repository import Repository, current_repository
from crashguard.github.event import PullRequest, server_url
from crashguard.settings import load_settings
from crashguard.terminal import warn

_FORGE = re.compile(r"[/@](github\.com|gitlab\.com|codeberg\.org)[:/]([\w./-]+?)(?:\.git)?/?$")


class Cause(NamedTuple):
    commit: str
    subject: str
    reason: str
    url: str | None


def causes_of(crashes: Sequence[Crash], changes: Changes | None, request: PullRequest | None) -> dict[int, list[Cause]]:
    """By the position of a crash, the likeliest first. The build is of the changes' last commit, or else of HEAD."""
    traces = {number: trace for number, crash in enumerate(crashes) if crash.frames and (trace := crash.trace)}
    if not traces:
        return {}
    try:
        repo = changes.repo if changes else current_repository()
        from crashguard.traces.explaining import explain  # it loads every rule

        explained = explain(repo, load_settings(repo), list(traces.values()), changes.head if changes else "HEAD")
    except UserError as error:
        warn([f"no suspect commits: {error}"] if changes else [], "appq")
        return {}
    site = f"{server_url()}/{request.repository}" if request else _site(repo)
    return {
        number: [
            Cause(lead.commit.hash, lead.commit.subject, lead.reason, site and f"{site}/commit/{lead.commit.hash}")
            for lead in each.suspects
        ]
        for each in explained.crashes
        for number, trace in traces.items()
        if each.suspects and each.trace.frames == trace.frames
    }


def _site(repo: Repository) -> str | None:
    found = _FORGE.search(repo.ask("config", "--get", "remote.origin.url") or "")
    return found and f"https://{found[1]}/{found[2]}"
