from collections.abc import Iterator

from crashguard.findings.changed_code import Code
from crashguard.findings.context import Context, remembered
from crashguard.findings.rule import HINT, WARNING, Fault, Place, Rule
from crashguard.rules.resources.shared import styles
from crashguard.rules.shared import mentions
from crashguard.rules.shared.xml_tree import Tag, changed_roots, fault, kind_of, root_of
from crashguard.source.paths import stem_of

type _Chain = tuple[list[Tag], str]
_COMPAT = ("Theme.AppCompat", "Theme.MaterialComponents", "Theme.Material3", "Theme.Design")
_COMPAT_ACTIVITY, _SET_BAR = "androidx.appcompat.app.AppCompatActivity", "setSupportActionBar"
_WITHOUT_BAR = ("NoActionBar", "Dialog", "Sheet", "Leanback", "Empty")
_SETS_THEME = ("setTheme", "applyStyle", "installSplashScreen")
_ASKS_FEATURE = ("supportRequestWindowFeature", "requestWindowFeature")
_IN_XML = ("android:theme", "Theme", '"window', ":window", "<activity", "screenOrientation")
_MATERIAL = ("MaterialButton", "MaterialCardView", "Chip", "ExtendedFloatingActionButton")
_MATERIAL_MARKS = ("isMaterialTheme", "colorPrimaryVariant", "colorSecondary")  # all that the views look for
_NEED_A_VALUE = ("android:background", "android:layout_width", "android:layout_height", "android:textSize")
_DECLARING = ("attrs", "attr", "themes", "styles")
_DIALOG = "MaterialAlertDialogBuilder"


def find(context: Context) -> Iterator[Fault]:
    yield from _unset_attributes(context)
    causes = _causes(context.latest)
    for activity, themes in _activities(context) if causes else ():
        name = context.component_class(activity.path, activity.get("android:name"))
        chains = [chain for theme in themes for chain in styles.chains(context, theme)]
        chains = [each for each in chains if not any(styles.is_shadowed(context, style) for style in each[0])]
        for place, detail, blamed in _flaws(context, activity, name, chains):
            if not _sets_theme(context, name):
                nearby = [activity.place("android:theme"), *(style.place() for style in blamed), *causes]
                yield fault(place, f"`{name.rpartition('.')[2]}` {detail}", WARNING, *nearby)
    for root in changed_roots(context, "layout", touching=(*_MATERIAL, "android:theme")):
        for tag in root.walk() if "android:theme" not in root.source.text else ():
            if tag.name.startswith("com.google.") and tag.title[1:-1] in _MATERIAL and _lacks_material(context):
                yield _in_layout(context, tag.place(), f"{tag.title} needs a Material theme, and the app has none")
                break


def _in_layout(context: Context, place: Place, detail: str) -> Fault:
    return fault(place, detail, WARNING if mentions.is_used(context, f"layout/{stem_of(place[0])}") else HINT)


def _unset_attributes(context: Context) -> Iterator[Fault]:
    files = (file for file in context.changed("resource") if kind_of(file.path) == "layout" and '"?' in file.added_text)
    for root in (root_of(context, context.side(file)[0]) for file in files):
        for tag in root.walk() if root else ():
            for attribute in (each for each in _NEED_A_VALUE if tag.get(each).startswith("?")):
                if _is_unset(context, name := tag.get(attribute)[1:].removeprefix("attr/")):
                    yield _in_layout(context, tag.place(attribute), f"No theme of the app gives `?attr/{name}` a value")


def _is_unset(context: Context, name: str) -> bool:
    """Most attributes are a library's, which shows without reading every style."""
    paths = (path for stem in _DECLARING if ":" not in name for path in context.app.named(stem, ".xml"))
    is_own = any(f'<attr name="{name}"' in source.text for _, source in context.app.sources(paths))
    return is_own and name in styles.unset_attributes(context)


def in_code(code: Code) -> Iterator[tuple[int, str]]:
    for call in code.calls(f"com.google.android.material.dialog.{_DIALOG}", "<init>"):
        if len(call.arguments) == 1 and _lacks_material(code.context):
            yield call.line, f"{_DIALOG} needs a Material theme, and the app has none"


@remembered
def _causes(context: Context) -> list[Place]:
    """The changed lines that bear on an activity's theme, or on what it asks of one."""
    found = []
    for file in context.changed("manifest", "resource", "java", "kotlin"):
        sought = ("AppCompatActivity", _SET_BAR, *_SETS_THEME) if file.is_code else _IN_XML
        is_concerned = file.is_code or kind_of(file.path) in ("manifest", "values")
        words = tuple(word for word in sought if is_concerned and (word in file.before.text or word in file.after.text))
        for hunk in file.hunks if words else ():
            lines = [*(file.before.lines[i] for i in hunk.old), *(file.after.lines[i] for i in hunk.new)]
            text = "\n".join([line for line in lines if not line.lstrip().startswith(("import ", "<string"))])
            if any(word in text for word in words):
                found.append((file.path, hunk.new.start))
    return found


