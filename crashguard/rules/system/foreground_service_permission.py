import re
from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.facts import platform
from crashguard.findings.context import Context
from crashguard.findings.rule import Fault, Rule
from crashguard.rules.system.shared import foreground

_GENERAL = "FOREGROUND_SERVICE"
_BRING_IT = ("androidx.work", "work-runtime", "cast-framework")  # libraries whose manifests have the general permission
_FILES = (".gradle", ".kts", ".toml", ".java", ".kt")


def find(context: Context) -> Iterator[Fault]:
    if not (services := foreground.services(context)):
        return
    context.manifests_hide("foregroundServiceType", services[0].place[0])
    entries = context.components("uses-permission", "uses-permission-sdk-23")
    granted = {element.name.removeprefix("android.permission.") for _, element in entries}
    told = set[str]()  # one line cures it for all the services
    for service in services:
        path = service.place[0]
        if context.targets_below(path, 28) or (_GENERAL in granted and not _ungranted(service.types or (), granted)):
            continue
        starts = foreground.starts(context, service)
        bare = [start for start in starts if not start.is_caught("java.lang.SecurityException")]
        lacking = {}
        if bare and _GENERAL not in granted and not context.app.search(_BRING_IT, _FILES):
            lacking[_GENERAL] = 28
        if service.types and _targets_34(context, path):
            # Where no call is found, a library or a helper makes it.
            calls: list[Use | None] = [start for start in bare if start.versions.stop > 34] if starts else [None]
            lacking |= {name: 34 for call in calls for name in _lacking(service.types, call, granted)}
        for permission, level in lacking.items():
            if permission not in told and not context.manifests_hide(permission, path):
                told.add(permission)
                places = (service.place, *context.mentions(f'{permission}"'), *((s.file.path, s.line) for s in bare))
                detail = f"`{service.simple_name}` needs the permission {permission}"
                yield Fault(permission, detail, (*places, *context.raising_target_sdk_to(level)))


def _targets_34(context: Context, path: str) -> bool:
    return context.level(path, "targetSdk") >= 34 if context.after else not context.targets_below(path, 34)


def _lacking(types: tuple[str, ...], start: Use | None, granted: set[str]) -> list[str]:
    """A call without a type asks for all those of the manifest. One whose type is unknown needs at least one."""
    lacking = _ungranted(types, granted)
    chosen = foreground.chosen_types(start) if start else None
    if chosen is not None:
        lacking = [name for name in lacking if chosen == -1 or chosen & _flag(name)]
    elif len(lacking) < len(types):
        return []
    return [f"{_GENERAL}_{name}" for name in (lacking[:1] if chosen is None else lacking)]


def _ungranted(types: tuple[str, ...], granted: set[str]) -> list[str]:
    names = (re.sub(r"([A-Z])", r"_\1", name).upper() for name in types)
    return [name for name in names if name != "SHORT_SERVICE" and f"{_GENERAL}_{name}" not in granted]


def _flag(name: str) -> int:
    members = platform.members("android.content.pm.ServiceInfo", f"{_GENERAL}_TYPE_{name}")
    return next((member.value for member in members if isinstance(member.value, int)), 0)


RULE = Rule(
    name="foreground-service-permission",
    severity="error",
    exception="SecurityException",
    about="With targetSdk 28 or later, a foreground service needs the permission FOREGROUND_SERVICE. From 34 on, each "
    "of its types except shortService also needs one of its own.",
    cure="Declare it with <uses-permission> in the manifest.",
    in_app=find,
    target_sdk=28,
    source="com.android.server.am.ActiveServices.setServiceForegroundInnerLocked and validateForegroundServiceType",
)
