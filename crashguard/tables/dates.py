"""A column of dates, however they are spelt. All share one order of day and month, which has to be beyond doubt."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime

from dateutil.parser import parse

from crashguard.errors import UserError

ORDERS = {"day-first": r"\3-\2-\1", "month-first": r"\3-\1-\2", "year-first": r"\1-\2-\3"}
FIRST_YEAR, LAST_YEAR = 1990, 2099
_NUMBERS = re.compile(r"^(?:[^\W\d]+\W+)??(\d\d?)[-/. ]+(\d\d?)[-/. ]+(\d{4}|\d\d?)(?![\d:])")


def dates_of(name: str, texts: Sequence[str], orders: Sequence[str], months: bool = False) -> dict[str, date]:
    """Of those that are dates. With `months`, a month stands for its first day."""
    readings = {order: {text: day for text in texts if (day := _date(text, order, months))} for order in orders}
    if len(orders) > 1 and any(day.year > date.today().year + 1 for day in readings.get("year-first", {}).values()):
        del readings["year-first"]
    best = max(readings, key=lambda order: len(readings[order]))
    for order, other in readings.items():
        if len(other) == len(readings[best]) and other != readings[best]:
            example = next(text for text, day in readings[best].items() if other.get(text) != day)
            cure = f"pass --dates {best} or --dates {order}"
            if len(orders) < len(ORDERS):  # a list has no such option
                cure = "write them like 2024-03-31, and not with the day or the month first"
            raise UserError(f"{name}: dates such as {example!r} could be {best} or {order}; {cure}")
    return readings[best]


def _date(text: str, order: str, months: bool) -> date | None:
    with suppress(ValueError, OverflowError):
        if numbers := _NUMBERS.match(text):  # dateutil would swap a day and a month that do not fit
            spelt = numbers.expand(ORDERS[order])
            days = {datetime.strptime(spelt, "%Y-%m-%d" if spelt.index("-") == 4 else "%y-%m-%d")}
        else:  # two defaults show if a part was left out
            days = {parse(text, default=datetime(n, n, 1 if months else n), ignoretz=True) for n in (1, 3)}
        if len(days) == 1 and FIRST_YEAR <= (day := days.pop().date()).year <= LAST_YEAR:
            return day
    return None
