from collections.abc import Iterator

from crashguard.findings.changed_code import Code
from crashguard.findings.rule import Claim, Rule
from crashguard.rules.lifetime.shared.attachment import late_needs
from crashguard.rules.shared.waits import SOON, first_claims


def find(code: Code) -> Iterator[Claim]:
    return first_claims(need for need in late_needs(code) if need[2].grade >= SOON)


RULE = Rule(
    name="detached-fragment",
    severity="warning",
    exception="IllegalStateException or NullPointerException",
    about="A fragment's activity or context is used in a callback that can run after the fragment has been detached.",
    cure="Return early unless isAdded, or cancel the work when the view is destroyed.",
    in_code=find,
)
