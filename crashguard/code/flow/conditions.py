"""The values that went into the conditions of a file. Uses share most of theirs, so each is taken apart once."""

from itertools import chain, islice
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from crashguard.code.flow.analysis import Analysis
    from crashguard.code.flow.use import Use
    from crashguard.code.flow.value import Value

_MAX_TESTS = 100
MAX_VALUES = 500


class Conditions:
    def __init__(self, analysis: Analysis) -> None:
        self._expand = analysis.expand
        self._parts: dict[Value, list[Value]] = {}
        self._before: dict[int, tuple[Use, list[Value]]] = {}  # the use keeps its tests, and so their `id`, alive

    def before(self, use: Use) -> list[Value]:
        """Within the use's own function, the latest first and each once."""
        if not use.tests:
            return []
        if id(use.tests) not in self._before:
            values = chain.from_iterable(map(self._parts_of, islice(use.conditions(), _MAX_TESTS)))
            self._before[id(use.tests)] = use, list(dict.fromkeys(islice(values, 4 * MAX_VALUES)))[:MAX_VALUES]
        return self._before[id(use.tests)][1]

    def _parts_of(self, condition: Value) -> list[Value]:
        if (parts := self._parts.get(condition)) is None:
            parts = []
            for value in condition.ingredients():
                parts.append(value)
                if value.origin and (helper := self._expand(value)):
                    parts += helper.ingredients()
            self._parts[condition] = parts
        return parts
