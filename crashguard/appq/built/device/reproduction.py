"""Making a crash happen again, with as few steps as will do."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from crashguard.appq.built.crashes import Crash
from crashguard.appq.built.device.atlas import Place
from crashguard.appq.built.device.driver import Driver
from crashguard.appq.built.device.picker import find
from crashguard.appq.built.steps import RESET, STARTS, Step
from crashguard.appq.built.views.screen import Widget, identity

_SECONDS_TO_CRASH, _SECONDS_TO_HANG = 3, 12
_MAX_STEPS = 200
_DISTURBANCES = ("rotate", "unrotate", "background", "kill")


class Replay(NamedTuple):
    crashes: list[Crash]
    missed: Step | None  # the first that could not be done
    screens: list[list[Widget]]  # before each step that was


def wait_for_crash(driver: Driver, seconds: int = _SECONDS_TO_CRASH) -> None:
    if driver.history and driver.screen:
        any(driver.notice(driver.history[-1]) for _ in driver.phone.looks(seconds))


def replay(driver: Driver, steps: Sequence[Step], sought: Crash, may_skip: bool = False) -> Replay:
    """From a fresh install, until the crash is seen. A step that cannot be done may be one that is no longer needed."""
    driver.perform(RESET)
    driver.crashes.clear()
    missed, screens = None, []
    for step in (step for step in steps if not step.aside):
        if may_skip and step.needs_widget and driver.screen and not find(driver.screen, step):
            for _ in driver.phone.looks(_SECONDS_TO_CRASH):
                driver.settle(driver.history[-1]._replace(verb="tap"))
                if not driver.screen or find(driver.screen, step):
                    break
        screens.append(driver.screen)
        is_done = driver.perform(step)
        is_locked = step.verb in ("rotate", "unrotate") and driver.screen and not driver.complaint
        if not is_done and not is_locked:
            missed = missed or step
        if any(map(sought.resembles, driver.crashes)) or (missed and not may_skip and driver.forgets):
            break
    else:
        wait_for_crash(driver, _SECONDS_TO_HANG if sought.kind == "anr" else _SECONDS_TO_CRASH)
    crashes, driver.crashes = driver.crashes, []
    return Replay(crashes, missed, screens)


class Casebook:
    """The different crashes of one build."""

    def __init__(self, driver: Driver) -> None:
        self._driver = driver
        self.crashes: list[Crash] = []
        self._scripts: list[list[Sequence[Step]]] = []  # for each, what may bring it back: the shortest first

    def take(self, place: Place | None, route: Sequence[Step] = (), prelude: Sequence[Step] = ()) -> None:
        """Those that the driver has met.

        `route` is the shortest known way to its last move, and `prelude` gets a fresh app to where it last started.
        """
        for crash in self._driver.crashes:
            history = [step for step in crash.script if not step.aside]
            starts = [number for number, step in enumerate(history) if step.verb in STARTS] or [0]
            session = [*(prelude if starts[-1] else ()), *history[starts[-1] :]]
            recent = history[next((n for n in starts if len(history) - n <= _MAX_STEPS), starts[-1]) :]
            shaken = [Step(verb) for verb in _DISTURBANCES if Step(verb) in session[:-1]]
            guesses = (route, [*route[:-1], *shaken, *route[-1:]]) if route else ()
            scripts = list(dict.fromkeys(map(tuple, (*guesses, session, recent))))
            self._add(crash._replace(script=session, screen=place.screen if place else None), scripts)
        self._driver.crashes.clear()

    def _add(self, crash: Crash, scripts: Sequence[Sequence[Step]], times: int = 1) -> None:
        for number, known in enumerate(self.crashes):
            if known.is_repeat_of(crash):
                self.crashes[number] = known._replace(times=known.times + times)
                return
        self.crashes.append(crash)
        self._scripts.append(list(scripts))

    def reproduce(self, suspected: Sequence[Crash], seconds: float) -> None:
        """Whether each comes back matters more than the length of its steps, so that is settled first."""
        end, replays = self._driver.phone.now() + seconds, {}
        for crash in suspected:
            if self._driver.phone.now() < end and not any(map(crash.resembles, self.crashes)):
                self._replay(crash.script, crash, may_skip=True)
        for number, scripts in enumerate(self._scripts):  # a replay may add another
            for script in (*scripts, *scripts[-1:]):  # the last twice, for a crash that comes now and then
                if self.crashes[number].reproduced or self._driver.phone.now() > end:
                    break
                if result := self._attempt(number, script):
                    replays[number] = result
                else:
                    self.crashes[number] = self.crashes[number]._replace(reproduced=False)
        for number, result in replays.items():
            self._shorten(number, result, end)

    def _replay(self, steps: Sequence[Step], sought: Crash, may_skip: bool = False) -> Replay:
        result = replay(self._driver, steps, sought, may_skip)
        for crash in result.crashes:
            self._add(crash, [crash.script], times=0)
        return result

    def _attempt(self, number: int, steps: Sequence[Step]) -> Replay | None:
        result = self._replay(steps, known := self.crashes[number])
        if again := next((crash for crash in result.crashes if known.is_repeat_of(crash)), None):
            script = [step for step in again.script if not step.aside]
            self.crashes[number] = known._replace(script=script, reproduced=True)
        return result if again else None

    def _shorten(self, number: int, result: Replay, end: float) -> None:
        failed: set[tuple[Step, ...]] = set()
        while shorter := next((s for s in _cuts(self.crashes[number].script, result) if s not in failed), None):
            if self._driver.phone.now() > end:
                return
            failed.add(shorter)
            result = self._attempt(number, shorter) or result


def _cuts(steps: Sequence[Step], result: Replay) -> Iterator[tuple[Step, ...]]:
    """The steps without a stretch of them, the longest first, wherever the step after it could be done before it."""
    screens = result.screens[: len(steps)]
    shapes = [identity(screen) if screen else None for screen in screens]
    for length in range(len(screens) - 1, 0, -1):
        for first in range(len(screens) - length + 1):
            after = first + length
            if after == len(screens):
                is_possible = first > 0 and length <= 2
            elif steps[after].needs_widget:
                is_possible = bool(screens[first] and find(screens[first], steps[after]))
            else:
                is_possible = steps[after].verb in STARTS or (
                    first > 0 and (length == 1 or shapes[first] == shapes[after])
                )
            if is_possible:
                yield (*steps[:first], *steps[after:])
