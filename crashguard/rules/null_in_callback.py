import re
from collections.abc import Iterator

from crashguard.findings.code import Region, Spot
from crashguard.findings.rule import Rule


def find(region: Region) -> Iterator[tuple[Spot, str]]:
    if " = null" not in region.source.code:
        return
    cleared = set(re.findall(r"(?m)^[ \t]++(?:this\.)?(\w+) = null", region.source.code))
    seen = set()
    for spot in region.spots(r"(?<![\w.])([a-z]\w+)!!" if region.is_kotlin else r"(?<![\w.])([a-z]\w+)\.\w"):
        name = spot[1]
        if name in cleared and name not in seen and (callback := spot.callback):
            seen.add(name)
            if not spot.follows(rf"\b{name}\s*(?:[!=]?=|\?)|isAdded", callback) and not spot.is_caught(
                "NullPointerException"
            ):
                yield spot, f"`{name}` is used in {callback.name}, and may have been set to null"


RULE = Rule(
    name="null-in-callback",
    severity="warning",
    exception="NullPointerException",
    about="A callback uses a field that the class sets to null elsewhere, which can happen before the callback runs.",
    cure="Copy the field to a local variable, and check that for null.",
    triggers=("Runnable", "post", "subscribe", "onPostExecute", "onResponse", "runOn"),
    in_code=find,
)
