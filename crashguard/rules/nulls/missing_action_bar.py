from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.findings.changed_code import Code
from crashguard.findings.context import Context, remembered
from crashguard.findings.rule import HINT, WARNING, Claim, Rule, Severity
from crashguard.rules.shared.dereferences import dereferenced
from crashguard.rules.shared.inflation import homes_of
from crashguard.rules.shared.lifecycle import ACTIVITY
from crashguard.rules.shared.surroundings import method_name, neighbours
from crashguard.source.xml import elements

_SETTERS = {"getSupportActionBar": "setSupportActionBar", "getActionBar": "setActionBar"}
_MAX_PARENTS = 12


def find(code: Code) -> Iterator[Claim]:
    seen = set()
    for call, use in dereferenced(code, code.calls(ACTIVITY, *_SETTERS)):
        if call.function not in seen:
            seen.add(call.function)
            if use.is_null(call.result):
                yield use, "The action bar has been shown to be null"
            elif reason := _why_null(code, call):
                yield use, *reason


def _why_null(code: Code, call: Use) -> tuple[str, Severity] | None:
    app, activity, setter = code.context.app, call.receiver.type_name if call.receiver else "", _SETTERS[call.name]
    homes = dict.fromkeys([code.path, *homes_of(code, activity)])
    sets = [use for path in homes for use in app.flow(path).uses_named(setter)]
    if sets:
        is_later = all(use.order > call.order and use in neighbours(call) for use in sets)
        is_early = is_later and method_name(call) == "onCreate"
        return (f"The action bar is used before {setter}", WARNING) if is_early else None
    if call.name == "getActionBar" and code.program.is_a(activity, "androidx.appcompat.app.AppCompatActivity"):
        return "An AppCompatActivity has a support action bar instead, so this one is null", WARNING
    theme = _theme_without(code.context, activity) if call.is_on_this else ""
    if theme and not any(app.flow(path).uses_named("setTheme") for path in homes):
        is_sure = method_name(call) == "onCreate" and not app.users(["setTheme"])  # a helper may be handed the activity
        return f"The theme `{theme}` has no action bar, and the activity sets none", WARNING if is_sure else HINT
    styles = _parents(code.context)
    has_one = styles and not any("NoActionBar" in name or "NoActionBar" in parent for name, parent in styles.items())
    return None if has_one else ("The action bar is null under a theme without one", HINT)


def _theme_without(context: Context, activity: str) -> str:
    entries = [
        each for path, each in context.components("activity") if context.component_class(path, each.name) == activity
    ]
    tags = (*entries, *(each for _, each in context.components("application"))) if entries else ()
    theme = name = next(filter(None, (each.attributes.get("android:theme") for each in tags)), "").rpartition("/")[2]
    for _ in range(_MAX_PARENTS):
        if name not in _parents(context):
            return theme if "NoActionBar" in name or "NoTitleBar" in name else ""
        name = _parents(context)[name]
    return ""


@remembered
def _parents(context: Context) -> dict[str, str]:
    """Of the app's styles. One that turns the action bar on or off by itself has a parent that says so."""
    app, style = context.app, ""
    found: dict[str, str] = {}
    for path in app.users(["<style "], (".xml",)):
        source = app.source(path)
        for element in elements(source) or ():
            name = element.attributes.get("name", "")
            if element.tag == "style":
                style = name
                found.setdefault(name, element.attributes.get("parent", name.rpartition(".")[0]).rpartition("/")[2])
            elif name.endswith("windowActionBar"):
                found[style] = "NoActionBar" if ">false<" in source.lines[element.lines[-1]] else ""
    return found


RULE = Rule(
    name="missing-action-bar",
    severity="warning",
    exception="NullPointerException",
    about="The action bar is used unchecked in a class that has not set one. It is null under a theme without one.",
    cure="Check it for null.",
    in_code=find,
)