def _activities(context: Context) -> Iterator[tuple[Tag, list[str]]]:
    """With the themes that each may have. Another manifest may give it one, or give the application one."""
    roots = (root_of(context, path) for path, _ in context.manifests)
    tags = [tag for root in roots if root for tag in root.walk() if tag.name in ("application", "activity")]
    given: dict[str, list[str]] = {}
    for tag in (tag for tag in tags if tag.get("android:theme")):
        key = tag.get("android:name").rpartition(".")[2] if tag.name == "activity" else ""
        given.setdefault(key, []).append(styles.name_in(tag.get("android:theme")))
    for tag in (tag for tag in tags if tag.name == "activity" and tag.get("android:name")):
        themes = given.get(tag.get("android:name").rpartition(".")[2]) or given.get("", [])
        if len(set(themes)) == 1:
            yield tag, themes[:1]


def _flaws(context: Context, activity: Tag, name: str, chains: list[_Chain]) -> Iterator[tuple[Place, str, list[Tag]]]:
    program = context.app.program
    for chain, end in chains:
        is_foreign = end.startswith(("android:", "Theme.SplashScreen")) and not styles.item(chain, "windowActionBar")
        if is_foreign and program.is_a(name, _COMPAT_ACTIVITY) and _calls(context, name, "setContentView"):
            yield activity.place(), f"is an AppCompatActivity, and its theme descends from `{end}`", chain
            return
        calls = _calls(context, name, _SET_BAR) if _has_action_bar(chain, end) and _may_set_bar(context, name) else []
        if calls and not any(_calls(context, name, method) for method in _ASKS_FEATURE):
            yield calls[0], f"sets a toolbar, and has an action bar already from `{end}`", chain
            return
    is_fixed = activity.get("android:screenOrientation").lower().endswith(("portrait", "landscape", "locked"))
    is_refused = is_fixed and chains and all(_is_see_through(*each) for each in chains)
    if is_refused and 0 < context.level(activity.path, "minSdk") <= 26 < context.level(activity.path, "targetSdk"):
        detail = "fixes its orientation under a translucent or floating theme, which Android 8.0 refuses"
        yield activity.place("android:screenOrientation"), detail, chains[0][0]


def _may_set_bar(context: Context, activity: str) -> bool:
    """It spares resolving every activity of the app."""
    app = context.app
    return any(_SET_BAR in source.text for _, source in app.sources(app.class_files(activity.rpartition(".")[2])))


def _flag(chain: list[Tag], name: str) -> str:
    found = styles.item(chain, name)
    return found.text.strip() if found else ""


def _has_action_bar(chain: list[Tag], end: str) -> bool:
    is_given = end.startswith(_COMPAT) and not any(word in end for word in _WITHOUT_BAR)
    titles = {_flag(chain, name) for name in ("windowNoTitle", "android:windowNoTitle")}
    return is_given and _flag(chain, "windowActionBar") in ("", "true") and titles <= {"", "false"}


def _is_see_through(chain: list[Tag], end: str) -> bool:
    inherited = {"Translucent": ".Translucent" in end, "Floating": ".Dialog" in end and "WhenLarge" not in end}
    return any((_flag(chain, f"android:windowIs{name}") or str(on).lower()) == "true" for name, on in inherited.items())


def _calls(context: Context, activity: str, method: str) -> list[Place]:
    """In the class, and in those of the app that it extends. A base class may make a call only for some of them."""
    program, found = context.app.program, []
    for owner in program.ancestors(activity):
        if (home := program.home_of(owner)) and method in context.app.source(home.path).text:
            uses = [use for use in context.app.flow(home.path).uses_named(method) if use.is_on_this]
            is_kept = method != _SET_BAR or owner == activity
            found += [(home.path, use.line) for use in uses if is_kept and not any(a.null for a in use.arguments)]
    return found


def _sets_theme(context: Context, activity: str) -> bool:
    """Itself, or through a helper or a library's base class."""
    program = context.app.program
    if program.home_of(activity) and not program.is_known(activity):
        return True
    for file in map(program.names, context.app.search(_SETS_THEME)):
        owners = [file.prefix + each for each in file.summary.classes]
        if program.is_a(activity, *owners) or not any(program.is_a(each, "android.app.Activity") for each in owners):
            return True
    return False


@remembered
def _lacks_material(context: Context) -> bool:
    """Every theme of the manifests is plain AppCompat's or Android's, and no style has a Material parent."""
    parents = (styles.parent_of(style) for variants in styles.defined(context).values() for style in variants)
    if any(name.startswith("Theme.Material") for name in parents):
        return False
    if any(styles.item(variants, *_MATERIAL_MARKS) for variants in styles.defined(context).values()):
        return False
    themes = {
        styles.name_in(e.attributes.get("android:theme", "")) for _, e in context.components("application", "activity")
    }
    ends = [end for theme in themes - {""} for _, end in styles.chains(context, theme)]
    return (
        bool(ends)
        and all(end.startswith((_COMPAT[0], "android:")) for end in ends)
        and not context.app.search(_SETS_THEME)
    )


RULE = Rule(
    name="unsuitable-theme",
    severity="warning",
    exception="IllegalStateException or InflateException",
    about="An activity's theme is one that it refuses: not AppCompat's, one with an action bar when it sets a toolbar, "
    "a translucent one when its orientation is fixed, no Material one for a Material view, or one that "
    "lacks an attribute which a layout reads.",
    cure="Give the theme a suitable parent, or the item that it lacks.",
    in_code=in_code,
    in_app=find,
    reads_min_sdk=True,
)
