from collections.abc import Iterator

from crashguard.findings.changed_code import Code
from crashguard.findings.rule import Claim, Rule
from crashguard.rules.initialisation.shared.unset import IN_USE, claims


def find(code: Code) -> Iterator[Claim]:
    return claims(code, IN_USE)


RULE = Rule(
    name="unset-field",
    severity="warning",
    exception="NullPointerException or UninitializedPropertyAccessException",
    about="A field, lateinit property or injected member is needed where it may not be set yet: nothing sets it, "
    "or only a later lifecycle method, a later line, a callback or one of several paths does.",
    cure="Set it before it is needed, on every path, or check it first.",
    in_code=find,
)
