from collections.abc import Iterator

from crashguard.findings.changed_code import Code
from crashguard.findings.rule import Claim, Rule
from crashguard.rules.initialisation.shared.unset import IN_TEARDOWN, claims


def find(code: Code) -> Iterator[Claim]:
    return claims(code, IN_TEARDOWN)


RULE = Rule(
    name="null-in-teardown",
    severity="warning",
    exception="NullPointerException or UninitializedPropertyAccessException",
    about="A teardown method, such as onDestroy or onSaveInstanceState, needs a field that may never have been set: "
    "onCreate finished early, the fragment had no view, or what sets it did not happen.",
    cure="Check the field first.",
    in_code=find,
)
