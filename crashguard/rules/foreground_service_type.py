from collections.abc import Iterator

from crashguard.findings.code import Region, Spot
from crashguard.findings.context import Context
from crashguard.findings.rule import Fault, Rule

_THROWN = (
    "MissingForegroundServiceTypeException",
    "ForegroundServiceTypeException",
    "ServiceStartNotAllowedException",
    "IllegalStateException",
)


def find(region: Region) -> Iterator[tuple[Spot, str]]:
    for spot in region.spots(r"(?:(?<![\w.])|this\.|ServiceCompat\.)(?<!fun )(?<!void )startForeground\("):
        if spot.owner and not spot.is_caught(*_THROWN) and _has_no_type(region.context, region.path, spot.owner.name):
            yield spot, _detail(spot.owner.name)


def across(context: Context) -> Iterator[Fault]:
    """The manifest changes under code that stays as it is."""
    if not any("<service" in f.added_text or "ServiceType" in f.deleted_text for f in context.changed("manifest")):
        return
    seen_in_code = {file.path for file in context.change.code_files if "startForeground(" in file.added_text}
    for path, service in context.components("service"):
        name = service.name.rpartition(".")[2]
        sources = context.app.sources(file for file in context.app.class_files(name) if file not in seen_in_code)
        if _has_no_type(context, path, name) and any("startForeground(" in source.code for _, source in sources):
            yield Fault(_detail(name), _detail(name), ((path, service.lines.start),))


def _has_no_type(context: Context, path: str, name: str) -> bool:
    entries = [element for _, element in context.components("service") if element.name.rpartition(".")[2] == name]
    is_typed = any("android:foregroundServiceType" in element.attributes for element in entries)
    return not is_typed and not context.manifests_hide(name, path) and bool(entries)


def _detail(name: str) -> str:
    return f"{name} runs in the foreground and has no type in the manifest"


RULE = Rule(
    name="foreground-service-type",
    severity="error",
    exception="MissingForegroundServiceTypeException",
    about="With targetSdk 34 or later, a service that calls startForeground needs a type in the manifest.",
    cure="Add android:foregroundServiceType to the <service> element, with the permission for that type.",
    triggers=("startForeground(",),
    in_code=find,
    in_app=across,
    target_sdk=34,
)
