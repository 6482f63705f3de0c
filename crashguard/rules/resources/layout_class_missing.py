from collections.abc import Iterator

from crashguard.findings.context import Context
from crashguard.findings.rule import HINT, Fault, Rule
from crashguard.rules.resources.shared import unseen_classes
from crashguard.rules.resources.shared.class_names import missing_classes
from crashguard.rules.shared.views_in_xml import all_views, written_class
from crashguard.rules.shared.xml_tree import changed_roots, fault
from crashguard.source.xml import Element


def find(context: Context) -> Iterator[Fault]:
    yield from missing_classes(context, "/layout", _class_of)
    yield from missing_classes(context, "/layout", _helper_of)
    for root in changed_roots(context, "layout") if not unseen_classes.adds_a_library(context) else ():
        old = context.earlier.app.source(context.change.former_paths.get(root.path, "")).text if context.after else ""
        for tag in all_views(root):
            if (name := written_class(tag)) not in old and unseen_classes.is_stranger(context, name, root.path):
                detail = f"Nothing else in the app or its build knows the package of `{name}`"
                yield fault(tag.place(), detail, HINT)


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
    "or removed. It is a hint for a view from a package that nothing else in the app or its build names.",
    cure="Correct the name in the layout.",
    in_app=find,
    source="android.view.LayoutInflater.createViewFromTag",
)
