"""The routes that an app's Compose navigation declares as text."""

from typing import NamedTuple

from crashguard.code.flow.use import Use
from crashguard.code.flow.value import CLASS, Value
from crashguard.code.syntax.tree import CONSTRUCTOR
from crashguard.findings.context import Context, remembered

DECLARES = ("composable", "dialog", "bottomSheet", "navigation")
HOLE = "\0"  # in a route's text, for what is only known at run time
_MAX_DEPTH, _MAX_FILES = 6, 40


class Route(NamedTuple):
    text: str
    typed: dict[str, str] | None  # the NavType of each argument that has one; None if they cannot be told

    @property
    def keys(self) -> list[str]:
        return [part.partition("}")[0] for part in self.text.split("{")[1:]]

    def matches(self, text: str) -> bool:
        ours, theirs = (each.partition("?")[0].split("/") for each in (self.text, text))
        return len(ours) == len(theirs) and all(
            a == b or "{" in a or HOLE in b for a, b in zip(ours, theirs, strict=True)
        )


def pieces(value: Value, depth: int = 0) -> list[str | Value]:
    """Its constant parts, and the values between them."""
    if isinstance(constant := value.constant, str):
        return [constant]
    if depth > _MAX_DEPTH:
        return [value]
    if value.form in ("template", "+"):
        return [piece for operand in value.operands for piece in pieces(operand, depth + 1)]
    meant = _meaning(value)
    found = pieces(meant, depth + 1) if meant else []
    return found if any(isinstance(piece, str) for piece in found) else [value]


def _meaning(value: Value) -> Value | None:
    """Also of a property of an object or enum entry that its constructor is given, and of a function that builds it."""
    use = value.origin
    if not use or not (member := use.member) or not member.key:
        return None
    if "component" not in member.modifiers:
        return use.meaning or (use.file.analysis.result_of(member) if member.parameters is not None else None)
    holder, program = use.receiver, use.file.program
    made = holder.defined.origin if holder and holder.form != CLASS else None
    known = program.find_class(holder.type_name) if holder else None
    if known and known.kind == "object":
        made = next(
            (call for name in program.ancestors(known.name) if (call := _super_call(use, name)) and call.arguments),
            None,
        )
    return made.argument(member.name) if made and made.name == CONSTRUCTOR else None


def _super_call(near: Use, name: str) -> Use | None:
    if not (home := near.file.program.home_of(name)):
        return None
    flow = near.file.analysis.file(home.path)
    for index, (owner, definition) in enumerate(flow.syntax.all_definitions):
        if home.prefix + owner == name and definition.member.name == CONSTRUCTOR:
            return next((use for use in flow.function(index).uses if use.name == CONSTRUCTOR and use.is_on_this), None)
    return None


def text_of(value: Value) -> str:
    return "".join(piece if isinstance(piece, str) else HOLE for piece in pieces(value))


def declares(call: Use) -> bool:
    homes = [call.member.owner] if call.member else call.file.names.imports.get(call.name, [])
    return call.name in DECLARES and any(
        "navigation" in home and home.startswith(("androidx.", "com.google.")) for home in homes
    )


def route_of(call: Use) -> Route | None:
    """None if it is a class. Its text has a hole if it cannot be worked out."""
    labels = list(call.labels or [""] * len(call.arguments))
    place = labels.index("route") if "route" in labels else int(call.name == "navigation")
    if place >= len(labels) or labels[place] not in ("", "route") or call.arguments[place].form == "function":
        return None
    listed = call.arguments[labels.index("arguments")] if "arguments" in labels else None
    if listed is None and len(labels) > place + 2 and not labels[place + 1]:
        listed = call.arguments[place + 1]
    return Route(text_of(call.arguments[place]), _types(listed.defined) if listed else {})


def _types(listed: Value) -> dict[str, str] | None:
    if not listed.origin or listed.origin.name != "listOf":
        return None
    found = {}
    for value in listed.origin.arguments:
        made = value.origin
        if (
            not made
            or made.name != "navArgument"
            or not made.arguments
            or not isinstance(key := made.arguments[0].constant, str)
        ):
            return None
        inside = (
            use
            for name in ("IntType", "LongType", "StringType", "BoolType", "FloatType")
            for use in made.file.uses_named(name)
        )
        found[key] = next((use.name for use in inside if made in use.scope.calls), "")
    return found


@remembered
def routes(context: Context) -> list[Route] | None:
    """None if there may be others."""
    app = context.app
    paths = app.search(["NavGraphBuilder", "NavHost(", "NavHost ("], (".kt",))
    if len(paths) > _MAX_FILES:
        return None
    calls = [use for path in paths for name in DECLARES for use in app.flow(path).uses_named(name) if declares(use)]
    found = [route for call in calls if (route := route_of(call))]
    return None if any(HOLE in route.text for route in found) else found
