from collections.abc import Iterator

from crashguard.code.flow.definitions import Function
from crashguard.code.flow.scope import Scope
from crashguard.code.flow.use import JUMP, READ, Use
from crashguard.code.flow.value import Value
from crashguard.code.syntax.tree import line_of
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import HINT, WARNING, Claim, Rule, Severity
from crashguard.rules.nulls.shared.passed_on import first_throw
from crashguard.rules.shared.dereferences import NULL_POINTER
from crashguard.rules.shared.lifecycle import ACTIVITY, FRAGMENTS
from crashguard.rules.shared.surroundings import has_tested

type _Passed = tuple[tuple[str, ...], int, str, Severity]  # by whom, in which place, when
_SCREENS = (ACTIVITY, *FRAGMENTS)
_DIALOGS = ("androidx.fragment.app.DialogFragment", "android.app.DialogFragment")
_GESTURES = ("android.view.GestureDetector.OnGestureListener",)
_LISTS = ("android.widget.ExpandableListAdapter", "android.widget.Adapter")
_FRESH, _NO_ROW = "unless there is saved state", "until there is a row to reuse"
_NO_TOUCH, _CANCELS = "if another view took the first touch", "when the user cancels"
_PASSED: dict[str, tuple[_Passed, ...]] = {
    "onCreate": (((*_SCREENS, "android.app.Dialog"), 0, _FRESH, WARNING),),
    "onPostCreate": ((_SCREENS, 0, _FRESH, WARNING),),
    "onCreateView": ((FRAGMENTS, 2, _FRESH, WARNING), (_DIALOGS, 1, "when it is shown as a dialog", WARNING)),
    "onViewCreated": ((FRAGMENTS, 1, _FRESH, WARNING),),
    "onViewStateRestored": ((FRAGMENTS, 0, _FRESH, WARNING),),
    "onCreateDialog": ((_DIALOGS, 0, _FRESH, WARNING),),
    "onCreatePreferences": ((FRAGMENTS, 0, _FRESH, WARNING), (FRAGMENTS, 1, "for the first screen", WARNING)),
    "onActivityCreated": (
        (FRAGMENTS, 0, _FRESH, WARNING),
        (("android.app.Application.ActivityLifecycleCallbacks",), 1, _FRESH, WARNING),
    ),
    "onActivityResult": ((_SCREENS, 2, _CANCELS, WARNING),),
    "onStartCommand": ((("android.app.Service",), 0, "when it restarts a sticky service", WARNING),),
    "onStart": ((("android.app.Service",), 0, "when it restarts the service", WARNING),),
    "onItemSelected": (
        (("android.widget.AdapterView.OnItemSelectedListener",), 1, "when it restores a selection", WARNING),
    ),
    "onEditorAction": (
        (("android.widget.TextView.OnEditorActionListener",), 2, "for the action key of a soft keyboard", WARNING),
    ),
    "onFling": ((_GESTURES, 0, _NO_TOUCH, HINT),),
    "onScroll": ((_GESTURES, 0, _NO_TOUCH, HINT),),
    "onPageStarted": ((("android.webkit.WebViewClient",), 2, "for a page whose icon is not stored", WARNING),),
    "getView": ((_LISTS, 1, _NO_ROW, WARNING),),
    "getDropDownView": ((_LISTS, 1, _NO_ROW, WARNING),),
    "getGroupView": ((_LISTS, 2, _NO_ROW, WARNING),),
    "getChildView": ((_LISTS, 3, _NO_ROW, WARNING),),
    "onSelectedChanged": (
        (("androidx.recyclerview.widget.ItemTouchHelper.Callback",), 0, "when a drag ends", WARNING),
    ),
    "onGlobalFocusChanged": (
        (("android.view.ViewTreeObserver.OnGlobalFocusChangeListener",), 0, "if nothing had the focus", WARNING),
    ),
    "onEvent": ((("android.os.FileObserver",), 1, "for an event of the watched path itself", HINT),),
    "performFiltering": ((("android.widget.Filter",), 0, "when the filter is cleared", HINT),),
    "onSharedPreferenceChanged": (
        (("android.content.SharedPreferences.OnSharedPreferenceChangeListener",), 1, "when all are cleared", HINT),
    ),
    "onLoadFinished": (
        (
            ("androidx.loader.app.LoaderManager.LoaderCallbacks", "android.app.LoaderManager.LoaderCallbacks"),
            1,
            "if the query fails",
            HINT,
        ),
    ),
}
_LISTENERS = {"setOnEditorActionListener": "onEditorAction", "addOnGlobalFocusChangeListener": "onGlobalFocusChanged"}
_PICKERS = (
    *("GetContent", "OpenDocument", "OpenDocumentTree", "CreateDocument"),
    *("PickVisualMedia", "PickContact", "TakePicturePreview"),
)
_CONTRACTS = "androidx.activity.result.contract.ActivityResultContracts"
_NOT_RESTARTED_EMPTY = ("START_NOT_STICKY", "START_REDELIVER_INTENT")


