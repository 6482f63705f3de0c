from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.findings.changed_code import Code
from crashguard.findings.context import remembered
from crashguard.findings.rule import HINT, WARNING, Claim, Rule
from crashguard.rules.shared import mentions
from crashguard.rules.shared.dereferences import dereferenced
from crashguard.rules.shared.inflation import homes_of, resource
from crashguard.rules.shared.lifecycle import FRAGMENTS
from crashguard.rules.shared.surroundings import entries, method_name, neighbours, own_field
from crashguard.source.xml import elements

_MENU = "android.view.Menu"
_FILLING = ("inflate", "inflateMenu", "onCreateOptionsMenu", "onCreateContextMenu")
_SHARED = ("onPrepareOptionsMenu", "onPrepareMenu")


def find(code: Code) -> Iterator[Claim]:
    seen = set()
    for call, use in dereferenced(code, code.calls(_MENU, "findItem")):
        if not call.function or call.function in seen:
            continue
        wanted = resource(call.arguments[0], "id") if call.arguments else ""
        if wanted and (menu := _lacking(code, call, wanted)):
            yield use, f"The menu `{menu}` has no item `{wanted}`"
        elif (is_null := use.is_null(call.result)) or not _is_filled(call):
            yield use, f"findItem can return null in `{call.function.name}`", WARNING if is_null else HINT
        else:
            continue
        seen.add(call.function)


def _lacking(code: Code, call: Use, wanted: str) -> str:
    """The menu that the class inflates, if nothing else fills it and the item is another menu's."""
    app = code.context.app
    if any(wanted in ids for ids in _menus(code, code.path).values()) or not _menus(code, code.path):
        return ""
    if call.is_in(*FRAGMENTS) and not _follows_filling(call):  # the activity adds its own
        return ""
    homes = [code.path, *homes_of(code, call.scope.owner)]
    if any(wanted in ids for path in homes for ids in _menus(code, path).values()):
        return ""
    made = [value.origin for value in call.receiver.ingredients() if value.origin] if call.receiver else []
    if any(use.name == "getMenu" and not _follows_filling(call) for use in made):
        return ""
    adds = (use for path in homes for name in ("add", "addSubMenu") for use in app.flow(path).uses_named(name))
    if any(use.is_on(_MENU) for use in adds):
        return ""
    # A fragment's menu may be merged with the activity's.
    menus = [path.rpartition("/")[2][:-4] for path in app.users([f'id/{wanted}"'], (".xml",)) if "/menu" in path]
    users = app.users([f"R.menu.{name}" for name in menus])
    is_merged = any("Fragment" in app.source(path).text for path in users) and not _follows_filling(call)
    return "" if is_merged or (call.is_in(*FRAGMENTS) and users) else min(_menus(code, code.path))


@remembered
def _menus(code: Code, path: str) -> dict[str, set[str]]:
    """The ids in each menu that a file names."""
    app, found = code.context.app, {}
    for name in mentions.of_kind(app.source(path), "menu"):
        items = [
            each for file in app.named(name, ".xml") if "/menu" in file for each in elements(app.source(file)) or ()
        ]
        if items:
            found[name] = {item.attributes.get("android:id", "").rpartition("/")[2] for item in items}
    return found


def _is_filled(call: Use) -> bool:
    made = [menu.origin for menu in call.receiver.ingredients() if menu.origin] if call.receiver else []
    if any(use.name in ("getMenu", "getSubMenu") for use in made):  # a layout fills it
        return True
    ways = list(entries(call))
    if any(map(_follows_filling, ways)):
        return True
    # A menu that is handed over is ready, unless it is the activity's, which a fragment shares with others.
    is_shared = any(method_name(way) in _SHARED and way.is_in(*FRAGMENTS) for way in ways)
    return not is_shared and not any(map(own_field, made))


def _follows_filling(use: Use) -> bool:
    earlier = (each for each in neighbours(use) if each.order < use.order)
    return any(each.name in _FILLING or (each.name == "add" and each.is_on(_MENU)) for each in earlier)


RULE = Rule(
    name="missing-menu-item",
    severity="warning",
    exception="NullPointerException",
    about="A menu item is used unchecked, and the menu does not have it, or may be empty or another one.",
    cure="Check the item for null.",
    in_code=find,
)
