"""How much of an app a walk reached, and why it did not reach the rest."""

import re
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from crashguard.appq.built.apk.manifest import Manifest

LOGIN, FIRST_ACTIVITY, NOTHING_SHOWN = "stuck at a login", "never left its first activity", "never showed a screen"
_LIBRARY = re.compile(
    r"(?:androidx?|com\.android\.billingclient|com\.google\.(?:android\.(?:gms|play|libraries)|firebase|ar|mlkit|zxing)"
    r"|com\.facebook|leakcanary|com\.chuckerteam|org\.acra|net\.openid|io\.flutter|com\.pichillilorenzo|expo\.modules"
    r"|com\.(?:stripe|braintreepayments|paypal|adyen|auth0|microsoft\.identity|amazon\.identity|revenuecat|onesignal"
    r"|braze|applovin|unity3d\.(?:ads|services)|ironsource|vungle|chartboost|inmobi|mbridge|bytedance|adcolony|karumi"
    r"|journeyapps|yalantis|canhub|jakewharton|mikepenz|instabug|pairip)|io\.intercom|zendesk|cat\.ereza)\."
)


class Coverage(NamedTuple):
    reached: list[str] | None  # of the app's own activities; None if the device would not tell
    unreached: dict[str, str]  # each with the likely reason
    libraries: list[str]  # the activities that they bring count for nothing
    stuck: str | None

    @property
    def declared(self) -> int:
        return len(self.reached or ()) + len(self.unreached)

    @property
    def percent(self) -> float | None:
        return None if self.reached is None or not self.declared else 100 * len(self.reached) / self.declared


def own_activities(package: str, activities: Collection[str]) -> list[str]:
    maker = ".".join(package.split(".")[:2]) + "."
    return [name for name in activities if name.startswith(maker) or not _LIBRARY.match(name)]


def coverage_of(app: Manifest, seen: Collection[str], refusals: Mapping[str, str], usual_reason: str) -> Coverage:
    own = sorted({*own_activities(app.package, app.activities), *(set(seen) & set(app.activities))})
    entries = {entry.name: entry for entry in app.entries}

    def reason(name: str) -> str:
        if not seen:
            return "the device did not say which activity was in front"
        if (entry := entries.get(name)) and not entry.enabled:
            return "it is disabled in the manifest"
        if entry and entry.exported and entry.permission:
            return f"starting it needs the permission {entry.permission}"
        return refusals.get(name, usual_reason)

    unreached = {name: reason(name) for name in own if name not in seen}
    reached = [name for name in own if name in seen] if seen else None
    return Coverage(reached, unreached, sorted(set(app.activities) - set(own)), None)


def coverage_data(coverage: Coverage) -> dict[str, Any]:
    return coverage._asdict() | {"declared": coverage.declared, "percent": coverage.percent}


def coverage_from_data(data: dict[str, Any]) -> Coverage:
    return Coverage(
        None if data["reached"] is None else list(map(str, data["reached"])),
        {str(name): str(reason) for name, reason in data["unreached"].items()},
        *(list(map(str, data["libraries"])), data["stuck"] and str(data["stuck"])),
    )
