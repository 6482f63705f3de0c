from collections.abc import Iterator

from crashguard.findings.context import Context
from crashguard.findings.rule import Fault, Rule
from crashguard.rules.resources.shared.class_names import missing_classes
from crashguard.source.xml import Element


def find(context: Context) -> Iterator[Fault]:
    return missing_classes(context, "/xml", _class_of)


def _class_of(element: Element) -> str:
    fragment = element.attributes.get("android:fragment") or element.attributes.get("app:fragment", "")
    return element.tag if "." in element.tag else fragment


RULE = Rule(
    name="preference-class-missing",
    severity="error",
    exception="InflateException or Fragment.InstantiationException",
    about="A preference screen names a custom preference or a fragment whose class was renamed, moved or removed.",
    cure="Correct the name in the preference file.",
    in_app=find,
    source="androidx.preference.PreferenceInflater.createItemFromTag",
)
