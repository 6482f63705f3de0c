import re
from collections.abc import Iterator

from crashguard.findings.context import Context
from crashguard.findings.rule import Fault, Rule


def find(context: Context) -> Iterator[Fault]:
    edits = "".join(file.added_text + file.deleted_text for file in context.changed("manifest"))
    raised = context.raising_target_sdk_to(34)
    if "foregroundServiceType" not in edits and "FOREGROUND_SERVICE" not in edits and not raised:
        return
    context.manifests_hide("foregroundServiceType", context.change.files[0].path)
    granted = {element.name for _, element in context.components("uses-permission", "uses-permission-sdk-23")}
    for path, service in context.components("service"):
        written = service.attributes.get("android:foregroundServiceType", "")
        is_plain = re.fullmatch(r"[a-zA-Z| ]+", written) and service.attributes.get("tools:node") != "remove"
        types = re.findall(r"\w+", written) if is_plain else []
        needed = ["FOREGROUND_SERVICE_" + re.sub(r"([A-Z])", r"_\1", name).upper() for name in types]
        # A service with several types can choose among them as it starts.
        if (
            types
            and "shortService" not in types
            and not any(f"android.permission.{name}" in granted for name in needed)
            and not context.manifests_hide(needed[0], path)
        ):
            places = ((path, service.lines.start), *context.mentions(needed[0]), *raised)
            yield Fault(service.name, f"{service.name.rpartition('.')[2]} needs the permission {needed[0]}", places)


RULE = Rule(
    name="foreground-service-permission",
    severity="error",
    exception="SecurityException",
    about="With targetSdk 34 or later, each foreground service type except shortService needs a permission of its own.",
    cure="Declare it with <uses-permission> in the manifest.",
    in_app=find,
    target_sdk=34,
)
