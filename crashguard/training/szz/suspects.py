"""Choosing, among the commits that a fix points at, those that caused the fault."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from math import exp
from pathlib import Path

from crashguard.training.fixes import Testimony
from crashguard.training.szz.signs import Signs

WEIGHTS = Path(__file__).with_name("weights.json")
_LIKELY = 0.3  # a further suspect raises F1 if its chance is over half of that F1


@cache
def shipped_weights() -> dict[str, float]:
    return dict(json.loads(WEIGHTS.read_bytes()))


def likeliest(
    suspects: Mapping[str, Signs], weights: Mapping[str, float], traces: Sequence[Testimony] = ()
) -> list[str]:
    """The best first. The traces together have as much say as the fix, unless one of them is sure."""
    odds = {name: exp(sum(weights[sign] * value for sign, value in row.items())) for name, row in suspects.items()}
    total, sure = sum(odds.values()), [trace for trace in traces if trace.is_sure and trace.suspects]
    votes = [trace.suspects for trace in sure or traces if trace.suspects]
    chances = defaultdict(float, {} if sure else {name: each / total for name, each in odds.items()})
    for name, share in (vote for each in votes for vote in each):
        chances[name] += share / len(votes)
    ranked, bar = sorted(chances, key=lambda name: (-chances[name], name)), _LIKELY * sum(chances.values())
    return ranked[:1] + [name for name in ranked[1:] if chances[name] >= bar]
