import re
from collections import Counter
from collections.abc import Iterator

from crashguard.findings.context import Context
from crashguard.findings.rule import ERROR, HINT, WARNING, Fault, Rule, Severity
from crashguard.rules.resources.shared import styles
from crashguard.rules.resources.shared.format_strings import quantities_of
from crashguard.rules.shared import mentions, resources
from crashguard.rules.shared.xml_tree import Flaws, Tag, changed_roots, fault, kind_of, referred, root_of, variants
from crashguard.source.paths import stem_of

_ALIASES = {  # the types that one of these may stand for
    "color": ("color",),
    "dimen": ("dimen", "integer", "fraction"),
    "drawable": ("drawable", "mipmap", "color", "raw"),
    "layout": ("layout",),
}
_DRAWN = ("android:background", "android:foreground", "android:src", "app:srcCompat", "android:drawable")
_NEVER = dict.fromkeys(
    _DRAWN, ("string", "dimen", "layout", "style", "menu", "array", "integer", "attr")
) | dict.fromkeys(
    ("android:layout_width", "android:layout_height", "android:textSize", "android:padding", "android:layout_margin"),
    ("string", "drawable", "color", "layout", "style", "array", "attr"),
)
_IN_SECURITY = {
    "network-security-config": ("base-config", "debug-overrides"),  # at most once each
    "base-config": ("domain", "domain-config", "pin-set"),  # never
    "debug-overrides": ("domain", "domain-config", "pin-set"),
}
_MAX_NESTING = 6
_MAX_ALIKE = 3  # hints, as on a set of icons from one tool


def find(context: Context) -> Iterator[Fault]:
    for file in context.changed("resource"):
        path, source = context.side(file)
        is_concerned = kind_of(path) == "values" and "quantity" in file.changed_text
        if is_concerned and _may_lack_quantity(path, source.text) and (root := root_of(context, path)):
            yield from (fault(*flaw) for flaw in _plurals(context, root))
    told = Counter[str]()
    for kinds, words, check in _CHECKS:
        for root in changed_roots(context, *kinds, touching=words):
            for flaw in check(context, root):
                told[flaw[1]] += 1
                yield from [fault(*flaw)] if flaw[2] != HINT or told[flaw[1]] <= _MAX_ALIKE else ()


def _may_lack_quantity(path: str, text: str) -> bool:
    """It spares parsing a translation."""
    needed = [f'"{quantity}"' for quantity in quantities_of(resources.folder_of(path))]
    plurals = (each.partition("</plurals")[0] for each in text.split("<plurals")[1:])
    return any("<!--" in each or not ('"other"' in each or all(map(each.__contains__, needed))) for each in plurals)


def _plurals(context: Context, root: Tag) -> Flaws:
    """Android falls back on "other", and on nothing else."""
    for tag in (tag for tag in root.children if tag.name == "plurals"):
        given = {item.get("quantity") for item in tag.children}
        lacking = [] if "other" in given else sorted(quantities_of(resources.folder_of(root.path)) - given)
        if lacking and mentions.is_used(context, f"plurals/{tag.get('name')}"):
            yield tag.place(), f"`{tag.get('name')}` has no text for the quantity `{lacking[-1]}`", ERROR


def _values(context: Context, root: Tag) -> Flaws:
    own = {f"{tag.get('type') or tag.name}/{tag.get('name')}": tag for tag in root.children}
    for name, tag in own.items():
        kind, target = name.partition("/")[0], _stands_for(tag)
        if target and kind in _ALIASES and target.partition("/")[0] not in _ALIASES[kind]:
            yield tag.place(), f"The {kind} `{tag.get('name')}` stands for `@{target}`", _if_used(context, name)
        for _ in range(_MAX_NESTING):
            if target == name:
                severity = HINT if kind == "style" else _if_used(context, name)  # Android mostly breaks such a circle
                yield tag.place(), f"`{tag.get('name')}` is defined by itself", severity
            target = _stands_for(own[target]) if target in own and target != name else ""


def _stands_for(tag: Tag) -> str:
    return f"style/{styles.parent_of(tag)}" if tag.name == "style" else referred(tag.text)


def _if_used(context: Context, resource: str) -> Severity:
    return WARNING if mentions.is_used(context, resource) else HINT


