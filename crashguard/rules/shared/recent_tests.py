"""What was tested shortly before a use. `Use.tested` goes further, and is slow in a long `when` with many callers."""

from collections.abc import Iterator
from itertools import islice

from crashguard.code.flow.use import Use
from crashguard.code.flow.value import Value

_MAX_CONDITIONS = 12
_MAX_PARTS = 40
_MAX_CALLERS = 3


def recent_tests(use: Use) -> Iterator[Value]:
    """The parts of the last conditions in its function, and in those of the file that call it."""
    function = use.function
    callers = use.file.callers(function) if function and "override" not in function.modifiers else []
    for each in (use, *callers[:_MAX_CALLERS]):
        for condition in islice(each.conditions(), _MAX_CONDITIONS):
            yield from islice(condition.ingredients(), _MAX_PARTS)


def was_asked(use: Use, *names: str) -> bool:
    return any(value.origin and value.origin.name in names for value in recent_tests(use))
