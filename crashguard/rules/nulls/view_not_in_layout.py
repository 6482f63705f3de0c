from collections.abc import Iterator

from crashguard.code.flow.use import CAST, JUMP, READ, WRITE, Use
from crashguard.code.flow.value import Value
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import HINT, WARNING, Claim, Rule
from crashguard.rules.nulls.shared.passed_on import first_throw
from crashguard.rules.shared import mentions
from crashguard.rules.shared.branching import deciding
from crashguard.rules.shared.dereferences import NULL_POINTER
from crashguard.rules.shared.inflation import (
    LOOKUPS,
    UNKNOWN,
    homes_of,
    layouts_of,
    named_layouts,
    own_calls,
    resource,
    sought,
)
from crashguard.rules.shared.layouts import View, class_of, views
from crashguard.rules.shared.lifecycle import ACTIVITY, FRAGMENTS
from crashguard.rules.shared.surroundings import entries, method_name, neighbours, running_scope
from crashguard.source.paths import stem_of

_BUILDING = ("onCreate", "onCreateView", "onViewCreated", "onCreateDialog", "onCreateViewHolder", "getView")
_SHOWING = ("beginTransaction", "commit", "commitNow")
_CONTAINERS = (
    *("android.widget.AdapterView", "androidx.recyclerview.widget.RecyclerView"),
    *("androidx.viewpager.widget.ViewPager", "androidx.viewpager2.widget.ViewPager2"),
    "androidx.fragment.app.FragmentContainerView",
)
_ADDING = ("addView", "addContentView", "setCustomView", "addHeaderView", "addFooterView", "inflateHeaderView")
_OPEN = ("?", ".PlayerView", ".StyledPlayerView", ".PlayerControlView")  # a player inflates the app's controls


def find(code: Code) -> Iterator[Claim]:
    seen = set()
    for lookup in code.named(*LOOKUPS):
        if not (wanted := sought(lookup)) or not lookup.receiver:
            continue
        if lookup.is_on_this and lookup.is_on(ACTIVITY) and _is_early(code, lookup):
            if use := _first_need(code, lookup):
                yield use, f"`{wanted}` is looked up before setContentView, so it is null"
        elif (layouts := _lacking(code, lookup, lookup.receiver, wanted)) and (use := _first_need(code, lookup)):
            if not _may_arrive(code, lookup, layouts, wanted):
                is_early = any(method_name(way) in _BUILDING for way in entries(lookup)) and not any(deciding(lookup))
                is_certain = lookup.receiver.form != "this" or is_early or not _hosts_more(code, lookup, layouts)
                yield use, f"The layout `{layouts[0]}` has no view `{wanted}`", WARNING if is_certain else HINT
        elif _is_of_any_host(code, lookup) and lookup.function not in seen and (use := _first_need(code, lookup)):
            seen.add(lookup.function)
            yield use, f"`{wanted}` is sought in an activity whose layout is chosen elsewhere", HINT


def _hosts_more(code: Code, lookup: Use, layouts: list[str]) -> bool:
    """Whether fragments, pages or rows may have joined the activity's views by then."""
    app = code.context.app
    if any(app.flow(path).uses_named(name) for path in homes_of(code, lookup.scope.owner) for name in _SHOWING):
        return True
    classes = (class_of(code.program, view.tag) for name in layouts for view in views(app, name) if view.tag)
    return any(not name or code.program.is_a(name, *_CONTAINERS) for name in classes)


def _is_of_any_host(code: Code, lookup: Use) -> bool:
    getter = lookup.receiver.origin if lookup.receiver else None
    if getter:
        return getter.name in ("getActivity", "requireActivity") and getter.is_on(*FRAGMENTS)
    known = code.program.find_class(lookup.scope.owner) if lookup.is_on_this and lookup.is_on(ACTIVITY) else None
    is_base = bool(known and "abstract" in known.modifiers)
    return is_base and not any(own_calls(code, lookup.scope.owner, "setContentView"))


def _is_early(code: Code, lookup: Use) -> bool:
    owner = lookup.receiver.type_name if lookup.receiver else ""
    for way in entries(lookup):
        if method_name(way) != "onCreate" or running_scope(way).owner != owner:
            continue
        around = [use for use in neighbours(way) if use.name == "setContentView" and method_name(use) == "onCreate"]
        if around and all(use.order > way.order for use in around):
            return all(use in around for use in own_calls(code, owner, "setContentView"))
    return False


