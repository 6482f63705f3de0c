from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import Rule
from crashguard.rules.shared.dereferences import dereferenced
from crashguard.rules.shared.lifecycle import ACTIVITY

_SETTERS = {"getSupportActionBar": "setSupportActionBar", "getActionBar": "setActionBar"}


def find(code: Code) -> Iterator[tuple[Use, str]]:
    seen = set()
    for call, use in dereferenced(code, list(code.calls(ACTIVITY, *_SETTERS))):
        if call.function not in seen and (use.is_null(call.result) or not _has_one(code, call)):
            seen.add(call.function)
            yield use, "The action bar can be null"


def _has_one(code: Code, call: Use) -> bool:
    app, activity = code.context.app, call.receiver.type_name if call.receiver else ""
    homes = [home.path for name in code.program.ancestors(activity) if (home := code.program.home_of(name))]
    if any(app.flow(path).uses_named(_SETTERS[call.name]) for path in [code.path, *homes]):
        return True
    if call.name == "getActionBar" and code.program.is_a(activity, "androidx.appcompat.app.AppCompatActivity"):
        return False
    if not call.is_on_this and app.users([_SETTERS[call.name]]):  # which activity it is cannot be told
        return True
    return bool(app.users(["<style"], (".xml",))) and not app.users(["NoActionBar", "windowActionBar"], (".xml",))


RULE = Rule(
    name="missing-action-bar",
    severity="warning",
    exception="NullPointerException",
    about="The action bar is used unchecked in a class that never sets one. It is null under a theme without one.",
    cure="Check it for null.",
    in_code=find,
)
