from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import Rule
from crashguard.rules.shared.dereferences import dereferenced
from crashguard.rules.shared.lifecycle import FRAGMENTS
from crashguard.rules.shared.surroundings import entries, method_name, neighbours, own_field

_FILLING = ("inflate", "inflateMenu", "onCreateOptionsMenu", "onCreateContextMenu")


def find(code: Code) -> Iterator[tuple[Use, str]]:
    seen = set()
    for call, use in dereferenced(code, list(code.calls("android.view.Menu", "findItem"))):
        if call.function and call.function not in seen and (use.is_null(call.result) or not _is_filled(call)):
            seen.add(call.function)
            yield use, f"findItem can return null in `{call.function.name}`"


def _is_filled(call: Use) -> bool:
    made = [menu.origin for menu in call.receiver.ingredients() if menu.origin] if call.receiver else []
    if any(use.name in ("getMenu", "getSubMenu") for use in made):  # a layout fills it
        return True
    ways = list(entries(call))
    if any(map(_follows_filling, ways)):
        return True
    # A menu that is handed over is ready, unless it is the activity's, which a fragment shares with others.
    is_shared = any(method_name(way) == "onPrepareOptionsMenu" and way.is_in(*FRAGMENTS) for way in ways)
    return not is_shared and not any(map(own_field, made))


def _follows_filling(use: Use) -> bool:
    earlier = (each for each in neighbours(use) if each.order < use.order)
    return any(each.name in _FILLING or (each.name == "add" and each.is_on("android.view.Menu")) for each in earlier)


RULE = Rule(
    name="missing-menu-item",
    severity="warning",
    exception="NullPointerException",
    about="A menu item is used unchecked in a function that did not inflate the menu, so the menu may be empty "
    "or another one.",
    cure="Check the item for null.",
    in_code=find,
)
