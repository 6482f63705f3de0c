"""Low, average or high, from an app's store figures."""

import re
import unicodedata
from collections.abc import Sequence
from math import inf
from typing import NamedTuple

import networkx
import numpy as np
from sklearn.cluster import AgglomerativeClustering
from sklearn.preprocessing import scale

from crashguard.appq.built.apk.features import AppFeatures
from crashguard.appq.built.grading.model import category_key
from crashguard.errors import UserError
from crashguard.tables import read_rows

_WEIGHTS = {"downloads": 0.0, "rating": 0.5, "ratings": 0.3, "reviews": 0.2}
_COUNT = re.compile(r"(?:(\d{1,3}(?:[,. ']\d{3})+)|(\d+(?:[.,]\d+)?(?:e\+?\d{1,2})?) ?([kmb]?))\+?")
_FACTORS = {"": 1, "k": 1e3, "m": 1e6, "b": 1e9}
_LIKE_SIZE = 1.25


class Listing(NamedTuple):
    category: str
    figures: dict[str, float]  # those of the paper's four that are known


def read_store(path: str) -> dict[str, Listing]:
    rows = read_rows(path, ("package", "rating"), ("category", *_WEIGHTS))
    listings: dict[str, Listing] = {}
    columns = [name for name in _WEIGHTS if any(row.get(name) for row in rows)]
    for row in rows:
        category = category_key(unicodedata.normalize("NFKC", row.get("category", "")).rstrip("."))
        listing = Listing(category, {name: _number(path, row, name) for name in columns})
        if listings.setdefault(row["package"], listing) != listing:
            raise UserError(f"{path} has two different rows for {row['package']}; remove one")
    return listings


def _number(path: str, row: dict[str, str], column: str) -> float:
    """As a store shows it: 4,5 or 1,000,000+ or 12K."""
    text, is_rating = " ".join(row[column].lower().split()), column == "rating"
    found, value = _COUNT.fullmatch(text), inf
    if found and found[1] and not is_rating:
        value = float(re.sub(r"\D", "", found[1]))
    elif found and text.count(".") + text.count(",") < 2 and " " not in (found[1] or ""):
        value = float((found[1] or found[2]).replace(",", ".").replace("'", "")) * _FACTORS[found[3] or ""]
    if value > (5 if is_rating else 1e12):
        cure = "a number from 0 to 5" if is_rating else "a count, such as 12000"
        raise UserError(f"{path} has {row[column]!r} as {column} of {row['package']}; make it {cure}")
    return value


def families(apps: Sequence[AppFeatures]) -> list[int]:
    """A number for each app. Its other versions share it, and so do its maker's apps of a like name and size."""
    links = networkx.empty_graph(len(apps))
    by_maker: dict[tuple[str, ...], list[int]] = {}
    for number, app in enumerate(apps):
        kin = by_maker.setdefault(tuple(app.package.split(".")[:3]), [])
        for other in kin:
            small, large = sorted((app.size, apps[other].size))
            if app.package == apps[other].package or 0 < large < _LIKE_SIZE * small:
                links.add_edge(number, other)
        kin.append(number)
    first = {number: min(group) for group in networkx.connected_components(links) for number in group}
    return [first[number] for number in range(len(apps))]


def label_apps(listings: Sequence[Listing], family: Sequence[int]) -> list[int]:
    """Three clusters of the weighted figures, in order of their mean. As in the paper, a family gets its best grade."""
    weights = {name: weight for name, weight in _WEIGHTS.items() if all(name in each.figures for each in listings)}
    if "downloads" in weights:  # they stand in for a count that is missing
        weights["downloads"] = 1 - sum(weights.values())
    figures = np.array([[each.figures[name] for name in weights] for each in listings]).reshape(-1, len(weights))
    if len(np.unique(figures, axis=0)) < 3:
        return [1] * len(listings)
    points = scale(np.where(np.equal(list(weights), "rating"), figures, np.log1p(figures))) * list(weights.values())
    clusters = AgglomerativeClustering(3).fit_predict(points)
    grades = np.argsort(np.argsort([points[clusters == cluster].mean() for cluster in range(3)]))[clusters]
    return [int(grades[np.equal(family, own)].max()) for own in family]
