from collections.abc import Iterator

from crashguard.findings.class_names import missing_classes
from crashguard.findings.context import Context
from crashguard.findings.rule import Fault, Rule

_COMPONENTS = ("application", "activity", "service", "receiver", "provider")


def find(context: Context) -> Iterator[Fault]:
    return missing_classes(
        context, "AndroidManifest", lambda element: element.name if element.tag in _COMPONENTS else ""
    )


RULE = Rule(
    name="manifest-class-missing",
    severity="error",
    exception="ClassNotFoundException",
    about="The manifest declares an application, activity, service, receiver or provider whose class was "
    "renamed, moved or removed.",
    cure="Correct the entry, or remove it.",
    in_app=find,
)
