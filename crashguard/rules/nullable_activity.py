from collections.abc import Iterator

from crashguard.findings.code import Region, Spot
from crashguard.findings.rule import Rule

_SAFE = ("onCreate", "onAttach", "onViewCreated", "onActivityCreated", "onStart", "onResume", "onOptionsItemSelected")
_HOSTS = r"(?<![\w.])(?:(getActivity|getView|getListView)\((?=\))|(activity|context|view)!!)"


def find(region: Region) -> Iterator[tuple[Spot, str]]:
    seen = set()
    for spot in region.spots(_HOSTS):
        name = spot[2] or f"{spot[1]}()"
        if not spot.function or spot.function_name.startswith(_SAFE) or (name, spot.function) in seen:
            continue
        if (spot[2] or spot.is_dereferenced(r"\)?\.\w")) and spot.is_in("Fragment"):
            seen.add((name, spot.function))
            if not spot.checks_null(name) and not spot.follows("isAdded") and not spot.is_caught():
                yield spot, f"`{name}` may be gone in {spot.function_name}"


RULE = Rule(
    name="nullable-activity",
    severity="warning",
    exception="NullPointerException or IllegalStateException",
    about="A fragment uses its activity, context or view unchecked, outside the lifecycle methods in which they are"
    " sure to exist.",
    cure="Keep it in a local variable, and check that for null.",
    triggers=("getActivity()", "activity!!", "context!!", "getView()", "view!!", "getListView()"),
    in_code=find,
)
