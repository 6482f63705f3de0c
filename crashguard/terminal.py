"""Colour, progress and warnings."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from crashguard.report.text import Paint, coloured, plain, printable
from crashguard.urls import redact

_WORTH_A_BAR = 40


def painter() -> Paint:
    kind = os.environ.get("TERM") or os.environ.get("WT_SESSION")  # Windows' old console sets neither
    return coloured if sys.stdout.isatty() and kind not in (None, "dumb") and not os.environ.get("NO_COLOR") else plain


def warn(notes: Iterable[str], program: str = "crashguard") -> None:
    for note in notes:
        print(f"{program}: {printable(redact(note))}", file=sys.stderr)


@contextmanager
def progress(title: str, total: int) -> Iterator[Callable[[int], None]]:
    if total < _WORTH_A_BAR or not sys.stderr.isatty():
        yield lambda steps: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(title, total=total)
        yield lambda steps: bar.advance(task, steps)
