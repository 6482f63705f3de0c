"""What holds at one point of a function."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from crashguard.code.flow.value import EITHER, Value
from crashguard.symbols import Type

ANY_VERSION = 10_000
SDK_INT = "android.os.Build.VERSION.SDK_INT"
NULL, TRUTH, TYPE = "null", "truth", "type"
_MAX_FACTS = 300  # beyond it the older half is forgotten
_MAX_STEPS = 400
_MIRRORED = {"<": ">", ">": "<", "<=": ">=", ">=": "<=", "==": "==", "!=": "!="}
_NEGATED = {"<": ">=", ">": "<=", "<=": ">", ">=": "<", "==": "!=", "!=": "=="}
_EMPTINESS = ("isNullOrEmpty", "isNullOrBlank", "isEmpty", "isBlank", "isNull")


class State(NamedTuple):
    """`facts` is never changed, so every use can keep the state that it met."""

    facts: dict[tuple[str, str], Any]  # by their kind and the key of a value
    lowest: int = 0  # SDK_INT
    highest: int = ANY_VERSION
    dead: bool = False

    def knowing(self, kind: str, value: Value, fact: object) -> State:
        facts = self.facts if len(self.facts) < _MAX_FACTS else dict(list(self.facts.items())[_MAX_FACTS // 2 :])
        return State({**facts, (kind, value.key): fact}, self.lowest, self.highest, self.dead)

    def is_null(self, value: Value) -> bool | None:
        return self.facts.get((NULL, value.key), value.null)

    def type_of(self, value: Value) -> Type | None:
        """What a test or a cast has shown."""
        return self.facts.get((TYPE, value.key))

    @property
    def is_reached(self) -> bool:
        return not self.dead and self.lowest <= self.highest

    def ended(self) -> State:
        return State(self.facts, self.lowest, self.highest, True)


def join(states: Sequence[State]) -> State:
    first, *rest = [state for state in states if state.is_reached] or states[:1]
    for other in rest:
        if other is not first:
            facts = first.facts if first.facts is other.facts else _common(first.facts, other.facts)
            first = State(facts, min(first.lowest, other.lowest), max(first.highest, other.highest))
    return first


def _common(first: dict[tuple[str, str], Any], other: dict[tuple[str, str], Any]) -> dict[tuple[str, str], Any]:
    """In their order."""
    return {key: fact for key, fact in first.items() if other.get(key) == fact}


def either(options: Sequence[tuple[Value, State]]) -> Value:
    """The value where branches meet."""
    options = [option for option in options if option[1].is_reached] or options
    values = tuple([value for value, _ in options])
    if all(value.key == values[0].key for value in values):
        return values[0]
    nulls = {state.is_null(value) for value, state in options}
    typed = [value.type for value in values if value.type and value.type.name != "kotlin.Nothing"]
    merged = Value(typed[0] if typed else None, "", nulls.pop() if len(nulls) == 1 else None, EITHER, values)
    merged.ways = tuple([state for _, state in options])
    return merged


class Assumption:
    """Draws the consequences of a condition. `expand` gives the condition that a call of a helper stands for."""

    def __init__(self, expand: Callable[[Value], Value | None]) -> None:
        self._expand, self._steps = expand, 0

    def __call__(self, state: State, condition: Value, truth: bool) -> State:
        self._steps += 1
        form, operands = condition.form, condition.operands
        if self._steps > _MAX_STEPS:
            return state
        if form == "!":
            return self(state, operands[0], not truth)
        if form in ("&&", "||", "&", "|"):
            if (form[0] == "|") == truth and len(operands) > 1:
                return join([self(state, operand, truth) for operand in operands])
            for operand in operands:
                state = self(state, operand, truth)
            return state
        if form == "in" or (form in _NEGATED and len(operands) == 2 and not (operands[0].null or operands[1].null)):
            state = state.knowing(TRUTH, condition, truth)
        if form in _NEGATED and len(operands) == 2:
            return self._compare(state, form if truth else _NEGATED[form], *operands)
        if form == "is":
            state = state.knowing(TRUTH, condition, truth)
            return self.present(state, operands[0]).knowing(TYPE, operands[0], operands[1].type) if truth else state
        if form == "?:" and operands[1].form == "literal":
            return (
                state if operands[1].constant == truth else self(self.present(state, operands[0]), operands[0], truth)
            )
        if form == "in" and truth and operands[0].key == SDK_INT and operands[1].form == "..":
            low, high = operands[1].operands
            return self._compare(self._compare(state, ">=", operands[0], low), "<=", operands[0], high)
        if form == EITHER and any(each.form == "literal" for each in operands):  # a flag that branches have set
            state = self._with_flag(state, condition, truth)
        if form == "literal":
            return state if condition.constant == truth else state.ended()
        return self._answer(state.knowing(TRUTH, condition, truth), condition, truth)

    def _with_flag(self, state: State, flag: Value, truth: bool) -> State:
        """What held wherever it was given this value holds again. What was null there may have been set since."""
        shown = join([self(way, each, truth) for each, way in zip(flag.operands, flag.ways, strict=True)])
        if not shown.is_reached:
            return state
        facts = {key: fact for key, fact in shown.facts.items() if key[0] != NULL or not fact} | state.facts
        return State(facts, max(state.lowest, shown.lowest), min(state.highest, shown.highest), state.dead)

    def _answer(self, state: State, condition: Value, truth: bool) -> State:
        use = condition.origin
        if use is None:
            return state
        if helper := self._expand(condition):
            return self(state, helper, truth)
        if (use.name in _EMPTINESS and not truth) or (use.name in ("nonNull", "equals", "isNotEmpty") and truth):
            subject = use.arguments[:1] or ((use.receiver,) if use.receiver and use.name != "equals" else ())
            return self.present(state, subject[0]) if subject else state
        return state

    def present(self, state: State, value: Value) -> State:
        """If `a?.b` is not null, nor is `a`."""
        while state.is_null(value) is not False:
            state = state.knowing(NULL, value, False)
            if value.form == "as?":
                state, value = state.knowing(TYPE, value.operands[0], value.type), value.operands[0]
            elif value.form == "?.":
                value = value.operands[0]
            elif value.origin and value.origin.safe and value.origin.receiver:
                value = value.origin.receiver
            else:
                break
        return state

    def _compare(self, state: State, relation: str, left: Value, right: Value) -> State:
        if right.key == SDK_INT or left.form == "literal":
            relation, left, right = _MIRRORED[relation], right, left
        if right.form == "literal" and right.null:
            if self._steps > 1 and state.facts.get((NULL, left.key)) is False:
                return state  # a helper's or a later operand's check must not undo what is known
            return state.knowing(NULL, left, True) if relation == "==" else self.present(state, left)
        if right.form == "literal" and isinstance(right.constant, bool):
            if relation == "==":
                return self(self.present(state, left), left, right.constant)
            return state if left.origin and left.origin.safe else self(state, left, not right.constant)
        if (self._expand(left) or left).key == SDK_INT:
            return _with_version(state, relation, right.constant)
        return self.present(state, left) if relation == "==" and right.null is False else state


def _with_version(state: State, relation: str, level: object) -> State:
    if not isinstance(level, int):  # it is some check of the version, so nothing is said of the code behind it
        return state._replace(lowest=ANY_VERSION) if relation[0] in ">=" else state._replace(highest=state.lowest)
    lowest = {">": level + 1, ">=": level, "==": level}.get(relation, 0)
    highest = {"<": level - 1, "<=": level, "==": level}.get(relation, ANY_VERSION)
    return state._replace(lowest=max(state.lowest, lowest), highest=min(state.highest, highest))
