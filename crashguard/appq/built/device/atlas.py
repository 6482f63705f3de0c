"""Telling screens apart, and knowing one again when its list has scrolled or its clock has moved."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from crashguard.appq.built.device.picker import tappable
from crashguard.appq.built.views.screen import Widget, digest, headings, identity, listed, words_of

_DOCUMENT = 60  # letters, which is more than any hint or anything that we type
_SCREENS, _PAGES = 40, 8  # of one shape, beyond which the words are taken for content


class Place(NamedTuple):
    screen: str  # what a report counts
    page: str  # a screen under one heading: each of its widgets is tried once. The first has the screen's name
    view: str  # the part of a page that shows


def _outline(widget: Widget) -> Hashable:
    return widget.kind, widget.name, "password" in widget.flags


def _documents(screen: Sequence[Widget]) -> list[str]:
    """An editor with another text in it is another page."""
    return [digest([widget.label]) for widget in screen if widget.is_field and len(widget.label) > _DOCUMENT]


class Atlas:
    def __init__(self) -> None:
        self._pages: dict[Hashable, tuple[str, str]] = {}
        self._screens: dict[Hashable, str] = {}
        self._first_headings: dict[str, Hashable] = {}
        self._variants: dict[Hashable, set[Hashable]] = defaultdict(set)

    def place(self, screen: Sequence[Widget], activity: str | None, scrolled_from: Place | None = None) -> Place:
        parts = list(zip(screen, listed(screen), strict=True))
        frame = tuple(_outline(widget) for widget, is_listed in parts if not is_listed)
        shape = (activity, frame, frozenset(_outline(widget) for widget, is_listed in parts if is_listed))
        words, heading = tuple(words_of(screen)), (*headings(screen), *_documents(screen))
        if (key := (shape, words, heading)) not in self._pages:
            if scrolled_from:
                self._pages[key] = scrolled_from[:2]
            else:
                name = self._name((shape, self._limited(shape, words, _SCREENS)), screen)
                is_first = self._first_headings.setdefault(name, heading) == heading
                self._pages[key] = name, name if is_first else digest([name, self._limited(name, heading, _PAGES)])
        name, page = self._pages[key]
        last_row = [widget.label for widget, is_listed in parts if is_listed and widget.label and not widget.is_field][
            -1:
        ]
        return Place(name, page, digest([page, *(target.key for target in tappable(screen)), *last_row]))

    def _limited(self, family: Hashable, variant: Hashable, limit: int) -> Hashable:
        if len(self._variants[family]) < limit:
            self._variants[family].add(variant)
        return variant if variant in self._variants[family] else None

    def _name(self, key: Hashable, screen: Sequence[Widget]) -> str:
        """The paper's hash, unless a screen of another activity or with other ids has it."""
        if key not in self._screens:
            is_taken = (name := identity(screen)) in self._screens.values()
            self._screens[key] = digest([name, len(self._screens)]) if is_taken else name
        return self._screens[key]
