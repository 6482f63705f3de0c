from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.code.flow.value import Value
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import Rule
from crashguard.rules.shared.positions import SEQUENCES, indexings

_SEARCHES = ("indexOf", "lastIndexOf", "indexOfFirst", "indexOfLast")
_PRESENCE = ("contains", "startsWith", "endsWith", "matches", "any", "none", *_SEARCHES)


def find(code: Code) -> Iterator[tuple[Use, str]]:
    for search in code.calls((*SEQUENCES, "java.lang.Iterable"), *_SEARCHES):
        for use in indexings(search.result)[:1]:
            if search.receiver and not any(_looks_into(value, search.receiver) for value in use.tested()):
                yield use, f"The result of {search.name} is used as an index, and can be -1"


def _looks_into(condition: Value, searched: Value) -> bool:
    if condition.form == "in":
        return condition.operands[1].key == searched.key
    use = condition.origin
    parts = use.receiver.ingredients() if use and use.receiver and use.name in _PRESENCE else ()
    return any(part.key == searched.key for part in parts)


RULE = Rule(
    name="unchecked-index",
    severity="warning",
    exception="IndexOutOfBoundsException",
    about="A position from indexOf, which is -1 when nothing is found, is used as an index unchecked.",
    cure="Check the position first.",
    in_code=find,
)
