"""Cyclomatic complexity of the changed functions."""

from typing import NamedTuple

from crashguard.features.touched import touched
from crashguard.source.change import Change


class Complexity(NamedTuple):
    functions: int
    before: int  # summed over the changed functions
    after: int
    highest: int  # of one of them, after


def measure(change: Change) -> Complexity:
    before: list[int] = []
    after: list[int] = []
    functions = 0
    for file in change.code_files:
        before += (old := touched(file, False).complexities)
        after += (new := touched(file, True).complexities)
        functions += max(len(old), len(new))
    return Complexity(functions, sum(before), sum(after), max(after, default=0))
