"""The state-judger: after each move it sees where the app is, or how it died."""

import time
from collections.abc import Callable
from typing import NamedTuple

from crashguard.appq.built.apk.manifest import Manifest
from crashguard.appq.built.crashes import traces_in
from crashguard.appq.built.device.phone import DeviceLostError, Phone
from crashguard.appq.built.device.picker import Target, system_answer, targets_of
from crashguard.appq.built.device.planner import BACK, RESTART, Move, Planner
from crashguard.appq.built.exploration import Crash, Exploration, Screen, Switch
from crashguard.appq.built.views.screen import Widget, features_of, identity, title_of

_DIALOGS = 8  # that Android may show in a row
_BACKS = 2  # before the app is started again
_FAILED_STARTS = _RECONNECTS = 3


class Budget(NamedTuple):
    seconds: float = 180
    actions: int | None = None


class Explorer:
    def __init__(self, phone: Phone, app: Manifest, advance: Callable[[int], None] = lambda steps: None) -> None:
        self._phone, self._app, self._advance, self._planner = phone, app, advance, Planner()
        self._screens: dict[str, Screen] = {}
        self._switches: dict[tuple[str, str], Switch] = {}
        self._crashes: dict[str, Crash] = {}
        self._events: dict[str, tuple[list[str], str | None]] = {}  # the steps to each of the log's crashes, and where
        self._earlier: set[str] = set()
        self._steps: list[str] = []
        self._here: str | None = None
        self._widgets: list[Widget] = []
        self._actions, self._complaint = 0, ""

    def run(self, budget: Budget) -> Exploration:
        self._earlier = {trace.key for trace in traces_in(self._phone.log())}
        ending, problem, started = "failed", None, time.monotonic()
        for _ in range(_RECONNECTS):
            try:
                ending, problem = self._walk(budget, started)
                self._has_crashed()
                break
            except DeviceLostError as error:
                self._here, ending, problem = None, "failed", f"{error}; check it with `adb devices`"
                if not self._phone.reconnects():
                    break
        crashes: dict[tuple[str, ...], Crash] = {}
        for crash in sorted(self._crashes.values(), key=lambda crash: len(crash.steps)):
            shortest = crashes.get(crash.signature, crash._replace(times=0))
            crashes[crash.signature] = shortest._replace(times=shortest.times + 1)
        found = list(crashes.values()) if crashes or not problem else None
        switches = list(self._switches.values())
        return Exploration(self._app.package, self._screens, switches, found, self._actions, ending, problem)

    def _walk(self, budget: Budget, started: float) -> tuple[str, str | None]:
        failed_starts = shown = 0
        while move := self._planner.choose(self._here, targets_of(self._widgets)) if self._here else RESTART:
            if (spent := time.monotonic() - started) > budget.seconds and self._screens:
                return "out of time", None
            if budget.actions and self._actions >= budget.actions and self._screens:
                return "out of actions", None
            self._advance(int(spent) - shown)
            shown = int(spent)
            self._take(move)
            failed_starts = 0 if self._here else failed_starts + (move == RESTART)
            if failed_starts == _FAILED_STARTS:
                return "failed", f"the app cannot be explored: {self._complaint}; start it by hand to see why"
        return "finished", None

    def _take(self, move: Move) -> None:
        source = self._here
        self._perform(move)
        direct = self._settle(source, may_go_back=move not in (BACK, RESTART))
        self._planner.learn(source, move, self._here if direct else None)
        if source and self._here and source != self._here and direct and isinstance(move, Target):
            self._switches.setdefault((source, self._here), Switch(source, self._here, str(move)))

    def _perform(self, move: Move) -> None:
        self._actions += 1
        self._steps = [*(() if move == RESTART else self._steps), str(move)]
        if isinstance(move, Target):
            self._phone.tap(move.widget)
        elif move == BACK:
            self._phone.back()
        else:
            self._complaint = self._phone.start(self._app.package, self._app.launcher or "") or ""

    def _settle(self, source: str | None, may_go_back: bool) -> bool:
        """Get back into the app if that can be done without starting it. True if the move did not leave it."""
        self._here, backs = None, 0
        for _ in range(_DIALOGS):
            widgets = self._phone.screen()
            if self._has_crashed(source):
                self._complaint = "it crashes when it starts"
                break
            if widgets and widgets[0].package == self._app.package:
                self._enter(widgets)
                break
            if answer := widgets and system_answer(widgets, self._phone.grants_permissions):
                self._perform(answer)
            elif backs < _BACKS and (may_go_back or (widgets and widgets[0].package == "android")):
                backs += 1
                self._perform(BACK)
            else:
                seen = f"{widgets[0].package} is in front of it" if widgets else "uiautomator cannot read its screen"
                self._complaint = self._complaint or seen
                break
        return not backs

    def _enter(self, widgets: list[Widget]) -> None:
        self._here, self._widgets = identity(widgets), widgets
        if self._here not in self._screens:
            self._screens[self._here] = Screen(title_of(widgets), features_of(widgets), self._phone.picture())

    def _has_crashed(self, screen: str | None = None) -> bool:
        """A crash that was read half written is read again, whole, the next time."""
        count = len(self._events)
        for trace in traces_in(self._phone.log()):
            if trace.belongs_to(self._app.package) and trace.key not in self._earlier:
                steps, place = self._events.setdefault(trace.key, (self._steps, screen))
                frames = trace.app_frames(self._app.package, self._app.activities)
                self._crashes[trace.key] = Crash(*trace[:3], frames, trace.stack, steps, place)
        return len(self._events) > count
