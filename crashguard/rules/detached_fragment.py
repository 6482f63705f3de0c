from collections.abc import Iterator

from crashguard.findings.code import Region, Spot
from crashguard.findings.rule import Rule

_NEEDS_HOST = (
    r"(?<![\w.])(require(?:Activity|Context)\(\)|get(?:Activity|Context)\(\)(?=\.|\s*,)|(?:activity|context)!!"
    r"|getString(?=\()|getResources\(\)|resources(?=\.)|parentFragmentManager)"
)
_GUARD = (
    r"isAdded|isDetached|isResumed|isVisible|(?:[aA]ctivity|[cC]ontext|[vV]iew)(?:\(\))?\s*(?:[!=]= null"
    r"|\?[:.])|isAtLeast"
)


def find(region: Region) -> Iterator[tuple[Spot, str]]:
    seen = set()
    for spot in region.spots(_NEEDS_HOST) if "Fragment" in region.source.code else ():
        callback = spot.callback
        if callback and callback not in seen and spot.is_in("Fragment"):
            seen.add(callback)
            if not spot.follows(_GUARD, callback) and not spot.is_caught("IllegalStateException"):
                yield spot, f"`{spot[1]}` is used in {callback.name}, when the fragment may be detached"


RULE = Rule(
    name="detached-fragment",
    severity="warning",
    exception="IllegalStateException or NullPointerException",
    about="A fragment's activity or context is used in a callback that can run after the fragment has been detached.",
    cure="Return early unless isAdded, or cancel the work when the view is destroyed.",
    triggers=("ctivity", "ontext", "getString(", "getResources(", "resources.", "ragmentManager"),
    in_code=find,
)
