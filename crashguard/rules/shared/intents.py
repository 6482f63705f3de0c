"""How an intent or a filter was built, and what its flags may be."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from crashguard.code.flow.state import ANY_VERSION
from crashguard.code.flow.use import CALL, Use
from crashguard.code.flow.value import EITHER, Value
from crashguard.code.syntax.tree import CONSTRUCTOR
from crashguard.rules.shared.lifecycle import FRAGMENTS

INTENT, CONTEXT = "android.content.Intent", "android.content.Context"
STARTERS = (CONTEXT, *FRAGMENTS, "androidx.core.content.ContextCompat")
_AIMING = ("setClass", "setClassName", "setComponent", "setSelector", "fillIn")
_MAX_DEPTH = 4
_MAX_OPTIONS = 16


class Intent(NamedTuple):
    """One whose whole making is in sight."""

    steps: list[Use]
    actions: list[Value]
    has_component: bool

    def given(self, *setters: str) -> list[Value]:
        return [step.arguments[0] for step in self.steps if step.name in setters and step.arguments]


def runs_from(use: Use, level: int) -> bool:
    """Whether it is known to run on some Android of this API level or a later one."""
    versions = use.versions
    return bool(versions) and versions[-1] >= level and versions.start < ANY_VERSION


def makings(value: Value, user: Use) -> Iterator[list[Use]]:
    """For each object that the value may be: the call that made it, then all that is done with it before `user`."""
    for maker, steps in _lives(value, 0):
        earlier = [step for step in steps if step.order < user.order or step.function is not user.function]
        yield [maker, *(step for step in earlier if step.kind == CALL)] if maker else []


def _lives(value: Value, depth: int) -> Iterator[tuple[Use | None, list[Use]]]:
    first = value
    while (use := first.origin) and use.returns_receiver and use.receiver:
        first = use.receiver
    steps = [step for step in value.history() if step is not use]
    sources = list(first.operands) if first.form == EITHER else []
    if use and use.member and use.member.key and use.name != CONSTRUCTOR:
        result = use.file.analysis.result_of(use.member) if use.kind == CALL else use.meaning
        sources = [result] if result else []
    if not sources or depth >= _MAX_DEPTH:
        yield use, steps
        return
    for source in sources[:_MAX_OPTIONS]:
        if not source.null:
            yield from ((maker, [*inner, *steps]) for maker, inner in _lives(source, depth + 1))


def intents(value: Value, user: Use) -> list[Intent]:
    """Empty if one of those that it may be comes from elsewhere, or passes through code that may change it."""
    found = [_intent(steps) for steps in makings(value, user)]
    return [intent for intent in found if intent] if all(found) else []


def _intent(steps: list[Use]) -> Intent | None:
    if not steps or steps[0].name not in (CONSTRUCTOR, "parseUri", "createChooser") or not steps[0].is_on(INTENT):
        return None
    if any(not step.member or step.member.key for step in steps):
        return None
    maker = steps[0]
    given = maker.arguments if maker.name != "createChooser" else ()
    is_action = bool(given) and given[0].type_name == "java.lang.String"
    is_action = is_action or (len(given) == 2 and given[1].type_name == "android.net.Uri")
    names_class = bool(given) and given[-1].type_name == "java.lang.Class"
    if given and not is_action and not names_class:
        return None
    actions = [*given[:is_action], *(step.arguments[0] for step in steps if step.name == "setAction")]
    return Intent(steps, actions, names_class or any(step.name in _AIMING for step in steps))


def intent_argument(call: Use) -> Value | None:
    return next((argument for argument in call.arguments if argument.type_name == INTENT), None)


def flag_options(flags: Value, level: int, depth: int = 0) -> set[int] | None:
    """The numbers that it may be on Android of this API level. None if one of them cannot be told."""
    use = flags.origin
    if use and not use.state.lowest <= level <= use.state.highest:
        return set()
    if flags.form in (EITHER, "|", "+") and depth < _MAX_DEPTH * 2:
        found = [flag_options(operand, level, depth + 1) for operand in flags.operands]
        if len(parts := [part for part in found if part is not None]) < len(found):
            return None
        if flags.form == EITHER:
            return set().union(*parts)
        options = {0}
        for part in parts:
            options = {a | b for a, b in product(options, part)}
            if len(options) > _MAX_OPTIONS:
                return None
        return options
    if isinstance(flags.constant, int):
        return {flags.constant}
    meaning = use and use.meaning
    return flag_options(meaning, level, depth + 1) if meaning and depth < _MAX_DEPTH * 2 else None