def find(code: Code) -> Iterator[Claim]:
    for function in code.functions:
        for scope in function.scopes:
            for name, place, when, tier in _nulls_of(code, scope) if scope.parameters else ():
                if place < len(scope.parameters) and _may_be_null(code, name, function, scope):
                    yield from _claim(code, scope, name, scope.parameters[place], when, tier)


def _nulls_of(code: Code, scope: Scope) -> Iterator[tuple[str, int, str, Severity]]:
    if member := scope.member:
        for owners, place, when, tier in _PASSED.get(member.name, ()):
            if code.program.is_a(member.owner, *owners) and _overrides(code, scope):
                yield member.name, place, when, tier
        if member.name not in ("onActivityResult", "onSuccess") or not scope.parent:
            return
        scope = scope.parent
    for call in scope.calls:
        if call.name in _LISTENERS and not (call.member and call.member.key):
            _, place, when, tier = _PASSED[_LISTENERS[call.name]][0]
            yield _LISTENERS[call.name], place, when, tier
        elif call.name in ("registerForActivityResult", "rememberLauncherForActivityResult"):
            owner, _, contract = call.arguments[0].type_name.rpartition(".")
            if owner == _CONTRACTS and contract in _PICKERS:
                yield f"the callback of {contract}", 0, _CANCELS, WARNING
        elif call.name == "addOnSuccessListener" and call.receiver and _is_last_location(call.receiver.origin):
            yield "the listener for the last location", 0, "if none is known", WARNING


def _is_last_location(task: Use | None) -> bool:
    return bool(task and task.name in ("getLastLocation", "lastLocation") and not (task.member and task.member.key))


def _overrides(code: Code, scope: Scope) -> bool:
    member = scope.member
    inherited = code.program.members(member.owner, member.name) if member else ()
    return any(not each.key and len(each.parameters or ()) == len(scope.parameters) for each in inherited)


def _may_be_null(code: Code, name: str, function: Function, scope: Scope) -> bool:
    if name == "onLoadFinished":
        return scope.parameters[-1].type_name == "android.database.Cursor"
    if name != "onStartCommand":
        return True
    returns = [
        use for use in function.uses if use.kind == JUMP and use.name == "return" and use.scope.owner == scope.owner
    ]
    modes = [mode for use in returns for value in use.arguments for mode in value.alternatives()]
    modes = modes or function.result.alternatives()
    is_queue = code.program.is_a(scope.owner, "android.app.IntentService")
    return not is_queue and not all(mode.origin and mode.origin.name in _NOT_RESTARTED_EMPTY for mode in modes)


def _claim(code: Code, scope: Scope, name: str, parameter: Value, when: str, tier: Severity) -> Iterator[Claim]:
    detail = f"Android passes null{f' as `{parameter.name}`' if parameter.name else ''} to {name} {when}"
    if code.is_kotlin and parameter.null is False:
        definition = code.program.definition(scope.member) if scope.member else None
        if definition:
            yield line_of(definition.name_at), f"{detail}, and its type forbids that", tier
    elif (use := first_throw(parameter) or _first_member(parameter)) and (
        found := _tier(scope, name, parameter, use, tier)
    ):
        yield use, detail, found


def _first_member(parameter: Value) -> Use | None:
    """Where its class is not known, the flow cannot tell a member from an extension that takes null."""
    use = next(iter(parameter.uses), None) if parameter.type is None else None
    is_read = use and use.kind == READ and not use.safe and use.is_null(parameter) is not False
    return use if use and is_read and not use.is_caught(NULL_POINTER) else None


def _tier(scope: Scope, name: str, parameter: Value, use: Use, tier: Severity) -> Severity | None:
    if use.is_null(parameter):
        return WARNING
    # Where it throws in a helper, the conditions are those of the call.
    here = next((each for each in reversed(parameter.uses) if each.order <= use.order and scope in each.scope), use)
    tested = {value.key for each in (use, here) for value in each.tested()}
    if name == "onActivityResult":  # one that succeeds nearly always has data
        if any(has_tested(each, "RESULT_OK", "RESULT_CANCELED") for each in (use, here)):
            return None
        is_told = any(each.key == scope.parameters[1].key for each in here.arguments)
        return HINT if is_told or scope.parameters[1].key in tested else tier
    if name == "onEditorAction":
        return HINT if scope.parameters[1].key in tested else tier
    return HINT if parameter.key in tested or (name.startswith("on") and here.scope.nearest("if", "switch")) else tier


RULE = Rule(
    name="null-parameter",
    severity="warning",
    exception="NullPointerException",
    about="Android passes null to this callback in ordinary use, and the parameter is used unchecked, or Kotlin "
    "declares it as never null.",
    cure="Declare the parameter nullable, and check it.",
    in_code=find,
)
