"""What a walk has seen so far: its screens, the ways between them, and how far it got."""

from collections.abc import Sequence

from crashguard.appq.built import coverage
from crashguard.appq.built.device import sight
from crashguard.appq.built.device.atlas import Atlas, Place
from crashguard.appq.built.device.doors import Doors
from crashguard.appq.built.device.driver import Driver
from crashguard.appq.built.device.moves import Move
from crashguard.appq.built.exploration import Screen, Switch
from crashguard.appq.built.steps import RESET, STARTS, Step
from crashguard.appq.built.views.screen import features_of, title_of


class Survey:
    def __init__(self, driver: Driver) -> None:
        self._driver, self._atlas, self.doors = driver, Atlas(), Doors()
        self.screens: dict[str, Screen] = {}
        self.switches: dict[tuple[str, str], Switch] = {}
        self.routes: dict[Place, tuple[Step, ...]] = {}  # the shortest known, from a fresh install
        self.prelude: tuple[Step, ...] = ()  # what makes a fresh app start as it last did
        self.refusals: dict[str, str] = {}  # by activity
        self._aliases = {entry.name: entry.activity for entry in driver.app.entries}
        self._walked: set[str | None] = set()  # activities that were reached without forcing them
        self._is_forced, self._has_shown = False, False

    def arrive(self, source: Place | None, move: Move) -> Place | None:
        driver, last = self._driver, move.steps[-1]
        if last.verb in STARTS:
            self._is_forced = last.verb != "start" and last.text not in driver.settings.deep_links
        if not (widgets := driver.screen):
            return None
        activity = driver.phone.activity(driver.app.package)
        activity = self._aliases.get(activity or "", activity)
        is_same = source and last.verb == "scroll" and self.screens[source.screen].activity == activity
        here = self._atlas.place(widgets, activity, source if is_same else None)
        if here.screen not in self.screens:
            picture = driver.phone.picture(widgets)
            self.screens[here.screen] = Screen(title_of(widgets), features_of(widgets), picture, activity)
        self._has_shown |= not sight.is_blank(widgets)
        self._walked |= set() if self._is_forced else {activity}
        is_way = source and driver.direct and not move.trial and last.verb not in (*STARTS, "back")
        if source and is_way and source.screen != here.screen:
            self.switches.setdefault((source.screen, here.screen), Switch(source.screen, here.screen, str(last)))
        route = self.route(source, move.steps)
        if here not in self.routes or (is_way and len(route) < len(self.routes[here])):
            self.routes[here] = route
        if self.doors.see(source.screen if source and is_way else None, move.steps, here.screen, widgets):
            self.doors.key = self.doors.key or route
        if last.verb in STARTS:
            way = self.routes[here] if last.verb == "start" else self.doors.key
            self.prelude = way if len(way) > 1 else ()
        return here

    def route(self, source: Place | None, steps: Sequence[Step]) -> tuple[Step, ...]:
        if steps[0] == RESET:
            return tuple(steps[1:])
        return (*(self.doors.key if steps[0].verb in STARTS or not source else self.routes[source]), *steps)

    def extent(self, ending: str) -> coverage.Coverage:
        app, settings = self._driver.app, self._driver.settings
        seen = {screen.activity for screen in self.screens.values() if screen.activity}
        started = {self._aliases.get(name, name) for name in (app.launcher or "", *self._driver.watch.started)}
        seen |= started - self.refusals.keys() if seen else set()
        stuck = self._stuck(coverage.coverage_of(app, seen, self.refusals, "")) if self.screens else None
        if stuck == coverage.LOGIN:
            reason = "it is probably behind the login"
        elif ending != "finished":
            reason = "the walk failed first" if ending == "failed" else f"the walk ran {ending}"
        else:
            reason = "nothing led to it: it may need data, a notification or another app"
            reason += ", or lie behind a widget never to touch" * bool(settings.never_touch)
        return coverage.coverage_of(app, seen, self.refusals, reason)._replace(stuck=stuck)

    def _stuck(self, found: coverage.Coverage) -> str | None:
        settings, walked = self._driver.settings, len(self._walked - {None})
        disabled = sum(not entry.enabled for entry in self._driver.app.entries if entry.name in found.unreached)
        others = len(found.unreached) - disabled
        if not self._has_shown:
            return coverage.NOTHING_SHOWN
        has_account, is_whole = bool(settings.password or settings.username), walked == found.declared > 1
        if self.doors.is_stuck(has_account, 2 * walked >= found.declared) and (has_account or not is_whole):
            return coverage.LOGIN
        if found.reached is None:
            return coverage.FIRST_ACTIVITY if others > 1 and len(self.screens) == 1 else None
        shown = len({screen.activity for screen in self.screens.values()} - {None})
        return coverage.FIRST_ACTIVITY if others and walked < 2 and (shown < 2 or shown < others) else None
