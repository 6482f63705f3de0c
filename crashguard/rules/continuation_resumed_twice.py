from collections.abc import Iterator

from crashguard.findings.code import Region, Spot
from crashguard.findings.rule import Rule


def find(region: Region) -> Iterator[tuple[Spot, str]]:
    for spot in region.spots(r"\b\w+\.resume(?:WithException)?\("):
        inner = spot.function
        in_listener = inner and inner.parent and inner.parent.kind == "object"
        if in_listener and not spot.follows("isActive|isCompleted") and not spot.is_caught("IllegalStateException"):
            yield spot, "The continuation may be resumed a second time"
            return


RULE = Rule(
    name="continuation-resumed-twice",
    severity="warning",
    exception="IllegalStateException",
    about="A continuation is resumed from a listener with no check, and listeners can fire twice.",
    cure="Use suspendCancellableCoroutine, resume only if the continuation isActive, and remove the listener.",
    triggers=("suspendCoroutine", "suspendCancellableCoroutine"),
    in_code=find,
)
