"""The screens that a change touched, as far as a walk can know them."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from crashguard.appq.built.device.forms import plain
from crashguard.appq.built.views.screen import Widget, title_of

_COMMON = frozenset(
    "activity fragment screen page view model main base adapter layout item button btn dialog content text the to and "
    "of for menu action ui impl app list com www http".split()
)


class Focus(NamedTuple):
    activities: frozenset[str] = frozenset()
    ids: frozenset[str] = frozenset()  # of the widgets in changed layouts
    titles: frozenset[str] = frozenset()  # words that such a screen might be called by
    words: frozenset[str] = frozenset()  # that a button on the way there might have
    is_whole_app: bool = False  # those are all of its activities, and so single out no screen

    def shows(self, screen: Sequence[Widget], activity: str | None) -> bool:
        """One id alone, such as `toolbar`, may be on every screen."""
        has_ids = len(self.ids & {widget.name for widget in screen}) >= min(2, len(self.ids) or 1)
        is_hosted = activity in self.activities and not self.is_whole_app
        return is_hosted or has_ids or bool(self.titles & stems(title_of(screen)))

    def is_hinted_by(self, text: str) -> bool:
        return bool(self.words & stems(text))


@lru_cache(maxsize=4096)
def stems(text: str) -> frozenset[str]:
    """So that "Edit" finds an editor, and "Setting" the settings."""
    return frozenset(word[:4] for word in plain(text).split() if len(word) > 2 and word not in _COMMON)
