"""The widget-picker: which widgets of a screen can be used, and finding one of them again."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from crashguard.appq.built.steps import Step
from crashguard.appq.built.views.screen import LISTS, Widget, label_of, listed, within, without_counts

_TYPES = ("ImageButton", "Button", "ImageView", "TextView")
_TOGGLE = re.compile(r"CheckBox|Switch$|ToggleButton|RadioButton|RatingBar|SeekBar")
_CORNER = 0.2  # of the shorter side of the screen
_ALLOW = (
    "permission_allow_foreground_only_button",
    "permission_allow_button",
    "permission_allow_all_button",
    "continue_button",
)
_DENY = ("permission_deny_button", "permission_deny_and_dont_ask_again_button")
FULL_SCREEN_NOTICE = ("android:id/ok", "com.android.systemui:id/ok")


class Target(NamedTuple):
    widget: Widget
    label: str
    twin: int  # among those that look the same
    is_row: bool

    @property
    def look(self) -> tuple[str, str, str]:
        """The same for the same button on any screen."""
        return self.widget.kind, self.widget.name, without_counts(self.label)

    @property
    def key(self) -> tuple[str, str, str, int]:
        """Tells it from the screen's others, though places and counts change between visits."""
        return self.widget.kind, self.widget.name, self.label if self.is_row else self.look[2], self.twin

    def step(self, verb: str, text: str = "") -> Step:
        x, y = self.widget.centre
        return Step(verb, text, self.widget.kind, self.widget.name, self.label, self.twin, x, y)


def _targets(screen: Sequence[Widget], takes: Callable[[Widget, Widget], bool], labelled: bool = True) -> list[Target]:
    """`takes` is asked about each widget and its parent."""
    targets, places, twins = [], set(), Counter[object]()
    parents: dict[int, Widget] = {}
    for position, (widget, is_row) in enumerate(zip(screen, listed(screen), strict=True)):
        parents[widget.depth] = widget
        if (
            widget.is_visible
            and takes(widget, parents.get(widget.depth - 1, screen[0]))
            and widget.centre not in places
        ):
            places.add(widget.centre)
            target = Target(widget, label_of(screen, position) if labelled else "", 0, is_row)
            targets.append(target._replace(twin=twins[target.key]))
            twins[target.key] += 1
    return targets


def _takes_taps(widget: Widget, parent: Widget) -> bool:
    takes = widget.clickable or parent.kind.endswith(LISTS)
    return takes and not widget.kind.endswith(LISTS) and not widget.is_field


def tappable(screen: Sequence[Widget]) -> list[Target]:
    return _targets(screen, _takes_taps)


def is_toggle(widget: Widget) -> bool:
    return bool(_TOGGLE.search(widget.kind))


def targets_of(screen: Sequence[Widget]) -> list[Target]:
    """As in the paper: no toggles or text fields, the upper left corner last, and otherwise by type."""
    corner = _CORNER * min(screen[0].bounds[2:])
    targets = (target for target in tappable(screen) if not is_toggle(target.widget))
    return sorted(targets, key=lambda target: (max(target.widget.centre) < corner, _type_rank(target.widget)))


def _type_rank(widget: Widget) -> int:
    return next((rank for rank, kind in enumerate(_TYPES) if widget.kind.endswith(kind)), len(_TYPES))


def buttons(screen: Sequence[Widget]) -> list[Target]:
    """With those that stay disabled until a form is filled in."""
    return _targets(screen, lambda w, parent: _takes_taps(w, parent) or ("disabled" in w.flags and not w.is_field))


def holdable(screen: Sequence[Widget]) -> list[Target]:
    def takes(widget: Widget, parent: Widget) -> bool:
        holder = parent if parent.kind.endswith(LISTS) else widget
        return "long-clickable" in holder.flags and not widget.is_field and not widget.kind.endswith(LISTS)

    return _targets(screen, takes)


def fields(screen: Sequence[Widget]) -> list[Target]:
    """A field's text changes, so it is known by its id or its place among the others."""
    return _targets(screen, lambda widget, _: widget.is_field and "disabled" not in widget.flags, labelled=False)


def scrollable(screen: Sequence[Widget]) -> list[Target]:
    """A pager and the list within it may share their centre, and are then one."""
    return _targets(screen, lambda widget, _: widget.scrollable and "Spinner" not in widget.kind, labelled=False)


def find(screen: Sequence[Widget], step: Step) -> Target | None:
    """By its id and words, and never by its place unless it has neither."""
    if step.verb in ("scroll", "swipe"):
        targets = [*scrollable(screen), Target(screen[0], "", 0, False)]
    else:
        targets = {"tap": tappable, "hold": holdable, "type": fields}[step.verb](screen)
    label = "" if step.verb == "type" else step.label
    named = [target for target in targets if target.widget.name == step.name]
    same = [target for target in named if target.label == label and step.kind in ("", target.widget.kind)]
    if twins := [target for target in same if target.twin == step.twin]:
        return twins[0]
    choices = (
        [target for target in named if label and target.look[2] == without_counts(label) and not target.is_row],
        named if step.name else [],
        [target for target in targets if label and target.label.casefold() == label.casefold()],
        [target for target in targets if not (step.kind or label) and target.widget.centre == (step.x, step.y)],
    )
    return next((found[0] for found in choices if len(found) == 1), None)


def guard(screen: Sequence[Widget], never_touch: Sequence[str]) -> Callable[[Step], bool]:
    """Whether a step keeps clear of these widgets. A touch under one would land on it, and Enter may set off any."""
    banned = [widget for widget in screen if any(is_named(widget, name) for name in never_touch)]

    def allows(step: Step) -> bool:
        if not banned or not step.needs_widget or step.verb == "scroll" or not (target := find(screen, step)):
            return not (banned and step.verb == "enter")
        (x, y), inner = target.widget.centre, within(screen, screen.index(target.widget))
        is_under = any(w.bounds[0] <= x < w.bounds[2] and w.bounds[1] <= y < w.bounds[3] for w in banned)
        return not is_under and (target.widget.scrollable or not any(widget in banned for widget in inner))

    return allows


def is_named(widget: Widget, name: str) -> bool:
    words = " ".join(f"{widget.label} {widget.hint}".casefold().split())
    return re.sub(r"^(?:.*id/|R\.id\.)", "", name) == widget.name or " ".join(name.casefold().split()) in words


def system_answer(screen: Sequence[Widget], grants_permissions: bool) -> Target | None:
    """The button that gets one of Android's own dialogs out of the way. Nothing else outside the app is ever tapped."""
    system = ("permissioncontroller", "packageinstaller", "android.systemui")
    own = [t for t in tappable(screen) if t.widget.package == "android" or t.widget.package.endswith(system)]
    named = {name: target for target in own for name in (target.widget.name, target.widget.resource)}
    wanted = (*(_ALLOW if grants_permissions else _DENY), "aerr_wait", "aerr_close", *FULL_SCREEN_NOTICE)
    return next((named[name] for name in wanted if name in named), None)
