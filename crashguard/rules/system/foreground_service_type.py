from collections.abc import Iterator

from crashguard.findings.context import Context
from crashguard.findings.rule import Fault, Rule
from crashguard.rules.system.shared import foreground


def find(context: Context) -> Iterator[Fault]:
    for service in foreground.services(context):
        if context.targets_below(service.place[0], 34):
            continue
        for start in foreground.starts(context, service) if service.types == () else ():
            if start.versions.stop <= 34 or start.is_caught("android.app.MissingForegroundServiceTypeException"):
                continue
            if not context.manifests_hide(service.simple_name, start.file.path):
                detail = f"`{service.simple_name}` runs in the foreground and has no type in the manifest"
                places = ((start.file.path, start.line), service.place, *context.raising_target_sdk_to(34))
                yield Fault(service.name, detail, places)


RULE = Rule(
    name="foreground-service-type",
    severity="error",
    exception="MissingForegroundServiceTypeException",
    about="With targetSdk 34 or later, a service that calls startForeground needs a type in the manifest.",
    cure="Add android:foregroundServiceType to the <service> element, with the permission for that type.",
    in_app=find,
    target_sdk=34,
    source="com.android.server.am.ActiveServices.validateForegroundServiceType",
)
