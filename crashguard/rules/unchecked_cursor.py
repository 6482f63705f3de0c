import re
from collections.abc import Iterator

from crashguard.findings.code import Region, Spot
from crashguard.findings.rule import Rule


def find(region: Region) -> Iterator[tuple[Spot, str]]:
    for spot in region.spots(r"(?m)^[ \t]*(\w+)[?!]*\.(moveToFirst|moveToLast)\(\)(?= *(?:;|$))"):
        read = re.search(r"\.get(?:String|Int|Long|Blob|Double|Float|Short)\(", spot.after)
        tested = re.search(r"isAfterLast|[cC]ount\b", spot.before + spot.after[: read.start() if read else 0])
        if read and not tested and not spot.is_caught("CursorIndexOutOfBoundsException"):
            yield spot, f"`{spot[1]}` is read although {spot[2]} may have found no row"


RULE = Rule(
    name="unchecked-cursor",
    severity="warning",
    exception="CursorIndexOutOfBoundsException",
    about="A cursor is read after a move whose result was ignored. With no rows, there is nothing to read.",
    cure="Read it only if the move returns true.",
    triggers=("moveToFirst(", "moveToPosition(", "moveToLast("),
    in_code=find,
)
