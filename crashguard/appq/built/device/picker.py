"""The widget-picker: which widgets of a screen to tap, and in what order."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from crashguard.appq.built.views.screen import Widget, label_of

_TYPES = ("ImageButton", "Button", "ImageView", "TextView")
_STAYS_PUT = re.compile(r"CheckBox|Switch$|ToggleButton|RadioButton|RatingBar|SeekBar|EditText|AutoComplete")
_LISTS = ("ListView", "GridView")  # their rows take taps without saying so
_CORNER = 0.2  # of the shorter side of the screen
_ALLOW = (
    "permission_allow_foreground_only_button",
    "permission_allow_button",
    "permission_allow_all_button",
    "continue_button",
)
_DENY = ("permission_deny_button", "permission_deny_and_dont_ask_again_button")


class Target(NamedTuple):
    widget: Widget
    key: tuple[str, str, int]  # tells it from the screen's others, though texts and places change between visits
    look: tuple[str, str, str]  # the same for the same button on any screen

    def __str__(self) -> str:
        kind, name, label = self.look
        words = f'"{label}"' if label else name or kind.rpartition(".")[2]
        return "tap {} at {}, {}".format(words, *self.widget.centre)


def targets_of(screen: Sequence[Widget]) -> list[Target]:
    """As in the paper: no toggles or text fields, the upper left corner last, and otherwise by type."""
    targets, places = [], set()
    twins: Counter[tuple[str, str]] = Counter()
    parents: dict[int, str] = {}
    for position, widget in enumerate(screen):
        parents[widget.depth] = widget.kind
        is_row = parents.get(widget.depth - 1, "").endswith(_LISTS)
        left, top, right, bottom = widget.bounds
        takes_taps = (widget.clickable or is_row) and not widget.kind.endswith(_LISTS) and left < right and top < bottom
        if takes_taps and not _STAYS_PUT.search(widget.kind) and widget.centre not in places:
            places.add(widget.centre)
            twins[widget.kind, widget.name] += 1
            key = (widget.kind, widget.name, twins[widget.kind, widget.name])
            targets.append(Target(widget, key, (widget.kind, widget.name, label_of(screen, position))))
    corner = _CORNER * min(screen[0].bounds[2:])
    return sorted(targets, key=lambda target: (max(target.widget.centre) < corner, _type_rank(target.widget)))


def _type_rank(widget: Widget) -> int:
    return next((rank for rank, kind in enumerate(_TYPES) if widget.kind.endswith(kind)), len(_TYPES))


def system_answer(screen: Sequence[Widget], grants_permissions: bool) -> Target | None:
    """The button that gets one of Android's own dialogs out of the way. Nothing else outside the app is ever tapped."""
    system = ("permissioncontroller", "packageinstaller")
    buttons = {
        t.widget.name: t
        for t in targets_of(screen)
        if t.widget.package == "android" or t.widget.package.endswith(system)
    }
    wanted = (*(_ALLOW if grants_permissions else _DENY), "aerr_wait", "aerr_close")
    return next((buttons[name] for name in wanted if name in buttons), None)
