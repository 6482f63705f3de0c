"""Which layouts the view, activity or dialog behind a value was inflated from."""

from collections.abc import Iterable, Iterator

from crashguard.code.flow.file import FileFlow
from crashguard.code.flow.use import CALL, READ, WRITE, Use
from crashguard.code.flow.value import EITHER, PARAMETER, RESOURCE, Value
from crashguard.code.names.view_binding import field_name, layout_of
from crashguard.code.syntax.tree import CONSTRUCTOR
from crashguard.findings.changed_code import Code
from crashguard.findings.context import remembered
from crashguard.rules.shared import mentions
from crashguard.rules.shared.layouts import View, views
from crashguard.rules.shared.lifecycle import ACTIVITY, FRAGMENTS

LOOKUPS = ("findViewById", "requireViewById")
UNKNOWN = ""  # among the layouts: it may hold more
_HOLDER = "androidx.recyclerview.widget.RecyclerView.ViewHolder"
_MAX_DEPTH = 5


def resource(value: Value, kind: str) -> str:
    """The name of the app's resource of this kind that the value is, or ""."""
    value = value.defined
    return value.name.removeprefix(f"{kind}/") if value.form == RESOURCE and value.name.startswith(f"{kind}/") else ""


def sought(lookup: Use) -> str:
    """The id that a call of `findViewById` asks for."""
    is_lookup = lookup.name in LOOKUPS and len(lookup.arguments) == 1 and not (lookup.member and lookup.member.key)
    return resource(lookup.arguments[0], "id") if is_lookup else ""


@remembered
def named_layouts(code: Code, path: str) -> list[str]:
    return mentions.of_kind(code.context.app.source(path), "layout")


def views_behind(code: Code, value: Value, depth: int = 0) -> list[View]:
    """What a view that was looked up or bound is in each variant of its layout. Empty where that cannot be told."""
    use, app = value.origin, code.context.app
    if use is None or depth > 1:
        return []
    if (wanted := sought(use)) and use.receiver:
        layouts = sorted(layouts_of(code, use.receiver, use) - {UNKNOWN})
        return [view for layout in layouts for view in views(app, layout) if view.id == wanted]
    if use.member and use.kind == READ and (layout := layout_of(use.member.owner)):
        own = (view for view in views(app, layout) if view.path.endswith(f"/{layout}.xml"))
        return [view for view in own if view.id and field_name(view.id) == use.name]
    given = _given(code, use)
    return views_behind(code, given[0][0], depth + 1) if len(given) == 1 else []


def layouts_of(code: Code, value: Value, at: Use, depth: int = 0) -> set[str]:
    use = value.origin
    if depth > _MAX_DEPTH:
        return {UNKNOWN}
    if value.form == "this":
        return content_of(code, value.type_name)
    if value.form == EITHER:
        return _of_all(code, [(each, at) for each in value.operands], depth)
    if value.form == PARAMETER:
        return _of_parameter(code, value, at, depth)
    if use is None:
        return {UNKNOWN}
    if use.name == "getRoot" and use.receiver:
        return {layout_of(use.receiver.type_name)}
    if use.name == "inflate" and not (use.member and use.member.key):
        return _named_by(use) | ({UNKNOWN} if _returns_parent(use) else set())
    if use.name in ("getView", "requireView") and use.receiver and use.is_on_this and use.is_on(*FRAGMENTS):
        return content_of(code, use.receiver.type_name)
    if use.name == "itemView" and use.receiver and use.is_on(_HOLDER):
        made = [each for each in _constructions(code.flow, use.receiver.type_name) if len(each.arguments) == 1]
        return _of_all(code, [(each.arguments[0], each) for each in made], depth)
    return _of_all(code, _given(code, use), depth)


def _of_all(code: Code, values: Iterable[tuple[Value, Use]], depth: int) -> set[str]:
    return {each for value, at in values if not value.null for each in layouts_of(code, value, at, depth + 1)} or {
        UNKNOWN
    }


def _given(code: Code, read: Use) -> list[tuple[Value, Use]]:
    """All that the file assigns to one of its own fields."""
    field = read.member
    if read.kind != READ or not field or code.program.file_of(field) is not code.flow.names:
        return []
    first = code.flow.analysis.result_of(field)
    given = [(first, read)] if first and (first.origin or first.operands) else []
    return given + [(each.arguments[0], each) for each in code.flow.writes(field) if not each.arguments[0].null]


def _named_by(call: Use) -> set[str]:
    options = (
        option for argument in call.arguments if argument.type_name == "int" for option in argument.alternatives()
    )
    return {resource(option, "layout") for option in options} or {UNKNOWN}


