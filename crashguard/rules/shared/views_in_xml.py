"""The class that an element of a layout stands for."""

from crashguard.facts import platform
from crashguard.findings.context import Context
from crashguard.rules.shared.xml_tree import Tag

VIEW, GROUP = "android.view.View", "android.view.ViewGroup"
NO_VIEWS = ("requestFocus", "tag", "data", "aapt:attr")
_SPECIAL = (*NO_VIEWS, "include", "merge", "fragment", "layout", "blink")
_PACKAGES = ("android.widget", "android.view", "android.webkit", "android.app")


def written_class(tag: Tag) -> str:
    return tag.get("class") if tag.name == "view" else "" if tag.name in _SPECIAL else tag.name


def class_of(tag: Tag) -> str:
    """Empty where it is no view, or has a short name that the inflater cannot complete."""
    name = written_class(tag).replace("$", ".")
    if not name or "." in name:
        return name
    return next((f"{package}.{name}" for package in _PACKAGES if platform.find_class(f"{package}.{name}")), "")


def is_a(context: Context, tag: Tag, *supertypes: str) -> bool:
    program = context.app.program
    return bool(name := class_of(tag)) and program.is_a(program.canonical(name), *supertypes)


def views_in(tag: Tag) -> list[Tag]:
    return [child for child in tag.children if child.name not in NO_VIEWS]


def all_views(root: Tag) -> list[Tag]:
    """Without the declarations of data binding."""
    tops = views_in(root) if root.name == "layout" else [root]
    return [tag for top in tops for tag in top.walk() if tag.name not in NO_VIEWS and ":" not in tag.name]
