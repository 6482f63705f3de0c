import re
from collections.abc import Iterator

from crashguard.findings.code import Region, Spot
from crashguard.findings.rule import Rule

# Intent's CLEAR_TOP and FORWARD_RESULT, passed here by mistake, have the bits of FLAG_IMMUTABLE and FLAG_MUTABLE.
_OLD_FLAG = (
    r"(?:0|(?:\w+\.)*FLAG_(?:UPDATE_CURRENT|CANCEL_CURRENT|ONE_SHOT|NO_CREATE"
    r"|ACTIVITY_(?!CLEAR_TOP|FORWARD_RESULT)\w+))"
)


def find(region: Region) -> Iterator[tuple[Spot, str]]:
    for spot in region.spots(r"\bPendingIntent\.(get(?:Activity|Activities|Broadcast|Service|ForegroundService))\("):
        flags = "".join(spot.arguments[3:4])
        in_version_branch = spot.checks_version and spot.is_within("if", "switch")
        if (
            re.fullmatch(rf"{_OLD_FLAG}(?:\s*(?:\||or)\s*{_OLD_FLAG})*", flags)
            and not in_version_branch
            and not spot.is_caught("IllegalArgumentException")
        ):
            yield spot, f"PendingIntent.{spot[1]} has neither FLAG_IMMUTABLE nor FLAG_MUTABLE"


RULE = Rule(
    name="pending-intent-mutability",
    severity="error",
    exception="IllegalArgumentException",
    about="With targetSdk 31 or later, a PendingIntent must say whether it is mutable.",
    cure="Add PendingIntent.FLAG_IMMUTABLE, or FLAG_MUTABLE if another app has to fill it in.",
    triggers=("PendingIntent.get",),
    in_code=find,
    target_sdk=31,
)
