"""What the three reports share: results as JSON, and numbers, lists and legends as a reader sees them."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from crashguard.report.document import Block, Paragraph
from crashguard.report.text import printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis

LISTED = 15
_LONGEST_LABEL = 32


def as_data(value: Any) -> Any:
    """Named tuples become objects, arrays lists, and numbers that could not be measured None."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, float):
        return float(f"{value:.10g}") if math.isfinite(value) else None
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {key: as_data(item) for key, item in value.items()}
    return [as_data(item) for item in value] if isinstance(value, list | tuple) else value


def shown(value: float | None, pattern: str) -> str:
    return "-" if value is None or not math.isfinite(value) else format(value, pattern)


def counted(number: int | np.integer[Any], noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def the_rest(number: int, noun: str) -> list[Block]:
    return [Paragraph(f"--format json also has the {counted(number, noun)}.")] if number > 0 else []


def by_reason(reasons: Mapping[str, str | None]) -> Iterator[tuple[str, str]]:
    """Each reason once, with the names that have it."""
    for reason in dict.fromkeys(filter(None, reasons.values())):
        yield reason, ", ".join(name for name in reasons if reasons[name] == reason)


def no_fits(reasons: Mapping[str, str | None]) -> list[Block]:
    return [Paragraph(f"No fit for {names}: {reason}.") for reason, names in by_reason(reasons)]


def label(name: str) -> str:
    """Matplotlib leaves a name that starts with _ out of a legend, and SVG cannot hold control characters."""
    text = printable(name)
    return " " + (text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 3] + "...")


def legend(axes: Axes, names: Sequence[str]) -> None:
    axes.legend(list(map(label, names)), frameon=False, loc="upper left", bbox_to_anchor=(1, 1), fontsize="small")


def date_axis(axis: Axis) -> None:
    from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

    locator = AutoDateLocator(minticks=3, maxticks=8)  # type: ignore[no-untyped-call]
    axis.set_major_locator(locator)
    axis.set_major_formatter(ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]


def plain_ticks(*log_axes: Axis) -> None:
    """Matplotlib's own labels for a logarithmic axis are formulas, which pages do not typeset."""
    from matplotlib.ticker import LogLocator, NullFormatter

    for axis in log_axes:
        low, high = axis.get_view_interval()
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 300 * low else (1,)))
        axis.set_major_formatter("{x:,g}")
        axis.set_minor_formatter(NullFormatter())