def _lacking(code: Code, lookup: Use, root: Value, wanted: str) -> list[str]:
    app = code.context.app
    named = [views(app, layout) for layout in named_layouts(code, code.path)]
    if named and all(any(view.id == wanted for view in each) for each in named):
        return []
    layouts = sorted(layouts_of(code, root, lookup))
    if UNKNOWN in layouts or any(
        view.id == wanted or view.tag.endswith(_OPEN) for name in layouts for view in views(app, name)
    ):
        return []
    return layouts


def _may_arrive(code: Code, lookup: Use, layouts: list[str], wanted: str) -> bool:
    """Whether the view may come from a library, a fragment, a compound view or a layout that the class adds."""
    app = code.context.app
    holders = app.users([f'id/{wanted}"'], (".xml",))
    is_nowhere = not holders and lookup.name == "requireViewById"
    if (not holders and not is_nowhere) or any("/layout" not in path for path in holders):
        return True
    held = [view for name in layouts for view in views(app, name)]
    if any(view.tag == "fragment" or "android:name" in view.attributes for view in held):
        return True
    if _may_be_a_librarys(code, held, holders):
        return True

    def has_it(layout: str) -> bool:
        return any(view.id == wanted for view in views(app, layout))

    compounds = {path for view in held if "." in view.tag for path in homes_of(code, view.tag.replace("$", "."))}
    if any(_may_inflate(code, path, holders) for path in compounds):
        return True
    homes = homes_of(code, lookup.scope.owner) or [code.path]
    if any(app.flow(path).uses_named(name) for path in {code.path, *homes} for name in _ADDING):
        return True
    others = [layout for path in homes for layout in named_layouts(code, path) if has_it(layout)]
    return not all(_stays_apart(code, layout) for layout in others)


def _may_be_a_librarys(code: Code, held: list[View], holders: list[str]) -> bool:
    """A library's view inflates a layout of its own, or the app's version of it, which the app itself never names."""
    tags = [view.tag for view in held if "." in view.tag]
    if not all(class_of(code.program, tag) for tag in tags):
        return True
    has_parts = any(not tag.endswith("Layout") for tag in tags)
    return has_parts and not any(mentions.is_used(code.context, f"layout/{stem_of(path)}") for path in holders)


def _may_inflate(code: Code, path: str, holders: list[str]) -> bool:
    text = code.context.app.source(path).text
    return "inflate" in text or "addView" in text or any(stem_of(holder) in text for holder in holders)


def _stays_apart(code: Code, layout: str) -> bool:
    """Whether the file inflates it only without a parent, as for a dialog or a row."""
    made = [
        use for use in code.flow.uses_named("inflate") if any(resource(a, "layout") == layout for a in use.arguments)
    ]
    return bool(made) and all(use.arguments[-1].null or use.arguments[-1].constant is False for use in made)


def _first_need(code: Code, lookup: Use) -> Use | None:
    """Of the view, or of the field that it is kept in."""
    if lookup.name == "requireViewById":
        return lookup
    if use := first_throw(lookup.result):
        return use
    field = next((use.member for use in lookup.result.uses if use.kind == WRITE), None)
    if not lookup.result.uses and (holder := lookup.function) and holder.parameters is None:
        field = holder
        if code.is_kotlin and holder.type and holder.type.nullable is False and lookup.scope.kind == "field":
            return lookup
    reads = [read for read in code.flow.callers(field) if read.kind == READ] if field and field.key else []
    uses = [(use, read.result) for read in reads for use in read.result.uses]
    if any(use.safe or any(each.key == value.key for each in use.tested()) for use, value in uses):
        return None
    return next((use for use, value in uses if _needs(use, value)), None)


def _needs(use: Use, view: Value) -> bool:
    """Kotlin infers a type for such a field that is never null, so what the flow knows of that does not count."""
    if not use.receiver or use.receiver.key != view.key or use.kind in (JUMP, CAST) or use.is_caught(NULL_POINTER):
        return False
    takes = use.member.receiver if use.member else None
    return not takes or (not takes.nullable and "." in takes.name)


RULE = Rule(
    name="view-not-in-layout",
    severity="warning",
    exception="NullPointerException",
    about="A view is looked up in a layout that does not have it, or before the layout is set, and is used unchecked.",
    cure="Look it up in the layout that holds it, once that is inflated.",
    in_code=find,
)
