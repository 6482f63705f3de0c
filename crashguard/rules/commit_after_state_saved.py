from collections.abc import Iterator

from crashguard.findings.code import Region, Spot
from crashguard.findings.rule import Rule

_COMMITS = r"\.show\((?=[\w.()]*(?:[fF]ragmentManager|\bfm\b))|\.popBackStack\(|\.commit(?:Now)?(?:\(\)| \{)"
_RESULTS = ("onActivityResult", "onRequestPermissionsResult")
_LATE = (*_RESULTS, "onStop", "onDestroy", "onReceive", "onLoadFinished", "onSaveInstanceState")


def find(region: Region) -> Iterator[tuple[Spot, str]]:
    for spot in region.spots(_COMMITS):
        late = spot.callback.name if spot.callback else spot.function_name if spot.function_name in _LATE else ""
        # FragmentActivity's own method marks the state as not saved, and does so before it tells a fragment.
        if late in _RESULTS and (spot.is_in("Fragment") or spot.follows(rf"super\.{late}\(")):
            continue
        is_transaction = "commit" not in spot[0] or spot.follows(r"beginTransaction|ragmentManager$")
        if (
            late
            and is_transaction
            and not spot.follows(r"isStateSaved|isResumed|isAtLeast")
            and not spot.is_caught("IllegalStateException")
        ):
            yield spot, f"A fragment transaction is committed in {late}, when the state may be saved"


RULE = Rule(
    name="commit-after-state-saved",
    severity="warning",
    exception="IllegalStateException",
    about="A fragment transaction or dialog fragment is committed from a callback, or as the screen stops, when"
    " its state may already be saved.",
    cure="Check isStateSaved first, or use commitAllowingStateLoss.",
    triggers=(".commit", ".show(", "popBackStack", "dismiss("),
    in_code=find,
)
