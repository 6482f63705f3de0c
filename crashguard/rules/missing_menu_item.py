from collections.abc import Iterator

from crashguard.findings.code import Region, Spot
from crashguard.findings.rule import Rule


def find(region: Region) -> Iterator[tuple[Spot, str]]:
    for spot in region.spots(r"\.findItem\(") if "inflate" not in region.text else ():
        if spot.is_dereferenced() and not spot.follows(r"findItem\([^)]*\) [!=]= null") and not spot.is_caught():
            yield spot, f"findItem can return null in {spot.function_name}"
            return


RULE = Rule(
    name="missing-menu-item",
    severity="warning",
    exception="NullPointerException",
    about="A menu item is used unchecked in a function that did not inflate the menu, so the menu may be empty "
    "or another one.",
    cure="Check the item for null.",
    triggers=("findItem(",),
    in_code=find,
)
