"""Installing the pre-commit hook beside the one that is there, and taking it out again.

The script holds nothing personal. It acts only where the repository's own git configuration names a Python, so a
hooks folder that is shared or committed affects nobody else.
"""

import os
import sys
from contextlib import suppress

from crashguard.errors import UserError
from crashguard.files import bundled, write_atomically
from crashguard.git import hook_managers
from crashguard.git.earlier_hook import RENAMED, language_of, way_to_run
from crashguard.git.hook_managers import CALL, RUNNER, SHELL_LINE, Manager, calls_crashguard
from crashguard.git.repository import Repository, decode, encode

PREVIOUS = "pre-commit.before-crashguard"
_MARKER, _LAST_LINE = b"# Installed by `crashguard init`", b"[ $? -ne 75 ]"
_SOURCES_PREVIOUS = b'. "$0.before-crashguard"'  # as the script of 0.1.0 did, which could switch that hook off
_USERS = "pre-commit.crashguard-users"  # the repositories that rely on this folder's hook


def installed_hook(repo: Repository) -> str | None:
    """crashguard's script, if a commit reaches it."""
    if script := _own_script(repo):
        return script
    called = calls_crashguard(decode(read_hook(_earlier(repo)))) or any(
        manager.active and hook_managers.is_joined(manager) for manager in _managers(repo)
    )
    return _runner(repo) if called and os.path.exists(_runner(repo)) else None


def _own_script(repo: Repository) -> str | None:
    """The pre-commit framework moves a hook that it finds to `pre-commit.legacy`, and goes on running it."""
    paths = (os.path.join(repo.hooks_dir, name) for name in ("pre-commit", "pre-commit.legacy"))
    return next((path for path in paths if _MARKER in read_hook(path)), None)


def _runner(repo: Repository) -> str:
    """A copy of the script, for a manager or somebody else's hook to call."""
    return os.path.join(repo.common_dir, RUNNER)


def _earlier(repo: Repository) -> str:
    """Where the hook now is that git would run if crashguard were not there."""
    path = os.path.join(repo.hooks_dir, "pre-commit")
    return os.path.join(repo.hooks_dir, PREVIOUS) if _own_script(repo) == path else path


def _managers(repo: Repository) -> list[Manager]:
    return hook_managers.managers_of(repo, read_hook(_earlier(repo)))


def read_hook(path: str) -> bytes:
    if not os.path.isfile(path):
        return b""
    with open(path, "rb") as file:
        return file.read()


def hook_python(repo: Repository) -> str | None:
    return repo.ask("config", "--local", "crashguard.python")


def install(repo: Repository, pmd: str | None) -> list[str]:
    """What was done, in sentences."""
    if repo.bare:
        raise UserError("nobody commits in a bare repository; run `crashguard init` in a working tree")
    if (script := _own_script(repo)) and _was_added_to(script):
        raise UserError(f"{script} has lines after crashguard's; move them to {PREVIOUS} beside it, and run this again")
    # An IDE commits with another PATH, so the programs are recorded by their full paths.
    repo.ask("config", "--local", "--remove-section", "crashguard")
    repo.run("config", "--local", "crashguard.python", sys.executable)
    if pmd:
        repo.run("config", "--local", "crashguard.pmd", os.path.abspath(pmd))
    write_atomically(_runner(repo), _script(), 0o777)
    managers = _managers(repo)
    if active := next((manager for manager in managers if manager.active), None):
        _take_out(repo)
        return [_join(active)]
    done = _put_in(repo)
    for manager in managers:  # so that its installation does not switch crashguard off
        with suppress(UserError):
            done.append(_join(manager))
    return done


def _join(manager: Manager) -> str:
    if hook_managers.join(manager):
        return f"Added crashguard to {manager.file}, for {manager.name}; `git add` it. It is idle in other clones."
    return f"{manager.name} runs crashguard, from {manager.file}."


