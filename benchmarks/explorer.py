"""How many actions the explorer needs on recorded apps, beside random tapping. docs/appq.md has the method.

python benchmarks/explorer.py RECORDINGS
"""

import random
import statistics
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from replayed_phone import ReplayedPhone, recorded_app, takers

from crashguard.appq.built.apk.manifest import Manifest
from crashguard.appq.built.device.explorer import Budget, Explorer
from crashguard.appq.built.device.picker import system_answer

SEEDS, BUDGET, PATIENCE = 20, 100, 3000
BACK_SHARE = 0.1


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


def at_random(app, screens, seed, on_widgets):
    """Outside the app it does as the explorer does: it answers a prompt, presses Back, or starts the app."""
    phone, chance, outside, checked = ReplayedPhone(app), random.Random(seed), 2, 0
    phone.packages.add(app.package)
    while phone.actions < PATIENCE:
        if len(phone.visits) > checked and len(found := arrivals(phone)) >= screens:
            return found[screens - 1]
        phone.visits[:] = list({state: (actions, state) for actions, state in reversed(phone.visits)}.values())[::-1]
        phone.visits.sort()
        checked, widgets = len(phone.visits), phone.widgets
        outside = 0 if widgets[0].package == app.package else outside + 1
        places = [widgets[position].centre for position in takers(widgets)]
        if answer := outside and system_answer(widgets, True):
            phone.shell("input tap {} {}".format(*answer.widget.centre))
        elif outside > 2 or not phone.stack:
            phone.shell("am start")
        elif outside or chance.random() < BACK_SHARE or (on_widgets and not places):
            phone.shell("input keyevent 4")
        else:
            left, top, right, bottom = widgets[0].bounds
            x, y = chance.choice(places) if on_widgets else (chance.randint(left, right), chance.randint(top, bottom))
            phone.shell(f"input tap {x} {y}")
    return PATIENCE


def main(folder):
    print(
        "| App | Screens | Reached | Explorer | Random points | Random widgets |\n| --- | --- | --- | --- | --- | --- |"
    )
    rows = []
    for recording in sorted(path.parent for path in Path(folder).glob("*/utg.js*")):
        phone = ReplayedPhone(app := recorded_app(recording))
        phone.pictures = False
        Explorer(phone.directly(), Manifest(app.package, "", "", [], [], ".Main")).run(Budget(actions=BUDGET))
        found = arrivals(phone)
        means = [
            statistics.mean(at_random(app, len(found), seed, way) for seed in range(SEEDS)) for way in (False, True)
        ]
        rows.append((reachable(app), len(found), found[-1], *means))
        print(f"| {app.package} | {' | '.join(f'{value:.0f}' for value in rows[-1])} |", flush=True)
    print(f"| All | {' | '.join(f'{sum(column):.0f}' for column in zip(*rows, strict=True))} |")


if __name__ == "__main__":
    main(sys.argv[1])
