from collections.abc import Iterator

from crashguard.findings.changed_code import Code
from crashguard.findings.rule import Claim, Rule
from crashguard.rules.lifetime.shared.attachment import late_needs
from crashguard.rules.shared.dereferences import dereferenced
from crashguard.rules.shared.lateness import SOON, first_claims
from crashguard.rules.shared.lifecycle import FRAGMENTS
from crashguard.rules.shared.surroundings import is_guarded, method_name

_WITHOUT_VIEW = ("onAttach", "onCreate", "onCreateView", "onDestroy", "onDetach")


def find(code: Code) -> Iterator[Claim]:
    calls = [call for call in code.calls(FRAGMENTS, "getActivity", "getContext", "getView") if call.is_on_this]
    for call, use in dereferenced(code, calls):
        if use.is_null(call.result):
            yield use, f"`{call.name}()` is used where it has been found to be null"
        elif call.member and call.member.key:  # an override may have a view sooner
            continue
        elif call.name == "getView" and method_name(call) in _WITHOUT_VIEW and not is_guarded(use, {"getView": True}):
            yield use, f"`getView()` is null in `{method_name(call)}`"
    yield from first_claims(need for need in late_needs(code) if need[2].grade < SOON)


RULE = Rule(
    name="nullable-activity",
    severity="warning",
    exception="NullPointerException or IllegalStateException",
    about="A fragment uses its activity, context or view where that is null, or in a callback that others keep.",
    cure="Keep it in a local variable, and check that for null.",
    in_code=find,
)
