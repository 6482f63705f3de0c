"""The workflow that `crashguard init --github` writes."""

import json
import os
import re
from importlib import metadata
from pathlib import Path

from crashguard.errors import UserError
from crashguard.files import bundled, write_atomically
from crashguard.git.repository import Repository

PLACEHOLDER = "OWNER/crashguard@main"


def own_action() -> str | None:
    """The repository and commit that pip installed crashguard from, if that was on GitHub."""
    recorded = (found.read_text("direct_url.json") for found in metadata.distributions(name="crashguard"))
    origin = json.loads(next(recorded, None) or "{}")
    found = re.search(r"[/@]github\.com/([\w.-]+/[\w.-]+?)(?:\.git)?/?$", origin.get("url", ""))
    return f"{found[1]}@{origin['vcs_info']['commit_id']}" if found and "vcs_info" in origin else None


def write_workflow(repo: Repository, action: str) -> Path:
    if not re.fullmatch(r"[\w.-]+/[\w./-]+@[\w./-]+", action):
        raise UserError(f"{action!r} is no action; write it as OWNER/NAME@REF")
    path = Path(repo.root, ".github", "workflows", "crashguard.yml")
    content = Path(bundled("examples", "workflow.yml")).read_text("utf-8").replace(PLACEHOLDER, action)
    if default := repo.ask("symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"):
        content = content.replace("main, master", json.dumps(default.removeprefix("refs/remotes/origin/")))
    if os.path.lexists(path) and path.read_bytes().replace(b"\r\n", b"\n") != content.encode():
        raise UserError(f"{path} exists and differs; delete it to have it written anew")
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(str(path), content.encode())
    return path
