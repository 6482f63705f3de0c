from collections.abc import Iterator

from crashguard.findings.context import Context
from crashguard.findings.rule import Fault, Rule
from crashguard.rules.resources.shared.class_names import missing_classes

_DESTINATIONS = ("fragment", "dialog", "activity")


def find(context: Context) -> Iterator[Fault]:
    return missing_classes(context, "/navigation", lambda element: element.name if element.tag in _DESTINATIONS else "")


RULE = Rule(
    name="navigation-class-missing",
    severity="error",
    exception="Fragment.InstantiationException or ActivityNotFoundException",
    about="A navigation graph names a destination whose class was renamed, moved or removed.",
    cure="Correct the destination's android:name.",
    in_app=find,
    source="androidx.fragment.app.FragmentFactory.loadFragmentClass",
)