def _put_in(repo: Repository) -> list[str]:
    script, previous = _own_script(repo), os.path.join(repo.hooks_dir, PREVIOUS)
    path = script or os.path.join(repo.hooks_dir, "pre-commit")
    earlier = previous if script else path
    content = read_hook(earlier)
    if calls_crashguard(decode(content)):
        _take_out(repo)
        return [f"{path} runs crashguard."]
    if (command := way_to_run(earlier, content) if os.path.lexists(earlier) else RENAMED) is None:
        _take_out(repo)
        raise UserError(f"{path} might not work under another name, so it stays as it was; {_by_hand(content)}")
    if earlier == path and os.path.lexists(path):
        if os.path.lexists(previous) and read_hook(previous) != content:
            raise UserError(f"both {path} and {previous} exist; merge them into the first, and delete the second")
        os.replace(path, previous)
    os.makedirs(repo.hooks_dir, exist_ok=True)
    write_atomically(path, _script().replace(encode(RENAMED), encode(command)), 0o777)
    _set_users(repo, _other_users(repo) | {repo.common_dir})
    kept = [f"The hook that was there still runs first, as {PREVIOUS}."] if os.path.lexists(previous) else []
    return [f"Installed {path}", *kept]


def _by_hand(script: bytes) -> str:
    match language_of(script):
        case "shell":
            return f"add this line to it, before any `exit`: {SHELL_LINE}"
        case "python":
            line = f"__import__('subprocess').call(['sh', '-c', {CALL!r}]) and exit(1)"
            return f"add this line to it, after its imports: {line}"
    return f"have it run this with `sh`, and fail when that fails: {CALL}"


def _script() -> bytes:
    """On Windows the pre-commit framework, which may come to run it, finds a shell only through the PATH."""
    script = read_hook(bundled("hooks", "pre-commit")).replace(b"\r\n", b"\n")
    return script.replace(b"#!/bin/sh", b"#!/usr/bin/env sh", 1) if sys.platform == "win32" else script


def _was_added_to(script: str) -> bool:
    return bool(read_hook(script).partition(_LAST_LINE)[2].strip())


def outdated_hook(repo: Repository) -> str | None:
    """A script of 0.1.0 that stands in another hook's place."""
    script = _own_script(repo) if os.path.lexists(os.path.join(repo.hooks_dir, PREVIOUS)) else None
    return script if script and _SOURCES_PREVIOUS in read_hook(script) else None


def renew(repo: Repository, script: str) -> tuple[bool, str | None]:
    """Whether an outdated script was replaced, and what is left to the user. No file of the app is edited unasked."""
    if _was_added_to(script) or any(manager.active for manager in _managers(repo)):
        return False, "this hook is outdated, and may be dropped or disturb another; run `crashguard init`"
    try:
        _put_in(repo)
    except UserError as error:
        write_atomically(_runner(repo), _script(), 0o777)
        return True, f"later commits will not be checked: {error}"
    return True, None


def uninstall(repo: Repository) -> list[str]:
    """What was done, in sentences."""
    was_on = hook_python(repo) is not None or _own_script(repo) is not None
    repo.ask("config", "--local", "--remove-section", "crashguard")
    for copy in (_runner(repo), os.path.join(repo.hooks_dir, "pre-commit.old")):  # where lefthook puts a hook aside
        if _MARKER in read_hook(copy) and not _was_added_to(copy):
            os.remove(copy)
    done = ["Removed the hook and its caches."] if was_on else []
    if script := _own_script(repo):
        _set_users(repo, others := _other_users(repo))
        if _was_added_to(script):
            done.append(f"{script} has lines that are not crashguard's, so it stays. It no longer runs crashguard.")
        elif not others:
            _take_out(repo)
    left = [manager for manager in _managers(repo) if hook_managers.leave(manager)]
    return done + [f"Took crashguard out of {manager.file}; `git add` it." for manager in left]


def _take_out(repo: Repository) -> None:
    if (path := _own_script(repo)) is None:
        return
    previous = os.path.join(repo.hooks_dir, PREVIOUS)
    if os.path.lexists(previous) and read_hook(previous) != read_hook(os.path.join(repo.hooks_dir, "pre-commit")):
        os.replace(previous, path)
    else:
        for name in (path, previous):
            with suppress(FileNotFoundError):
                os.remove(name)
    _set_users(repo, set())


def _other_users(repo: Repository) -> set[str]:
    listed = os.fsdecode(read_hook(os.path.join(repo.hooks_dir, _USERS))).splitlines()
    return {path for path in listed if path != repo.common_dir and os.path.isdir(path)}


def _set_users(repo: Repository, users: set[str]) -> None:
    path = os.path.join(repo.hooks_dir, _USERS)
    is_private = repo.hooks_dir.startswith((os.path.join(repo.root, ""), os.path.join(repo.common_dir, "")))
    if users and not is_private:
        write_atomically(path, os.fsencode("\n".join(sorted(users))))
    elif os.path.exists(path):
        os.remove(path)
