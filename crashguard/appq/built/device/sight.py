"""What a screen's widgets say about whether it is ready."""

import re
from collections.abc import Hashable, Sequence

from crashguard.appq.built.secrets import Secrets
from crashguard.appq.built.steps import STARTS, Step
from crashguard.appq.built.views.screen import Widget, headings, identity, listed

LONGEST_WAIT, _SOME_WAIT = 30, 10
_WAITING = re.compile(r"(?i)\W*(?:loading|please wait|signing in|logging in|connecting)\b.{0,30}")


def _signs_of_loading(screen: Sequence[Widget]) -> list[Widget]:
    """A bar in a list's row shows that row's progress."""
    bars = (
        w for w, is_row in zip(screen, listed(screen), strict=True) if w.kind.endswith("ProgressBar") and not is_row
    )
    return [widget for widget in (*bars, *(w for w in screen if _WAITING.fullmatch(w.label))) if widget.is_visible]


def is_blank(screen: Sequence[Widget]) -> bool:
    """It shows nothing, or only that it is loading."""
    has_words = any(widget.label.strip() for widget in screen)
    return not is_usable(screen) and (not has_words or bool(_signs_of_loading(screen)))


def is_usable(screen: Sequence[Widget]) -> bool:
    return any(map(_is_usable, screen))


def _is_usable(widget: Widget) -> bool:
    return widget.clickable or widget.scrollable or widget.is_field or widget.kind.endswith("ListView")


def patience(screen: Sequence[Widget], before: Sequence[Widget], step: Step) -> tuple[float, Hashable]:
    """The seconds for which a screen may still become another, and a name by which to wait only once in vain."""
    if is_blank(screen):  # one spinner looks like another
        return LONGEST_WAIT * (not before or identity(before) != identity(screen)), step[:5]
    if signs := _signs_of_loading(screen):
        return _SOME_WAIT, (signs[0].name, *headings(screen))
    if is_usable(screen):
        return 0, None
    return _SOME_WAIT if step.verb in STARTS else 1, identity(screen)  # mere words may be a splash


def without_secrets(screen: Sequence[Widget], secrets: Secrets) -> list[Widget]:
    """A password field shows its last letter for a while, and how many there are."""
    hidden = []
    for widget in screen:
        label, hint = secrets.hide(widget.label), secrets.hide(widget.hint)
        is_secret = (label, hint) != (widget.label, widget.hint) or ("password" in widget.flags and "•" in label)
        hidden.append(widget._replace(label=label, hint=hint, flags=widget.flags | {"secret"}) if is_secret else widget)
    return hidden
