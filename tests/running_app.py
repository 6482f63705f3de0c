"""What Android does with an app: its task, its process, its lifecycle and its log. Time is simulated."""

from dataclasses import dataclass, field

from phone_apps import HOME, LIST, ROW, ROWS, hit, list_of, page, spinner

from crashguard.appq.built.views.screen import label_of

SECONDS_TO_STOP = 0.7
KEYBOARD_TOP = 1100
SYSTEM_SERVER = 500


@dataclass(eq=False)
class Visit:
    """An entry of the back stack. Its texts and its place in a list are saved state, and outlive the process."""

    state: str
    ready_at: float = 0
    first_row: int = 0
    texts: dict = field(default_factory=dict)
    is_saved: bool = False  # its process was killed, and it is made again when it comes to the front
    was_restored: bool = False


class RunningApp:
    def __init__(self, app):
        self.app, self.clock, self.timers, self.log = app, 0.0, [], []
        self.stack, self.dialogs, self.visits, self.answers, self.exits = [], [], [], [], []
        self.data = {}  # the app's files
        self.pid, self._last_pid, self.left_at = None, 4241, None
        self.keyboard, self.focus, self.is_turned, self.actions, self.row = False, None, False, 0, None
        self.has_foreground_service, self.on_start = False, None

    def monotonic(self):
        return self.clock

    def sleep(self, seconds):
        self.clock += seconds
        while due := [timer for timer in self.timers if timer[0] <= self.clock]:
            self.timers.remove(due[0])
            due[0][1]()

    def later(self, seconds, outcome):
        self.timers.append((self.clock + seconds, lambda: self.go(outcome)))

    def write_log(self, tag, lines, pid=None, level="E"):
        pid, (minutes, seconds) = pid or self.pid or 99, divmod(self.clock, 60)
        stamp = (
            f"05-18 {int(minutes) // 60:02}:{int(minutes) % 60:02}:{int(seconds * 1000) / 1000:06.3f} {pid:5} {pid:5}"
        )
        self.log += [f"{stamp} {level} {tag:8}: {line}\r\r\n" for line in lines]

    def crash(self, *stack, process=None):
        """As RuntimeInit's handler does it."""
        process, pid = process or self.app.package, 77 if process else self.pid
        self.write_log("AndroidRuntime", ["FATAL EXCEPTION: main", f"Process: {process}, PID: {pid}", *stack], pid)
        if process == self.app.package:
            self.die("4 (APP CRASH(EXCEPTION))")
            self.dialogs.append(page("android", "It has stopped", "aerr_app_info", "aerr_close"))

    def die(self, reason="2 (SIGNALED)", status=0, by_android=False):
        """ActivityManager says "has died" only of a process that it did not kill itself."""
        if self.pid:
            package, state = self.app.package, "fg  TOP" if self.left_at is None else "prev LAST"
            died = f"Process {package} (pid {self.pid}) has died: {state}"
            said = f"Killing {self.pid}:{package}/u0a190 (adj 700)" if by_android else died
            self.write_log("ActivityManager", [said], SYSTEM_SERVER, "I")
            self.exits.insert(0, (self.pid, reason, status))
        self.pid, self.timers, self.keyboard, self.focus = None, [], False, None
        self.stack = self.stack if self.left_at is not None else []
        for visit in self.stack:
            visit.is_saved = True

    @property
    def top(self):
        return self.stack[-1] if self.stack and self.left_at is None else None

    @property
    def activity(self):
        return self.app.activities.get(self.top.state, ".Main")

    @property
    def widgets(self):
        if self.dialogs or not (visit := self.top):
            return self.dialogs[-1] if self.dialogs else HOME
        if self.clock < visit.ready_at:
            return spinner(self.app.package)
        widgets = self.app.screens[visit.state]
        widgets = widgets(self) if callable(widgets) else widgets
        if rows := self.app.rows.get(visit.state):
            widgets = widgets + list_of(self.app.package, rows, visit.first_row, any(w.resource for w in widgets))
        if visit.texts:
            widgets = [self._typed(widget) for widget in widgets]
        if self.is_turned and visit.state not in self.app.portrait:
            scales = (16 / 9, 9 / 16) * 2
            widgets = [
                w._replace(bounds=tuple(round(e * s) for e, s in zip(w.bounds, scales, strict=True))) for w in widgets
            ]
        return widgets

    def _typed(self, widget):
        if not (text := widget.is_field and self.top.texts.get(widget.label)):
            return widget
        return widget._replace(label="•" * len(text) if "password" in widget.flags else text)

    def tell(self, event, visit=None):
        if (visit := visit or self.top) and self.pid:
            self.go(self.app.events.get((visit.state, event)))

    def go(self, outcome):
        if not (state := outcome(self) if callable(outcome) else outcome) or not self.pid:
            return
        states, self.focus = [visit.state for visit in self.stack], None
        self.visits.append((self.actions, state))
        if state in states:
            del self.stack[states.index(state) + 1 :]
            self._resume()
        else:
            self.stack.append(visit := Visit(state))
            if self.top and (activity := self.app.activities.get(state)):
                self.write_log(
                    "ActivityTaskManager", [f"START u0 {{cmp={self.app.package}/{activity}}}"], SYSTEM_SERVER, "I"
                )
            self._load(visit)

    def replace(self, state):
        """Starts a screen, and finishes the one that started it."""
        self.stack.pop()
        return state

    def _load(self, visit):
        def arrive(_):
            ending = " when destroyed" if visit not in self.stack else " when stopped" * (self.left_at is not None)
            self.tell(f"loaded{ending}", visit)

        if seconds := self.app.loads.get(visit.state):
            visit.ready_at = self.clock + seconds
            self.later(seconds, arrive)

    def _resume(self):
        if (visit := self.top) and visit.is_saved:
            visit.is_saved, visit.was_restored = False, True
            self._load(visit)
            self.tell("restore")

    def launch(self, outcome, keeps_task):
        is_cold, self.left_at = not self.pid, None
        if is_cold:
            self.pid = self._last_pid = self._last_pid + 1
            started = f"Start proc {self.pid}:{self.app.package}/u0a190 for top-activity"
            self.write_log("ActivityManager", [started], SYSTEM_SERVER, "I")
        if self.stack and keeps_task:
            self._resume()
        else:
            self.go(outcome)
        if is_cold and self.on_start:
            self.on_start(self)

    def home(self):
        if visit := self.top:
            self.left_at, self.keyboard = self.clock, False
            self.later(SECONDS_TO_STOP, lambda _: self.tell("stop", visit) if self.left_at is not None else None)

    def back(self):
        if self.keyboard:
            self.keyboard = False
        elif self.top and not self.dialogs:
            self.go(self.app.backs.get(self.stack.pop().state))
            self._resume()

    def turn(self, is_turned):
        was_turned, self.is_turned = self.is_turned, is_turned
        if was_turned != is_turned and self.top and self.top.state not in self.app.portrait:
            self.tell("rotate")

    def touch(self, x, y, is_long=False):
        """A long press on a widget that takes none is a tap."""
        widgets = self.widgets
        if (self.keyboard and y > KEYBOARD_TOP) or (position := hit(widgets, x, y)) is None:
            return
        words, widget, taps = label_of(widgets, position), widgets[position], self.app.taps
        if self.dialogs:
            self.answers.append(self.dialogs.pop()[position].name)
        elif widget.is_field:
            shown = self.app.screens[self.top.state]
            self.focus, self.keyboard = (shown(self) if callable(shown) else shown)[position].label, True
        elif is_long and "long-clickable" in widget.flags:
            self.tell(f"hold {words}")
        elif "disabled" not in widget.flags:
            state, self.row = self.top.state, words
            keys = (position, words, *["row"] * (words in self.app.rows.get(state, ())))
            self.go(next((taps[state, key] for key in keys if (state, key) in taps), None))

    def drag(self, x, y, to_x, to_y):
        if not (visit := self.top) or self.dialogs or self.clock < visit.ready_at:
            return
        if abs(to_x - x) > abs(to_y - y):
            self.tell("swipe" if to_x < x else "swipe back")
        elif (rows := self.app.rows.get(visit.state)) and (self.is_turned or y >= LIST[1]):
            visit.first_row = max(0, min(len(rows) - ROWS, visit.first_row + round((y - to_y) / ROW)))

    def edit(self, change):
        if self.top and self.focus:
            self.top.texts[self.focus] = change(self.top.texts.get(self.focus, ""))
