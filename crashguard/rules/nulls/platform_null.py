from collections.abc import Iterator

from crashguard.code.flow.use import CALL, READ, Use
from crashguard.findings.changed_code import Code
from crashguard.findings.lessons import Lessons
from crashguard.findings.rule import HINT, WARNING, Claim, Rule
from crashguard.rules.nulls.shared.passed_on import first_throw
from crashguard.rules.nulls.shared.platform_results import null_when
from crashguard.rules.nulls.shared.promises import is_filled, tier_of
from crashguard.rules.nulls.shared.taught import taught_nulls
from crashguard.rules.nulls.shared.unsure_keys import unsure_key
from crashguard.rules.shared.dereferences import dereferenced

_LOOKUPS = ("get", "find", "findLast", "matchEntire", "parse")


def find(code: Code) -> Iterator[Claim]:
    open_ones = (use for use in code.uses if use.kind in (CALL, READ) and use.result.null is not False)
    known = {use: row for use in open_ones if (row := null_when(use))}
    needs: dict[Use, Use | None] = dict(dereferenced(code, known))
    for call, (_, tier) in known.items():
        if call not in needs and tier == WARNING:
            needs[call] = first_throw(call.result)
    seen = set()
    for call, use in needs.items():
        when, listed = known[call]
        if use is None:
            continue
        found = WARNING if use.is_null(call.result) and not is_filled(call) else tier_of(code, call, use, listed)
        if (
            found == HINT
            and (call.name in _LOOKUPS or call.name.endswith("OrNull"))
            and (key := unsure_key(code, call))
        ):
            found, when = WARNING, f"{when}, and is asked about {key}"
        # One hint is enough to have a function's other calls of the same method read.
        identity = (call.function, call.name if found == HINT else call.result.key)
        if found and identity not in seen:
            seen.add(identity)
            yield use, f"{call.name}{'() can return' if call.kind == CALL else ' can be'} null {when}", found


def _taught(code: Code, lessons: Lessons) -> Iterator[Claim]:
    for suspect, call, lesson, detail in taught_nulls(code, lessons):
        if not (call.member and call.member.key) and (tier := tier_of(code, call, suspect.use, WARNING)):
            yield lesson.claim(suspect.use, detail, WARNING if lesson.on or lesson.key else tier)


RULE = Rule(
    name="platform-null",
    severity="warning",
    exception="NullPointerException",
    about="Android or a library returns null from this call in ordinary use, and the result is used as if it were not.",
    cure="Check it for null.",
    in_code=find,
    taught=_taught,
)
