from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.code.flow.value import Value
from crashguard.code.syntax.tree import CONSTRUCTOR
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import HINT, WARNING, Claim, Rule
from crashguard.rules.preconditions.shared.zeroes import is_whole, unconverted, why_empty, why_zero
from crashguard.rules.shared.bounds import ZERO, base, measured, range_of, term
from crashguard.rules.shared.positions import absence_of, may_be_negative
from crashguard.rules.shared.shortness import Reason

_GRIDS = ("androidx.recyclerview.widget.GridLayoutManager", "androidx.recyclerview.widget.StaggeredGridLayoutManager")
_BITMAPS = ("android.graphics.Bitmap", "androidx.core.graphics")
# By a member's name: its owners, and which of its whole-number arguments must be positive.
_POSITIVE = {
    "nextInt": (("java.util.Random", "kotlin.random.Random"), slice(-1, None)),
    "createBitmap": (_BITMAPS, slice(-2, None)),
    "createScaledBitmap": (_BITMAPS, slice(2)),
    "scale": (_BITMAPS, slice(2)),
    "setSpanCount": (_GRIDS, slice(1)),
    CONSTRUCTOR: (_GRIDS, slice(1)),
    "chunked": (("kotlin.collections", "kotlin.text"), slice(1)),
    "windowed": (("kotlin.collections",), slice(2)),
    "step": (("kotlin.ranges",), slice(1)),
    "newFixedThreadPool": (("java.util.concurrent.Executors",), slice(1)),
    "Fixed": (("androidx.compose.foundation.lazy.grid.GridCells",), slice(1)),
}
_ILLEGAL = "java.lang.IllegalArgumentException"


def find(code: Code) -> Iterator[Claim]:
    for check, names in (
        (_not_positive, tuple(_POSITIVE)),
        (_empty_range, ("coerceIn", "random")),
        (_negative_row, ("scrollToItem", "animateScrollToItem")),
        (_not_a_number, ("roundToInt", "roundToLong")),
    ):
        for call in code.named(*names):
            if call.member and not call.member.key and (claim := check(call)) and not call.is_caught(_ILLEGAL):
                yield call, *claim


def _not_positive(call: Use) -> Reason | None:
    owners, which = _POSITIVE[call.name]
    numbers = [each for each in call.arguments if is_whole(each)]
    if (
        not numbers
        or not call.is_on(*owners)
        or (call.name == "nextInt" and len(numbers) == 2 and numbers[0].constant != 0)
    ):
        return None
    for number in numbers[which]:
        is_halved = number.form == "/" and call.name not in (CONSTRUCTOR, "setSpanCount", "chunked", "step")
        if reason := why_zero(call, number.operands[0] if is_halved else number):
            return f"`{call.title}` needs a number above 0, and {reason[0]}", reason[1]
    return None


def _empty_range(call: Use) -> Reason | None:
    given = [call.receiver] if call.name == "random" else list(call.arguments)
    if not call.member or call.member.owner != "kotlin.ranges" or not given or given[0] is None:
        return None
    ends = (term(call.arguments[0]), term(call.arguments[1])) if len(given) == 2 else range_of(given[0])
    if not ends or ends[0][0] != ZERO or ends[0][1] <= ends[1][1]:
        return None
    container = _sized(given[-1]) if given[-1] else None
    reason = why_empty(call, container) if container and ends[1][0] != ZERO else None
    return (f"`{call.name}` needs a range that is not empty, and {reason[0]}", reason[1]) if reason else None


def _sized(limit: Value) -> Value | None:
    """The collection that gives a range its end."""
    if limit.origin and limit.origin.name == "indices":
        return limit.origin.receiver
    end = (
        limit.operands[-1]
        if limit.form == ".."
        else limit.origin.inputs[-1]
        if limit.origin and limit.origin.name == "until"
        else limit
    )
    return measured(base(end))


def _negative_row(call: Use) -> Reason | None:
    if not call.arguments or not call.member or not call.member.owner.startswith("androidx.compose.foundation.lazy"):
        return None
    index = (call.labels and call.argument("index")) or call.arguments[0]
    said = f"`{call.name}` refuses an index of -1"
    if container := measured(base(index)):
        reason = why_empty(call, container) if term(index)[1] < 0 else None
        is_at_first_sight = any(scope.name == "LaunchedEffect" for scope in call.scope) and not call.tests
        if is_at_first_sight and term(index)[1] < 0 and (reason or container.form == "by"):
            return f"{said}, and the effect first runs before the list is loaded", WARNING
        return (f"{said}, and {reason[0]}", reason[1]) if reason else None
    absence = absence_of(base(index))
    if absence and absence.use and may_be_negative(call, index):
        return f"{said}, which `{absence.use.name}` can give", HINT
    return None


def _not_a_number(call: Use) -> Reason | None:
    number = call.receiver
    while number and number.form == "*":
        number = next((each for each in number.operands if each.form in ("/", "*")), None)
    if number and number.origin and number.origin.name == "average" and number.origin.receiver:
        reason = why_empty(call, number.origin.receiver)
    else:
        is_ratio = number and number.form == "/" and number.operands[0].constant is None
        reason = why_zero(call, unconverted(number.operands[1])) if number and is_ratio else None
    return (f"`{call.name}` refuses the NaN that 0 by 0 gives, and {reason[0]}", reason[1]) if reason else None


RULE = Rule(
    name="invalid-argument",
    severity="warning",
    exception="IllegalArgumentException",
    about="A call that needs a positive number or a range is given a size that can be 0, such as an empty list's or a "
    "view's before layout.",
    cure="Check for 0 first, or use at least 1.",
    in_code=find,
)