def _references(context: Context, root: Tag) -> Flaws:
    own = f"{kind_of(root.path)}/{stem_of(root.path)}"
    for tag in root.walk():
        for attribute in sorted(_NEVER.keys() & tag.attributes.keys()):
            if (target := referred(tag.get(attribute))).partition("/")[0] in _NEVER[attribute]:
                yield tag.place(attribute), f"`{attribute}` cannot be `@{target}`", WARNING
        if (target := _nested(tag)) and _leads_to(context, target, own, _MAX_NESTING) and not _has_bitmap(context, own):
            yield tag.place("android:drawable"), f"`@{own}` holds itself", _if_used(context, own)
            return


def _has_bitmap(context: Context, resource: str) -> bool:
    """One for the device's density is chosen first."""
    return any(not path.endswith(".xml") for path in resources.of(context.app).files(resource))


def _nested(tag: Tag) -> str:
    return referred(tag.get("layout" if tag.name == "include" else "android:drawable"))


def _leads_to(context: Context, resource: str, goal: str, depth: int) -> bool:
    """Whichever variant of it is chosen."""
    if resource == goal or not depth or not (roots := variants(context, resource)):
        return resource == goal
    nested = [{_nested(tag) for tag in root.walk()} - {"", resource} for root in roots]
    return all(any(_leads_to(context, each, goal, depth - 1) for each in sorted(inner)) for inner in nested)


def _vector(context: Context, root: Tag) -> Flaws:
    if root.name != "vector":
        return
    for attribute in ("android:width", "android:height", "android:viewportWidth", "android:viewportHeight"):
        if root.get(attribute).rstrip("dipx.0") == "":
            yield root.place(), f"The vector has no `{attribute}`", _if_used(context, f"drawable/{stem_of(root.path)}")
            break
    paths = (tag for tag in root.walk() if re.search(r"\de-\d", tag.get("android:pathData")))
    if (tag := next(paths, None)) and "-v2" not in root.path and 0 < context.level(root.path, "minSdk") <= 21:
        yield tag.place("android:pathData"), "Android 5.0 cannot read a number with an exponent in a path", HINT


def _start(context: Context, root: Tag) -> Flaws:
    """Code may choose the start of the outermost graph."""
    for graph in (tag for tag in root.walk() if tag.name == "navigation"):
        start = graph.get("app:startDestination").rpartition("/")[2]
        included = [
            variants(context, referred(tag.get("app:graph"))) for tag in graph.children if tag.name == "include"
        ]
        ids = {tag.id for tag in [*graph.children, *(each for roots in included for each in roots)]}
        if (
            start not in ids - {""}
            and all(included)
            and not context.app.users(["etStartDestination", "startDestination ="])
        ):
            detail = f"The start `{start}` is no direct child of its graph" if start else "The graph has no start"
            yield graph.place("app:startDestination"), detail, WARNING


def _security(context: Context, root: Tag) -> Flaws:
    for tag in root.walk() if root.name == "network-security-config" else ():
        names = [child.name for child in tag.children]
        if tag.name == "domain-config" and "domain" not in names:
            yield tag.place(), "<domain-config> has no <domain>", ERROR
        for place, child in enumerate(tag.children):
            if child.name in _IN_SECURITY.get(tag.name, ()) and (tag is not root or child.name in names[:place]):
                yield child.place(), f"<{tag.name}> cannot hold this <{child.name}>", ERROR


_CHECKS = (
    (("values",), ("<style", ">@color", ">@dimen", ">@drawable", ">@layout", ">@string"), _values),
    (("layout", "drawable", "mipmap"), ("@",), _references),
    (("drawable",), ("<vector", "idth=", "eight=", "e-"), _vector),
    (("navigation",), ("",), _start),
    (("xml",), ("config", "domain", "debug-overrides", "pin-set"), _security),
)

RULE = Rule(
    name="broken-resource",
    severity="error",
    exception="Resources.NotFoundException or another exception as it is loaded",
    about="A resource builds, but cannot be loaded: a plural without a quantity that its language needs, a reference "
    "to the wrong type or to itself, a vector without a size, a navigation graph without its start, or a network "
    "security configuration that Android refuses.",
    cure="Correct the resource.",
    in_app=find,
    reads_min_sdk=True,
    source="android.content.res.ResourcesImpl.getQuantityText; android.security.net.config.XmlConfigSource",
)
