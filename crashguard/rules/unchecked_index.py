import re
from collections.abc import Iterator

from crashguard.findings.code import Region, Spot
from crashguard.findings.rule import Rule

_AS_INDEX = r"(?:\[|\b(?:substring|get|remove|removeAt|set|subList)\()(?:0, )?"
_SEARCH = r"(?:[\w.]+(?:\(\))?\.)?((?:lastI|i)ndexOf)\((?![^\n]*\) ?\+ ?1)"


def find(region: Region) -> Iterator[tuple[Spot, str]]:
    for spot in region.spots(rf"(?:{_AS_INDEX}|\b(\w+) = ){_SEARCH}"):
        if name := spot[1]:
            use = re.search(rf"{_AS_INDEX}{name}[\]),]", spot.after[:600])
            if not use or re.search(rf"\b{name} *(?:[<>!=]|in )|[<>=] {name}\b", spot.after[: use.start()]):
                continue
        if not spot.follows(r"contains|ndexOf\([^\n]*\) *[<>!=]|startsWith|endsWith") and not spot.is_caught(
            "IndexOutOfBoundsException"
        ):
            yield spot, f"The result of {spot[2]} is used as an index, and can be -1"


RULE = Rule(
    name="unchecked-index",
    severity="warning",
    exception="IndexOutOfBoundsException",
    about="A position from indexOf, which is -1 when nothing is found, is used as an index unchecked.",
    cure="Check the position first.",
    triggers=("ndexOf(",),
    in_code=find,
)
