"""The values that went wrong on the crashing line, and the lines that they come from."""

from collections.abc import Iterator
from typing import NamedTuple

from crashguard.code.flow.use import FORCE, JUMP, Use
from crashguard.code.flow.value import Value
from crashguard.code.syntax.tree import CONSTRUCTOR, line_of
from crashguard.findings.changed_code import Code
from crashguard.traces.sightings import named_by, spellings
from crashguard.traces.stack import Trace

_MAX_ORIGINS = 4


class Origin(NamedTuple):
    path: str
    row: int
    name: str  # of the field or function; empty for a local


def _nulls(trace: Trace, uses: list[Use]) -> list[Value]:
    """Those that the trace shows to have been null or unset. `uses` are those of the crashing statement."""
    names = spellings(named_by(trace.message))
    if " on a null " in trace.message:
        return [use.receiver for use in uses if use.name in names and use.receiver and not use.is_on_this]
    if names and "cannot be cast" not in trace.message:
        return [use.result for use in uses if use.kind != JUMP and names & spellings(use.name)]
    is_forced = trace.exception.endswith("NullPointerException") and not trace.message
    return [use.receiver for use in uses if is_forced and use.kind == FORCE and use.receiver]


class Blame(NamedTuple):
    null: Use | None = None  # what gave the one value that the trace shows to have been null
    origins: tuple[Origin, ...] = ()


def blame(code: Code, trace: Trace, rows: range, calls: frozenset[str], thrower: Use | None) -> Blame:
    uses = [use for use in code.uses if use.line in rows]
    throwers = [thrower] if thrower else [use for use in uses if calls & spellings(use.name)] or uses
    empty = _nulls(trace, uses)
    values = empty or [value for use in throwers for value in use.inputs]
    found = (origin for value in values for origin in origins_of(value))
    elsewhere = {origin[:2]: origin for origin in found if origin.path != code.path or origin.row not in rows}
    return Blame(empty[0].origin if len(empty) == 1 else None, tuple(elsewhere.values())[:_MAX_ORIGINS])


def origins_of(value: Value) -> Iterator[Origin]:
    return (origin for each in value.alternatives() if each.origin for origin in _origins(each.origin))


def _origins(use: Use) -> Iterator[Origin]:
    member, program = use.member, use.file.program
    home, definition = (program.file_of(member), program.definition(member)) if member else (None, None)
    if member and home and definition and member.name != CONSTRUCTOR:
        flow, place = use.file.analysis.file(home.path), program.place_of(member)
        if member.parameters is None:
            givers = flow.writes(member)
        else:
            givers = [
                each for each in (flow.function(place).uses if place is not None else ()) if each.name == "return"
            ]
        of_null = [giver for giver in givers if any(argument.null for argument in giver.arguments)]
        rows = [giver.line for giver in of_null or givers[:2]]
        rows += [line_of(definition.name_at)] if member.parameters is None or not rows else []
        yield from (Origin(home.path, row, use.title) for row in rows)
    yield Origin(use.file.path, use.line, "")
