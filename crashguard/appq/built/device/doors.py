"""Whether a walk got past the app's login."""

import re
from collections.abc import Sequence

import networkx

from crashguard.appq.built.device.forms import is_login, plain
from crashguard.appq.built.device.sight import is_blank
from crashguard.appq.built.steps import Step
from crashguard.appq.built.views.screen import Widget

_PORCH = re.compile(r"forgot|reset|terms|privacy|policy|help|about|sign up|register|create|language|licen[cs]e|support")
_SKIPS = re.compile(r"\b(?:skip|guest|later|not now|without|anonymous\w*|offline)\b")
_LEAVES = re.compile(r"\b(?:log|sign) ?(?:out|off)\b")
_REFUSAL = re.compile(r"(?i)wrong|invalid|incorrect|fail|error|try again|retry|unable|could not|couldn|verif")
_FEW = 3


class Doors:
    def __init__(self) -> None:
        self.logins: set[str] = set()
        self.key: tuple[Step, ...] = ()  # the steps that passed a login
        self._ways = networkx.DiGraph()
        self._typed_into: set[str | None] = set()
        self._free: set[str] = set()  # screens that a login gives without being filled in
        self._entered: set[str] = set()
        self._first, self._was_skipped = "", False

    def see(self, source: str | None, steps: Sequence[Step], screen: str, widgets: Sequence[Widget]) -> bool:
        """True if these steps have just passed a login."""
        self._first = self._first or screen
        self._ways.add_node(screen)
        self._typed_into |= {source} if steps[0].verb == "type" else set()
        if is_login(widgets):
            self.logins.add(screen)
        words = plain(steps[-1].label or steps[-1].name)
        is_porch = _PORCH.search(words) or (source in self.logins and _is_refusal(widgets))
        if source in (None, screen) or (is_porch and screen not in self.logins) or _LEAVES.search(words):
            return False
        self._ways.add_edge(source, screen)
        if source not in self.logins or screen in self.logins:
            return False
        self._was_skipped |= bool(_SKIPS.search(words))
        if source not in self._typed_into:
            self._free.add(screen)
        if screen not in self._free and not networkx.has_path(self._ways, screen, source):
            self._entered.add(screen)
        return screen in self._entered

    def _is_dead_end(self, screen: str) -> bool:
        """Such as a refusal in another language, whose buttons only lead back."""
        return bool(following := set(self._ways[screen])) and following <= self.logins

    def is_stuck(self, has_account: bool, covers_half: bool) -> bool:
        """A login that is merely offered, beside much else, holds nobody up, unless it refused the user's account."""
        if not self.logins or not all(map(self._is_dead_end, self._entered)):
            return False
        paths = networkx.single_source_shortest_path(self._ways, self._first)
        before = {screen for login in self.logins & paths.keys() for screen in paths[login]}
        inside = paths.keys() - before - self.logins
        beside = inside & networkx.descendants(
            self._ways.subgraph({self._first, *paths.keys() - self.logins}), self._first
        )
        beside = set() if self._first in self.logins else beside
        if has_account:
            return len(inside - beside) < _FEW
        return bool(before) and not self._was_skipped and len(inside) < _FEW and not (beside and covers_half)


def _is_refusal(widgets: Sequence[Widget]) -> bool:
    says_no = any(_REFUSAL.search(widget.label) or widget.resource == "android:id/message" for widget in widgets)
    return is_blank(widgets) or (says_no and sum(widget.clickable for widget in widgets) < _FEW)
