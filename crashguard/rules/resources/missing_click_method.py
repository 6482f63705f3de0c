from collections.abc import Iterator

from crashguard.code.syntax.tree import line_of
from crashguard.findings.context import Context, remembered
from crashguard.findings.rule import HINT, WARNING, Fault, Rule
from crashguard.rules.shared import mentions
from crashguard.rules.shared.xml_tree import changed_roots, fault, kind_of, root_of
from crashguard.source.paths import stem_of

_ATTRIBUTE = "android:onClick"
_TAKES = {"layout": "android.view.View", "menu": "android.view.MenuItem"}
_CONTEXT = "android.content.Context"


def find(context: Context) -> Iterator[Fault]:
    roots = {root.path: root for root in changed_roots(context, *_TAKES, touching=("onClick",))}
    for path in context.app.users((f'onClick="{name}"' for name in _edited(context.latest)), (".xml",)):
        if kind_of(path) in _TAKES and (root := root_of(context, path)):
            roots[path] = root
    tags = [tag for root in roots.values() for tag in root.walk() if tag.get(_ATTRIBUTE)[:1] not in ("", "@")]
    paths = context.app.search({tag.get(_ATTRIBUTE) for tag in tags})
    for tag in tags:
        name, kind = tag.get(_ATTRIBUTE), kind_of(tag.path)
        if (flaw := _flaw(context, paths, name, _TAKES[kind])) and not _is_replaced(context, tag.id):
            severity = WARNING if mentions.is_used(context, f"{kind}/{stem_of(tag.path)}") else HINT
            yield fault(tag.place(_ATTRIBUTE), f"`{name}` {flaw}", severity, *context.mentions(f" {name}("))


@remembered
def _edited(context: Context) -> set[str]:
    """The public methods of one parameter, a view or a menu item, whose first line the change deletes."""
    names = set()
    for file in context.change.code_files:
        is_likely = any("View" in (text := file.before.lines[line]) or "MenuItem" in text for line in file.deleted)
        for _, definition in file.before.syntax.all_definitions if is_likely else ():
            member, types = definition.member, [each.type.name for each in definition.member.parameters or ()]
            is_own = member.modifiers.isdisjoint(("private", "override")) and not member.name.startswith("<")
            if is_own and types in (["View"], ["MenuItem"]) and line_of(definition.name_at) in file.deleted:
                names.add(member.name)
    return names


def _flaw(context: Context, paths: list[str], name: str, taken: str) -> str:
    """Android looks in the view's context alone. Which activity that is, is left open."""
    program, flaw = context.app.program, "is a method of no activity"
    for file in map(program.names, paths):
        for owner in (file.prefix + each for each in file.summary.classes):
            for method in program.declared(owner, name):
                hidden = not method.modifiers.isdisjoint(("private", "protected", "internal"))
                known = program.find_class(owner)
                if (
                    known
                    and known.kind != "interface"
                    and program.is_known(owner)
                    and not program.is_a(owner, _CONTEXT)
                ):
                    flaw = f"is in `{owner.rpartition('.')[2]}`, and Android looks for it only in the activity"
                elif [each.type.name for each in method.parameters or ()] != [taken]:
                    flaw = f"does not take one {taken.rpartition('.')[2]}"
                elif hidden or not (file.is_kotlin or "public" in method.modifiers):
                    flaw = "is not public"
                else:
                    return ""
    return flaw


def _is_replaced(context: Context, view: str) -> bool:
    """Code that reaches the view may give it a listener."""
    first, *rest = view.split("_")
    names = (view, first + "".join(map(str.title, rest)))
    paths = context.app.users(f".{name}" for name in names) if view else ()
    return any(context.app.flow(path).uses_named("setOnClickListener") for path in paths)


RULE = Rule(
    name="missing-click-method",
    severity="warning",
    exception="IllegalStateException",
    about="android:onClick names a method that no activity has, or that is not public or takes other parameters. "
    "One in a fragment is not found.",
    cure="Declare a public method that takes one View in the activity, or set a listener in code.",
    in_app=find,
)
