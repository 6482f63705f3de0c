from collections.abc import Iterator

from crashguard.findings.context import Context
from crashguard.findings.rule import Fault, Rule
from crashguard.rules.shared.class_names import missing_classes
from crashguard.source.xml import Element


def find(context: Context) -> Iterator[Fault]:
    return missing_classes(context, "/layout", _class_of)


def _class_of(element: Element) -> str:
    if element.tag in ("view", "fragment") or element.tag.endswith("FragmentContainerView"):
        return element.attributes.get("class", element.name)
    return element.tag if "." in element.tag else ""


RULE = Rule(
    name="layout-class-missing",
    severity="error",
    exception="InflateException",
    about="A layout names a custom view or a fragment whose class was renamed, moved or removed.",
    cure="Correct the name in the layout.",
    in_app=find,
    source="android.view.LayoutInflater.createViewFromTag",
)
