from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.code.flow.value import CLASS, LITERAL, Value
from crashguard.code.syntax import tree as t
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import HINT, Claim, Rule
from crashguard.rules.shared.dereferences import dereferenced
from crashguard.rules.shared.graphs import nodes
from crashguard.rules.shared.widening import is_changed, whole_if_changed
from crashguard.rules.wiring.shared.routes import DECLARES, HOLE, Route, declares, pieces, route_of, routes, text_of
from crashguard.rules.wiring.shared.type_arguments import class_asked_for

_CONTROLLER, _HANDLE = "androidx.navigation.NavController", "androidx.lifecycle.SavedStateHandle"
_ADDRESSES = ("android.net.Uri", "java.net.URL", "java.net.URI", "java.io.File", "okhttp3.HttpUrl")
_SPELLS_OUT = ("toString", "getPath", "getAbsolutePath", "toExternalForm")
_TYPES = {
    "int": "IntType",
    "long": "LongType",
    "boolean": "BoolType",
    "float": "FloatType",
    "java.lang.String": "StringType",
}


def find(code: Code) -> Iterator[Claim]:
    if not code.is_kotlin:
        return
    touched, code = code, whole_if_changed(code, "composable(", "composable<", "route =")
    for call in code.calls(_CONTROLLER, "navigate"):
        is_new = code is not touched or is_changed(code, call)  # the search for destinations is slow
        if call.arguments and is_new and not call.is_caught("java.lang.IllegalArgumentException"):
            route = call.arguments[0]
            yield from _by_text(code, call) if route.type_name == "java.lang.String" else _by_object(code, call, route)
    for call in code.named("NavHost", "createGraph", "deepLink", "navDeepLink", *DECLARES):
        if "startDestination" in call.labels:
            yield from _by_object(code, call, call.arguments[call.labels.index("startDestination")])
        if (declares(call) and not route_of(call)) or call.name in ("deepLink", "navDeepLink"):
            yield from _unserialisable(code, call, class_asked_for(call))
    yield from _arguments(code)
    yield from _saved_state(code)


def _by_text(code: Code, call: Use) -> Iterator[Claim]:
    parts = pieces(call.arguments[0])
    text = text_of(call.arguments[0])
    if text.startswith(HOLE):
        return
    shown, known = text.replace(HOLE, "…"), routes(code.context)
    if known and not any(route.matches(text) for route in known):
        yield call, f"No destination has the route `{shown}`"
        return
    for place, part in enumerate(parts):
        if isinstance(part, Value) and not any("?" in each for each in parts[:place] if isinstance(each, str)):
            if _is_address(part):
                yield call, f"An address goes into the route `{shown}` without being encoded, and its slashes break it"
                return
            if call.arguments[0].form in ("template", "+") and _may_be_any_text(part):
                yield (
                    call,
                    f"Text goes into the route `{shown}` without being encoded, and may be empty or hold a slash",
                    HINT,
                )
                return


def _is_address(value: Value) -> bool:
    made = value.defined.origin
    if made and made.name in _SPELLS_OUT and made.receiver:
        return made.receiver.type_name in _ADDRESSES
    return value.type_name in _ADDRESSES


def _may_be_any_text(value: Value) -> bool:
    """What a function other than a getter gives may be encoded."""
    made = value.origin
    return value.type_name == "java.lang.String" and not (
        made and made.kind == "call" and not made.name.startswith("get")
    )


def _by_object(code: Code, call: Use, route: Value) -> Iterator[Claim]:
    if route.form == LITERAL and call.name == "navigate":
        yield call, "A class is given as a route, where an instance of it is needed"
        return
    known = code.program.find_class(route.name if route.form in (CLASS, LITERAL) else route.type_name or "?")
    if not known or not code.program.home_of(known.name):
        return
    name = known.name.rpartition(".")[2]
    needs = any(not p.optional for each in code.program.constructors(known.name) for p in each.parameters or ())
    if (route.form == CLASS and known.kind == "class") or (route.form == LITERAL and needs):
        yield call, f"The class `{name}` is given as a route, where an instance of it is needed"
    elif call.name == "navigate" and known.modifiers.isdisjoint(("abstract", "sealed", "open")):
        yield from _unserialisable(code, call, known.name)
        if any(each.name.endswith("Serializable") for each in known.annotations) and _has_no_destination(code, name):
            yield call, f"No destination has the route `{name}`"


