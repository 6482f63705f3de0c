"""A search over screens that are known only by trying, and that cannot be jumped to."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import pairwise
from math import inf

from crashguard.appq.built.device.atlas import Place
from crashguard.appq.built.device.moves import Move
from crashguard.appq.built.steps import BACK, RESET, START, STARTS

RESTART, AFRESH, _GO_BACK = Move((START,), START), Move((RESET, START), RESET), Move((BACK,), BACK)
_LOOK_COST, _GROUP_COST, _STALEST = 6, 0.25, 24  # in actions
_STAYS = 0.125  # of _LOOK_COST
_URGENT = -100
_MISSES = 2  # after which a way is no longer believed in
_FRUITLESS, _SCROLLS, _RESETS = 120, 30, 6  # tries in one list, scrolls of it, and fresh starts


class Planner:
    def __init__(self, entrances: Sequence[Move]) -> None:
        self.entrances = list(entrances)
        self.tried: set[Hashable] = set()
        self.urgent: set[Hashable] = set()  # go before all else
        self.sequels: dict[Hashable, list[Move]] = defaultdict(list)  # can be made wherever the move of that key can
        self._moves: dict[Place, Sequence[Move]] = {}
        self._leads: dict[Hashable, Place] = {}
        self._trail: list[Place] = []  # where Back is expected to go
        self._backs: dict[tuple[str, str], Place | None] = {}  # where it went instead
        self._misses: dict[Hashable, float] = defaultdict(float)
        self._looks: dict[Hashable, float] = defaultdict(float)
        self._groups, self._fruitless = Counter[Hashable](), Counter[Hashable]()
        self._expected: tuple[Hashable, Place] | None = None
        self._resets = 0

    def choose(self, here: Place, moves: Sequence[Move], bonus: Callable[[Move, Place | None], float]) -> Move | None:
        """None when all that can be reached has been tried."""
        self._moves[here] = moves
        if best := self._best(here, bonus):
            move, goal = best
            self._expected = ((here, move.key), goal) if goal else None
            return move
        self._expected, self._resets = None, self._resets + 1
        first = self._leads.get(RESET)  # what is shown once, such as an introduction, needs a fresh install
        return AFRESH if first and self._resets <= _RESETS and self._best(first, bonus) else None

    def _best(self, here: Place, bonus: Callable[[Move, Place | None], float]) -> tuple[Move, Place | None] | None:
        """The first move towards the best untried one, and where it should lead if it is only a means."""
        options: list[tuple[float, float, tuple[Move, Place | None]]]
        options = [(self._cost(move) - bonus(move, None), inf, (move, None)) for move in self._untried(self.entrances)]
        ways: dict[Place, tuple[int, tuple[Move, Place | None] | None]] = {here: (0, None)}
        waiting, backs = deque([here]), dict(pairwise(reversed(self._trail)))
        while waiting:
            distance, first = ways[place := waiting.popleft()]
            options += (
                (self._cost(move) - bonus(move, place) + distance, len(options), first or (move, None))
                for move in list(self._untried(self._moves.get(place, ())))
            )
            for move, goal in self._exits(place, backs.get(place), place == here):
                if goal and goal not in ways and self._misses.get((place, move.key), 0) < _MISSES:
                    ways[goal] = (distance + len(move.steps), first or (move, goal))
                    waiting.append(goal)
        return min(options, key=lambda option: option[:2])[2] if options else None

    def _untried(self, moves: Sequence[Move]) -> Iterator[Move]:
        for move in moves:
            if move.key in self.tried:
                yield from (sequel for sequel in self.sequels.get(move.key, ()) if sequel.key not in self.tried)
            elif self._fruitless[move.group] < (_FRUITLESS if move.look else _SCROLLS):
                yield move

    def _exits(self, place: Place, previous: Place | None, is_here: bool) -> Iterator[tuple[Move, Place | None]]:
        yield from ((move, self._leads.get(move.key)) for move in self._moves.get(place, ()))
        yield _GO_BACK, self._backs.get((place.screen, previous.screen if previous else ""), previous)
        if is_here:
            yield from ((move, self._leads.get(move.key)) for move in self.entrances)

    def _cost(self, move: Move) -> float:
        """A button that was tried on another screen, or a further row of a list, seldom leads anywhere new."""
        if move.key in self.urgent:
            return _URGENT
        return move.cost + min(_STALEST, _LOOK_COST * self._looks[move.look] + _GROUP_COST * self._groups[move.group])

    def learn(self, source: Place | None, move: Move, reached: Place | None, direct: bool) -> None:
        """`reached` is None if the app is gone. It was not reached directly if Back had to be pressed on the way."""
        goal = reached if direct else None
        if move.key not in self.tried:
            self.tried.add(move.key)
            is_new = reached is not None and all(place.screen != reached.screen for place in self._moves)
            # One that leads away will do so again, but one that stays acts on what the page shows.
            stays = source and reached and source.screen == reached.screen
            self._looks[move.look] += (move.look is not None) * (_STAYS if stays else 1)
            self._groups[move.group] += move.group is not None
            self._fruitless[move.group] += move.group is not None and not is_new
        if self._expected and goal != self._expected[1]:
            self._misses[self._expected[0]] += 0.25 if goal and goal.page == self._expected[1].page else 1
        self._expected = None
        if source and move.steps == (BACK,):
            previous = self._trail[-2].screen if len(self._trail) > 1 else ""
            if not goal or goal.screen != previous:
                self._backs[source.screen, previous] = goal
        elif not move.trial:
            for key in (RESET, START) if move == AFRESH or not self._moves else (move.key,):
                self._leads.pop(key, None)
                if goal and (goal != source or move.steps[-1].verb in STARTS):
                    self._leads[key] = goal
        self._follow(move, reached)

    def _follow(self, move: Move, reached: Place | None) -> None:
        """A row may open the same screen again, with other rows."""
        trail, verb = self._trail, move.steps[-1].verb
        if not reached or verb in STARTS:
            trail.clear()
        elif verb in ("back", "swipe"):
            del trail[-1:]
        if not reached:
            return
        alike = [n for n, place in enumerate(trail) if place == reached]
        if not alike and not (move.is_row and trail and trail[-1].screen == reached.screen):
            alike = [n for n, place in enumerate(trail) if place.screen == reached.screen]
        trail[alike[-1] if alike else len(trail) :] = [reached]
