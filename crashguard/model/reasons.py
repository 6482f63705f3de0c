"""Why a change got its probability: the forest's own contributions, grouped and put into words."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from crashguard.model.file import Prediction

Inputs = Mapping[str, float]
_MIN_SHARE = 0.03  # of the probability
_OF_CONTENT = ("lines", "history", "findings")  # the other factors are counts, which grow with any change
_MOSTLY = 0.9
_TYPE_WORDS = {
    "core_components": "activities, fragments, services or their lifecycles",
    "ui": "the user interface",
    "external_resources": "files, databases or devices",
    "lists_arrays": "lists and arrays",
    "third_party": "third-party libraries",
    "threads": "threads or coroutines",
    "deprecated_api": "deprecated or version-dependent APIs",
}


def _count(number: float, noun: str, plural: str = "") -> str:
    return f"{number:,.0f} {noun if number == 1 else plural or noun + 's'}"


def _type_wording(name: str) -> Callable[[Inputs], str]:
    return lambda x: (
        (x[f"type.{name}"] and f"it changes {_count(x[f'type.{name}'], 'line')} about {_TYPE_WORDS[name]}") or ""
    )


def _file_history(x: Inputs) -> str:
    if x["past.crash_fixes"] > 0:
        return f"these files have needed {_count(x['past.crash_fixes'], 'crash fix', 'crash fixes')} before"
    return f"these files have changed {_count(x['past.changes'], 'time')} before" if x["past.changes"] > 0 else ""


# The author's experience is left out: reports speak about the change, never about the person.
_FACTORS: dict[str, tuple[tuple[str, ...], Callable[[Inputs], str]]] = {
    "size": (
        (
            "la",
            "ld",
            "code.added",
            "code.new",
            "code.deleted",
            "code.hunks",
            "code.new_files",
            "type.other",
            "lines.total",
        ),
        lambda x: f"it adds {_count(x['code.new'], 'line')} of new code" if x["code.new"] else "",
    ),
    "lines": (("lines.top", "lines.mean"), lambda x: "some of its lines resemble code that has needed crash fixes"),
    "spread": (
        ("ns", "nd", "nf", "entropy", "code.files"),
        lambda x: f"it is spread over {_count(x['nf'], 'file')}" if x["nf"] > 1 else "",
    ),
    "complexity": (
        ("complexity.",),
        lambda x: (
            f"it changes a function with {x['complexity.highest']:.0f} paths through it"
            if x["complexity.highest"] > 1
            else ""
        ),
    ),
    "history": (
        ("past.changes", "past.fix_share", "past.crash_fixes", "past.heat", "past.days", "ndev", "nuc", "age"),
        _file_history,
    ),
    "findings": (
        ("findings.",),
        lambda x: f"it has {_count(x['findings.count'], 'finding')}" if x["findings.count"] else "",
    ),
    "pmd": (
        ("pmd.",),
        lambda x: f"PMD has {_count(x['pmd.total'], 'warning')} for these files" if x["pmd.total"] else "",
    ),
    **{name: ((f"type.{name}",), _type_wording(name)) for name in _TYPE_WORDS},
}
_FACTOR_OF = {name: factor for factor, (names, _) in _FACTORS.items() for name in names}


class Reason(NamedTuple):
    factor: str
    weight: float  # how much of the probability it accounts for
    text: str


def explain(prediction: Prediction, inputs: Inputs) -> list[Reason]:
    """What raised the probability, most first."""
    weights: dict[str, float] = dict.fromkeys(_FACTORS, 0.0)
    for name, share in prediction.shares.items():
        if factor := _FACTOR_OF.get(name) or _FACTOR_OF.get(name.partition(".")[0] + "."):
            weights[factor] += share
    raising = [(factor, weight) for factor, weight in weights.items() if weight > _MIN_SHARE * prediction.probability]
    reasons = [Reason(factor, weight, text) for factor, weight in raising if (text := _FACTORS[factor][1](inputs))]
    return sorted(reasons, key=lambda reason: -reason.weight)


def is_mostly_size(reasons: list[Reason]) -> bool:
    of_size = sum(reason.weight for reason in reasons if reason.factor not in _OF_CONTENT)
    return of_size > _MOSTLY * sum(reason.weight for reason in reasons)
