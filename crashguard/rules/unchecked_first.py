import re
from collections.abc import Iterator

from crashguard.findings.code import Region, Spot
from crashguard.findings.rule import Rule


def find(region: Region) -> Iterator[tuple[Spot, str]]:
    for spot in region.spots(r"\.(first|last|single)(?= ?\{)|(?<=[)}])\.(first|last|single)\(\)|(?<=\))\.(get\(0\))"):
        if (
            re.search(r"(?i)flow|split\(|dao\b|data\b|observ", spot.before[-100:].rpartition("\n")[2])
            or "flow.first" in region.source.code
        ):
            continue
        if not spot.follows(r"Empty\(|\.size|\.any\b") and not spot.is_caught(
            "NoSuchElementException", "IndexOutOfBoundsException"
        ):
            yield spot, f"`{spot[1] or spot[2] or spot[3]}` may find no element"


RULE = Rule(
    name="unchecked-first",
    severity="warning",
    exception="NoSuchElementException or IndexOutOfBoundsException",
    about="The first, last or only element is taken from a search or a list that may have none.",
    cure="Use the OrNull form, or check that there is one.",
    triggers=(".first", ".last", ".single", ".get(0)", ".max()", ".min()"),
    in_code=find,
)
