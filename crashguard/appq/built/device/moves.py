"""What can be tried on a screen, and how soon."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import NamedTuple

from crashguard.appq.built.apk.manifest import Manifest
from crashguard.appq.built.coverage import own_activities
from crashguard.appq.built.device import forms, picker
from crashguard.appq.built.device.atlas import Place
from crashguard.appq.built.settings import Settings
from crashguard.appq.built.steps import BACK, Step
from crashguard.appq.built.views.screen import Widget

# In actions: a move goes before an untried tap that is so much further away.
COSTS = {
    "door": 1,
    "form": 8,
    "link": 2,
    "scroll": 6,
    "pager": 3,
    "entry": 9,
    "hold": 10,
    "toggle": 10,
    "drawer": 10,
    "trial": 12,
    "swipe": 13,
    "enter": 13,
    "menu": 13,
    "back": 14,
    "retrial": 22,
}
_TRIALS = {"rotate": (Step("rotate"), Step("unrotate")), "background": (Step("background"),), "kill": (Step("kill"),)}


class Move(NamedTuple):
    steps: tuple[Step, ...]
    key: Hashable  # it is tried once
    cost: float = 0
    look: Hashable = None  # shared with the same button on other screens
    group: Hashable = None  # shared with the other rows of its list
    trial: tuple[str, str] | None = None  # the page, and what that is put through
    is_row: bool = False


def moves_on(screen: Sequence[Widget], place: Place, settings: Settings) -> list[Move]:
    allows = picker.guard(screen, settings.never_touch)
    moves = [*_taps(screen, place), *_forms(screen, place, settings, allows), *_gestures(screen, place)]
    # A login, once passed, is not seen again.
    cost = -1 if forms.is_login(screen) else COSTS["trial"]
    cost = cost if place.page == place.screen else COSTS["retrial"]
    moves += (Move(steps, (place.page, name), cost, trial=(place.page, name)) for name, steps in _TRIALS.items())
    return [move for move in moves if all(map(allows, move.steps))]


def _taps(screen: Sequence[Widget], place: Place) -> Iterator[Move]:
    toggles = (target for target in picker.tappable(screen) if picker.is_toggle(target.widget))
    ways = (("tap", 0, picker.targets_of(screen)), ("tap", COSTS["toggle"], toggles))
    for verb, cost, targets in (*ways, ("hold", COSTS["hold"], picker.holdable(screen))):
        for target in targets:
            group = (verb, target.widget.kind, target.widget.name or place.screen)
            key, look = (place.page, verb, target.key), (verb, target.look)
            yield Move((target.step(verb),), key, cost, look, group, is_row=target.is_row)


def _forms(
    screen: Sequence[Widget], place: Place, settings: Settings, allows: Callable[[Step], bool]
) -> Iterator[Move]:
    if not (filling := list(filter(allows, forms.filling(screen, settings)))):
        return
    form = (place.page, *(target.key for target in picker.fields(screen)))
    senders = forms.senders(screen, settings)
    for rank, target in enumerate(senders):
        is_door = "disabled" in target.widget.flags or forms.is_login(screen)
        cost = COSTS["door"] + rank if is_door else COSTS["enter" if rank else "form"]
        yield Move((*filling, target.step("tap")), (form, target.key), cost, ("form", target.look))
    typing = [step for step in filling if step.verb == "type"] or filling
    yield Move(
        (*typing, *filter(allows, [Step("enter")])), form, COSTS["enter" if senders else "form"], (place.screen, "type")
    )


def _gestures(screen: Sequence[Widget], place: Place) -> Iterator[Move]:
    for target in (lists := picker.scrollable(screen)):
        is_sideways = any(word in target.widget.kind for word in ("Pager", "Horizontal", "Gallery"))
        ways = (
            ("scroll", "down", COSTS["scroll"], place.view),
            ("swipe", "left", COSTS["pager" if is_sideways else "swipe"], place.view if is_sideways else place.page),
            ("scroll", "up", COSTS["swipe"], place.page),
        )
        for verb, direction, cost, scope in ways:
            group = (place.screen, direction, target.key)
            yield Move((target.step(verb, direction),), (scope, group), cost, group=group)
    whole = picker.Target(screen[0], "", 0, False)
    if not lists:
        yield Move((whole.step("swipe", "left"),), (place.page, "swipe"), COSTS["swipe"], group="swipe")
    if any(widget.kind.endswith("DrawerLayout") for widget in screen):
        yield Move((whole.step("swipe", "from the edge"),), (place.screen, "drawer"), COSTS["drawer"], "drawer")
    yield Move((Step("menu"),), (place.screen, "menu"), COSTS["menu"], group="menu")
    yield Move((BACK,), (place.screen, "back"), COSTS["back"])


def entrances(app: Manifest, settings: Settings) -> Iterator[tuple[Move, str]]:
    """The ways into the app beside its launcher, each with the activity that it is meant to start."""
    for link in settings.deep_links:
        yield Move((Step("link", link),), link, COSTS["link"]), ""
    launched = {entry.activity for entry in app.entries if entry.name == app.launcher}
    own = own_activities(app.package, [entry.activity for entry in app.entries])
    for number, entry in enumerate(entry for entry in app.entries if entry.exported):
        cost = COSTS["entry"] + min(number / 2, COSTS["entry"])  # hundreds of them must not crowd out the rest
        is_banned = any(entry.activity.endswith(f".{name}") or entry.activity == name for name in settings.never_touch)
        if entry.enabled and not entry.permission and entry.activity in own and not is_banned:
            for link in entry.links:
                yield Move((Step("link", link),), link, cost, group=entry.name), entry.activity
            if not entry.links and entry.activity not in launched:
                yield Move((Step("open", entry.name),), entry.activity, cost), entry.activity


def leavings(move: Move, screen: str, linger: int) -> Iterator[Move]:
    """The move that led to a screen, cut short. Home stops a screen without ending it, which only a slow one minds."""
    for key in ("Back", "Home")[: 1 + bool(linger)]:
        steps = (*move.steps[:-1], move.steps[-1]._replace(leave=key, linger=linger))
        yield Move(steps, (screen, "leave", key), COSTS["trial"], trial=(screen, "leave"))
