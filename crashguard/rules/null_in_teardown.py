from collections.abc import Iterator

from crashguard.findings.code import Region, Spot
from crashguard.findings.rule import Rule

_TEARDOWN = ("onDestroy", "onDestroyView", "onStop", "onPause", "onSaveInstanceState", "onDetach")


def find(region: Region) -> Iterator[tuple[Spot, str]]:
    for spot in region.spots(r"(?<![\w.:])([a-z]\w+)(?:!!)?\.\w"):
        if spot.function_name not in _TEARDOWN or not _may_be_unset(spot):
            continue
        guarded = spot.checks_null(spot[1]) or spot.follows_word(spot[1], r"\.isInitialized| =|\)")
        if not guarded and not spot.is_caught():
            yield spot, f"`{spot[1]}` may be unset in {spot.function_name}"


def _may_be_unset(spot: Spot) -> bool:
    name, code = spot[1], spot.source.code
    if spot.region.is_kotlin and "!!" not in spot[0]:
        return f"::{name}.isInitialized" in code
    return f"{name} != null" in code or f"{name} == null" in code


RULE = Rule(
    name="null-in-teardown",
    severity="warning",
    exception="NullPointerException or UninitializedPropertyAccessException",
    about="A teardown method uses a field that the class elsewhere treats as possibly unset.",
    cure="Check the field first.",
    triggers=("onDestroy", "onStop(", "onPause(", "onSaveInstanceState(", "onDetach("),
    in_code=find,
)
