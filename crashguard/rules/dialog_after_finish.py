from collections.abc import Iterator

from crashguard.findings.code import Region, Spot
from crashguard.findings.rule import Rule


def find(region: Region) -> Iterator[tuple[Spot, str]]:
    for spot in region.spots(r"(?:\w*[dD]ialog\w*|[bB]uilder)[?!]*\.(show|dismiss)\(\)"):
        guarded = spot.follows(r"isFinishing|isDestroyed|isAdded") or spot.is_caught(
            "BadTokenException", "IllegalArgumentException"
        )
        if spot.callback and not guarded:
            yield spot, f"A dialog's {spot[1]}() is called in {spot.callback.name}, when the activity may be gone"


RULE = Rule(
    name="dialog-after-finish",
    severity="warning",
    exception="WindowManager.BadTokenException or IllegalArgumentException",
    about="A dialog is shown or dismissed from a callback, when its activity may have finished.",
    cure="Check that the activity is neither finishing nor destroyed.",
    triggers=("ialog",),
    in_code=find,
)
