from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import Rule
from crashguard.rules.shared.dereferences import dereferenced
from crashguard.rules.shared.lifecycle import ATTACHED, FRAGMENTS
from crashguard.rules.shared.surroundings import entries, is_guarded, method_name, running_scope

_UNTIED = ("onLoadFinished", "onSharedPreferenceChanged", "onReceive", "setUserVisibleHint")
_ON_SCREEN = (
    *("android.view.View", "android.view.MenuItem", "android.app.Dialog", "android.widget.Adapter"),
    *("androidx.recyclerview.widget.RecyclerView.Adapter", "androidx.recyclerview.widget.RecyclerView.ViewHolder"),
)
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
    """By code that cannot tell whether the fragment is attached, as Android and the views on the screen can."""
    scope = running_scope(use)
    function, program = scope.member, use.file.program
    if function is None:
        return any(map(_may_keep, scope.calls))
    if function.name in _UNTIED:
        return True
    if function.parameters is None or not function.modifiers.isdisjoint(("private", "protected")):
        return False
    inherited = [each for each in program.members(function.owner, function.name) if each.owner != function.owner]
    if not inherited:
        is_entry = "override" not in function.modifiers and not use.file.callers(function)
        is_bound = any(annotation.name.startswith("On") for annotation in function.annotations)  # Butter Knife's
        return is_entry and not is_bound and program.is_a(function.owner, *FRAGMENTS)
    owner = program.find_class(inherited[-1].owner)
    if not inherited[-1].key or not owner or owner.kind != "interface":
        return False
    related = [owner.name.rpartition(".")[0], *(parameter.type.name for parameter in function.parameters)]
    if any(program.is_a(name, *_ON_SCREEN) for name in related if name):
        return False
    return all(map(_may_keep, scope.parent.calls if scope.parent else ()))


def _may_keep(call: Use) -> bool:
    """Whether it is a function of the app that may hold on to a callback for longer than the screen lasts."""
    member = call.member
    if not member or not member.key or "inline" in member.modifiers or call.is_on_this:
        return False
    return member.name != "<init>" and not member.receiver and not call.is_on(*_ON_SCREEN)


RULE = Rule(
    name="nullable-activity",
    severity="warning",
    exception="NullPointerException or IllegalStateException",
    about="A fragment uses its activity, context or view unchecked, outside the lifecycle methods in which they are"
    " sure to exist.",
    cure="Keep it in a local variable, and check that for null.",
    in_code=find,
)
