from collections.abc import Iterator

from crashguard.code.flow.fates import CAUGHT, fate_of
from crashguard.code.flow.use import JUMP
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import Claim, Rule
from crashguard.rules.shared.throwers import RUNTIME


def find(code: Code) -> Iterator[Claim]:
    for end in code.named("throw", "error"):
        if end.kind != JUMP and not end.is_on("kotlin"):
            continue
        thrown = end.arguments[0].type_name if end.kind == JUMP and end.arguments else "java.lang.IllegalStateException"
        tested = next(end.conditions(), None)
        if not tested or not tested.origin or not end.is_null(tested) or not code.program.is_a(thrown or "?", RUNTIME):
            continue
        if fate_of(end, thrown).outcome != CAUGHT:
            yield end, f"The code throws when `{tested.origin.name}` gives null, and nothing in the file catches that"


RULE = Rule(
    name="throws-on-null",
    severity="hint",
    exception="IllegalStateException or another unchecked exception",
    about="The code expects that a value can be null, and answers with an exception that ends the app.",
    cure="Handle the missing value, or make its type rule it out.",
    in_code=find,
)
