import re
from collections.abc import Iterator

from crashguard.code.flow.value import LITERAL
from crashguard.code.names.program import Program
from crashguard.code.syntax.tree import CONSTRUCTOR, line_of
from crashguard.findings.changed_code import Code
from crashguard.findings.context import Context, remembered
from crashguard.findings.rule import ERROR, WARNING, Fault, Place, Rule
from crashguard.rules.resources.shared.class_names import has_component_factory
from crashguard.rules.shared import mentions
from crashguard.rules.shared.views_in_xml import VIEW, written_class
from crashguard.rules.shared.xml_tree import Tag, changed_roots, fault, kind_of, root_of
from crashguard.source.paths import stem_of
from crashguard.symbols import Class, Member

type _Role = tuple[tuple[str, ...], tuple[tuple[str, ...], ...]]  # what it may extend, and the constructors that do
_CONTEXT, _ATTRIBUTES = "android.content.Context", "android.util.AttributeSet"
_FROM_XML = ((_CONTEXT, _ATTRIBUTES),)
_FRAGMENT: _Role = (("androidx.fragment.app.Fragment", "android.app.Fragment"), ())
_COMPONENTS = {
    "application": "android.app.Application",
    "activity": "android.app.Activity",
    "service": "android.app.Service",
    "receiver": "android.content.BroadcastReceiver",
    "provider": "android.content.ContentProvider",
}
_BY_ATTRIBUTE: dict[str, _Role] = {
    "app:layoutManager": (
        ("androidx.recyclerview.widget.RecyclerView.LayoutManager",),
        ((), (_CONTEXT, _ATTRIBUTES, "int", "int")),
    ),
    "app:layout_behavior": (("androidx.coordinatorlayout.widget.CoordinatorLayout.Behavior",), _FROM_XML),
    "app:actionViewClass": ((VIEW,), ((_CONTEXT,),)),
    "android:actionViewClass": ((VIEW,), ((_CONTEXT,),)),
}
_KINDS = ("manifest", "layout", "menu", "xml", "navigation")


def find(code: Code) -> Iterator[tuple[int, str]]:
    """App Startup makes every initializer by reflection, also one that no manifest names."""
    for name, tree in code.classes.items():
        is_made = _is_concrete(tree.symbol) and code.program.is_a(name, "androidx.startup.Initializer")
        if is_made and (flaw := _no_constructor(code.program, name, ((),))):
            yield line_of(tree.name_at), f"`{tree.symbol.name}` {flaw}"


def across(context: Context) -> Iterator[Fault]:
    reshaped, roots = _reshaped(context.latest), {root.path: root for root in changed_roots(context, *_KINDS)}
    for path in context.app.users(reshaped, (".xml",)):
        if kind_of(path) in _KINDS and (root := root_of(context, path)):
            roots[path] = root
    files = [file for file in context.changed("manifest", "resource") if kind_of(file.path) in _KINDS]
    # Resolving every class of a manifest would take a while.
    touched = {*reshaped, *(name for file in files for name in re.findall(r"[A-Z]\w*", file.added_text))}
    for tag in (tag for root in roots.values() for tag in root.walk()):
        kind = kind_of(tag.path)
        for attribute, written, role in _named_by(tag, kind):
            name = context.component_class(tag.path, written) if kind == "manifest" else written.replace("$", ".")
            simple = name.rpartition(".")[2]
            flaw = _flaw(context, tag, written, name, role) if simple in touched else ""
            if flaw and (kind != "layout" or mentions.is_used(context, f"layout/{stem_of(tag.path)}")):
                severity = ERROR if not attribute or tag.name in ("application", "provider") else WARNING
                detail = f"`{tag.path.rpartition('/')[2]}` names `{simple}`, which {flaw}"
                yield fault(tag.place(attribute), detail, severity, *reshaped.get(simple, ()))


@remembered
def _reshaped(context: Context) -> dict[str, list[Place]]:
    """The classes that XML can name, whose header or constructors the change edits, with those lines."""
    found: dict[str, list[Place]] = {}
    bases = (VIEW, *_COMPONENTS.values(), "androidx.preference.Preference")
    for file in context.change.code_files:
        if not file.before.text or not file.after.text or not file.deleted:
            continue
        for name, tree in file.before.syntax.all_classes.items():
            heads = [each for each in tree.definitions if each.member.name == CONSTRUCTOR]
            lines = {line_of(tree.name_at), *(line for each in heads for line in each.lines[:4])}
            hunks = [hunk for hunk in file.hunks if not lines.isdisjoint(hunk.old)]
            if hunks and context.earlier.app.program.is_a(f"{file.before.syntax.package}.{name}", *bases):
                found.setdefault(tree.symbol.name, []).append((file.path, hunks[0].new.start))
    return found


