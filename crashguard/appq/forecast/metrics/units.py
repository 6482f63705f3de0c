"""The metrics of each class and method. docs/forecast-metrics.md defines them."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import reduce
from operator import or_

import networkx as nx

from crashguard.appq.forecast.code.links import Links
from crashguard.appq.forecast.code.units import Unit
from crashguard.appq.forecast.metrics.reach import reach

Row = dict[str, float]

# A class has the sum of its own and its methods'.
SUMMED = (
    *("wmc", "returns", "loops", "comparisons", "tries", "parentheses", "strings", "numbers", "assignments"),
    *("math_operations", "variables", "anonymous_classes", "inner_classes", "lambdas", "log_statements"),
)
_VISIBILITIES = ("public", "protected", "private")
_OF_BOTH = (*SUMMED, "loc", "words", "nesting", "cbo", "rfc", "fan_in", "fan_out")
METHOD_METRICS = (*_OF_BOTH, "local_calls", "indirect_calls", "parameters", "readability")
CLASS_METRICS = (
    *(*_OF_BOTH, "coupling", "static_calls", "dit", "noc", "lcom", "methods", "fields"),
    *(f"{word}_{what}" for what in ("methods", "fields") for word in (*_VISIBILITIES, "default", "static", "final")),
    *("visible_methods", "abstract_methods", "synchronized_methods"),
)


def method_rows(owner: Unit, links: Links) -> Iterator[Row]:
    """The paper leaves constructors out."""
    local = {method: [m for m in links.uses[method].methods if m.parent is owner] for method in owner.methods}
    has_chains = any(local[callee] for callees in local.values() for callee in callees)
    calls = [(method, callee) for method, callees in local.items() for callee in callees]
    reached: dict[Unit, int] = reach(nx.DiGraph(calls)) if has_chains else {}
    for method, callees in local.items():
        if method.declared.kind == "method":
            uses = links.uses[method]
            yield {name: method.counts[name] for name in (*SUMMED, "loc", "words", "nesting")} | {
                "cbo": len(uses.classes) + len(uses.libraries),
                "rfc": len(uses.invoked),
                "fan_in": len(links.users.get(method, ())),
                "fan_out": len(uses.methods),
                "local_calls": len(callees),
                "indirect_calls": reached[method] - 1 - len(callees) if method in reached else 0,
                "parameters": method.declared.parameters,
                "readability": method.readability,
            }


def class_row(unit: Unit, links: Links) -> Row:
    methods = unit.methods
    uses = [links.uses[part] for part in (unit, *methods)]
    fan_out, fan_in = len({used for one in uses for used in one.classes}), len(links.users.get(unit, ()))
    cbo = fan_out + len({used for one in uses for used in one.libraries})
    row: Row = {name: total(unit, name) for name in SUMMED}
    row |= {
        "loc": unit.counts["loc"],
        "words": unit.counts["words"],
        "nesting": max((method.counts["nesting"] for method in methods), default=0),
        "cbo": cbo,
        "fan_in": fan_in,
        "fan_out": fan_out,
        "coupling": cbo + fan_in,
        "rfc": len({invoked for one in uses for invoked in one.invoked}),
        "static_calls": sum(one.static_calls for one in uses),
        "dit": _depth(unit, links),
        "noc": len(links.app.hierarchy.pred[unit]),
        "lcom": _lack_of_cohesion(unit),
    }
    row |= _by_modifier("methods", [method.declared.modifiers for method in methods], "abstract", "synchronized")
    row |= _by_modifier("fields", [field.modifiers for field in unit.fields])
    return row | {"visible_methods": row["methods"] - row["private_methods"]}


def total(unit: Unit, name: str) -> int:
    return sum([part.counts.get(name, 0) for part in (unit, *unit.methods)])


def _by_modifier(what: str, members: list[frozenset[str]], *others: str) -> Row:
    times = Counter(word for modifiers in members for word in modifiers)
    row: Row = {f"{word}_{what}": times[word] for word in (*_VISIBILITIES, "static", "final", *others)}
    return row | {what: len(members), f"default_{what}": len(members) - sum(times[word] for word in _VISIBILITIES)}


def _depth(unit: Unit, links: Links) -> int:
    """A library's class counts as one level, since what lies above it is not in the source."""
    return 1 + sum("extends" in ancestor.declared.modifiers for ancestor in links.app.lineage(unit))


def _lack_of_cohesion(unit: Unit) -> int:
    """The pairs of methods that share no field, less those that share one."""
    fields, methods = frozenset(field.name for field in unit.fields), unit.methods
    users: dict[str, int] = defaultdict(int)  # a bit for each method so far, which spares comparing every pair
    sharing = 0
    for number, method in enumerate(methods):
        used = fields.intersection(method.free_names)
        sharing += reduce(or_, (users[name] for name in used), 0).bit_count()
        for name in used:
            users[name] |= 1 << number
    return max(0, len(methods) * (len(methods) - 1) // 2 - 2 * sharing)
