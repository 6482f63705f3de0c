from collections.abc import Iterator

from crashguard.findings.code import Region, Spot
from crashguard.findings.rule import Rule


def find(region: Region) -> Iterator[tuple[Spot, str]]:
    for spot in region.spots(r"(?<!void )(?<!fun )\b(start(?:Foreground)?Service)\("):
        in_front = (spot.is_in("Activity") or spot.is_in("Fragment")) and not spot.callback
        if (
            not in_front
            and not spot.checks_version
            and not spot.is_caught("IllegalStateException", "ForegroundServiceStartNotAllowedException")
            and not region.context.targets_below(region.path, 26 if spot[1] == "startService" else 31)
        ):
            yield spot, f"{spot[1]} may be called from the background"


RULE = Rule(
    name="background-service-start",
    severity="warning",
    exception="IllegalStateException or ForegroundServiceStartNotAllowedException",
    about="A service is started from code that can run while the app is in the background, which Android "
    "forbids in most cases: with targetSdk 26 or later, and for a foreground service with 31 or later.",
    cure="Use WorkManager, or catch IllegalStateException.",
    triggers=("startService(", "startForegroundService("),
    in_code=find,
)
