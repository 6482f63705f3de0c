from collections.abc import Iterator

from crashguard.code.flow.scope import Scope
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import Claim, Rule
from crashguard.rules.shared.attachment import late_needs
from crashguard.rules.shared.waits import SOON


def find(code: Code) -> Iterator[Claim]:
    reported: set[Scope] = set()
    for call, use, wait in late_needs(code):
        if wait.grade >= SOON:
            yield use, f"`{call.name}()` is used {wait.text}, so the fragment may be detached", wait.once(reported)


RULE = Rule(
    name="detached-fragment",
    severity="warning",
    exception="IllegalStateException or NullPointerException",
    about="A fragment's activity or context is used in a callback that can run after the fragment has been detached.",
    cure="Return early unless isAdded, or cancel the work when the view is destroyed.",
    in_code=find,
)
