"""Doing one step, and then waiting until the app is ready for the next or is known to have died."""

import math
import re
from collections.abc import Hashable

from crashguard.appq.built.apk.manifest import Manifest
from crashguard.appq.built.crashes import Crash
from crashguard.appq.built.device import gestures, picker, sight
from crashguard.appq.built.device.forms import value_for
from crashguard.appq.built.device.phone import Phone
from crashguard.appq.built.device.watch import Watch
from crashguard.appq.built.settings import Settings
from crashguard.appq.built.steps import BACK, RESET, START, STARTS, Step
from crashguard.appq.built.views.screen import Widget

_DIALOGS, _BACKS = 8, 2  # that Android may show in a row; before the app is started again
_SECONDS_TO_APPEAR, _SECONDS_TO_STOP = 20, 4
_QUITS = re.compile(r"(?i)exit|quit|close|restart|log ?out|sign ?out")


class Driver:
    def __init__(self, phone: Phone, app: Manifest, settings: Settings) -> None:
        self.phone, self.app, self.settings, self.watch = phone, app, settings, Watch(phone, app)
        self.screen: list[Widget] = []  # nothing unless the app is in front
        self.history: list[Step] = []  # since the app was fresh
        self.crashes: list[Crash] = []  # for the caller to take away
        self.actions, self.waited, self.complaint = 0, 0, ""
        self.direct = self.forgets = True  # the last step needed no Back; the app's data can be cleared
        self._launchers = [app.launcher or "", *app.other_launchers]
        self._lasting: set[Hashable] = set()  # screens that were waited for in vain
        self._is_turned = False

    def perform(self, step: Step) -> bool:
        """False if it cannot be done here."""
        target = picker.find(self.screen, step) if step.needs_widget and self.screen else None
        if step == RESET:
            return self._reset()
        if not (target if step.needs_widget else self.screen or step.verb in (*STARTS, "unrotate")):
            return False
        if not picker.guard(self.screen, self.settings.never_touch)(step):
            return False
        self.direct, self.waited, self.complaint = True, 0, ""
        is_done = self._use(step, target) if target else self._command(step)
        if step.leave:
            self.phone.press(step.leave)
            for _ in self.phone.looks(step.linger):
                pass
            if step.leave == "Home" and not self.notice(step):
                self._launch(START)
        self.settle(step)
        return is_done

    def _record(self, step: Step) -> None:
        self.actions += 1
        self.history.append(step)

    def _reset(self) -> bool:
        self._stop()
        self.forgets = self.phone.clear(self.app.package)
        self.history = []
        return True

    def _use(self, step: Step, target: picker.Target) -> bool:
        done = step._replace(x=target.widget.centre[0], y=target.widget.centre[1])
        typed = self.settings.secrets.reveal(step.text)
        if step.verb == "type" and step.text and target.widget.label == step.text:
            self.history.append(done)
            return True
        gestures.touch(self.phone, step, target.widget)
        if step.verb == "type":
            if not typed:
                done = done._replace(text=(typed := value_for(self.screen, target, self.phone.input_type())))
            may_hide = target.widget.flags & {"password", "secret"} and done in self.history
            gestures.clear(
                self.phone, len(target.widget.label) + len(typed) * bool(may_hide or "secret" in target.widget.flags)
            )
            self.phone.type(typed, is_secret=typed != done.text)
        self._record(done)
        return True

    def _command(self, step: Step) -> bool:
        if step.verb in STARTS:
            self._stop()
        self._record(step)
        if step.verb in STARTS:
            self._launch(step)
            return not self.complaint
        if step.verb in ("rotate", "unrotate"):
            self._is_turned = step.verb == "rotate"
            self.complaint = "" if self.phone.rotate(self._is_turned) else "the device cannot be rotated"
            return not self.complaint and self._has_turned()
        if step.verb in ("background", "kill"):
            return self._leave_and_return(step)
        self.phone.press(step.verb.title())
        return True

    def _stop(self) -> None:
        self.notice(self.history[-1] if self.history else START)
        self.watch.expect_deaths()
        self.screen = []
        self.phone.text("am", "force-stop", self.app.package)
        if self._is_turned:
            self._is_turned = not self.phone.rotate(False)

    def _launch(self, step: Step) -> None:
        """An app that changes its icon has disabled the launcher that it was installed with."""
        plain = step._replace(text=self.settings.secrets.reveal(step.text))
        for _ in self._launchers:
            complaint = self.phone.start(gestures.intent_of(plain, self.app.package, self._launchers[0]), plain != step)
            if step.verb != "start" or "does not exist" not in complaint:
                break
            self._launchers.append(self._launchers.pop(0))
        self.complaint = complaint and f'Android said "{self.settings.secrets.hide(complaint)}"'
        self.watch.expect_survivors()

    def _has_turned(self) -> bool:
        """A dump waits for the screen to come to rest, so a second one that is no different means a locked screen."""
        before = [widget.bounds for widget in self.screen]
        return any([widget.bounds for widget in self.phone.screen()] != before for _ in range(2))

    def _leave_and_return(self, step: Step) -> bool:
        """`am kill` spares a process until its activities have stopped, and one with a foreground service for good."""
        self.phone.press("Home")
        self.phone.screen()
        if self.notice(step):
            self.screen = []
            return True
        is_done = step.verb != "kill"
        if not is_done:
            before = self.phone.pids(self.app.package)
            self.watch.expect_deaths()
            for _ in self.phone.looks(_SECONDS_TO_STOP):
                answer = self.phone.text("am", "kill", self.app.package).strip()
                is_done = not answer and not (before and before & (self.phone.pids(self.app.package) or set()))
                if answer or is_done:
                    break
        self._launch(START)
        return is_done

    def settle(self, step: Step) -> None:
        """Gets back into the app if that can be done without starting it."""
        is_start = step.verb in (*STARTS, "background", "kill") and step.leave != "Back"
        may_go_back = step.verb not in (*STARTS, "back") and step.leave != "Back"
        if step.verb in ("background", "kill", "unrotate") and not self.screen:
            return
        before, self.screen, backs = self.screen, [], 0
        for _ in range(_DIALOGS):
            if (widgets := self._steady(step, before, is_start and not self.complaint)) is None:
                self.complaint = "it crashed at once"
                return
            if widgets and widgets[0].package == self.app.package:
                self.screen = sight.without_secrets(widgets, self.settings.secrets)
                return
            if answer := widgets and picker.system_answer(widgets, self.phone.grants_permissions):
                if answer.widget.resource in picker.FULL_SCREEN_NOTICE:
                    self.phone.remember("secure", "immersive_mode_confirmations")
                self._record(answer.step("tap")._replace(aside=True))
                gestures.touch(self.phone, answer.step("tap"), answer.widget)
            elif backs < _BACKS and (may_go_back or (widgets and widgets[0].package == "android")):
                backs, self.direct, is_start = backs + 1, False, False
                self._record(BACK._replace(aside=True))
                self.phone.press("Back")
            else:
                seen = f"{widgets[0].package} is in front of it" if widgets else "uiautomator cannot read its screen"
                self.complaint = self.complaint or seen
                return

    def _steady(self, step: Step, before: list[Widget], is_start: bool) -> list[Widget] | None:
        """The screen once it has loaded, whoever's it is. None if the app has died."""
        started, widgets = self.phone.now(), []
        names: list[Hashable] = []
        for number, _ in enumerate(self.phone.looks(sight.LONGEST_WAIT)):
            widgets = self.phone.screen()
            if self.notice(step):
                return None
            if widgets and widgets[0].package == self.app.package:
                wanted, name = sight.patience(widgets, before, step)
                wanted *= name not in self._lasting
                names.append(name)
            else:
                is_dialog = widgets and picker.system_answer(widgets, True)
                wanted = _SECONDS_TO_APPEAR * (not is_dialog and (is_start or not widgets))
            if max(self.phone.now() - started, number / 2) >= wanted:
                break
        self._lasting.update(names[-1:] if wanted else ())
        if len(set(names)) > 1:
            self.waited = math.ceil(self.phone.now() - started)
        return widgets

    def notice(self, step: Step) -> bool:
        """Collects the crashes since the last look. True if one of them has ended the app."""
        is_asked = any(_QUITS.search(each.label or each.name) for each in self.history[-2:])
        deaths = self.watch.look(may_quit=is_asked or step.verb == "back" or step.leave == "Back")
        self.crashes += (death.as_crash(self.app, self.history, self.settings.secrets) for death in deaths)
        return any(death.is_fatal for death in deaths)
