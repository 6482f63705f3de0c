import re
from collections.abc import Iterator

from crashguard.findings.code import Region, Spot
from crashguard.findings.rule import Rule

_PAIRS = {"onDestroy": "onCreate", "onStop": "onStart", "onPause": "onResume", "onDetach": "onAttach"}
_PAIRS |= {"onDetachedFromWindow": "onAttachedToWindow", "onInactive": "onActive"}


def find(region: Region) -> Iterator[tuple[Spot, str]]:
    for spot in region.spots(r"(?<!void )(?<!fun )\bun(registerReceiver|bindService|registerNetworkCallback)\("):
        conditional = spot.is_within("if", "lambda") or spot.follows(r"\breturn\b")
        remembered = conditional and re.search(r"= (?:null|false)", spot.before + spot.after[:200])
        is_local = re.search(r"(?i)broadcastManager|\blbm", spot.before[-120:])
        if remembered or is_local or spot.follows("awaitClose|onDispose") or spot.is_caught("IllegalArgumentException"):
            continue
        takes = Region.whole(region.context, region.path, region.source).spots(rf"\b{spot[1]}\(")
        balanced = (
            take.function_name == _PAIRS.get(spot.function_name) and (conditional or not take.is_within("if"))
            for take in takes
        )
        if not any(balanced):
            yield spot, f"un{spot[1]} may run when nothing is registered"


RULE = Rule(
    name="unbalanced-unregister",
    severity="warning",
    exception="IllegalArgumentException",
    about="A receiver, callback or service connection is released at a point where it may not be registered.",
    cure="Register and release in matching lifecycle methods, or remember whether it is registered.",
    triggers=("unregisterReceiver(", "unbindService(", "unregisterNetworkCallback("),
    in_code=find,
)
