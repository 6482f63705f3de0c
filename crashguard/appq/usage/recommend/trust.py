"""Which apps call other apps suspiciously often (section 2.1).

As printed, Trust = Agreement / V_max * C_max never exceeds C_max, so nothing is flagged. Here an app is flagged when
it lies more than gamma standard deviations above the apps of its size, which is what the paper's text describes.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.stats import median_abs_deviation, siegelslopes

from crashguard.appq.usage.arrays import Floats
from crashguard.appq.usage.reading.apps import Calls
from crashguard.appq.usage.reading.labels import name_key
from crashguard.errors import UserError

MIN_CALLERS = 10
_LEAST_SPREAD = 0.25  # of a logarithm; where all apps are alike, a few more calls are still no sign
_APPS_FOR_SLOPE = 1000


class Trust(NamedTuple):
    app: str
    calls: float
    partners: int
    agreement: float
    deviations: float
    flagged: bool


def judge(calls: Calls, use: Mapping[str, float], gamma: float) -> Sequence[Trust]:
    """`use` has each app's days of use, by the key of its name. The most suspect app comes first."""
    if len(calls.callers) < MIN_CALLERS:
        raise UserError(
            f"--calls has {len(calls.callers)} calling apps; the trust filter needs {MIN_CALLERS} to compare"
        )
    agreement = np.rint(calls.total / (calls.partners + 1))
    size = np.log([max(use.get(name_key(name), 0), 1) for name in calls.callers])
    # Agreement alone would miss an app that spreads its calls over many partners.
    deviations = np.maximum(*(_deviations(np.log1p(amount), size) for amount in (agreement, calls.total)))
    columns = (calls.total, calls.partners, agreement, deviations, deviations > gamma)
    verdicts = map(Trust, calls.callers, *(column.tolist() for column in columns), strict=False)
    return sorted(verdicts, key=lambda verdict: -verdict.deviations)


def _deviations(amount: Floats, size: Floats) -> Floats:
    """Medians throughout, so that the suspects cannot move the yardstick. More use may bring more calls."""
    sample = slice(None, None, len(size) // _APPS_FOR_SLOPE + 1)
    slope = np.clip(siegelslopes(amount[sample], size[sample]).slope, 0, 1) if np.ptp(size[sample]) else 0
    excess = amount - slope * size
    return np.asarray((excess - np.median(excess)) / max(median_abs_deviation(excess, scale="normal"), _LEAST_SPREAD))