def _returns_parent(inflate: Use) -> bool:
    last = inflate.arguments[-1] if inflate.arguments else Value()
    return not last.null and last.constant is not False


def _of_parameter(code: Code, value: Value, at: Use, depth: int) -> set[str]:
    scope = next((scope for scope in at.scope if any(each.key == value.key for each in scope.parameters)), None)
    if scope is None or (member := scope.member) is None:
        return {UNKNOWN}
    if member.name == "onViewCreated" and code.program.is_a(member.owner, *FRAGMENTS):
        return content_of(code, member.owner)
    if member.parameters is None or member.name.startswith("<"):
        calls = _constructions(code.flow, member.owner)
    else:
        calls = code.flow.callers(member) if "private" in member.modifiers else []
    return _of_all(code, [(call.argument(value.name) or Value(), call) for call in calls], depth)


def _constructions(flow: FileFlow, name: str) -> list[Use]:
    constructors = [
        each for each in flow.program.declared(name, CONSTRUCTOR) if flow.program.file_of(each) is flow.names
    ]
    return [call for each in constructors for call in flow.callers(each)]


def homes_of(code: Code, owner: str) -> list[str]:
    """The files of a class and of its supertypes in the app."""
    return list(
        dict.fromkeys(home.path for name in code.program.ancestors(owner) if (home := code.program.home_of(name)))
    )


@remembered
def content_of(code: Code, owner: str) -> set[str]:
    """Of an activity, dialog, fragment or compound view."""
    program = code.program
    if program.is_a(owner, *FRAGMENTS):
        maker = next((each for each in program.members(owner, "onCreateView") if each.key), None)
        result = maker and code.flow.analysis.result_of(maker)
        roots = [each for each in result.alternatives() if not each.null] if result else []
        found = {name for root in roots for name in _of_root(code, owner, root)}
    elif program.is_a(owner, ACTIVITY, "android.app.Dialog"):
        found = {name for call in own_calls(code, owner, "setContentView") for name in _set_by(code, owner, call)}
        found |= {UNKNOWN} if any(each.key for each in program.members(owner, "setContentView")) else set()
    else:
        inflations = (
            each for each in own_calls(code, owner, "inflate") if any(a.form == "this" for a in each.arguments)
        )
        return {name for call in inflations for name in _named_by(call)} | {UNKNOWN}
    return found or _given_to_super(code, owner)


def own_calls(code: Code, owner: str, name: str) -> Iterator[Use]:
    """Those in a class and its supertypes that are made on the object itself, or are handed it."""
    for path in homes_of(code, owner):
        for call in code.context.app.flow(path).uses_named(name) if name in code.context.app.source(path).text else ():
            if any(each.form == "this" and code.program.is_a(owner, each.type_name) for each in call.inputs):
                yield call


def _set_by(code: Code, owner: str, call: Use) -> set[str]:
    if not call.arguments:
        return {UNKNOWN}
    given = call.arguments[0] if call.is_on_this else call.arguments[-1]
    return _chosen(code, owner, given) if given.type_name == "int" else _of_root(code, owner, given)


def _of_root(code: Code, owner: str, root: Value) -> set[str]:
    use = root.origin
    if use and use.name == "inflate" and use.arguments and use.arguments[0].type_name == "int":
        return _chosen(code, owner, use.arguments[0])
    is_own = use and use.kind in (CALL, READ, WRITE) and use.name not in ("getView", "requireView")
    return layouts_of(code, root, use, _MAX_DEPTH - 1) if use and is_own else {UNKNOWN}


def _chosen(code: Code, owner: str, layout: Value) -> set[str]:
    """A base class may ask its subclass for the layout."""
    if layout.origin and layout.origin.is_on_this and not layout.origin.arguments:
        member = next(iter(code.program.members(owner, layout.origin.name)), None)
        layout = (member and code.flow.analysis.result_of(member)) or Value()
    return {resource(option, "layout") for option in layout.alternatives()}


def _given_to_super(code: Code, owner: str) -> set[str]:
    definitions = enumerate(code.flow.syntax.all_definitions)
    firsts = (i for i, (name, d) in definitions if code.flow.names.prefix + name == owner and d.member.name[:1] == "<")
    for use in (use for index in firsts for use in code.flow.function(index).uses if use.name == CONSTRUCTOR):
        layouts = {resource(each, "layout") for each in use.arguments} - {UNKNOWN}
        if layouts and code.program.is_a(owner, use.member.owner if use.member else use.result.type_name):
            return layouts | ({UNKNOWN} if use.member and use.member.key else set())
    return {UNKNOWN}
