import re
from collections.abc import Iterator

from crashguard.findings.code import Region, Spot
from crashguard.findings.context import ACTIVITIES, FRAGMENTS
from crashguard.findings.rule import Rule

_BOTH = ("onCreate", "onStart", "onResume", "onPause", "onStop", "onDestroy")
_ACTIVITY = (*_BOTH, "onRestart", "onPostCreate", "onPostResume")
_FRAGMENT = (*_BOTH, "onAttach", "onDetach", "onDestroyView", "onActivityCreated", "onViewStateRestored")
_TAKES_ONE = ("onCreate", "onPostCreate", "onAttach", "onActivityCreated", "onViewStateRestored")


def find(region: Region) -> Iterator[tuple[Spot, str]]:
    for spot in region.spots(r"\b(?:fun|void) (on\w+)\("):
        name, function = spot[1], spot.function
        owner = function.parent if function else None
        if name not in _ACTIVITY + _FRAGMENT or not function or not owner or owner.kind != "class":
            continue
        if re.search(rf"\bsuper(?:<\w+>|@\w+)?\s*\.{name}\(", owner.text) or not re.search("[{=]", function.text):
            continue
        parameters = spot.arguments
        overrides = len(parameters) == (name in _TAKES_ONE) and all(
            re.search("Bundle|Context|Activity", p) for p in parameters
        )
        bases = (ACTIVITIES if name in _ACTIVITY else frozenset()) | (FRAGMENTS if name in _FRAGMENT else frozenset())
        if overrides and region.context.is_a(region.source, owner, bases):
            yield spot, f"{owner.name}.{name} does not call super.{name}"


RULE = Rule(
    name="missing-super-call",
    severity="error",
    exception="SuperNotCalledException",
    about="An activity or fragment overrides a lifecycle method and does not call its super method. Android "
    "checks that it did.",
    cure="Call the super method.",
    triggers=(
        "onCreate(",
        "onStart(",
        "onRestart(",
        "onResume(",
        "onPause(",
        "onStop(",
        "onDestroy",
        "onPostCreate(",
        "onPostResume(",
        "onAttach(",
        "onDetach(",
        "onActivityCreated(",
        "onViewStateRestored(",
    ),
    in_code=find,
)
