"""Apps of random shape, with crashes at random places. Nothing here knows how they are explored."""

import random
from typing import NamedTuple

from phone_apps import COMPOSE, App, form, holdable, page

PACKAGE = "com.example.generated"
USER, PASSWORD = "kim@example.com", "correct horse 7"
KINDS = (
    "tap",
    "list row",
    "rotation",
    "process death",
    "use after process death",
    "background",
    "leaving",
    "long press",
    "form",
)
_NAMES = (
    "Albums Archive Basket Budget Calendar Contacts Drafts Events Friends Gallery Goals History Inbox Journal Library "
    "Maps Music Offers Orders Places Plans Podcasts Profile Receipts Recipes Reports Routes Shelves Tasks Tickets Trips"
).split()
_VERBS = ["Refresh", "Sort", "Share", "Pin", "Sync", "Export", "Filter", "Undo"]
_CRASHES = 6


class Planted(NamedTuple):
    kind: str
    is_behind_login: bool


class Generator:
    """A tree of 8 to 16 screens. Some have a list with a page for its rows, a form or a wait. Most have a login."""

    def __init__(self, seed):
        self._chance = chance = random.Random(seed)
        self._kind = chance.choice(("android.widget.Button", COMPOSE))
        names = chance.sample(_NAMES, chance.randint(8, 16))
        self._parents = {}
        for number, name in enumerate(names[1:], 1):
            parents = list(self._parents.values())
            self._parents[name] = chance.choice([other for other in names[:number] if parents.count(other) < 3])
        self.app = App(PACKAGE, names[0], {}, {}, {}, {}, {}, {}, {}, {}, {})
        self._idle, self._forms = {}, []
        is_single_activity = chance.random() < 0.5
        for name in names:
            self._build(name)
        self.app.activities.update(
            {} if is_single_activity else {name: f".{name.replace(' ', '')}" for name in self.app.screens}
        )
        self._locked = chance.choices((names[0], chance.choice(names[1:]), None), (2, 1, 1))[0]
        self.planted = {}
        taken = set()
        while len(self.planted) < _CRASHES:
            kind, screens = chance.choice(KINDS), list(self.app.screens)
            any(self._plant(kind, name, taken) for name in chance.sample(screens, len(screens)))
        if self._locked:
            self._lock(self._locked)

    def _build(self, name):
        app, chance = self.app, self._chance
        children = [child for child, parent in self._parents.items() if parent == name]
        self._idle[name] = chance.sample(_VERBS, chance.randint(1, 2))
        buttons = chance.sample(children + self._idle[name], len(children) + len(self._idle[name]))
        app.taps.update({(name, child): child for child in children})
        sort = chance.choices(("plain", "list", "form"), (5, 3, 2))[0] if len(buttons) <= 4 else "plain"
        if sort == "form":
            self._forms.append(name)
            hints = chance.sample(("Title", "Amount", "Phone", "Website"), chance.randint(1, 2))
            app.screens[name] = form(PACKAGE, name, hints, "Save", *buttons, kind=self._kind)
        else:
            app.screens[name] = page(PACKAGE, name, *buttons, kind=self._kind)
        if sort == "list":
            app.rows[name] = [f"{name} {n}" for n in range(1, chance.randint(4, 30) + 1)]
            app.taps[name, "row"] = detail = f"{name} detail"
            self._parents[detail], self._idle[detail] = name, chance.sample(_VERBS, 2)
            app.screens[detail] = page(PACKAGE, detail, *self._idle[detail], kind=self._kind)
        if chance.random() < 0.25:
            app.loads[name] = chance.uniform(1, 6)

    def _plant(self, kind, name, taken):
        app, chance, method = self.app, self._chance, f"fault{len(self.planted)}"
        button = chance.choice(self._idle[name])
        events = {
            "rotation": "rotate",
            "process death": "restore",
            "background": "stop",
            "leaving": "loaded when destroyed",
        }
        events["long press"] = f"hold {button}"
        key = events.get(kind) or {"list row": chance.choice(app.rows.get(name, [""])), "form": "Save"}.get(
            kind, button
        )
        is_possible = {"list row": name in app.rows, "leaving": name in app.loads, "form": name in self._forms}
        hidden = {"process death": "use after process death", "use after process death": "process death"}.get(kind)
        if taken & {(name, key), (name, hidden)} or not is_possible.get(kind, True):
            return False
        conditions = {
            "use after process death": lambda phone: phone.top.was_restored,
            "form": lambda phone: (
                sum(map(bool, phone.top.texts.values())) == sum(w.is_field for w in app.screens[name])
            ),
        }

        def crash(phone):
            if conditions.get(kind, bool)(phone):
                phone.crash("java.lang.IllegalStateException", f"\tat {PACKAGE}.Screen.{method}(Screen.kt:1)")

        taken |= {(name, key), (name, kind)}
        (app.events if kind in events else app.taps)[name, key] = crash
        if kind == "long press":
            app.screens[name] = holdable(app.screens[name], button)
        ancestors = [name]
        while ancestors[-1] in self._parents:
            ancestors.append(self._parents[ancestors[-1]])
        self.planted[method] = Planted(kind, self._locked in ancestors)
        return True

    def _lock(self, name):
        def enter(phone):
            return name if phone.data.get("user") else "Login"

        def sign_in(phone):
            phone.data["user"] = phone.top.texts == {"Email": USER, "Password": PASSWORD}
            return phone.replace(name) if phone.data["user"] else None

        self.app.screens["Login"] = form(PACKAGE, "Welcome", ("Email", "Password"), "Sign in", kind=self._kind)
        self.app.taps["Login", "Sign in"] = sign_in
        if name in self._parents:
            self.app.taps[self._parents[name], name] = enter
        else:
            self.app = self.app._replace(first=enter)
