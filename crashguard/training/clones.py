"""Getting the repositories that are named by a URL. Its secrets reach git through the environment, and stay there."""

import os
import re
import shutil
import sys
import tempfile
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

import git
from git.util import CallableRemoteProgress
from rich.console import Console
from rich.progress import Progress

from crashguard.cache import user_cache
from crashguard.errors import UserError
from crashguard.git.repository import Repository, repository_at
from crashguard.urls import public_url, redact

# No prompt can hold a run up, and neither can a server that stops sending.
_UNATTENDED = {"GIT_TERMINAL_PROMPT": "0", "GIT_HTTP_LOW_SPEED_LIMIT": "1000", "GIT_HTTP_LOW_SPEED_TIME": "120"}
_FETCH_SECONDS = None if sys.platform == "win32" else 1800  # GitPython has no time limit on Windows


def name_of(location: str) -> str:
    return re.split(r"[/\\:@]", public_url(location).rstrip("/").removesuffix(".git").rstrip("/\\"))[-1]


def folder_for(url: str) -> Path:
    """The same for any token."""
    return Path(user_cache(), f"{name_of(url)}-{sha256(public_url(url).encode()).hexdigest()[:12]}")


def ensure_clone(url: str, folder: Path, update: bool = False) -> Repository:
    """A bare clone, which appears whole or not at all."""
    url = url.removeprefix("git+")  # as pip writes it
    try:
        if not folder.exists():
            _clone(url, folder)
        elif update:
            arguments = ("--prune", "--no-write-fetch-head", "--", public_url(url), "+refs/heads/*:refs/heads/*")
            git.Git(folder).fetch(*arguments, env=_environment(url), kill_after_timeout=_FETCH_SECONDS)
    except git.GitError as error:
        raise _failure(url, str(getattr(error, "stderr", error)).removeprefix("\n  stderr: ")) from None
    return repository_at(str(folder))


def _environment(url: str) -> dict[str, str]:
    settings = [(f"url.{url}.insteadOf", public_url(url))] if url != public_url(url) else []
    if re.match(r"\w+://[^/]*:[^/]*@", url):
        settings.append(("credential.helper", ""))  # or git would have the user's helper store the password
    env = dict(_UNATTENDED)
    for number, (key, value) in enumerate(settings, int(os.environ.get("GIT_CONFIG_COUNT") or 0)):
        env |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        env["GIT_CONFIG_COUNT"] = str(number + 1)
    return env


def _failure(url: str, said: str) -> UserError:
    """git and the server may quote any part of the URL."""
    for secret in set(re.findall(r"[^/:@?&=#]{6,}", url)):
        said = said if secret in public_url(url) else said.replace(secret, "***")
    cause = " ".join(redact(said).split())[-300:]
    return UserError(f"cannot get {public_url(url)}: {cause}; check the URL, or clone it and give the path")


def _clone(url: str, folder: Path) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    draft = tempfile.mkdtemp(".partial", dir=folder.parent)
    try:
        with Progress(console=Console(stderr=True, quiet=not sys.stderr.isatty()), transient=True) as bar:
            task = bar.add_task("Cloning")
            listener = CallableRemoteProgress(
                lambda step, done, total, message: bar.update(task, completed=float(done), total=float(total or 100))
            )
            git.Repo.clone_from(public_url(url), draft, listener, env=_environment(url), bare=True)  # type: ignore[arg-type]
        with suppress(OSError):  # another process may have been quicker
            os.rename(draft, folder)
    except git.GitCommandError:  # the listener has taken what git said
        said = [line for line in (*listener.other_lines, *listener.error_lines) if not line.startswith("Cloning into")]
        raise _failure(url, " ".join(said)) from None
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def forget_stored_secrets() -> None:
    """0.1.0 left a URL whole in its clone's configuration, and named the folder by it."""
    for config in list(Path(user_cache()).glob("*/config")):
        with suppress(OSError):  # another process may be doing the same
            found = re.search(r'(?m)^\turl = "?(.*?)"?$', config.read_text(errors="replace"))
            if found and (url := found[1]) != public_url(url):
                folder = config.parent
                if folder.suffix == ".partial" or folder_for(url).exists():
                    config.unlink()
                    shutil.rmtree(folder)
                else:
                    git.Git().config("--file", str(config), "remote.origin.url", public_url(url))
                    (folder / "FETCH_HEAD").unlink(missing_ok=True)
                    folder.rename(folder_for(url))
