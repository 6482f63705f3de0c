"""The terms in which `timing` says when and where code runs."""

from typing import NamedTuple

from crashguard.code.flow.value import Value

MAIN, BACKGROUND, SAME = "main", "background", "same"  # the last: the thread of the code around it
# What ends the work, the earliest first: the screen's stop, a fragment's view, the fragment or activity that wrote it
# down, the activity around a fragment, or nothing.
STARTED, VIEW, OWNER, HOST, FOREVER = range(1, 6)
_NOTICEABLE_MILLISECONDS = 500


class Timing(NamedTuple):
    thread: str = ""  # empty where it cannot be told
    later: bool = False  # it is not tied to the life of the screen that wrote it down
    slow: bool = False  # it waits for a timer, the network, other work or an event, so the user has time to leave
    until: int = 0  # 0 where it cannot be told, or is up to the code around it
    stops: tuple[str, ...] = ()  # the methods that call it off
    catches: bool = False  # what it throws goes to a handler, or is kept in a result


def is_long(delay: Value) -> bool:
    """Whether the user can leave the screen within it."""
    if isinstance(delay.constant, int):
        return delay.constant >= _NOTICEABLE_MILLISECONDS
    units = [value.origin for value in delay.defined.ingredients() if value.origin]
    if counted := next((unit.receiver for unit in units if unit.name == "milliseconds"), None):
        return is_long(counted)
    return any(unit.name in ("seconds", "minutes", "SECONDS", "MINUTES") for unit in units)
