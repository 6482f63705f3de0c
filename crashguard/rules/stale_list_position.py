import re
from collections.abc import Iterator

from crashguard.findings.code import Region, Spot
from crashguard.findings.rule import Rule


def find(region: Region) -> Iterator[tuple[Spot, str]]:
    for spot in (
        region.spots(r"(?:\w\[|\b(?:get|getItem|remove|removeAt)\()(position|pos)[\])]")
        if re.search("onBind|getView|bindView", region.text[:300])
        else ()
    ):
        inner = next((scope for scope in spot.scopes if scope.kind in ("lambda", "object")), None)
        if (
            inner
            and (inner.name.endswith("Listener") or spot.callback)
            and not spot.follows(r"size|[cC]ount|\bint pos", inner)
        ):
            yield spot, f"`{spot[1]}` is the position from when the row was bound"


RULE = Rule(
    name="stale-list-position",
    severity="warning",
    exception="IndexOutOfBoundsException",
    about="A listener or callback indexes a list with the position that a row had when it was bound. The list "
    "may have shrunk since.",
    cure="Capture the item itself, or read bindingAdapterPosition in the listener and check it.",
    triggers=("osition", "pos"),
    in_code=find,
)
