"""The 14 change metrics of Kamei et al. 2013, over the files that make up the app."""

from math import log2
from typing import NamedTuple

from crashguard.history.messages import Purpose, purpose_of
from crashguard.history.past import DAY, Past
from crashguard.project.layout import module_of
from crashguard.source.change import Change


class Metrics(NamedTuple):
    ns: int
    nd: int
    nf: int
    entropy: float
    la: int
    ld: int
    lt: int
    fix: bool | None
    ndev: int | None = None
    age: float | None = None
    nuc: int | None = None
    exp: int | None = None
    rexp: float | None = None
    sexp: int | None = None


def measure(change: Change, past: Past | None) -> Metrics:
    files, message = change.files, change.revision.message
    metrics = Metrics(
        ns=len({module_of(file.path) for file in files}),
        nd=len({file.path.rpartition("/")[0] for file in files}),
        nf=len(files),
        entropy=_entropy([len(file.added) + len(file.deleted) for file in files]),
        la=sum(len(file.added) for file in files),
        ld=sum(len(file.deleted) for file in files),
        lt=sum(file.before.line_count for file in files),
        fix=None if message is None else purpose_of(message) != Purpose.OTHER,
    )
    if past is None:
        return metrics
    last = [touches[-1] for touches in past.touches.values() if touches]
    return metrics._replace(
        ndev=len({touch.person for touches in past.touches.values() for touch in touches}),
        age=sum(max(0, change.revision.time - touch.time) for touch in last) / len(last) / DAY if last else None,
        nuc=len({touch.commit for touch in last}),
        exp=past.experience.total,
        rexp=past.experience.recent,
        sexp=past.experience.in_modules,
    )


def _entropy(sizes: list[int]) -> float:
    """0 when the change is in one file, 1 when it is spread evenly."""
    total = sum(sizes)
    if len(sizes) < 2 or not total:
        return 0.0
    return sum(size / total * log2(total / size) for size in sizes if size) / log2(len(sizes))
