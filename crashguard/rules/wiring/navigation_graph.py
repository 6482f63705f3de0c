from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.code.flow.value import CLASS, RESOURCE, Value
from crashguard.code.syntax.tree import CONSTRUCTOR
from crashguard.findings.changed_code import Code
from crashguard.findings.context import Context
from crashguard.findings.rule import Claim, Place, Rule
from crashguard.rules.shared import stages
from crashguard.rules.shared.fields import naming
from crashguard.rules.shared.graphs import Node, nodes
from crashguard.rules.shared.life import life_of
from crashguard.rules.shared.lifecycle import ACTIVITY, FRAGMENTS
from crashguard.source.xml import elements

_WHERE = ("getCurrentDestination", "getCurrentBackStackEntry")
_CONTROLLER = "androidx.navigation.NavController"


def find(code: Code) -> Iterator[Claim]:
    for call in code.calls(_CONTROLLER, "navigate"):
        if (
            call.arguments
            and (graph := nodes(code.context))
            and not call.is_caught("java.lang.IllegalArgumentException")
        ) and (problem := _problem(code, call, graph)):
            yield call, problem
    for call in code.named("findNavController"):
        ids = [value.name for value in call.arguments if value.defined.form == RESOURCE]
        if ids and code.program.is_a(call.scope.owner, ACTIVITY):
            moments = life_of(code, call.scope.owner).moments(call)
            name = call.arguments[-1].defined.name.removeprefix("id/")
            if any(not each.wait and each.stage.rank == stages.CREATED for each in moments) and _is_container(
                code, name
            ):
                yield (
                    call,
                    f"findNavController is called in onCreate, before the FragmentContainerView `{name}` has its view",
                )


def _is_also_a_child(code: Code, fragment: str) -> bool:
    """One that code makes, as a pager does, navigates on behalf of the destination around it."""
    app, simple = code.context.app, fragment.rpartition(".")[2]
    flows = map(app.flow, naming(code, fragment))
    made = (
        use for flow in flows for index in flow.syntax.words.naming(simple) for use in flow.named_in(index, CONSTRUCTOR)
    )
    return any(use.result.type_name == fragment for use in made)


def _problem(code: Code, call: Use, graph: list[Node]) -> str:
    target = call.arguments[0].defined
    made = target.origin
    if target.form == RESOURCE and target.name.startswith("id/"):
        name = target.name.removeprefix("id/")
        if not (found := [node for node in graph if node.id() == name]):
            return f"`{name}` is no action or destination of any navigation graph"
    elif made and not made.member and made.receiver and _is_generated(made.receiver):
        name = made.name  # a method of the Directions that Safe Args generates
        found = [node for node in graph if node.tag == "action" and node.id().replace("_", "").lower() == name.lower()]
    else:
        return ""
    owner = next((s.owner for s in call.scope if s.kind == "class" and code.program.is_a(s.owner, *FRAGMENTS)), "")
    here = [node for node in graph if owner and node.name == owner and node.tag == "fragment"]
    if (
        found
        and here
        and _is_own_controller(call)
        and not any(_offers(each, node) for each in here for node in found)
        and not any(value.origin and value.origin.name in _WHERE for value in call.tested())
        and not _is_also_a_child(code, owner)
    ):
        return f"The action `{name}` belongs to another destination than `{owner.rpartition('.')[2]}`"
    if target.form == RESOURCE and len(found) == 1 and (given := _keys(call)) is not None:
        return _missing_argument(code, found[0], graph, given)
    return ""


def _is_generated(value: Value) -> bool:
    return value.form == CLASS or bool(value.origin and not value.origin.member and not value.origin.receiver)


def _is_own_controller(call: Use) -> bool:
    """And nothing has moved it on in this function."""
    controller = call.receiver
    if not controller or not controller.origin or controller.origin.name != "findNavController":
        return False
    asked = controller.origin.inputs
    if any(
        each.origin and each.origin.name.endswith("ParentFragment") for value in asked for each in value.ingredients()
    ):
        return False
    moves = (use for name in ("navigate", "navigateUp", "popBackStack") for use in call.file.uses_named(name))
    is_moved = any(use.order < call.order and use.scope in call.scope for use in moves)
    return not is_moved and all(each.form != RESOURCE for each in controller.origin.arguments)


