"""Where the code's own tests, loops and constants put an index past the end."""

from itertools import islice

from crashguard.code.flow.use import Use
from crashguard.code.flow.value import EITHER, ELEMENT
from crashguard.code.syntax import tree as t
from crashguard.findings.rule import HINT, WARNING
from crashguard.rules.shared.accesses import GROWTH, TEXT, Access, done_to, is_handled, nodes_around
from crashguard.rules.shared.bounds import (
    UNBOUNDED,
    ZERO,
    Bounds,
    base,
    counted_over,
    identity,
    is_searched,
    measured,
    range_of,
    size_of,
    term,
)
from crashguard.rules.shared.containers import lineage, outside_source, source_of, written_size
from crashguard.rules.shared.shortness import Reason

_MAX_EXCESS = 3
_MAX_CONDITIONS = 10


def past_the_end(access: Access) -> Reason | None:
    use, container = access.use, access.container
    index, size = term(access.index), (size_of(container), -access.room)
    if index[0] == ZERO:
        return _beyond_known_size(access, index[1] + access.room)
    starts = [term(each) for each in base(access.index).alternatives() if base(access.index).form == EITHER]
    sizes = (
        measured(part) for condition in islice(use.conditions(), _MAX_CONDITIONS) for part in condition.ingredients()
    )
    if (
        index[0] != size[0]
        and base(access.index).form not in (ELEMENT, EITHER)
        and not any(sizes)
        and not counted_over(use, base(access.index))
    ):
        return None
    bounds = Bounds(use, access.index)
    if index[0] == size[0]:
        said, excess = "The size is used as an index", index[1] - size[1]
    elif (
        (size[0], 0) in starts
        and index[1] == 0
        and bounds.most(index, size) == UNBOUNDED
        and _is_stepped_in_header(use)
    ):
        said, excess = "The loop starts at the size, which is past the last index", access.room
    else:
        said, excess = "The test or loop before it lets the index go past the last one", bounds.stated(index, size)
        is_capped = bounds.most(index, size) < excess or not bounds.is_only_limit(index, size)
        excess = 0 if is_capped else excess
    if not 0 < excess <= _MAX_EXCESS or not bounds.obscure.isdisjoint((index[0], identity(container))):
        return None
    if is_handled(use) or any(done_to(container, use, GROWTH)) or _is_stepped(access):
        return None
    # A test that is off by one only matters if someone gives that very index, but a loop gets there by itself.
    is_counted = base(access.index).form in (ELEMENT, EITHER) or counted_over(use, base(access.index))
    is_reached = use.scope.nearest("loop", "lambda") and is_counted and (index[1] <= 0 or use.scope.kind != "if")
    return said, WARNING if is_reached or index[0] == size[0] else HINT


def before_the_start(access: Access) -> Reason | None:
    use, counter = access.use, base(access.index)
    if counter is access.index or (offset := term(access.index)[1]) >= 0:
        return None
    ends = range_of(counter.operands[0]) if counter.form == ELEMENT else None
    first = (ZERO, 0) if counted_over(use, counter) else ends[0] if ends else None
    if counter.form == EITHER and use.scope.kind == "loop" and _is_stepped_in_header(use):
        first = term(counter.operands[-1])
    if not first or first[0] != ZERO or first[1] + offset >= 0 or is_handled(use):
        return None
    # Any test but the loop's own against a size may keep the first round away.
    is_tested = any(not any(map(measured, test.operands)) for test in use.conditions())
    return None if is_tested else ("The loop's first round takes the element before the first", WARNING)


def _is_stepped_in_header(use: Use) -> bool:
    loop = use.scope.nearest("loop")
    return any(type(node) is t.Loop and loop and node.at is loop.at and node.updates for node in nodes_around(use))


def _is_stepped(access: Access) -> bool:
    """As in `a[i++]`, whose index is the old value, or in a loop that takes several elements at a time."""
    for node in nodes_around(access.use):
        if type(node) is t.Assign and node.operator == "+" and term(access.index)[1] > 0:
            is_plain = type(node.value) is t.Literal and node.value.value == 1
            is_header = any(node in loop.updates for loop in nodes_around(access.use) if type(loop) is t.Loop)
            if not is_plain or not is_header:
                return True
    return False


def _beyond_known_size(access: Access, needed: int) -> Reason | None:
    use, container = access.use, access.container
    if needed < 1:
        return None
    if (written := written_size(container)) is not None:
        is_beyond = 0 < written < needed and not is_handled(use)
        return (f"Element `{needed - 1}` is taken from `{written}` elements", WARNING) if is_beyond else None
    if not use.tests:
        return None
    bounds, size, wanted = Bounds(use), (size_of(container), 0), (ZERO, needed)
    if identity(container) in bounds.obscure or bounds.most(wanted, size) <= 0:
        return None
    if bounds.stated(size, wanted) < 0 and not any(done_to(container, use, GROWTH)) and not is_handled(use):
        return f"`{needed}` elements are needed, and the test before it has shown that there are fewer", WARNING
    is_packet = container.type is not None and [each.name for each in container.type.arguments] == ["byte"]
    shortfall = bounds.stated(wanted, size)
    is_near = shortfall == 1 or (shortfall == needed - 1 and use.is_on(TEXT))
    if is_packet or not is_near or is_handled(use) or any(done_to(container, use, GROWTH)):
        return None
    if is_searched(use, lineage(container)[1:]):
        return None
    made = source_of(container).origin
    is_vain = needed == 2 and made is not None and made.name == "split"  # which always gives one part
    return (
        f"`{needed}` elements are needed, and the test before it lets fewer pass",
        WARNING if is_vain or outside_source(use, container) else HINT,
    )
