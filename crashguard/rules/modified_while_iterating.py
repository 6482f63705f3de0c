import re
from collections.abc import Iterator

from crashguard.findings.code import Region, Spot
from crashguard.findings.rule import Rule


def find(region: Region) -> Iterator[tuple[Spot, str]]:
    for spot in region.spots(r"(?<![\w.])(\w+)\.(remove|add|clear)\("):
        name = spot[1]
        loops = (s for s in spot.scopes if s.kind == "loop" or s.kind == "lambda")
        over_it = any(
            s.call == f"{name}.forEach"
            if s.kind == "lambda"
            else re.match(rf"for ?\([^;]* (?::|in) {name}\)", s.header)
            for s in loops
        )
        if (
            over_it
            and not re.search(r"\b(?:break|return)\b(?!@)", spot.after[:200])
            and not re.match("CopyOnWrite|Concurrent", region.source.type_of(name))
        ):
            yield spot, f"`{name}` is changed while it is being iterated"


RULE = Rule(
    name="modified-while-iterating",
    severity="warning",
    exception="ConcurrentModificationException",
    about="A collection is changed inside a loop over that collection.",
    cure="Loop over a copy, or use removeIf or an iterator.",
    triggers=(".remove(", ".add(", ".clear("),
    in_code=find,
)
