from collections.abc import Iterator

from crashguard.findings.context import Context
from crashguard.findings.rule import Fault, Rule
from crashguard.rules.resources.shared.class_names import missing_classes
from crashguard.source.xml import Element


def find(context: Context) -> Iterator[Fault]:
    yield from missing_classes(context, "/layout", _class_of)
    yield from missing_classes(context, "/layout", _helper_of)


def _helper_of(element: Element) -> str:
    name = element.attributes.get("app:layoutManager") or element.attributes.get("app:layout_behavior", "")
    return name if "." in name and name[0] != "@" else ""


def _class_of(element: Element) -> str:
    if element.tag in ("view", "fragment") or element.tag.endswith("FragmentContainerView"):
        return element.attributes.get("class", element.name)
    return element.tag if "." in element.tag else ""


RULE = Rule(
    name="layout-class-missing",
    severity="error",
    exception="InflateException",
    about="A layout names a custom view, fragment, layout manager or behaviour whose class was renamed, moved "
    "or removed.",
    cure="Correct the name in the layout.",
    in_app=find,
    source="android.view.LayoutInflater.createViewFromTag",
)
