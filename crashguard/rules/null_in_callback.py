from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import Rule
from crashguard.rules.shared.dereferences import dereferenced
from crashguard.rules.shared.lifecycle import ATTACHED, goes_with_view, late_callback
from crashguard.rules.shared.surroundings import clearings, is_guarded, own_field


def find(code: Code) -> Iterator[tuple[Use, str]]:
    fields = ((use, field) for use in code.uses if (field := own_field(use)) and use.result.null is not False)
    reads = [use for use, field in fields if clearings(use, field) and late_callback(use)]
    seen = set()
    for read, use in dereferenced(code, reads):
        field, callback = read.member, late_callback(read)
        if not field or not callback or (field.key, callback) in seen or goes_with_view(read, field):
            continue
        seen.add((field.key, callback))
        writes = (each for each in code.flow.writes(field) if not each.arguments[0].null)
        if any(write.callback is callback and write.function is not read.function for write in writes):
            continue  # the callback sets it, and then calls this function
        if any(each.callback is not callback for each in clearings(read, field)) and not is_guarded(use, ATTACHED):
            yield use, f"`{field.name}` is used in `{callback.name}`, and may have been set to null"


RULE = Rule(
    name="null-in-callback",
    severity="warning",
    exception="NullPointerException",
    about="A callback uses a field that the class sets to null elsewhere, which can happen before the callback runs.",
    cure="Copy the field to a local variable, and check that for null.",
    in_code=find,
)
