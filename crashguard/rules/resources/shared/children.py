"""The children that a group in a layout refuses."""

from crashguard.facts import platform
from crashguard.findings.context import Context
from crashguard.findings.rule import ERROR, WARNING
from crashguard.rules.shared.views_in_xml import GROUP, VIEW, class_of, is_a, views_in
from crashguard.rules.shared.xml_tree import Flaws, Tag, referred

TABS = "com.google.android.material.tabs.TabLayout"
CONTAINER = "androidx.fragment.app.FragmentContainerView"
_CHILDLESS = ("android.widget.AdapterView", "androidx.viewpager2.widget.ViewPager2", CONTAINER)
_SCROLLING = (
    "android.widget.ScrollView",
    "android.widget.HorizontalScrollView",
    "androidx.core.widget.NestedScrollView",
)
_AXES = (
    ("above", "below", "alignBaseline", "alignTop", "alignBottom"),
    ("toLeftOf", "toRightOf", "alignLeft", "alignRight"),
    ("toStartOf", "toEndOf", "alignStart", "alignEnd"),
)


def refused_children(context: Context, tag: Tag) -> Flaws:
    if not (children := views_in(tag)) or not (name := class_of(tag)):
        return
    # One of the app's own groups may put its children elsewhere.
    if not platform.find_class(name) and (not context.app.program.is_known(name) or is_a(context, tag, GROUP)):
        return
    if is_a(context, tag, VIEW) and not is_a(context, tag, GROUP):
        yield children[0].place(), f"{tag.title} is no ViewGroup, and has a child", ERROR
    elif is_a(context, tag, *_CHILDLESS):
        yield tag.place(), f"{tag.title} takes no children from a layout", ERROR
    elif is_a(context, tag, "androidx.recyclerview.widget.RecyclerView") and not tag.get("app:layoutManager"):
        yield tag.place(), f"{tag.title} has a child before it has a layout manager", ERROR
    elif is_a(context, tag, TABS):
        others = [child for child in children if class_of(child) and not child.name.endswith("TabItem")]
        yield from ((child.place(), f"{tag.title} takes only TabItems", WARNING) for child in others[:1])
    elif len(children) > 1 and is_a(context, tag, *_SCROLLING):
        yield tag.place(), f"{tag.title} can hold one child, and has `{len(children)}`", ERROR
    elif name.endswith(".MotionLayout") and tag.get("app:layoutDescription"):
        nameless = (child for child in children if not child.id and class_of(child))
        yield from ((child.place(), f"{child.title} has no id, in a MotionLayout", WARNING) for child in nameless)
    elif name.endswith(".GridLayout"):
        yield from _cells(tag, children)
    elif name == "android.widget.RelativeLayout":
        yield from _circle(children)


def _cells(grid: Tag, children: list[Tag]) -> Flaws:
    for prefix, axis in (("android", "column"), ("android", "row"), ("app", "column"), ("app", "row")):
        count, attribute = grid.get(f"{prefix}:{axis}Count"), f"{prefix}:layout_{axis}"
        for child in children if count.isdecimal() else ():
            start, span = child.get(attribute) or "0", child.get(f"{attribute}Span") or "1"
            if start.isdecimal() and span.isdecimal() and int(start) + int(span) > int(count) > 0:
                yield child.place(attribute), f"{child.title} reaches past the grid's `{count}` {axis}s", ERROR


def _circle(children: list[Tag]) -> Flaws:
    """RelativeLayout ignores a view's rule about itself."""
    named = {child.id: child for child in children if child.id}
    for rules in _AXES:
        needs = {
            name: {referred(child.get(f"android:layout_{rule}"))[3:] for rule in rules} & named.keys() - {name}
            for name, child in named.items()
        }
        while free := [n for n, of in needs.items() if of.isdisjoint(needs) or all(n not in o for o in needs.values())]:
            needs = {name: of for name, of in needs.items() if name not in free}
        if needs:
            yield named[[*needs][-1]].place(), f"`{'`, `'.join(needs)}` are placed by one another in a circle", ERROR
            return
