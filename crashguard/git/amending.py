"""Whether the commit that a hook is running for replaces HEAD. git does not tell `pre-commit`."""

import os
import re
from contextlib import suppress

from crashguard.git.commits import read_commit
from crashguard.git.repository import Repository

_TAKES_A_VALUE = r"-[a-z]*[mFCct]|--(?:mes|fil)\w*"
_MAX_ANCESTORS = 20


def is_amending(repo: Repository, head: str, author_time: int) -> bool:
    if "GIT_AUTHOR_DATE" not in os.environ:  # git gives it to every hook of a commit
        return False
    if arguments := _arguments_of_git():
        return asks_to_amend(arguments)
    # Only Linux shows another process's arguments cheaply. An amend keeps the date, unless it is told not to.
    return read_commit(repo, head).time == author_time


def asks_to_amend(arguments: list[str]) -> bool:
    """git takes any unambiguous start of an option, and the last word counts."""
    amend, rest = False, iter(arguments[arguments.index("commit") :] if "commit" in arguments else ())
    for argument in rest:
        if argument == "--":
            break
        if argument.startswith(("--am", "--no-am")):
            amend = argument.startswith("--am")
        elif re.fullmatch(_TAKES_A_VALUE, argument) and not re.match(r"-[a-z]*[mctu].", argument):
            next(rest, None)
    return amend


def _arguments_of_git() -> list[str]:
    """Of the nearest git among the processes that started this one. An alias is already expanded there."""
    process = os.getppid()
    with suppress(OSError):
        for _ in range(_MAX_ANCESTORS):
            with open(f"/proc/{process}/cmdline", "rb") as file:
                program, *arguments = os.fsdecode(file.read()).split("\0")
            if os.path.basename(program) == "git":
                return arguments
            with open(f"/proc/{process}/stat", "rb") as file:
                process = int(file.read().rpartition(b")")[2].split()[1])
    return []
