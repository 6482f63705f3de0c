"""What the conditions and loops around a use show of a number, and of the size of a collection or a text."""

from collections.abc import Iterable, Iterator
from itertools import islice

from crashguard.code.flow.use import Use
from crashguard.code.flow.value import EITHER, ELEMENT, PARAMETER, Value

Term = tuple[str, int]  # something that is not known, or ZERO, and what is added to it
ZERO = ""
UNBOUNDED = 1 << 62
SIZES = ("size", "length", "count", "lastIndex", "getCount", "getItemCount", "getChildCount")
_EMPTY_IF = {"isEmpty": True, "isNullOrEmpty": True, "none": True, "isNotEmpty": False, "any": False}
_ABOUT_SIZE = ("size", "length", "isEmpty", "isNotEmpty", "isNullOrEmpty", "isBlank", "isNotBlank", "isNullOrBlank")
_NEGATED = {"<": ">=", ">": "<=", "<=": ">", ">=": "<", "==": "!=", "!=": "=="}
_ANSWERS = ("boolean", "int", "long", "java.lang.Boolean", "java.lang.Integer", "")
_MAX_CONDITIONS = 25
_MAX_STEPS = 3


def identity(value: Value) -> str:
    """Its key, the same in code that runs later."""
    return "".join(value.key.split("@")[::2])


def whole_number(value: Value) -> int | None:
    number = value.constant
    return number if type(number) is int else None


def measured(value: Value) -> Value | None:
    """That of which it is the size."""
    use = value.origin
    return use.receiver if use and use.name in SIZES and not use.arguments else None


def size_of(container: Value) -> str:
    return f"|{identity(container)}"


def term(value: Value) -> Term:
    if container := measured(value):
        return size_of(container), -1 if value.origin and value.origin.name == "lastIndex" else 0
    if (number := whole_number(value)) is not None:
        return ZERO, number
    if value.form in ("+", "-", "?:") and len(value.operands) == 2:
        (left, offset), (right, added) = map(term, value.operands)
        if value.form == "?:" and (right, added) == (ZERO, 0):
            return left, offset
        if value.form != "?:" and (right == ZERO or (left == ZERO and value.form == "+")):
            return left or right, offset + added if value.form == "+" else offset - added
    return identity(value), 0


def base(value: Value) -> Value:
    """Without the constant that is added to it."""
    while value.form in ("+", "-") and len(value.operands) == 2 and whole_number(value.operands[1]) is not None:
        value = value.operands[0]
    return value


def range_of(value: Value) -> tuple[Term, Term] | None:
    """Its least and its greatest number."""
    if value.form == ".." and len(value.operands) == 2:
        return term(value.operands[0]), term(value.operands[1])
    use = value.origin
    if not use or not use.receiver or not use.member or use.member.key:
        return None
    if use.name == "indices":
        return (ZERO, 0), (size_of(use.receiver), -1)
    if use.name in ("until", "downTo") and use.arguments:
        own, (other, offset) = term(use.receiver), term(use.arguments[0])
        return (own, (other, offset - 1)) if use.name == "until" else ((other, offset), own)
    return range_of(use.receiver) if use.name == "reversed" else None


def _subjects(value: Value) -> tuple[Value, ...]:
    """What a part of a condition asks about, other than whether it is null."""
    if use := value.origin:
        is_question = value.type_name in _ANSWERS or use.name.endswith(("OrNull", "find", "peek", "indices"))
        return use.inputs if is_question else ()
    return () if any(each.null for each in value.operands) or value.form in ("?:", "?.") else value.operands


def is_asked(use: Use, values: Iterable[Value]) -> bool:
    """Whether a condition before it, or before a call of its function, asks anything about one of these."""
    keys = {identity(each) for value in values for each in (value, *given_for(use, value))}
    return any(identity(subject) in keys for value in use.tested() for subject in _subjects(value))


def is_searched(use: Use, values: Iterable[Value]) -> bool:
    """The same for what they hold, of which their size tells nothing."""
    keys = {identity(each) for value in values for each in (value, *given_for(use, value))}
    questions = (value for value in use.tested() if not value.origin or value.origin.name not in _ABOUT_SIZE)
    return bool(keys) and any(identity(subject) in keys for value in questions for subject in _subjects(value))


def given_for(use: Use, value: Value) -> Iterator[Value]:
    """What the file's calls pass for a parameter of the use's function."""
    for scope in use.scope if value.form == PARAMETER and value.name else ():
        if scope.member and "override" not in scope.member.modifiers and any(p is value for p in scope.parameters):
            yield from filter(None, (call.argument(value.name) for call in use.file.callers(scope.member)))


