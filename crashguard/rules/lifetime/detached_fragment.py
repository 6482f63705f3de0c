from collections.abc import Iterator

from crashguard.findings.changed_code import Code
from crashguard.findings.rule import HINT, WARNING, Claim, Rule
from crashguard.rules.lifetime.shared.attachment import late_needs
from crashguard.rules.shared.lateness import SOON, first_claims

_MAX_WARNINGS = 2


def find(code: Code) -> Iterator[Claim]:
    """A fragment that never asks whether it is attached has one fault many times over. New lines are told first."""
    claims = list(first_claims(need for need in late_needs(code) if need[2].grade >= SOON))
    warnings = [claim for claim in claims if WARNING in claim[2:]]
    if len(warnings) > _MAX_WARNINGS:
        added = {line for file in code.context.change.code_files if file.path == code.path for line in file.added}
        warnings.sort(key=lambda claim: (_line(claim) not in added, _line(claim)))
    further = warnings[_MAX_WARNINGS:]
    return ((claim[0], claim[1], HINT) if claim in further else claim for claim in claims)


def _line(claim: Claim) -> int:
    return claim[0] if isinstance(claim[0], int) else claim[0].line


RULE = Rule(
    name="detached-fragment",
    severity="warning",
    exception="IllegalStateException or NullPointerException",
    about="A fragment's activity or context is used in a callback that can run after the fragment has been detached.",
    cure="Return early unless isAdded, or cancel the work when the view is destroyed.",
    in_code=find,
)
