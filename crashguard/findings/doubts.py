"""Why a rule could not answer, with the cure."""

import os
from collections.abc import Iterable

from crashguard.git.objects import ABSENT
from crashguard.project.files import UnreadableError
from crashguard.project.levels import Which
from crashguard.settings import FILE_NAME, LEVEL_KEYS

BUGS = (ArithmeticError, AttributeError, LookupError, RuntimeError, TypeError, ValueError)
MALFORMED = "not well-formed XML"
IN_SUBMODULE = "a submodule, which may hold a class that seems to be missing"
_CURES = {
    ABSENT: "fetch it with `git fetch --refetch --no-filter`",
    MALFORMED: "correct it, or name it in `exclude` if it is a template",
    IN_SUBMODULE: "check that it does",
}


def about_file(error: UnreadableError) -> str:
    return f"{error}; {_CURES.get(error.reason, 'name it in `exclude` if it is no part of the app')}"


def about_level(which: Which, apps: Iterable[str]) -> str:
    whose = f" of `{names}`" if (names := "`, `".join(apps)) else ""
    return f"the {which}{whose} cannot be read from the build; set `{LEVEL_KEYS[which]}` in `{FILE_NAME}`"


def about_failure(error: Exception, path: str) -> str:
    """One of `BUGS`, which is raised again for whoever wants its traceback."""
    if os.environ.get("CRASHGUARD_DEBUG"):
        raise error
    return f"internal error{path and f' in {path}'}: {error!r}; set CRASHGUARD_DEBUG=1 and report the traceback"


def note(rules: Iterable[str], doubt: str) -> str:
    return f"{', '.join(sorted(rules))} could not run in full: {doubt}"
