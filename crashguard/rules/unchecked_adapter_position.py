from collections.abc import Iterator

from crashguard.findings.code import Region, Spot
from crashguard.findings.rule import Rule


def find(region: Region) -> Iterator[tuple[Spot, str]]:
    for spot in region.spots(r"(?:\[|\b(?:get|getItem|remove|removeAt)\()[\w.]*?(\w*[aA]dapterPosition)\b"):
        if not spot.follows(r"NO_POSITION|osition(?:\(\))? *(?:[<>]|[!=]= -1| in )") and not spot.is_caught(
            "IndexOutOfBoundsException"
        ):
            yield spot, f"`{spot[1]}` is used as an index, and can be -1"


RULE = Rule(
    name="unchecked-adapter-position",
    severity="warning",
    exception="IndexOutOfBoundsException",
    about="A view holder's position is used as an index. It is -1 while the item is being removed or the list "
    "is rebound.",
    cure="Return early when it is RecyclerView.NO_POSITION.",
    triggers=("dapterPosition",),
    in_code=find,
)
