from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.findings.changed_code import Code
from crashguard.findings.context import Context
from crashguard.findings.rule import HINT, WARNING, Claim, Place, Rule
from crashguard.rules.shared.lifecycle import ACTIVITY, FRAGMENTS
from crashguard.rules.shared.surroundings import entries, has_tested
from crashguard.rules.system.shared.permissions import declared, names_needing, needs

_GOOGLE = ("firebase", "play-services", "com.google.android.gms")
_WORK = ("androidx.work", "work-runtime")
_BROUGHT_BY = {  # libraries whose own manifests declare them
    "INTERNET": (*_GOOGLE, "sentry", "bugsnag", "acra-http", "maplibre", "mapbox", "billing"),
    "ACCESS_NETWORK_STATE": (
        *_GOOGLE,
        *_WORK,
        "media3",
        "exoplayer",
        "coil",
        "sentry",
        "bugsnag",
        "maplibre",
        "mapbox",
    ),
    "WAKE_LOCK": (*_GOOGLE, *_WORK, "media3", "chucker"),
    "ACCESS_WIFI_STATE": ("maplibre", "mapbox"),
    "ACCESS_FINE_LOCATION": ("maplibre", "mapbox"),
    "CAMERA": ("zxing", "barcodescanner", "cameraview", "quickie"),
    "VIBRATE": ("onesignal", "notifee"),
}
_SCREENS = (ACTIVITY, *FRAGMENTS)
_CHECKS = ("checkSelfPermission", "checkCallingOrSelfPermission", "checkPermission", "canScheduleExactAlarms")


def find(code: Code) -> Iterator[Claim]:
    context, said = code.context, set()
    for call, permissions in needs(code):
        wanted = permissions[0]
        if wanted in said or not declared(context).isdisjoint(permissions) or has_tested(call, *_CHECKS):
            continue
        if not any(context.components("application")) or any(
            context.manifests_hide(each, code.path) for each in permissions
        ):
            continue
        if not context.app.project.apps_of(code.path) or _may_be_brought(context, wanted):
            continue
        said.add(wanted)
        tier = WARNING if _is_used(code, call) else HINT
        yield call, f"`{call.name}` needs the permission {wanted}, which no manifest declares", tier


def _is_used(code: Code, call: Use) -> bool:
    """A class of helpers often has some that this app never calls."""
    for entry in entries(call):
        function = entry.function
        if function and (function.parameters is None or "override" in function.modifiers or entry.is_in(*_SCREENS)):
            return True
        if function and any(path != code.path for path in code.context.app.users([f"{function.name}("])):
            return True
    return False


def _may_be_brought(context: Context, permission: str) -> bool:
    return bool(context.app.search(_BROUGHT_BY.get(permission, ()), (".gradle", ".kts", ".toml")))


def breaks(context: Context) -> Iterator[tuple[str, Place]]:
    if any("uses-permission" in file.changed_text for file in context.changed("manifest")):
        for permission in sorted(declared(context.earlier) - declared(context)):
            for place in context.mentions(f'{permission}"')[:1]:
                yield from ((name, place) for name in names_needing(permission))


RULE = Rule(
    name="undeclared-permission",
    severity="warning",
    exception="SecurityException",
    about="A call needs a permission that none of the app's manifests declares, and no library that is known to bring "
    "it is used. Reading the device's identifiers needs one that ordinary apps cannot have.",
    cure="Declare it with <uses-permission> in the manifest.",
    in_code=find,
    breaks=breaks,
)
