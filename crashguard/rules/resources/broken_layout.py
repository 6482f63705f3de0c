import re
from collections.abc import Iterator

from crashguard.facts import platform
from crashguard.findings.context import Context, remembered
from crashguard.findings.rule import ERROR, HINT, WARNING, Fault, Rule
from crashguard.rules.resources.shared import styles
from crashguard.rules.resources.shared.children import CONTAINER, TABS, refused_children
from crashguard.rules.shared import mentions, resources
from crashguard.rules.shared.views_in_xml import VIEW, all_views, class_of, is_a, written_class
from crashguard.rules.shared.xml_tree import Flaws, Tag, changed_roots, fault, variants
from crashguard.source.paths import stem_of

_SIZES = ("android:layout_width", "android:layout_height")
_SIZE_NEEDED_IN = (
    *("android.widget.LinearLayout", "android.widget.FrameLayout", "android.widget.RelativeLayout"),
    *("androidx.constraintlayout.widget.ConstraintLayout", "androidx.coordinatorlayout.widget.CoordinatorLayout"),
    *("androidx.drawerlayout.widget.DrawerLayout", "androidx.appcompat.widget.LinearLayoutCompat"),
)
_SIZE_SUPPLIED_IN = ("android.widget.TableLayout", "android.widget.TableRow", "android.widget.RadioGroup", TABS)
_SAVES = "android:saveEnabled"
_CAST_STATE = (  # they save a state of their own class, which other views refuse
    *("android.widget.ScrollView", "android.widget.HorizontalScrollView", "androidx.core.widget.NestedScrollView"),
    *("android.widget.ProgressBar", "android.widget.CompoundButton", "android.widget.AbsListView"),
    *("android.widget.Spinner", "androidx.recyclerview.widget.RecyclerView", "androidx.viewpager.widget.ViewPager"),
    *("androidx.drawerlayout.widget.DrawerLayout", "androidx.coordinatorlayout.widget.CoordinatorLayout"),
)
_OTHER_ROOTS = (  # of files that lie among the layouts, and that another inflater reads
    *("PreferenceScreen", "androidx.preference.PreferenceScreen", "preference-headers", "menu", "appwidget-provider"),
    *("searchable", "selector", "shape", "layer-list", "set"),
)
_UNLISTED = ("DateTimeView", "NumberPickerButton")  # Android has them, though its API does not


def find(context: Context) -> Iterator[Fault]:
    for root in changed_roots(context, "layout"):
        if root.name in _OTHER_ROOTS:
            continue
        flaws = [flaw for tag in all_views(root) for check in _CHECKS for flaw in check(context, tag)]
        is_used = bool(flaws) and mentions.is_used(context, f"layout/{stem_of(root.path)}")
        for place, detail, severity in flaws:
            yield fault(place, detail, severity if is_used else HINT)


def _name(context: Context, tag: Tag) -> Flaws:
    name, is_root = written_class(tag), not tag.parent or tag.parent.name == "layout"
    if tag.name == "merge" and not is_root:
        yield tag.place(), "<merge> is not the root", ERROR
    elif tag.name == "include" and (not tag.parent or not tag.get("layout")):
        yield tag.place(), "<include> is the root" if tag.get("layout") else "<include> has no `layout`", ERROR
    elif tag.name == "view" and not name:
        yield tag.place(), "<view> has no `class`", ERROR
    elif name and not class_of(tag) and name not in _UNLISTED and tag.name != "resources":
        yield tag.place(), f"Android has no view {tag.title}, and any other needs its package", WARNING
    elif (
        name.startswith("android.support.") and _uses_androidx(context) and not context.app.class_files(tag.title[1:-1])
    ):
        yield tag.place(), f"{tag.title} is the support library's, and the app uses AndroidX", WARNING
    elif name.startswith(("androidx.", "android.widget.", "com.google.android.material.")) and "$" not in name:
        package, _, simple = name.rpartition(".")
        meant = [] if platform.find_class(name) else platform.classes_named(simple)
        if meant and platform.has_package(package) and not context.app.class_files(simple):
            yield tag.place(), f"{tag.title} is not in `{package}`, but is `{meant[-1]}`", WARNING


@remembered
def _uses_androidx(context: Context) -> bool:
    texts = (context.app.source(path).bare_text for path in context.app.named("gradle", ".properties"))
    return any("android.useAndroidX=true" in text.replace(" ", "") for text in texts)


