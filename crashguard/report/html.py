"""A document as one HTML page that needs no other file, and runs no script."""

import io
import re
import warnings
from base64 import b64encode
from collections.abc import Iterable, Sequence
from html import escape
from typing import Any

from crashguard.report.document import Block, Document, Drawing, Heading, Listing, Paragraph, Plot, Table
from crashguard.report.text import printable

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1d2430; background: #fff; max-width: 66rem; margin: 2rem auto;
  padding: 0 1rem; overflow-wrap: break-word }
h2 { margin-top: 2.2rem; border-bottom: 1px solid #d5dae2 }
p { max-width: 48rem }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; font-size: 15px }
th, td { text-align: left; vertical-align: top; padding: .25rem .9rem .25rem 0; border-bottom: 1px solid #e6e9ee }
pre { background: #f4f6f9; padding: .7rem; font-size: 13px }
pre, .wide { overflow-x: auto; margin: 1rem 0 }
figure { display: inline-block; margin: .5rem .5rem .5rem 0; vertical-align: top; max-width: 100% }
figcaption { font-weight: 600 }
img { max-width: 100% }
"""
_PLOTS: Any = {
    "date.converter": "concise",
    "text.parse_math": False,
    "svg.hashsalt": "0",
    "axes.spines.top": False,
    "axes.spines.right": False,
}


def as_html(document: Document) -> str:
    return page(document.title, map(_markup, document.blocks))


def page(title: str, markup: Iterable[str], style: str = "") -> str:
    title = escaped(title)
    return "\n".join(
        (
            '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">',
            f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f"<title>{title}</title>\n<style>{_STYLE}{style}</style>\n<h1>{title}</h1>",
            *markup,
            "</html>\n",
        )
    )


def escaped(text: str) -> str:
    """The page may be printed to a terminal."""
    return escape(printable(text))


def sentence(text: str) -> str:
    """What stands in backticks is shown as code."""
    return re.sub("`([^`]+)`", r"<code>\1</code>", escaped(text))


def _markup(block: Block) -> str:
    match block:
        case Heading(text):
            return f"<h2>{escaped(text)}</h2>"
        case Paragraph(text):
            return f"<p>{escaped(text)}</p>"
        case Listing(lines):
            return "<pre>" + "\n".join(map(escaped, lines)) + "</pre>"
        case Table(header, rows):
            body = "\n".join(_row("td", row) for row in rows)
            return f'<div class="wide"><table>\n{_row("th", header)}\n{body}\n</table></div>'
        case Plot(title):
            image = f'<img alt="{escaped(title)}" src="data:image/svg+xml;base64,{b64encode(_svg(block)).decode()}">'
            return f"<figure><figcaption>{escaped(title)}</figcaption>{image}</figure>"
        case Drawing(title, svg):
            return (title and f"<h2>{escaped(title)}</h2>") + f'<div class="wide">{svg()}</div>'


def _row(tag: str, cells: Sequence[str]) -> str:
    return "<tr>" + "".join(f"<{tag}>{escaped(cell)}</{tag}>" for cell in cells) + "</tr>"


def _svg(plot: Plot) -> bytes:
    import matplotlib
    from matplotlib.figure import Figure

    with matplotlib.rc_context(_PLOTS), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure, file = Figure(plot.size, layout="constrained"), io.BytesIO()
        plot.draw(figure.add_subplot())
        figure.savefig(file, format="svg", metadata={"Date": None, "Creator": None})
    return file.getvalue()
