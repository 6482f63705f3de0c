from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import Rule
from crashguard.rules.shared.surroundings import has_tested

_VIEW = "android.view.View"
# By getter: whose it is, and the classes to which a cast of its result holds in practice.
_UNSURE = {
    "getContext": (
        (_VIEW, "android.app.Dialog"),
        ("android.content.ContextWrapper", "android.view.ContextThemeWrapper"),
    ),
    "getBackground": ((_VIEW,), ()),
    "getDrawable": (("android.widget.ImageView",), ()),
    "getParent": ((_VIEW,), (_VIEW, "android.view.ViewGroup")),
    "getAdapter": (("android.widget.ListView",), ()),
}


def find(code: Code) -> Iterator[tuple[Use, str]]:
    for cast in code.named("as"):
        value, target = cast.receiver, cast.result.type_name
        getter = value.defined.origin if value else None
        if not value or not getter or getter.name not in _UNSURE or not target:
            continue
        owners, sure = _UNSURE[getter.name]
        if not getter.is_on(*owners) or target in sure or code.program.is_a(value.type_name or "?", target):
            continue
        is_tested = any(each.form in ("is", "as?") and each.operands[0].key == value.key for each in cast.tested())
        is_tested = is_tested or has_tested(cast, "getClass")
        if not is_tested and not cast.is_caught("java.lang.ClassCastException"):
            yield cast, f"The result of {getter.name} is cast to `{target.rpartition('.')[2]}` without a test"


RULE = Rule(
    name="unchecked-cast",
    severity="warning",
    exception="ClassCastException",
    about="A view's context, parent, adapter or background is cast to one class without a test. Themes, "
    "wrappers and headers give another.",
    cure="Test the type first, or use `as?`.",
    in_code=find,
)
