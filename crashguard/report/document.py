"""A longer report as a list of blocks, written once and shown in the terminal, as Markdown or as HTML.

Every string is text. Each format escapes it in its own way.
"""

import textwrap
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from crashguard.report.markdown import code, prose
from crashguard.report.text import printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_WIDTH = 110


class Heading(NamedTuple):
    text: str


class Paragraph(NamedTuple):
    text: str


class Listing(NamedTuple):
    """Lines that keep their layout, such as a stack trace."""

    lines: Sequence[str]


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


class Plot(NamedTuple):
    """Only HTML shows it, so the other formats never load matplotlib."""

    title: str
    draw: Callable[[Axes], object]
    size: tuple[float, float] = (6.4, 3.8)  # inches


class Drawing(NamedTuple):
    """Only HTML shows it. `svg` gives markup, in which it has escaped all text."""

    title: str
    svg: Callable[[], str]


Block = Heading | Paragraph | Listing | Table | Plot | Drawing


class Document(NamedTuple):
    title: str
    blocks: Sequence[Block]


def as_text(document: Document) -> str:
    parts = ("\n".join(_text_lines(block)) for block in document.blocks)
    return "\n\n".join(filter(None, (printable(document.title), *parts)))


def _text_lines(block: Block) -> Iterator[str]:
    match block:
        case Heading(text):
            yield from (printable(text), "-" * len(printable(text)))
        case Paragraph(text):
            wrapped = textwrap.wrap(printable(text), _WIDTH, break_long_words=False, break_on_hyphens=False)
            yield from map(printable, wrapped)
        case Listing(lines):
            yield from (f"  {printable(line)}" for line in lines)
        case Table(header, rows):
            cells = [list(map(printable, row)) for row in (header, *rows)]
            widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
            yield from ("  " + "  ".join(map(str.ljust, row, widths, strict=False)).rstrip() for row in cells)


def as_markdown(document: Document) -> str:
    parts = ("\n".join(_markdown_lines(block)) for block in document.blocks)
    return "\n\n".join(filter(None, (f"### {prose(document.title)}", *parts)))


def _markdown_lines(block: Block) -> Iterator[str]:
    match block:
        case Heading(text):
            yield f"#### {prose(text)}"
        case Paragraph(text):
            yield prose(text)
        case Listing(lines):
            yield "\\\n".join(map(code, lines))
        case Table(header, rows):
            head, *body = ([prose(cell).replace("|", "\\|") for cell in row] for row in (header, *rows))
            yield from (f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *body))