def _size(context: Context, tag: Tag) -> Flaws:
    """Data binding takes an expression out of the layout, unless it has a default."""
    given = {size: tag.get(size) for size in _SIZES}
    missing = [size for size, value in given.items() if not value or ("@{" in value and "default" not in value)]
    if not missing or not tag.parent or not (class_of(tag) or tag.name == "fragment"):
        return
    if not platform.find_class(class_of(tag.parent)) or not is_a(context, tag.parent, *_SIZE_NEEDED_IN):
        return
    chains = styles.chains(context, styles.name_in(tag.get("style")))
    if is_a(context, tag.parent, *_SIZE_SUPPLIED_IN) or any(end and "TextAppearance" not in end for _, end in chains):
        return
    missing = [size for size in missing if not any(styles.item(chain, size) for chain, _ in chains)]
    if missing and not _theme_gives(context, missing[0]):
        yield tag.place(), f"{tag.title} has no `{'` or `'.join(missing)}`", ERROR


@remembered
def _theme_gives(context: Context, size: str) -> bool:
    giving = (name for name, variants in styles.defined(context).items() if styles.item(variants, size))
    return any("Theme" in end for name in giving for _, end in styles.chains(context, name))


def _identity(context: Context, tag: Tag) -> Flaws:
    if tag.id:
        return
    if tag.name == CONTAINER and tag.get("android:name", "class"):
        yield tag.place(), "A FragmentContainerView that names a fragment has no id", ERROR
    elif tag.name == "fragment" and not tag.get("android:tag") and _is_nameless_view(tag.parent):
        yield tag.place(), "<fragment> has no id or tag, and its parent no id", ERROR


def _is_nameless_view(tag: Tag | None) -> bool:
    return tag is not None and not tag.id and bool(class_of(tag))


def _saved_state(context: Context, tag: Tag) -> Flaws:
    """After a rotation, a view is handed what the view with its id saved."""
    if tag.parent or not (others := variants(context, f"layout/{stem_of(tag.path)}"))[1:]:
        return
    told = {file.path for file in context.changed("resource") if file.path <= tag.path}  # a pair is told once
    turning = [root for root in others if root.path not in told and _differ_on_rotation(tag.path, root.path)]
    theirs = {view.id: view for root in turning for view in all_views(root) if view.id}
    for view in all_views(tag) if theirs else ():
        other = theirs.get(view.id)
        if other and other.name != view.name and "false" not in (view.get(_SAVES), other.get(_SAVES)):
            kinds = [next((each for each in _CAST_STATE if is_a(context, v, each)), "") for v in (view, other)]
            if kinds[0] != kinds[1] and all(is_a(context, each, VIEW) for each in (view, other)):
                detail = (
                    f"`{view.id}` is a {view.title} here and a {other.title} in `{resources.folder_of(other.path)}`"
                )
                yield view.place(), f"{detail}, so its saved state does not fit after a rotation", WARNING


def _differ_on_rotation(*paths: str) -> bool:
    one, other = ({*resources.folder_of(path).split("-")} for path in paths)
    return bool(one ^ other) and all(re.fullmatch(r"land|port|[wh]\d+dp", each) for each in one ^ other)


def _ellipsis(context: Context, tag: Tag) -> Flaws:
    if tag.get("android:ellipsize") in ("start", "middle") and not tag.get("android:singleLine"):
        for attribute in ("android:lines", "android:maxLines"):
            if tag.get(attribute) == "1" and 0 < context.level(tag.path, "minSdk") < 23:
                yield tag.place(attribute), "Old devices may fail to shorten this text without `singleLine`", HINT


_CHECKS = (_name, _size, refused_children, _identity, _saved_state, _ellipsis)

RULE = Rule(
    name="broken-layout",
    severity="error",
    exception="InflateException or IllegalStateException",
    about="A layout builds, but Android refuses it: a view has no size or an unknown name, a group has children that "
    "it cannot take, a fragment has no id, or views are placed by one another in a circle. In a layout that nothing "
    "names, it is a hint.",
    cure="Correct the layout.",
    in_app=find,
    reads_min_sdk=True,
    source="android.view.LayoutInflater.rInflate and parseInclude; ViewGroup.LayoutParams.setBaseAttributes; addView "
    "of ScrollView and AdapterView; RelativeLayout.DependencyGraph; GridLayout.checkLayoutParams",
)
