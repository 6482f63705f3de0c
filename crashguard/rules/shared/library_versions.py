"""The versions of libraries, where a build file or a catalog states them."""

import re

from crashguard.findings.context import Context, remembered

_SCRIPTS = (".gradle", ".kts", ".toml")
_BOMS = {(2024, 9): 7, (2025, 4): 8, (2025, 8): 9}  # the first with each minor version of Compose


def _text(context: Context, name: str) -> str:
    return "\n".join(context.app.source(path).bare_text for path in context.app.users([name, name.title()], _SCRIPTS))


@remembered
def compose_minor(context: Context) -> int:
    """The highest x of 1.x, up to 9 where only a BOM tells it. It is 0 where none is stated."""
    text = _text(context, "compose")
    dates = [
        (int(year), int(month)) for year, month in re.findall(r"(?i)compose(?:.?bom.*?|\W+)(20\d\d)\.(\d\d)", text)
    ]
    stated = re.findall(r"(?i)(?:^|androidx.|\s)compose(?:[-_.:]?(?:ui|foundation|version))*\W+1\.(\d+)\.", text)
    return max([0, *map(int, stated), *(minor for first, minor in _BOMS.items() if dates and max(dates) >= first)])


@remembered
def moshi_minor(context: Context) -> int:
    return max([0, *map(int, re.findall(r"(?i)moshi.*?\b1\.(\d+)\.\d", _text(context, "moshi")))])


def throws_on_focus(context: Context) -> bool:
    """From Compose 1.8, a request for the focus that no node takes is only logged."""
    return compose_minor(context) < 8
