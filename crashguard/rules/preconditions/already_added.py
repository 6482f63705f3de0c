from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.code.flow.value import Value
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import HINT, WARNING, Claim, Rule
from crashguard.rules.preconditions.shared.order import precedes, repetition
from crashguard.rules.shared.accesses import ADAPTERS
from crashguard.rules.shared.bounds import identity, is_asked
from crashguard.rules.shared.lifecycle import FRAGMENTS, ILLEGAL_STATE
from crashguard.rules.shared.surroundings import has_tested

_GROUP = "android.view.ViewGroup"
_BUILDERS = ("android.app.AlertDialog.Builder", "androidx.appcompat.app.AlertDialog.Builder")
_DIALOGS = ("androidx.fragment.app.DialogFragment", "android.app.DialogFragment")
_TRANSACTIONS = ("androidx.fragment.app.FragmentTransaction", "android.app.FragmentTransaction")
_ADDED_BY_CALLER = {
    "onCreateViewHolder": ADAPTERS,
    "getView": ADAPTERS,
    "getDropDownView": ADAPTERS,
    "onCreateView": FRAGMENTS,
}
_REMOVALS = ("removeView", "removeAllViews", "removeViewAt", "removeAllViewsInLayout")


def find(code: Code) -> Iterator[Claim]:
    for inflate in code.named("inflate"):
        if (parent := _attached_to(inflate)) and (method := _caller_adds(inflate, parent)):
            yield (
                inflate,
                f"The view is attached to its parent as it is inflated, and the caller of {method} adds it again",
            )
    for call in (*code.calls(_GROUP, "addView"), *code.calls(_BUILDERS, "setView")):
        why = _has_parent(call, call.arguments[0]) if call.arguments else ""
        if why and not call.is_caught(ILLEGAL_STATE) and not any(map(code.flow.uses_named, _REMOVALS)):
            yield call, f"`{call.name}` needs a view without a parent, and {why}"
    for call in (*code.calls(_TRANSACTIONS, "add"), *code.calls(_DIALOGS, "show")):
        fragment = next((each for each in call.inputs if code.program.is_a(each.type_name or "?", *FRAGMENTS)), None)
        if fragment and fragment.form != "this" and not call.is_caught(ILLEGAL_STATE):
            yield from _added_twice(call, fragment)


def _attached_to(inflate: Use) -> Value | None:
    given = inflate.arguments
    if inflate.is_on("android.view.LayoutInflater") and len(given) == 2:
        return given[1]
    if inflate.is_on("android.view.View") and len(given) == 3:
        return given[2]
    is_known = inflate.is_on(
        "android.view.LayoutInflater", "androidx.viewbinding.ViewBinding", "androidx.databinding.DataBindingUtil"
    )
    return given[-2] if is_known and len(given) > 2 and given[-1].constant is True else None


def _caller_adds(inflate: Use, parent: Value) -> str:
    for scope in inflate.scope:
        member = scope.member
        if member and member.name in _ADDED_BY_CALLER and any(each.key == parent.key for each in scope.parameters):
            is_a = inflate.file.program.is_a
            return (
                member.name
                if is_a(member.owner, *_ADDED_BY_CALLER[member.name]) and not is_a(member.owner, *_DIALOGS)
                else ""
            )
    return ""


def _has_parent(call: Use, view: Value) -> str:
    made = view.origin
    if made and made.name == "inflate" and (parent := _attached_to(made)) and parent.null is not True:
        is_same = call.receiver is not None and identity(parent) == identity(call.receiver)
        return "it was inflated into that group already" if is_same else ""
    if made and made.name == "findViewById" and made.is_on("android.app.Activity"):
        return "it was found in the layout"
    for each in view.uses:
        if each.name == "addView" and each.arguments and each.arguments[0].key == view.key and precedes(each, call):
            return f"it was added in line `{each.line + 1}`"
    again = repetition(call, view)
    return again and f"{again} adds the same one again"


def _added_twice(call: Use, fragment: Value) -> Iterator[Claim]:
    if is_asked(call, [fragment]) or has_tested(call, "findFragmentByTag", "findFragmentById", "isAdded"):
        return
    earlier = (each for each in fragment.uses if each.name == call.name and each.member is call.member)
    if first := next((each for each in earlier if precedes(each, call)), None):
        yield call, f"The fragment was added in line `{first.line + 1}`", WARNING
    elif again := repetition(call, fragment):
        is_undone = any(call.file.uses_named(name) for name in ("remove", "replace", "addToBackStack"))
        is_sure = call.name == "add" and not is_undone
        yield call, f"A fragment can be added once, and {again} adds the same one again", WARNING if is_sure else HINT


RULE = Rule(
    name="already-added",
    severity="warning",
    exception="IllegalStateException",
    about="A view that has a parent is added to one, as when an adapter inflates a row into its list, or a fragment is "
    "added twice.",
    cure="Inflate with attachToRoot set to false, make a new one, or check that it is not added yet.",
    in_code=find,
)
