"""The walk: it chooses a move, makes it, and sees where the app is or how it died."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from crashguard.appq.built.apk.manifest import Manifest
from crashguard.appq.built.crashes import Crash
from crashguard.appq.built.device.aftermath import Aftermath
from crashguard.appq.built.device.atlas import Place
from crashguard.appq.built.device.driver import Driver
from crashguard.appq.built.device.focus import Focus
from crashguard.appq.built.device.moves import Move, entrances, leavings, moves_on
from crashguard.appq.built.device.phone import DeviceLostError, Phone
from crashguard.appq.built.device.planner import RESTART, Planner
from crashguard.appq.built.device.reproduction import Casebook, wait_for_crash
from crashguard.appq.built.device.survey import Survey
from crashguard.appq.built.exploration import TRIALS, Exploration
from crashguard.appq.built.settings import Settings
from crashguard.appq.built.steps import STARTS

_FAILED_STARTS = _RECONNECTS = 3
_TRIAL_ACTIONS = 1.5  # with the way there
_MOST_OWED = 48
_OVERDUE, _TOUCHED, _HINTED = 40, 20, 8  # by so many actions a move is brought forward


class Budget(NamedTuple):
    seconds: float = 300
    actions: int | None = None
    replays: bool = True


class Explorer:
    def __init__(self, phone: Phone, app: Manifest, settings: Settings, focus: Focus) -> None:
        self._phone, self._focus, self._driver = phone, focus, Driver(phone, app, settings)
        self._survey, self._cases = Survey(self._driver), Casebook(self._driver)
        ways_in = list(entrances(app, settings))
        self._targets = {move.key: activity for move, activity in ways_in}
        self._planner = Planner([RESTART, *(move for move, _ in ways_in)])
        self._aftermath = Aftermath(self._planner)
        self._here: Place | None = None
        self._moves: list[Move] = []
        self._touched: set[str] = set()
        self._turned_away: list[Move] = []  # ways in that ended at the login
        self._owed, self._is_late = 0, False  # trials that are still to be made

    def run(self, budget: Budget, advance: Callable[[int], None], suspected: Sequence[Crash] = ()) -> Exploration:
        """The `suspected` crashes are another build's, and are looked for in this one too."""
        driver, survey = self._driver, self._survey
        ending, problem, started, actions = "failed", None, self._phone.now(), None
        for _ in range(_RECONNECTS):
            try:
                if actions is None:
                    ending, problem = self._walk(budget, started, advance)
                    wait_for_crash(driver)
                    self._cases.take(self._here, prelude=survey.prelude)
                    actions = driver.actions
                if budget.replays:
                    self._cases.reproduce(suspected, budget.seconds)
                break
            except DeviceLostError as error:
                self._cases.take(self._here, prelude=survey.prelude)
                if actions is None:
                    self._here, ending, problem = None, "failed", f"{error}; check it with `adb devices`"
                if not self._phone.reconnects():
                    break
        crashes = self._cases.crashes if self._cases.crashes or not problem else None
        seen = (driver.app.package, survey.screens, list(survey.switches.values()), crashes)
        log = list(map(driver.settings.secrets.hide, driver.watch.log))
        return Exploration(*seen, actions or driver.actions, ending, problem, None, survey.extent(ending), log)

    def _walk(self, budget: Budget, started: float, advance: Callable[[int], None]) -> tuple[str, str | None]:
        failed_starts = shown = 0
        while move := self._planner.choose(self._here, self._moves, self._bonus) if self._here else RESTART:
            spent, actions = self._phone.now() - started, self._driver.actions
            if spent > budget.seconds and self._survey.screens:
                return "out of time", None
            if budget.actions and actions + len(move.steps) > budget.actions and self._survey.screens:
                return "out of actions", None
            advance(int(spent) - shown)
            shown = int(spent)
            self._take(move)
            # Trials wait while they are few and there is time for them, so that a short walk still sees much.
            needed = _TRIAL_ACTIONS * self._owed * spent / self._driver.actions
            self._is_late = needed >= budget.seconds - spent
            failed_starts = 0 if self._here else failed_starts + (move == RESTART)
            if failed_starts == _FAILED_STARTS:
                return "failed", f"the app cannot be explored: {self._driver.complaint}; start it by hand to see why"
        return "finished", None

    def _bonus(self, move: Move, place: Place | None) -> float:
        screen = move.trial[0] if move.trial else place and place.screen
        is_owed = move.trial and screen in self._survey.screens
        bonus = _OVERDUE if is_owed and (self._is_late or self._owed > _MOST_OWED) else 0
        is_touched = screen in self._touched or (not place and self._targets.get(move.key) in self._focus.activities)
        bonus += _TOUCHED * is_touched
        last = move.steps[-1]
        return bonus + _HINTED * bool(
            self._focus.words and not move.trial and self._focus.is_hinted_by(f"{last.name} {last.label}")
        )

    def _take(self, move: Move) -> None:
        driver, survey, source = self._driver, self._survey, self._here
        is_first, known, had_key = move.key not in self._planner.tried, len(survey.screens), bool(survey.doors.key)
        done = [driver.perform(step) for step in move.steps] if move.steps[0].verb == "rotate" else []
        is_done = done[0] if done else all(map(driver.perform, move.steps))
        prelude = survey.doors.key if move.steps[-1].verb in STARTS else survey.prelude
        self._cases.take(source, survey.route(source, move.steps), prelude)
        here = self._here = survey.arrive(source, move)
        self._planner.learn(source, move, here, driver.direct)
        self._owed += self._aftermath.follow(move, is_alive=here is not None)
        if move.trial and is_first and move.trial[0] in survey.screens:
            self._note_trial(*move.trial, is_done)
        if move.steps[-1].verb in STARTS and not move.trial:
            self._note_entrance(move)
        if not here:
            return
        self._moves = moves_on(driver.screen, here, driver.settings)
        if len(survey.screens) > known:
            self._owed += len(TRIALS) - 1
            if driver.direct and not move.trial and move.steps[-1].verb != "back":
                self._planner.sequels[move.key] += (cut_short := list(leavings(move, here.screen, driver.waited)))
                self._owed += len(cut_short)
            if self._focus.shows(driver.screen, survey.screens[here.screen].activity):
                self._touched.add(here.screen)
        if survey.doors.key and not had_key:
            self._planner.tried -= {each.key for each in self._turned_away}
        taps = [each for each in self._moves if [step.verb for step in each.steps] == ["tap"]]
        if move.steps[-1].text == "down" and here == source:  # mistakes gather at the end of a list
            self._planner.urgent |= {each.key for each in sorted(taps, key=lambda each: each.steps[0].y)[-1:]}
        if move.steps[-1].verb == "kill" and is_done and not self._is_late:
            self._aftermath.begin(move, taps)

    def _note_trial(self, name: str, trial: str, is_done: bool) -> None:
        self._owed -= 1
        if is_done and trial not in (screen := self._survey.screens[name]).trials:
            self._survey.screens[name] = screen._replace(trials=[*screen.trials, trial])

    def _note_entrance(self, move: Move) -> None:
        survey, activity = self._survey, self._targets.get(move.key)
        if self._here and self._here.screen in survey.doors.logins and activity is not None:
            self._turned_away.append(move)
        if activity and not (self._here and survey.screens[self._here.screen].activity == activity):
            refusal = "it went on to another screen" if self._here else self._driver.complaint
            survey.refusals[activity] = f"when it was started, {refusal}"
