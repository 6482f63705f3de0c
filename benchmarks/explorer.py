"""What the explorer finds beside random input, on the tests' device. docs/appq.md has the method.

python benchmarks/explorer.py generated FIRST_SEED APPS [ACTIONS]
python benchmarks/explorer.py recorded RECORDINGS
"""

import random
import re
import sys
from collections import Counter
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from generated_apps import KINDS, PASSWORD, USER, Generator
from phone_apps import recorded_app, takers
from replayed_phone import ReplayedPhone

from crashguard.appq.built.apk.manifest import Manifest
from crashguard.appq.built.device import phone as commands
from crashguard.appq.built.device.explorer import Budget, Explorer
from crashguard.appq.built.device.focus import Focus
from crashguard.appq.built.device.picker import system_answer
from crashguard.appq.built.settings import Settings

SEEDS, RECORDED_ACTIONS = 3, 100
EVENTS = {"tap": 55, "drag": 15, "back": 10, "hold": 5, "text": 5, "rotate": 4, "home": 4, "kill": 2}


def explored(app, actions, settings):
    commands.time = phone = ReplayedPhone(app)
    manifest = Manifest(app.package, "", "", [], [], ".Main")
    explorer = Explorer(phone.directly(), manifest, settings, Focus())
    return phone, explorer.run(Budget(10**9, actions, replays=False), lambda seconds: None)


def monkey(app, actions, seed, is_informed):
    """An informed one aims at widgets, and is logged in from the start. It returns to the app as the explorer does."""
    phone, chance = ReplayedPhone(app), random.Random(seed)
    phone.directly()
    phone.data["user"] = is_informed
    while phone.actions < actions:
        if not phone.top:
            phone.dialogs.clear()
            phone.run("am", "start", "-c", "android.intent.category.LAUNCHER", "-n", f"{app.package}/.Main")
            continue
        widgets, event = phone.widgets, chance.choices(list(EVENTS), EVENTS.values())[0]
        point, other = ([chance.randrange(edge) for edge in widgets[0].bounds[2:]] for _ in range(2))
        if is_informed and event != "drag" and (places := list(takers(widgets))):
            point = widgets[chance.choice(places)].centre
        if event == "rotate":
            phone.settings["accelerometer_rotation"] = "0"
        home = ("input", "keyevent", 3)
        for command in {
            "tap": [("input", "tap", *point)],
            "drag": [("input", "swipe", *point, *other, 300)],
            "back": [("input", "keyevent", 4)],
            "hold": [("input", "swipe", *point, *point, 1000)],
            "text": [("input", "text", chance.randrange(10**6))],
            "rotate": [("settings", "put", "system", "user_rotation", int(not phone.is_turned))],
            "home": [home],
            "kill": [home, ("am", "kill", app.package)],
        }[event]:
            phone.run(*command)
            phone.sleep(1.2)  # as long as the explorer takes to read a screen
    return set(re.findall(r"fault\d+", "".join(phone.log)))


def generated(first_seed, apps, actions=600):
    """Every input that the device gets counts as an action, so the monkey has as many as the explorer really used."""
    columns, used = [Counter() for _ in range(4)], 0
    for seed in range(int(first_seed), int(first_seed) + int(apps)):
        made = Generator(seed)
        phone, walk = explored(made.app, int(actions), Settings(USER, PASSWORD))
        used += phone.actions
        runs = [(columns[0], made.planted, 1), (columns[1], {crash.frames[0].function for crash in walk.crashes}, 1)]
        for is_informed in (False, True):
            runs += (
                (columns[2 + is_informed], monkey(made.app, phone.actions, n, is_informed), 1 / SEEDS)
                for n in range(SEEDS)
            )
        for column, found, weight in runs:
            for kind, is_behind_login in map(made.planted.get, found):
                column.update(dict.fromkeys((kind, "All", *["of all, behind a login"] * is_behind_login), weight))
    print("| Crash | Placed | Explorer | Monkey | Informed monkey |\n| --- | --- | --- | --- | --- |")
    for kind in (*KINDS, "of all, behind a login", "All"):
        print(f"| {kind} | {' | '.join(f'{column[kind]:.0f}' for column in columns)} |")
    print(f"\n{used / int(apps):.0f} actions an app")


def arrivals(phone):
    """The number of actions after which each new screen, by the paper's hash of class names, was first seen."""
    first = {}
    for actions, state in phone.visits:
        if (widgets := phone.app.screens[state])[0].package == phone.app.package:
            first.setdefault(tuple(widget.kind for widget in widgets), actions)
    return list(first.values())


def reachable(app):
    states, waiting = set(), [app.first]
    while waiting:
        states.add(state := waiting.pop())
        if app.screens[state][0].package == app.package or system_answer(app.screens[state], True):
            waiting += {to for (source, _), to in app.taps.items() if source == state} - states
        waiting += {app.backs.get(state, state)} - states
    return len({tuple(w.kind for w in app.screens[s]) for s in states if app.screens[s][0].package == app.package})


def recorded(folder):
    print("| App | Screens | Reached | Actions |\n| --- | --- | --- | --- |")
    rows = []
    for recording in sorted(path.parent for path in Path(folder).glob("*/utg.js*")):
        found = arrivals(explored(app := recorded_app(recording), RECORDED_ACTIONS, Settings())[0])
        rows.append((reachable(app), len(found), found[-1]))
        print(f"| {app.package} | {' | '.join(map(str, rows[-1]))} |", flush=True)
    print(f"| All | {' | '.join(str(sum(column)) for column in zip(*rows, strict=True))} |")


if __name__ == "__main__":
    {"generated": generated, "recorded": recorded}[sys.argv[1]](*sys.argv[2:])