def _has_no_destination(code: Code, name: str) -> bool:
    """Any call but `toRoute` that is given the class may declare one."""
    app = code.context.app
    for _, source in app.sources(app.search([name], (".kt",))):
        syntax = source.syntax
        parts = (node for index in syntax.words.naming(name) for node in t.walk(syntax.all_definitions[index][1].body))
        if syntax.unread or any(_passes_class(node, name) for node in parts):
            return False
    return bool(app.search(["composable<"], (".kt",)))


def _passes_class(node: t.Node, name: str) -> bool:
    if isinstance(node, t.Reference):
        return isinstance(node.receiver, t.Name | t.Select) and (node.receiver.name, node.name) == (name, "class")
    given = node.type_arguments if isinstance(node, t.Call) and node.name != "toRoute" else ()
    return any(each.name.rpartition(".")[2] == name for each in given)


def _unserialisable(code: Code, call: Use, name: str) -> Iterator[Claim]:
    known = code.program.find_class(name) if name and code.program.home_of(name) else None
    if (
        known
        and known.kind in ("class", "object")
        and not known.annotations
        and not (call.member and call.member.key)
        and not code.program.is_a(name, "androidx.navigation.NavDirections")
        and code.program.is_known(name)
    ):
        # A destination's class is mended where it is declared, if that is at hand.
        tree = code.classes.get(name) if call.name != "navigate" else None
        yield t.line_of(tree.name_at) if tree else call, f"The route `{name.rpartition('.')[2]}` is not @Serializable"


def _arguments(code: Code) -> Iterator[Claim]:
    """Those that a destination takes from its back stack entry."""
    calls = [use for use in code.named("getString") if use.receiver and use.receiver.origin and len(use.arguments) == 1]
    calls = [
        use for use in calls if any(v.origin and v.origin.name in ("getArguments", "arguments") for v in use.inputs[:1])
    ]
    for read, use in dereferenced(code, calls):
        declared = next((call for scope in read.scope for call in scope.calls if declares(call)), None)
        route, key = declared and route_of(declared), read.arguments[0].constant
        if route and HOLE not in route.text and route.typed is not None and isinstance(key, str):
            if key not in route.keys and key not in route.typed:
                yield use, f"The route `{route.text}` has no argument `{key}`"
            elif route.typed.get(key) not in (None, "", "StringType"):
                yield use, f"The argument `{key}` is declared as `{route.typed[key]}`, so getString gives null"


def _saved_state(code: Code) -> Iterator[Claim]:
    calls = [use for use in code.calls(_HANDLE, "get") if len(use.arguments) == 1]
    forced = dict(dereferenced(code, calls))
    for call in calls:
        key, wanted = call.arguments[0].constant, _TYPES.get(class_asked_for(call))
        if not isinstance(key, str) or not (call in forced or wanted) or not (known := routes(code.context)):
            continue
        having = [route for route in known if key in route.keys or key in (route.typed or ())]
        types = {_type_in(route, key) for route in having}
        if having and wanted and "" not in types and wanted not in types:
            yield call, f"The route's argument `{key}` is of `{min(types)}`, and is read as another type"
        elif not having and call in forced and any(route.keys for route in known) and not _is_put(code, call, key):
            yield forced[call], f"No route has the argument `{key}`, and nothing else stores it"


def _type_in(route: Route, key: str) -> str:
    return "" if route.typed is None else route.typed.get(key, "StringType")


def _is_put(code: Code, call: Use, key: str) -> bool:
    app, constant = code.context.app, call.arguments[0].origin
    if any(node.name == key for node in nodes(code.context)) or app.search(["composable<"]):
        return True
    paths = app.search([f'"{key}"', *([constant.name] if constant else [])])
    return paths != [code.path] or any(
        Code(code.context, code.path).calls(_HANDLE, "set", "getLiveData", "getStateFlow")
    )


RULE = Rule(
    name="navigation-route",
    severity="warning",
    exception="IllegalArgumentException, NullPointerException or ClassCastException",
    about="In Compose navigation, a route is one that no destination declares, holds an address that is not encoded, "
    "or is a class where a @Serializable object is needed; or an argument is read by a key or type that the route "
    "lacks.",
    cure="Make the route and its arguments agree with the destination, and encode text with Uri.encode.",
    in_code=find,
)
