from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import Rule
from crashguard.rules.shared.dereferences import dereferenced
from crashguard.rules.shared.lifecycle import ATTACHED, FRAGMENTS
from crashguard.rules.shared.surroundings import entries, is_guarded, method_name

_WITHOUT_VIEW = ("onAttach", "onCreate", "onCreateView", "onDestroy", "onDetach", "onSaveInstanceState")


def find(code: Code) -> Iterator[tuple[Use, str]]:
    calls = [call for call in code.calls(FRAGMENTS, "getActivity", "getContext", "getView") if call.is_on_this]
    seen = set()
    for call, use in dereferenced(code, calls):
        if not call.function or (call.name, call.function.key) in seen:
            continue
        if use.is_null(call.result) or (_may_be_gone(call) and not is_guarded(use, ATTACHED)):
            seen.add((call.name, call.function.key))
            yield use, f"`{call.name}()` may be null in `{call.function.name}`"


def _may_be_gone(call: Use) -> bool:
    if call.name == "getView" and method_name(call) in _WITHOUT_VIEW:
        return True
    return any(map(_is_called_from_outside, entries(call)))


def _is_called_from_outside(use: Use) -> bool:
    """By the app's other classes, which cannot tell whether the fragment is attached. Android's own calls can."""
    function, program = use.function, use.file.program
    if not function or not method_name(use) or not program.is_a(function.owner, *FRAGMENTS):
        return False
    if function.parameters is None or not function.modifiers.isdisjoint(("private", "protected")):
        return False
    inherited = [each for each in program.members(function.owner, function.name) if each.owner != function.owner]
    if not inherited:
        return "override" not in function.modifiers and not function.annotations and not use.file.callers(function)
    # Most of the app's interfaces are for clicks. Where the fragment asks whether it is attached, some are not.
    owner = program.find_class(inherited[-1].owner)
    return bool(inherited[-1].key and owner and owner.kind == "interface" and use.file.uses_named("isAdded"))


RULE = Rule(
    name="nullable-activity",
    severity="warning",
    exception="NullPointerException or IllegalStateException",
    about="A fragment uses its activity, context or view unchecked, outside the lifecycle methods in which they are"
    " sure to exist.",
    cure="Keep it in a local variable, and check that for null.",
    in_code=find,
)
