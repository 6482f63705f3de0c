"""Depth-first search over screens that are known only by tapping, and that cannot be jumped to."""

from collections import Counter, deque
from collections.abc import Hashable, Sequence

from crashguard.appq.built.device.picker import Target

BACK, RESTART = "press Back", "start the app"
Move = Target | str
_LOOK_COST, _KIND_COST, _BACK_COST = 4, 0.5, 3  # in moves
_MISSES = 2  # after which a switch is no longer believed in


class Planner:
    def __init__(self) -> None:
        self._untried: dict[str, dict[Hashable, Target]] = {}
        self._leads: dict[str, dict[Hashable, str]] = {}
        self._misses: Counter[tuple[str, Hashable]] = Counter()
        self._looks: Counter[Hashable] = Counter()
        self._kinds: Counter[Hashable] = Counter()
        self._went_back: set[str] = set()
        self._first: str | None = None

    def choose(self, screen: str, targets: Sequence[Target]) -> Move | None:
        """None when all that can be reached has been tried."""
        here: dict[Hashable, Target] = {target.key: target for target in targets}
        untried = self._untried.get(screen, here)
        self._untried[screen] = {key: here[key] for key in here if key in untried}
        self._leads[screen] = {k: to for k, to in self._leads.get(screen, {}).items() if k in here or k == BACK}
        ways = self._ways_from(screen)
        options = [
            (self._staleness(target) + distance, number, step or key)
            for number, (other, (distance, step)) in enumerate(ways.items())
            for key, target in self._untried[other].items()
        ]
        if screen not in self._went_back and any(self._untried[other] for other in self._untried.keys() - ways):
            options.append((_BACK_COST, len(ways), BACK))
        if not options:
            return None
        key = min(options, key=lambda option: option[:2])[2]
        return here.get(key) or str(key)

    def _staleness(self, target: Target) -> float:
        """A button that was tried on another screen, or a further row of a list, seldom leads anywhere new."""
        return _LOOK_COST * self._looks[target.look] + _KIND_COST * self._kinds[target.look[:2]]

    def _ways_from(self, screen: str) -> dict[str, tuple[int, Hashable | None]]:
        """For each screen that can be reached: how many moves away it is, and the first of them."""
        ways: dict[str, tuple[int, Hashable | None]] = {screen: (0, None)}
        waiting = deque([screen])
        while waiting:
            distance, step = ways[source := waiting.popleft()]
            for key, target in (*self._leads[source].items(), (RESTART, self._first)):
                if target in self._leads and target not in ways and self._misses[source, key] < _MISSES:
                    ways[target] = (distance + 1, step or key)
                    waiting.append(target)
        return ways

    def learn(self, screen: str | None, move: Move, reached: str | None) -> None:
        """`reached` is None if the move left the app, or crashed it."""
        if move == RESTART:
            self._misses[screen or "", RESTART] += self._first not in (None, reached)
            self._first = reached or self._first
        elif screen:
            key = move.key if isinstance(move, Target) else move
            if isinstance(move, Target) and self._untried[screen].pop(key, None) is not None:
                self._looks[move.look] += 1
                self._kinds[move.look[:2]] += 1
            if move == BACK:
                self._went_back.add(screen)
            self._misses[screen, key] += self._leads[screen].get(key, reached) != reached
            self._leads[screen].pop(key, None)
            if reached and reached != screen:
                self._leads[screen][key] = reached
