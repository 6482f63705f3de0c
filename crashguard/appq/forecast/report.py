"""A forecast as a document."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from crashguard.appq.forecast.advice import ADVISED_FROM, SAID_OF_CLIQUES, worst_by_kind
from crashguard.appq.forecast.code.units import Smell
from crashguard.appq.forecast.model import POPULAR
from crashguard.appq.forecast.prospects import Forecast, kotlin_share
from crashguard.appq.forecast.smell_kinds import KINDS, title_of
from crashguard.appq.forecast.standings import OVERVIEW, Standing
from crashguard.report.document import Block, Document, Heading, Listing, Paragraph, Plot, Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_OUTCOMES = {"rating": "A rating of {} or more", "downloads": "{:,} downloads a year or more"}
_ANTIPATTERNS = {
    "cliques": "Clique around",
    "package_cycles": "Cycle of the packages",
    "unhealthy_inheritances": "Unhealthy inheritance from",
}
_GLOSSARY = (
    "The percentile is the share of rated apps with a lower figure. Propagation cost is the share of files that a "
    "change to one can reach. The decoupling and independence levels say how much of the code lies in small modules "
    "that little or nothing depends on. A p90 is the value that nine in ten of the classes or methods stay within."
)


def as_document(forecast: Forecast, top: int) -> Document:
    """It names the `top` worst cases of each kind."""
    blocks = [_summary(forecast), *_chances(forecast), *_advice(forecast), *_standings(forecast)]
    blocks += [*_smells(forecast, top), *_cycles(forecast, top)]
    if skipped := forecast.measured.skipped:
        blocks += [Heading("Skipped"), Listing([f"{path} {reason}" for path, reason in skipped])]
    return Document(f"Forecast for {forecast.name}", blocks)


def _number(value: float | None) -> str:
    return f"{value:,.0f}" if value and value >= 100 else f"{round(value or 0, 3):.3g}"


def _rank(percentile: float) -> str:
    """Rounded down, so that 100 means above every rated app."""
    return str(int(percentile))


def _summary(forecast: Forecast) -> Block:
    metrics, ads = forecast.measured.metrics, ", ".join(forecast.measured.ads) or "none found"
    share = kotlin_share(metrics)
    languages = {0.0: "Java", 1.0: "Kotlin"}.get(share, f"Java and Kotlin ({share:.0%} Kotlin)")
    size = f"{_number(metrics['size'])} lines of {languages}"
    return Paragraph(f"{size}. Genre: {forecast.genre or 'not given'}. Ad libraries: {ads}.")


def _chances(forecast: Forecast) -> Iterator[Block]:
    rows = [
        (
            *(_OUTCOMES[target].format(POPULAR[target]), f"{probability:.0%}", f"{accuracy.popular:.0%}"),
            *(f"{accuracy.auc:.2f} ({accuracy.auc_low:.2f} to {accuracy.auc_high:.2f})", f"{accuracy.size_auc:.2f}"),
        )
        for target, (probability, accuracy) in forecast.chances.items()
    ]
    yield Heading("Chances on Google Play")
    yield Table(("Outcome", "Chance", "Share of rated apps", "AUC (95% interval)", "AUC of size alone"), rows)
    yield Paragraph(" ".join(forecast.caveats))
    yield Paragraph("AUC is how often a popular app is ranked above an unpopular one, both unseen; a coin gets 0.50.")


def _advice(forecast: Forecast) -> Iterator[Block]:
    yield Heading("Improve first")
    if forecast.advice:
        yield Paragraph("What makes changes hard or hides failures comes first, each with its worst case.")
    else:
        yield Paragraph(f"No smell or cycle is more frequent here than in {ADVISED_FROM}% of the rated apps.")
    for number, one in enumerate(forecast.advice, 1):
        rank = f"more frequent than in {_rank(one.percentile)}% of the rated apps"
        yield Paragraph(f"{number}. {one.title}: {rank}. {one.advice}")
        yield Listing([f"{one.path}:{one.line}  {one.subject}"])


def _standings(forecast: Forecast) -> Iterator[Block]:
    shown = [standing for name, standing in forecast.standings.items() if name in OVERVIEW]
    rows = [(one.title, _number(one.value), _number(one.median), _rank(one.percentile), one.better) for one in shown]
    yield Heading(f"Among {forecast.rated_apps} rated apps at their first release")
    yield Plot("Percentiles (orange: in the worst quarter; grey: neither end is better)", partial(_bars, shown), (9, 6))
    yield Table(("Figure", "This app", "Median", "Percentile", "Better"), rows)
    yield Paragraph(_GLOSSARY)


def _bars(shown: list[Standing], axes: Axes) -> None:
    def colour(one: Standing) -> str:
        is_poor = one.percentile > 75 if one.better == "lower" else one.percentile < 25
        return "#aab2bd" if not one.better else "#d9730d" if is_poor else "#3b74b8"

    bars = axes.barh([one.title for one in shown], [one.percentile for one in shown], color=list(map(colour, shown)))
    axes.bar_label(bars, [_rank(one.percentile) for one in shown], padding=3)
    axes.axvline(50, color="#1d2430", linewidth=0.8, zorder=0)
    axes.set(xlim=(0, 105), ylim=(len(shown) - 0.4, -0.6))


def _smells(forecast: Forecast, top: int) -> Iterator[Block]:
    def row(kind: str) -> tuple[str, ...]:
        count, standing = forecast.measured.metrics[f"smell.{kind}"], forecast.standings.get(f"smell.{kind}")
        return title_of(kind), f"{count:,}", _rank(standing.percentile) if standing else ""

    yield Heading("Smells, and the worst of each")
    if not (worst := worst_by_kind(forecast.measured.smells)):
        yield Paragraph("None found.")
        return
    yield Table(("Smell", "Found", "Percentile, for its size"), list(map(row, worst)))
    for kind, found in worst.items():
        if kind == SAID_OF_CLIQUES:
            yield Paragraph(f"{title_of(kind)}. These are the files of the cliques below.")
        else:
            yield from (Paragraph(f"{title_of(kind)}. {KINDS[kind].advice}"), Listing(list(map(_case, found[:top]))))


def _case(smell: Smell) -> str:
    amount = f" ({KINDS[smell.kind].unit or 'cases'}: {smell.amount:,})" if smell.amount > 1 else ""
    return f"{smell.path}:{smell.line}  {smell.subject}{amount}"


def _cycles(forecast: Forecast, top: int) -> Iterator[Block]:
    antipatterns = forecast.measured.antipatterns
    counts = (f"{kind.replace('_', ' ')}: {len(found):,}" for kind, found in antipatterns.items())
    yield Heading("Cycles and inheritance, the largest first")
    yield Paragraph(f"{'; '.join(counts).capitalize()}. A clique is a set of files that all lead to each other.")
    for kind, found in antipatterns.items():
        for one in found[:top]:
            yield Paragraph(f"{_ANTIPATTERNS[kind]} {one.subject} ({len(one.files):,} files), for example:")
            yield Listing([f"{path}:{line} uses {uses.rpartition('/')[2]}" for path, line, uses in one.steps])
