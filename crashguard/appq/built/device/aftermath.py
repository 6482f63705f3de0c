"""What a killed process lost often shows only when it is used, so a restored screen's buttons are tapped again."""

from collections.abc import Hashable, Sequence

from crashguard.appq.built.device.moves import Move
from crashguard.appq.built.device.planner import Planner
from crashguard.appq.built.steps import STARTS


class Aftermath:
    def __init__(self, planner: Planner) -> None:
        self._planner = planner
        self._pending: dict[Hashable, Move] = {}  # the taps, each with the kill that it should follow
        self._settled: set[Hashable] = set()  # tapped after a kill, or fatal anyway

    def begin(self, kill: Move, taps: Sequence[Move]) -> None:
        """One row stands for its list."""
        keys = {tap.key for tap in {tap.look: tap for tap in reversed(taps)}.values()} - self._settled
        self._pending |= dict.fromkeys(keys, kill)
        self._planner.urgent |= keys
        self._planner.tried -= keys

    def follow(self, move: Move, is_alive: bool) -> int:
        """A new start undoes the kills that still had taps to come. They are owed again, and this is their number."""
        has_progressed = self._pending.pop(move.key, None)
        if has_progressed or not is_alive:
            self._settled.add(move.key)
        if is_alive and move.steps[-1].verb not in STARTS:
            return 0
        kills = {kill.key for kill in self._pending.values()} if has_progressed else set()
        self._planner.tried -= kills
        self._planner.urgent -= self._pending.keys()
        self._pending.clear()
        return len(kills)