def _offers(destination: Node | None, action: Node) -> bool:
    """A graph's own actions hold for all of it, and for whatever graph includes it."""
    return (
        action.tag != "action"
        or action.parent is None
        or action.parent.tag == "navigation"
        or action.parent is destination
    )


def _keys(call: Use) -> set[object] | None:
    """Of the bundle that it passes. None if they cannot be told."""
    bundle = next((value for value in call.arguments[1:2] if not value.null), None)
    if bundle is None:
        return set()
    if not bundle.origin or bundle.origin.name not in ("bundleOf", "<init>"):
        return None
    puts = [use for use in bundle.uses if use is not call and use.name not in ("apply", "also")]
    if any(not use.name.startswith("put") or len(use.arguments) != 2 for use in puts):
        return None
    keys = {*map(_first, bundle.origin.arguments), *(use.arguments[0].constant for use in puts)}
    return None if None in keys else keys


def _first(pair: Value) -> object:
    return pair.origin.inputs[0].constant if pair.origin and pair.origin.name == "to" and pair.origin.inputs else None


def _missing_argument(code: Code, target: Node, graph: list[Node], given: set[object]) -> str:
    if target.tag == "action":
        given = given | {each.name for each in target.all("argument") if "android:defaultValue" in each.attributes}
        ends = [node for node in graph if node.id() and node.id() == target.id("app:destination")]
        if len(ends) != 1:
            return ""
        target = ends[0]
    for argument in target.all("argument"):
        if argument.name not in given and "android:defaultValue" not in argument.attributes:
            home = code.program.home_of(target.name) if target.name else None
            if home and any(code.flow.analysis.file(home.path).uses_named(name) for name in ("navArgs", "fromBundle")):
                return f"`{target.id()}` requires the argument `{argument.name}`, which is not passed"
    return ""


def _is_container(code: Code, name: str) -> bool:
    app = code.context.app
    layouts = (source for path, source in app.sources(app.users([f"id/{name}"], (".xml",))) if "/layout" in path)
    views = [
        e
        for source in layouts
        for e in elements(source) or ()
        if e.attributes.get("android:id", "").endswith(f"/{name}")
    ]
    return bool(views) and all(view.tag.endswith(".FragmentContainerView") for view in views)


def changed_ids(context: Context) -> Iterator[tuple[str, Place]]:
    """Those that a graph loses or moves, and those that lead to a destination with a new argument."""
    for file in context.changed("resource"):
        if "/navigation" not in file.path or not file.before.text or not file.after.text:
            continue
        for hunk in file.hunks:
            for element in elements(file.before) or ():
                if "android:id" in element.attributes and set(element.lines).intersection(hunk.old):
                    yield element.attributes["android:id"].rpartition("/")[2], (file.path, hunk.new.start)
            new = {
                e.name
                for e in elements(file.after) or ()
                if e.tag == "argument" and set(e.lines).intersection(hunk.new)
            }
            graph = nodes(context) if new else []
            ends = {node.id() for node in graph if any(each.name in new for each in node.all("argument"))}
            for name in sorted(ends | {node.id() for node in graph if node.id("app:destination") in ends}):
                if name:
                    yield name, (file.path, hunk.new.start)


RULE = Rule(
    name="navigation-graph",
    severity="warning",
    exception="IllegalArgumentException or IllegalStateException",
    about="Code navigates by an action or to a destination that the graph or the current destination lacks, leaves out "
    "a required argument, or asks for the controller of a FragmentContainerView in onCreate.",
    cure="Make the call agree with the graph; in onCreate, take the controller from the NavHostFragment.",
    in_code=find,
    breaks=changed_ids,
)
