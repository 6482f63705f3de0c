from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.code.flow.value import PARAMETER, Value
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import HINT, WARNING, Claim, Rule, Severity
from crashguard.rules.shared.branching import deciding
from crashguard.rules.shared.casts import is_unchecked, simple
from crashguard.rules.shared.lifecycle import ACTIVITY, FRAGMENTS

_OBSERVING = ("observe", "collect", "collectLatest", "onEach")
_VIEW = "android.view.View"
_INPUT_LAYOUT = "com.google.android.material.textfield.TextInputLayout"
_WRAPPERS = ("android.content.ContextWrapper", "android.view.ContextThemeWrapper")
# By getter: whose it is, the classes to which a cast of its result holds in practice, and what else it gives.
_UNSURE = {
    "getContext": ((_VIEW, "android.app.Dialog"), _WRAPPERS, "a theme or a dialog wraps the context"),
    "getBackground": ((_VIEW,), (), "themes and versions of Android give other drawables"),
    "getDrawable": (("android.widget.ImageView",), (), "a placeholder or a vector is another drawable"),
    "getParent": ((_VIEW,), (_VIEW, "android.view.ViewGroup"), "a layout may put another group in between"),
    "getAdapter": (("android.widget.ListView",), (), "a header or footer wraps the adapter"),
    "getText": (("android.widget.TextView", "android.content.res.Resources"), (), "styled text is no String"),
}


def find(code: Code) -> Iterator[Claim]:
    seen = set()
    for cast in code.named("as"):
        value, target = cast.receiver, cast.result.type_name
        if not value or "." not in target or (cast.function, value.key) in seen:
            continue
        if code.program.is_a(value.type_name or "?", target) or cast.state.type_of(value):
            continue
        reason = _by_getter(code, value, target) or _of_state(code, cast, value) or _of_parameter(code, value, target)
        if reason and is_unchecked(cast):
            seen.add((cast.function, value.key))
            yield cast, *reason


def _by_getter(code: Code, value: Value, target: str) -> tuple[str, Severity] | None:
    getter = value.defined.origin
    if not getter or getter.name not in _UNSURE:
        return None
    owners, sure, why = _UNSURE[getter.name]
    if not getter.is_on(*owners) or target in sure or (getter.name == "getText" and target != "java.lang.String"):
        return None
    if getter.name == "getParent" and not code.program.home_of(target) and target.startswith("android.widget."):
        return None  # the app's own layout decides that
    is_wrapped = getter.is_on("android.app.Dialog") and code.program.is_a(target, ACTIVITY)
    if getter.name == "getParent":  # that layout puts a frame around its field
        is_wrapped = getter.is_on("android.widget.EditText") and code.program.is_a(target, _INPUT_LAYOUT)
    if getter.name == "getAdapter":
        additions = (use for name in ("addHeaderView", "addFooterView") for use in code.flow.uses_named(name))
        lists = [use.receiver.key for use in additions if use.receiver and not use.scope.nearest("if", "switch")]
        is_wrapped = bool(getter.receiver and getter.receiver.key in lists)
        if not is_wrapped or code.program.is_a("android.widget.HeaderViewListAdapter", target):
            return None
    tier = WARNING if is_wrapped else HINT
    return f"The result of {getter.name} is cast to `{simple(target)}` without a test, and {why}", tier


def _of_state(code: Code, cast: Use, value: Value) -> tuple[str, Severity] | None:
    """An observer is given every state."""
    scope = cast.scope.nearest("lambda") or cast.scope
    if not any(each.key == value.key for each in scope.parameters) or scope.name not in _OBSERVING:
        return None
    known, source = code.program.find_class(value.type_name or "?"), scope.calls[0].receiver if scope.calls else None
    is_filtered = not source or not source.origin or source.origin.arguments
    if not known or "sealed" not in known.modifiers or is_filtered or any(deciding(cast)):
        return None
    return f"Every `{simple(known.name)}` that is emitted is cast to `{simple(cast.result.type_name)}`", WARNING


def _of_parameter(code: Code, value: Value, target: str) -> tuple[str, Severity] | None:
    if value.form == PARAMETER and code.program.is_a(value.type_name or "?", "java.lang.Throwable", *FRAGMENTS):
        return f"`{value.name or 'it'}` is cast to `{simple(target)}` without a test, and may be of any class", HINT
    return None


RULE = Rule(
    name="unchecked-cast",
    severity="warning",
    exception="ClassCastException",
    about="A value is cast to one class without a test, where themes, wrappers or other callers give another.",
    cure="Test the type first, or use `as?`.",
    in_code=find,
)