def counted_over(use: Use, number: Value) -> Value | None:
    """The collection whose `forEachIndexed`, or the like, gives the number."""
    scopes = (scope for scope in use.scope if number in scope.parameters[:1]) if number.form == PARAMETER else ()
    return next((call.receiver for scope in scopes for call in scope.calls if call.name.endswith("Indexed")), None)


class Bounds:
    """Limits on differences, from the use's own function. `obscure` went into a test that sets no such limit."""

    def __init__(self, use: Use, *numbers: Value) -> None:
        self._limits: dict[tuple[str, str], int] = {}
        self._gaps: list[tuple[Term, Term]] = []
        self.obscure: set[str] = set()
        for condition in islice(use.conditions(), _MAX_CONDITIONS):
            for value in condition.ingredients():
                if (subjects := _subjects(value)) and not self._learn(use, value):
                    hidden = subjects if value.origin else [part for each in subjects for part in each.ingredients()]
                    self.obscure.update(map(identity, hidden))
        for number in map(base, numbers):
            if number.form == ELEMENT and (ends := range_of(number.operands[0])):
                self._within(term(number), ends)
            elif counted := counted_over(use, number):
                self._within(term(number), ((ZERO, 0), (size_of(counted), -1)))
        for left, right in self._gaps:
            for one, other in ((left, right), (right, left)):
                if self.most(one, other) == 0:
                    self._limit(one, other, -1)

    def _learn(self, use: Use, value: Value) -> bool:
        if measured(value) or value.form in ("&&", "||", "!", "+", "-", "..", EITHER, ELEMENT) or range_of(value):
            return True
        truth, made = use.truth(value), value.origin
        if truth is None:
            return False
        if made and made.name in _EMPTY_IF and (not made.arguments or made.is_on("android.text.TextUtils")):
            self._compare("==" if truth == _EMPTY_IF[made.name] else ">", (size_of(made.inputs[-1]), 0), (ZERO, 0))
        elif value.form in _NEGATED and len(value.operands) == 2:
            self._compare(value.form if truth else _NEGATED[value.form], *map(term, value.operands))
        elif value.form == "in" and truth and (ends := range_of(value.operands[1])):
            self._within(term(value.operands[0]), ends)
        else:
            return False
        return True

    def _within(self, number: Term, ends: tuple[Term, Term]) -> None:
        self._limit(ends[0], number, 0)
        self._limit(number, ends[1], 0)

    def _compare(self, relation: str, left: Term, right: Term) -> None:
        if relation == "!=":
            self._gaps.append((left, right))
        if relation in ("<", "<=", "=="):
            self._limit(left, right, -(relation == "<"))
        if relation in (">", ">=", "=="):
            self._limit(right, left, -(relation == ">"))

    def _limit(self, left: Term, right: Term, most: int) -> None:
        pair = left[0], right[0]
        self._limits[pair] = min(self._limits.get(pair, UNBOUNDED), most - left[1] + right[1])

    def most(self, left: Term, right: Term) -> int:
        """That `left - right` can be."""
        reached = {left[0]: 0}
        for _ in range(_MAX_STEPS):
            sizes = [((ZERO, name), 0) for name in (right[0], *(one for one, _ in self._limits)) if name[:1] == "|"]
            for (one, other), most in (*self._limits.items(), *sizes):
                if one in reached:
                    reached[other] = min(reached.get(other, UNBOUNDED), reached[one] + most)
        return reached[right[0]] + left[1] - right[1] if reached.get(right[0], UNBOUNDED) < UNBOUNDED else UNBOUNDED

    def stated(self, left: Term, right: Term) -> int:
        """The same, by one test or loop that compares the two."""
        most = self._limits.get((left[0], right[0]))
        return UNBOUNDED if most is None else most + left[1] - right[1]

    def is_below_a_size(self, number: Term) -> bool:
        return any(one == number[0] and other[:1] == "|" for one, other in self._limits)

    def is_only_limit(self, number: Term, limit: Term) -> bool:
        """Whether nothing else caps the number."""
        pairs = (*self._limits, *((one[0], other[0]) for one, other in self._gaps))
        return not any(one == number[0] and other != limit[0] for one, other in pairs)

    def allows(self, number: Term, value: int) -> bool:
        gaps = (gap for one, other in self._gaps for gap in ((one, other), (other, one)))
        if any(a[0] == number[0] and b[0] == ZERO and b[1] - a[1] + number[1] == value for a, b in gaps):
            return False
        return self.most(number, (ZERO, value)) >= 0 and self.most((ZERO, value), number) >= 0
