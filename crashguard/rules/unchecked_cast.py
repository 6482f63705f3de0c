from collections.abc import Iterator

from crashguard.findings.code import Region, Spot
from crashguard.findings.rule import Rule

_VALUE = r"(?:getContext|context|getBackground|background|getParent|parent|getAdapter)"
_JAVA = rf"\(([A-Z][\w.]*)\) ?(?:[\w()]+\.)*({_VALUE})\(\)(?=[;,)])"
_KOTLIN = rf"\b({_VALUE})(?:\(\))? as ([A-Z][\w.]*+)(?!\?)"


def find(region: Region) -> Iterator[tuple[Spot, str]]:
    for spot in region.spots(_KOTLIN if region.is_kotlin else _JAVA):
        value, target = (spot[1], spot[2]) if region.is_kotlin else (spot[2], spot[1])
        tested = f"is {target}" in region.text or f"instanceof {target}" in region.text
        is_sure = target.endswith(("Application", "App", "ViewGroup", "View")) or spot.function_name == "onAttach"
        if not tested and not is_sure and not spot.is_caught("ClassCastException"):
            yield spot, f"`{value}` is cast to {target} without a test"
            return


RULE = Rule(
    name="unchecked-cast",
    severity="warning",
    exception="ClassCastException",
    about="A view's context, parent, adapter or background is cast to one class without a test. Themes, "
    "wrappers and headers give another.",
    cure="Test the type first, or use `as?`.",
    triggers=("ontext", "getAdapter", "Background", "ackground", "Parent", "arent"),
    in_code=find,
)
