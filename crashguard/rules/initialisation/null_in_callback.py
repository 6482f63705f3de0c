from collections.abc import Iterator

from crashguard.code.flow.moments import OWNER
from crashguard.code.flow.use import Use
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import HINT, WARNING, Claim, Rule
from crashguard.rules.shared.branching import asks_own_state, branches
from crashguard.rules.shared.dereferences import NULL_POINTER, dereferenced
from crashguard.rules.shared.lateness import SLOW, SOON, Wait
from crashguard.rules.shared.lifecycle import ATTACHED, goes_with_view
from crashguard.rules.shared.surroundings import clearings, entries, method_name, own_field
from crashguard.rules.shared.waits import Waits

_ENDS = ("onPause", "onStop", "onDestroy", "onDetach", "onDetachedFromWindow", "onCleared")


def find(code: Code) -> Iterator[Claim]:
    fields = ((use, field) for use in code.uses if (field := own_field(use)) and use.result.null is not False)
    reads = [use for use, field in fields if "final" not in field.modifiers and clearings(use, field)]
    waits, seen = Waits(code, OWNER, ATTACHED, NULL_POINTER), set()
    for read, use in dereferenced(code, reads):
        field, wait = read.member, waits.before(use)
        if not field or not wait or wait.grade < SOON or wait.scope in seen or goes_with_view(read, field):
            continue
        writes = (each for each in code.flow.writes(field) if not each.arguments[0].null)
        if any(_is_within(write, wait) and write.function is not read.function for write in writes):
            continue  # the callback sets it, and then calls this function
        cleared = [each for each in clearings(read, field) if not _is_within(each, wait)]
        ends = [name for each in cleared for entry in entries(each) if (name := method_name(entry)) in _ENDS]
        if ends:
            seen.add(wait.scope)
            is_asked = asks_own_state(use) and any(wait.scope in each for each in branches(use))
            is_sure = wait.grade == SLOW and not is_asked
            yield (
                use,
                f"`{ends[0]}` sets `{field.name}` to null, and it is used {wait.text}",
                WARNING if is_sure else HINT,
            )


def _is_within(use: Use, wait: Wait) -> bool:
    return any(wait.scope in entry.scope for entry in entries(use))


RULE = Rule(
    name="null-in-callback",
    severity="warning",
    exception="NullPointerException",
    about="A callback uses a field that the class sets to null as it ends, which can happen before the callback runs.",
    cure="Copy the field to a local variable, and check that for null.",
    in_code=find,
)
