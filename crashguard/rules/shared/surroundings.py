"""What else the function or the class of a use does."""

from collections.abc import Iterator, Mapping
from itertools import islice, takewhile

from crashguard.code.flow.scope import Scope
from crashguard.code.flow.state import TRUTH, Assumption, State
from crashguard.code.flow.use import JUMP, READ, Use
from crashguard.code.flow.value import EITHER
from crashguard.symbols import Member

_MAX_DEPTH = 2
_MAX_CALLERS = 30


def neighbours(use: Use) -> list[Use]:
    """All the uses of the outermost function around it."""
    return use.scope.neighbours


def entries(use: Use, depth: int = 0) -> Iterator[Use]:
    """The use, and the calls in the file that lead to its function."""
    yield use
    if depth < _MAX_DEPTH and (function := use.function) and "override" not in function.modifiers:
        for call in islice(use.file.each_caller(function), _MAX_CALLERS):
            yield from entries(call, depth + 1)


def running_scope(use: Use) -> Scope:
    """The nearest function, field or lambda that is called by itself."""
    return next((each for each in use.scope if each.member or (each.kind == "lambda" and not each.inline)), use.scope)


def method_name(use: Use) -> str:
    """Of the method that runs it at once; empty within a lambda that may run at another time."""
    member = running_scope(use).member
    return member.name if member else ""


def always_runs(use: Use) -> bool:
    """Whether its function cannot return without it."""
    if any(scope.kind in ("if", "switch", "loop", "catch") or scope.catches for scope in use.scope):
        return False
    earlier = takewhile(lambda each: each.order < use.order, neighbours(use))
    return not any(each.kind == JUMP and each.name == "return" and method_name(each) for each in earlier)


def own_field(use: Use) -> Member | None:
    """The field or property of the app that it reads from `this`."""
    return use.member if use.kind == READ and use.is_on_this and use.member and use.member.key else None


def clearings(use: Use, field: Member) -> list[Use]:
    """Where the use's file sets a field to null."""
    return [each for each in use.file.writes(field) if each.arguments[0].null and not method_name(each).startswith("<")]


def has_tested(use: Use, *names: str) -> bool:
    """Whether one of these members went into a condition before it, whatever the outcome."""
    return any(value.origin and value.origin.name in names for value in use.tested())


def is_guarded(use: Use, answers: Mapping[str, bool]) -> bool:
    """Whether one of these methods is known to have given its answer, where "not null" counts as true."""
    guards = use.guards(lambda each: each.name in answers or _may_be_helper(each))
    return any(answers.get(guard.name) is truth or _helper_shows(guard, truth, answers) for guard, truth in guards)


def _may_be_helper(guard: Use) -> bool:
    member = guard.member
    if not member or not member.key or guard.result.type_name != "boolean":
        return False
    return member.parameters is not None or "computed" in member.modifiers


def _helper_shows(guard: Use, truth: bool, answers: Mapping[str, bool]) -> bool:
    analysis, member = guard.file.analysis, guard.member
    if not member or not _may_be_helper(guard):
        return False
    if (result := analysis.result_of(member)) is None:
        return False
    if result.form == EITHER and (home := analysis.program.file_of(member)):  # which return was taken is not known
        uses = (each for name in answers for each in analysis.file(home.path).uses_named(name))
        return any(each.function is member for each in uses)
    state = Assumption(analysis.expand)(State({}), result, truth)
    for value in result.ingredients():
        if value.origin and (answer := answers.get(value.origin.name)) is not None:
            is_present = value.type_name != "boolean" and state.is_null(value) is False
            if state.facts.get((TRUTH, value.key), is_present or None) is answer:
                return True
    return False
