from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import Rule
from crashguard.rules.shared.dereferences import dereferenced
from crashguard.rules.shared.lifecycle import ACTIVITY
from crashguard.rules.shared.surroundings import entries, method_name, neighbours

_FILLING = ("inflate", "inflateMenu", "onCreateOptionsMenu", "onCreateContextMenu")


def find(code: Code) -> Iterator[tuple[Use, str]]:
    seen = set()
    for call, use in dereferenced(code, list(code.calls("android.view.Menu", "findItem"))):
        if call.function and call.function not in seen and (use.is_null(call.result) or not _is_filled(call)):
            seen.add(call.function)
            yield use, f"findItem can return null in `{call.function.name}`"


def _is_filled(call: Use) -> bool:
    menus = call.receiver.ingredients() if call.receiver else ()
    if any(menu.origin and menu.origin.name in ("getMenu", "getSubMenu") for menu in menus):  # a layout fills it
        return True
    return any(map(_follows_filling, entries(call)))


def _follows_filling(use: Use) -> bool:
    # Unlike a fragment's onPrepareOptionsMenu, these are always given the menu that their own class made.
    name = method_name(use)
    if name in ("onPrepareActionMode", "onPrepareMenu") or (name == "onPrepareOptionsMenu" and use.is_in(ACTIVITY)):
        return True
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
