"""Cyclomatic complexity of the changed functions."""

import re
import sys
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any, NamedTuple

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


_SHAPES_FLOW = re.compile(r'[{}?&|]|->|"""|\b(?:if|else|for|while|case|catch|when|fun)\b').search


@lru_cache(maxsize=2048)
def _cyclomatic(function: str, language: str) -> int:
    """Lizard is the slowest step by far, so it is given one function, less the lines that cannot branch."""
    name = "A.java" if language == "java" else "A.kt"
    if language == "kotlin" and function.startswith(("init", "constructor")):
        function = "fun f() " + function[function.find("{") :]
    header, brace, body = function.partition("{")
    lines = [line for line in body.split("\n") if _SHAPES_FLOW(line) or line.count("(") != line.count(")")]
    parts = _lizard()(name, "class A { " + header + brace + "\n".join(lines) + "\n}").function_list
    return 1 + sum(part.cyclomatic_complexity - 1 for part in parts)


@cache
def _lizard() -> Callable[[str, str], Any]:
    search_path = sys.path[:]
    import lizard  # slow to load, and not needed when no function changed

    sys.path[:] = search_path  # lizard puts the running script's folder first, where ours would shadow `git`
    analyzer = lizard.FileAnalyzer([lizard.preprocessing, lizard.condition_counter])
    return analyzer.analyze_source_code  # type: ignore[no-any-return]
