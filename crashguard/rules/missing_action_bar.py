from collections.abc import Iterator

from crashguard.findings.code import Region, Spot
from crashguard.findings.rule import Rule


def find(region: Region) -> Iterator[tuple[Spot, str]]:
    for spot in region.spots(r"\b(get(?:Support)?ActionBar\(\))\.|\b((?:supportA|a)ctionBar)!!"):
        if "setSupportActionBar(" not in region.source.code and not spot.checks_null(spot[1] or spot[2]):
            yield spot, "The action bar can be null"
        return


RULE = Rule(
    name="missing-action-bar",
    severity="warning",
    exception="NullPointerException",
    about="The action bar is used unchecked in a class that never sets one. It is null under a theme without one.",
    cure="Check it for null.",
    triggers=("ActionBar().", "ctionBar!!"),
    in_code=find,
)
