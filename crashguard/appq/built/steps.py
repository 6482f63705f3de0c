"""One thing that is done to an app, in a form that can be read, saved and done again."""

import re
from typing import Any, NamedTuple

STARTS = ("start", "open", "link")
_WORDS = {
    "start": "start the app",
    "open": "start the activity {text}",
    "link": "open the link {text}",
    "tap": "tap {widget} at {x}, {y}",
    "hold": "long-press {widget} at {x}, {y}",
    "type": 'type "{text}" into {widget}',
    "scroll": "scroll {text} in {widget}",
    "swipe": "swipe {text} across {widget}",
    "back": "press Back",
    "menu": "press Menu",
    "enter": "press Enter",
    "rotate": "rotate the device",
    "unrotate": "rotate it back",
    "background": "press Home, and return to the app",
    "kill": "press Home, kill the app's process, and return to the app",
    "reset": "clear the app's data",
}
_TAP = re.compile(r'tap (?:"(.*)"|(.*)) at (-?\d+), (-?\d+)')


class Step(NamedTuple):
    verb: str
    text: str = ""  # an activity, a link, a direction, or what is typed; a secret stands as ${NAME}
    kind: str = ""  # of the widget, which is found again by these four
    name: str = ""
    label: str = ""
    twin: int = 0  # among those that look the same
    x: int = 0
    y: int = 0
    leave: str = ""  # "Back" or "Home", pressed before the next screen has loaded
    linger: int = 0  # the seconds that it takes to load
    aside: bool = False  # it only got past one of Android's dialogs, or back from another app

    @property
    def needs_widget(self) -> bool:
        return "{widget}" in _WORDS[self.verb]

    def __str__(self) -> str:
        widget = f'"{self.label}"' if self.label else self.name or self.kind.rpartition(".")[2]
        words = _WORDS[self.verb].format(widget=widget, text=self.text, x=self.x, y=self.y)
        return words + f", and press {self.leave} at once" * bool(self.leave)


START, BACK, RESET = Step("start"), Step("back"), Step("reset")


def step_data(step: Step) -> dict[str, Any]:
    return {name: value for name, value in step._asdict().items() if value}


def step_from_data(data: dict[str, Any]) -> Step:
    step = Step(**data)
    is_typed = list(map(type, step)) == list(map(type, START))
    if step.verb not in _WORDS or step.leave not in ("", "Back", "Home") or not is_typed:
        raise ValueError("a step is unknown")
    return step


def step_from_words(words: str) -> Step:
    """Version 1 kept only the sentence, and knew three verbs."""
    if tap := _TAP.fullmatch(words):
        return Step("tap", name=tap[2] or "", label=tap[1] or "", x=int(tap[3]), y=int(tap[4]))
    return BACK if words == str(BACK) else START
