from collections.abc import Iterator

from crashguard.findings.changed_code import Code
from crashguard.findings.rule import Claim, Rule
from crashguard.rules.shared import stages
from crashguard.rules.shared.life import LISTENER, OBSERVED, POSTED, life_of
from crashguard.rules.shared.lifecycle import ACTIVITY, FRAGMENTS, ILLEGAL_STATE


def find(code: Code) -> Iterator[Claim]:
    for call in code.named("registerForActivityResult"):
        owner = call.receiver.type_name if call.receiver else call.scope.owner
        if (call.receiver and not call.is_on_this) or not code.program.is_a(owner, ACTIVITY, *FRAGMENTS):
            continue
        last = stages.VIEW_MADE if code.program.is_a(owner, *FRAGMENTS) else stages.STARTED + 2
        for moment in life_of(code, owner).moments(call):
            is_late = moment.wait in (LISTENER, POSTED, OBSERVED) or (not moment.wait and moment.stage.rank > last)
            if is_late and not call.is_caught(ILLEGAL_STATE):
                yield (
                    call,
                    f"registerForActivityResult is called from {moment.title}, when the screen is already set up",
                )
                break


RULE = Rule(
    name="late-result-registration",
    severity="warning",
    exception="IllegalStateException",
    about="registerForActivityResult is called from a listener, a callback or a late lifecycle method. Android allows "
    "it only while the activity or fragment is being created.",
    cure="Register in a field's initial value or in onCreate, and only launch here.",
    in_code=find,
)
