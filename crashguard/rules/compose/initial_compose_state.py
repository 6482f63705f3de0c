from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.code.flow.value import Value
from crashguard.code.syntax import tree as t
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import HINT, WARNING, Claim, Rule, Severity
from crashguard.rules.compose.shared.named_state import Names
from crashguard.rules.shared import compose

_COLLECTING = ("collectAsState", "collectAsStateWithLifecycle")
_EMPTY = ("emptyList", "listOf", "emptySet", "emptyMap", "persistentListOf")


def find(code: Code) -> Iterator[Claim]:
    names_of: dict[int, Names] = {}
    for made in code.named(*_COLLECTING, "produceState", "remember", "rememberSaveable"):
        if not made.member or made.member.key or compose.is_in_preview(made):
            continue
        if (names := names_of.get(id(made.function))) is None:
            names = names_of[id(made.function)] = Names.around(made)
        if (path := names.state_from(made)) and (use := _first_relying(made, names, path)):
            first, severity = _first_value(made)
            if first and (what := _lack(first, use)):
                yield use, f"`{path}` is still {what} when this is first composed", severity


def _first_relying(made: Use, names: Names, path: str) -> Use | None:
    """Where nothing stands between it and the state's creation that could skip it or set the state."""
    relying = {id(node.at) for node in names.nodes if names.relied_on(node) == path}
    function = compose.function_of(made) if relying else None
    use = next((each for each in function.uses if id(each.at) in relying and not each.safe), None) if function else None
    if not function or not use or use.tests is not made.tests:
        return None
    between = compose.composed_between(made, use)
    if between is None or any(scope.kind != "lambda" for scope in between):
        return None
    apart = [scope for scope in function.scopes if scope.kind == "lambda" and scope not in use.scope]
    later = {line for scope in apart if not scope.inline and scope.name != "remember" for line in t.lines_of(scope.at)}
    assigned = (t.line_of(n.at) for n in names.nodes if isinstance(n, t.Assign) and names.path(n.target) == path)
    return None if any(line <= use.line and line not in later for line in assigned) else use


def _first_value(made: Use) -> tuple[Value | None, Severity]:
    if made.name.startswith("remember"):
        state = compose.unwrapped(made.result).origin
        return (state.arguments[0] if state and state.name == "mutableStateOf" and state.arguments else None), WARNING
    if given := made.argument("initial") or made.argument("initialValue"):
        return given, WARNING
    flow = made.receiver
    while flow and (source := flow.defined.origin):
        if source.name == "stateIn":
            return source.argument("initialValue"), WARNING
        if source.name == "MutableStateFlow" and source.arguments:
            return source.arguments[0], WARNING if _is_set_only_later(flow) else HINT
        flow = source.receiver if source.name == "asStateFlow" else None
    return None, HINT


def _is_set_only_later(flow: Value) -> bool:
    """Otherwise a constructor, or the screen before, may have filled it."""
    read = flow.origin
    while read and (given := read.meaning) and given.origin and given.origin.name != "MutableStateFlow":
        read = given.origin
    home = read.file.program.file_of(read.member) if read and read.member else None
    if not read or not read.member or not home:
        return False
    reads = read.file.analysis.file(home.path).callers(read.member)
    sets = [use for each in reads for use in each.result.uses if use.name in ("value", "setValue", "update", "emit")]
    sets = [use for use in sets if use.arguments]
    return bool(sets) and all(any(scope.name == "launch" for scope in use.scope) for use in sets)


def _lack(first: Value, use: Use) -> str:
    if first.null:
        return "null"
    is_empty = first.origin and first.origin.name in _EMPTY and not first.origin.arguments
    return "empty" if is_empty and use.name in ("first", "last", "single", "get", "getValue") else ""


RULE = Rule(
    name="initial-compose-state",
    severity="warning",
    exception="NullPointerException or NoSuchElementException",
    about="A composable relies on a state that starts as null or as an empty list. Its first composition comes before "
    "any effect has run or any flow has emitted.",
    cure="Show something else until the value has arrived.",
    in_code=find,
)
