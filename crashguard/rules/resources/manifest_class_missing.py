from collections.abc import Iterator

from crashguard.findings.context import Context
from crashguard.findings.rule import Fault, Rule
from crashguard.rules.resources.shared.class_names import missing_classes
from crashguard.source.xml import Element

_COMPONENTS = ("application", "activity", "service", "receiver", "provider")


def find(context: Context) -> Iterator[Fault]:
    return missing_classes(context, "AndroidManifest", _class_of)


def _class_of(element: Element) -> str:
    """Android never loads a component that is disabled."""
    return element.name if element.tag in _COMPONENTS and element.attributes.get("android:enabled") != "false" else ""


RULE = Rule(
    name="manifest-class-missing",
    severity="error",
    exception="ClassNotFoundException",
    about="The manifest declares an application, activity, service, receiver or provider whose class was "
    "renamed, moved or removed.",
    cure="Correct the entry, or remove it.",
    in_app=find,
    source="android.app.AppComponentFactory.instantiateActivity and its like",
)
