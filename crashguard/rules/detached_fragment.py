from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import Rule
from crashguard.rules.shared.dereferences import NULL_POINTER, dereferenced
from crashguard.rules.shared.lifecycle import ATTACHED, FRAGMENTS, ILLEGAL_STATE, late_callback
from crashguard.rules.shared.surroundings import is_guarded

_THROWING = (
    *("requireActivity", "requireContext", "getString", "getText", "getResources", "startActivity"),
    *("getParentFragmentManager", "getChildFragmentManager"),
)


def find(code: Code) -> Iterator[tuple[Use, str]]:
    hosts = [call for call in code.calls(FRAGMENTS, "getActivity", "getContext") if call.is_on_this]
    needs = [(call, call) for call in code.calls(FRAGMENTS, *_THROWING) if call.is_on_this]
    needs += dereferenced(code, hosts)
    needs += [(call, use) for call in hosts for use in call.result.uses if _needs_argument(use, call)]
    seen = set()
    for call, use in sorted(needs, key=lambda need: need[1].order):
        callback = late_callback(call)
        if callback and callback not in seen and not is_guarded(use, ATTACHED):
            seen.add(callback)
            if use is not call or not use.is_caught(ILLEGAL_STATE):
                yield use, f"`{call.name}()` is used in `{callback.name}`, when the fragment may be detached"


def _needs_argument(use: Use, host: Use) -> bool:
    takers = [p.type for p, given in zip(use.parameters, use.arguments, strict=False) if given.key == host.result.key]
    if use.kind != "call" or not any(taker.name.startswith("android") and not taker.nullable for taker in takers):
        return False
    return use.is_null(host.result) is not False and not use.is_caught(NULL_POINTER)


RULE = Rule(
    name="detached-fragment",
    severity="warning",
    exception="IllegalStateException or NullPointerException",
    about="A fragment's activity or context is used in a callback that can run after the fragment has been detached.",
    cure="Return early unless isAdded, or cancel the work when the view is destroyed.",
    in_code=find,
)
