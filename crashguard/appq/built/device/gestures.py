"""Each step, as commands."""

from crashguard.appq.built.device.phone import LAUNCH, Phone
from crashguard.appq.built.steps import Step
from crashguard.appq.built.views.screen import Widget

_HOLD, _DRAG = 1000, 400  # milliseconds
# From and to, as shares of a widget. The edges are left to Android's own gestures.
_STROKES = {
    "down": (0.5, 0.8, 0.5, 0.25),
    "up": (0.5, 0.25, 0.5, 0.8),
    "left": (0.85, 0.5, 0.15, 0.5),
    "from the edge": (0.005, 0.5, 0.7, 0.5),
}
_MAX_DELETES = 200


def touch(phone: Phone, step: Step, widget: Widget) -> None:
    if step.verb in ("tap", "type"):
        phone.text("input", "tap", *widget.centre)
    elif step.verb == "hold":
        phone.text("input", "swipe", *widget.centre, *widget.centre, _HOLD)
    else:
        left, top, right, bottom = widget.bounds
        spans = ((left, right), (top, bottom)) * 2
        shares = _STROKES.get(step.text, _STROKES["left"])
        points = (round(low + share * (high - low)) for share, (low, high) in zip(shares, spans, strict=True))
        phone.text("input", "swipe", *points, _DRAG)


def clear(phone: Phone, characters: int) -> None:
    """A dump does not tell a field's text from its hint, and deleting a hint does nothing."""
    if characters:
        phone.press("End", *["Delete"] * min(characters, _MAX_DELETES))


def intent_of(step: Step, package: str, launcher: str) -> tuple[str, ...]:
    if step.verb == "link":
        return "-a", "android.intent.action.VIEW", "-d", step.text, package
    return ("-n", f"{package}/{step.text}") if step.verb == "open" else (*LAUNCH, "-n", f"{package}/{launcher}")
