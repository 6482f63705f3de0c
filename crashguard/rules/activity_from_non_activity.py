from collections.abc import Iterator

from crashguard.findings.code import Region, Spot
from crashguard.findings.rule import Rule


def find(region: Region) -> Iterator[tuple[Spot, str]]:
    for spot in (
        region.spots(r"(?:\b(\w+)(?:\(\))?\.)?\bstartActivity\(") if "NEW_TASK" not in region.source.code else ()
    ):
        from_application = spot[1] in ("applicationContext", "getApplicationContext", "appContext")
        outside = (spot.is_in("Service") and spot[1] in ("", "this")) or (
            spot.is_in("BroadcastReceiver") and spot[1] == "context"
        )
        made_here = "Intent(" in spot.before + "".join(spot.arguments)
        if (from_application or outside) and made_here and not spot.is_caught("AndroidRuntimeException"):
            yield spot, "An activity is started outside an activity without FLAG_ACTIVITY_NEW_TASK"


RULE = Rule(
    name="activity-from-non-activity",
    severity="warning",
    exception="AndroidRuntimeException",
    about="An activity is started from a service, a receiver or the application context without a new task.",
    cure="Add Intent.FLAG_ACTIVITY_NEW_TASK.",
    triggers=("startActivity(",),
    in_code=find,
)