def _named_by(tag: Tag, kind: str) -> Iterator[tuple[str, str, _Role]]:
    name = tag.get("android:name", "class")
    if kind == "manifest":
        if tag.name in _COMPONENTS and name and tag.get("android:enabled") != "false" and not tag.get("tools:node"):
            yield "android:name", name, ((_COMPONENTS[tag.name],), ((),))
    elif tag.name in ("fragment", "dialog") or tag.name.endswith("FragmentContainerView"):
        yield "android:name", name, _FRAGMENT
    elif kind == "layout" and "." in written_class(tag):
        yield "", written_class(tag), ((VIEW,), _FROM_XML)
    elif kind == "xml" and "." in tag.name:
        yield "", tag.name, (("androidx.preference.Preference", "android.preference.Preference"), _FROM_XML)
    yield from ((key, tag.get(key), role) for key, role in _BY_ATTRIBUTE.items() if "." in tag.get(key))


def _flaw(context: Context, tag: Tag, written: str, name: str, role: _Role) -> str:
    program, (bases, constructors) = context.app.program, role
    if "." not in name[1:] or name.startswith((".", "android.", "androidx.")) or not (home := program.home_of(name)):
        return ""
    if not (known := program.find_class(name)) or len(context.app.class_files(stem_of(home.path))) > 1:
        return ""  # each flavour has its own
    is_nested, is_component = "." in name[len(home.prefix) :], tag.name in _COMPONENTS
    if is_nested and "$" not in written:
        return "is nested, and so needs a `$` before its name"
    if role is _FRAGMENT and not _is_concrete(known) and context.app.search(["FragmentFactory", "fragmentFactory"]):
        return ""
    if not _is_concrete(known):
        # Base classes are often listed in a manifest, and never started.
        return "" if is_component and not tag.children else "is abstract"
    if program.is_known(name) and not program.is_a(name, *bases):
        is_idle = tag.name in ("activity", "service", "receiver") and not (tag.children or tag.get("android:exported"))
        return "" if is_idle and _is_never_started(context, name) else f"does not extend {bases[0].rpartition('.')[2]}"
    if not constructors or (is_component and has_component_factory(context)):
        return ""
    if "inner" in known.modifiers if home.is_kotlin else is_nested and "static" not in known.modifiers:
        return "is an inner class"
    if is_component and not home.is_kotlin and "public" not in known.modifiers:
        return "is not public"
    return _no_constructor(program, name, constructors)


def _is_never_started(context: Context, name: str) -> bool:
    uses = (use for path in context.app.search([name.rpartition(".")[2]]) for use in Code(context, path).uses)
    return not any(value.form == LITERAL and value.name == name for use in uses for value in use.inputs)


def _is_concrete(known: Class) -> bool:
    return known.kind != "interface" and known.modifiers.isdisjoint(("abstract", "sealed"))


def _no_constructor(program: Program, name: str, wanted: tuple[tuple[str, ...], ...]) -> str:
    known, home, declared = program.find_class(name), program.home_of(name), program.declared(name, CONSTRUCTOR)
    if not known or not home or any(each.name.endswith("ArgsConstructor") for each in known.annotations):
        return ""
    if known.kind == "object":
        return "is an object"
    if any(_takes(each, types, home.is_kotlin) for each in declared for types in wanted) or (
        not declared and () in wanted
    ):
        return ""
    return f"has no public constructor that takes ({', '.join(each.rpartition('.')[2] for each in wanted[0])})"


def _takes(constructor: Member, types: tuple[str, ...], is_kotlin: bool) -> bool:
    parameters, modifiers = constructor.parameters or (), constructor.modifiers
    if not (modifiers.isdisjoint(("private", "protected")) if is_kotlin else "public" in modifiers):
        return False
    has_overloads = any(each.name == "JvmOverloads" for each in constructor.annotations)
    may_omit = has_overloads or (not types and "primary" in modifiers)
    given = [each.type.name.lstrip("?").rpartition(".")[2] for each in parameters[: len(types)]]
    rest = parameters[len(types) :]
    return given == [each.rpartition(".")[2] for each in types] and all(may_omit and each.optional for each in rest)


RULE = Rule(
    name="class-not-instantiable",
    severity="error",
    exception="InflateException or InstantiationException",
    about="A layout, menu, preference screen or manifest names a class that Android cannot make by reflection: it is "
    "abstract, inner, of the wrong kind, or lacks the constructor that Android calls.",
    cure="Give the class that constructor (in Kotlin, @JvmOverloads adds it), or correct the name.",
    in_code=find,
    in_app=across,
    source="android.view.LayoutInflater.createView; android.app.AppComponentFactory; androidx.startup.AppInitializer",
)
