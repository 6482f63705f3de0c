"""What to type into a screen's fields, and which buttons send them."""

import re
from collections.abc import Sequence

from crashguard.appq.built.device.picker import Target, buttons, fields, is_named, is_toggle
from crashguard.appq.built.settings import Settings
from crashguard.appq.built.steps import Step
from crashguard.appq.built.views.screen import Widget

_PASSWORD = "Appq-test-1"
# Addresses and numbers that are reserved for examples, so that nobody gets a message.
_EMAIL, _PHONE, _URL = "appq@example.com", "2025550123", "https://example.com"
_BY_WORDS = (
    (r"e ?mail", _EMAIL),
    (r"phone|mobile|\btel\b", _PHONE),
    (r"\b(?:url|uri|link|website|server|host)\b", _URL),
    (r"\b(?:date|birthday|dob)\b", "01/02/2000"),
    (r"\b(?:pin|otp|code)\b", "123456"),
    (r"\b(?:zip|postal|postcode)\b", "10001"),
    (r"\b(?:number|amount|age|price|quantity|qty|count|year|weight|height|port)\b", "42"),
)
_SIGN_IN = re.compile(r"\b(?:sign|log) ?(?:in|on)\b|continue with|unlock|send otp")
_ACCOUNT = re.compile(r"e ?mail|user|account|phone|mobile|number|login")
_SENDS = re.compile(r"\b(?:submit|continue|next|save|send|ok|done|go|search|add|create|confirm|verify|register)\b")
_DECLINES = re.compile(r"\b(?:cancel|back|close|clear|forgot|show|navigate up)\b")
_BUTTONS = 3


def plain(text: str) -> str:
    """The words of a label, an id or a class, in lower case."""
    return " ".join(re.findall(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*", text)).lower()


def _words(widget: Widget) -> str:
    return plain(f"{widget.name} {widget.hint} {widget.label}")


def _caption(screen: Sequence[Widget], field: Target) -> list[Widget]:
    """The field, and the text within it (as in Compose) or just above it."""
    position = screen.index(field.widget)
    inside = [widget for widget in screen[position + 1 : position + 2] if widget.depth > field.widget.depth]
    above = [widget for widget in screen[position - 1 : position] if not widget.clickable and not widget.is_field]
    return [field.widget, *(inside or ([] if field.widget.label or field.widget.hint else above))]


def _name(screen: Sequence[Widget], field: Target) -> str:
    """For the reader of the steps, where it has no id."""
    widget = _caption(screen, field)[-1]
    return "" if field.widget.name or "secret" in widget.flags else (widget.hint or widget.label)[:40]


def _is_password(field: Target) -> bool:
    return "password" in field.widget.flags or "password" in plain(field.widget.name + " " + field.widget.hint)


def is_login(screen: Sequence[Widget]) -> bool:
    """It asks for a password, or for an account, or offers little but to sign in."""
    asked, offered = fields(screen), buttons(screen)
    if any(map(_is_password, asked)):
        return True
    if not any(_SIGN_IN.search(plain(widget.label)) for widget in screen if len(widget.label) < 40):
        return False
    if asked:
        return any(_ACCOUNT.search(_words(widget)) for field in asked for widget in _caption(screen, field))
    return 0 < len(offered) <= 1 + 2 * sum(bool(_SIGN_IN.search(plain(target.label))) for target in offered)


def filling(screen: Sequence[Widget], settings: Settings) -> list[Step]:
    """A step with no text leaves the choice to `value_for`, once the field has the focus."""
    asked = fields(screen)
    given = {
        field: value
        for field in asked
        for name, value in reversed(list(settings.fields.items()))
        if any(is_named(widget, name) for widget in _caption(screen, field))
    }
    if settings.password:
        given = dict.fromkeys(filter(_is_password, asked), settings.password) | given
    if settings.username and is_login(screen):
        free = [field for field in asked if field not in given and not _is_password(field)]
        likely = [field for field in free if any(_ACCOUNT.search(_words(w)) for w in _caption(screen, field))]
        given |= dict.fromkeys(likely[:1] or free[-1:], settings.username)
    steps = [field.step("type", given.get(field, ""))._replace(label=_name(screen, field)) for field in asked]
    boxes = (t for t in buttons(screen) if t.widget.kind.endswith("CheckBox") and "checked" not in t.widget.flags)
    return [*steps, *(box.step("tap") for box in boxes if steps and not box.is_row)]


def senders(screen: Sequence[Widget], settings: Settings) -> list[Target]:
    """The likeliest first: by their words, and then those below the fields."""
    last = max(field.widget.centre[1] for field in fields(screen))

    def rank(target: Target) -> tuple[bool, ...]:
        words = plain(f"{target.widget.name} {target.label}")
        is_given = bool(settings.button) and is_named(target.widget._replace(label=target.label), settings.button)
        signs_in = bool(_SIGN_IN.search(plain(target.label) or words)) and not re.search("with|forgot", words)
        by_words = (is_given, signs_in, not _DECLINES.search(words), bool(_SENDS.search(words)))
        return *by_words, target.widget.kind.endswith(".Button"), target.widget.centre[1] > last

    offered = (target for target in buttons(screen) if not is_toggle(target.widget))
    return sorted(offered, key=rank, reverse=True)[:_BUTTONS]


def value_for(screen: Sequence[Widget], field: Target, input_type: int) -> str:
    """By Android's InputType if the keyboard tells it, and else by the field's words."""
    family, variation = input_type & 0xF, input_type & 0xFF0
    words = " ".join(map(_words, _caption(screen, field)))
    guess = next((value for pattern, value in _BY_WORDS if re.search(pattern, words)), "")
    if family == 2:
        return guess if guess.isdecimal() else "123456" if _is_password(field) else "42"
    if _is_password(field):
        return guess if guess == "123456" else _PASSWORD
    by_type = {(3, 0): _PHONE, (4, 0x20): "12:30", (1, 0x20): _EMAIL, (1, 0xD0): _EMAIL, (1, 0x10): _URL}
    return by_type.get((family, variation)) or ("01/02/2000" if family == 4 else guess) or "appq"
