"""Whether a list is what a database or a server has answered, through repositories, streams and results."""

from collections.abc import Iterator

from crashguard.code.flow.streams import is_stream
from crashguard.code.flow.use import Use
from crashguard.code.flow.value import EITHER, PARAMETER, Value
from crashguard.findings.context import Context
from crashguard.findings.rule import HINT, WARNING
from crashguard.rules.shared.bodies import bodies
from crashguard.rules.shared.containers import is_new_and_empty, source_of
from crashguard.rules.shared.deep_links import is_browsable
from crashguard.rules.shared.shortness import QUERIES, SHORT_LINK, Reason, tier_of_query, why_short
from crashguard.rules.shared.surroundings import neighbours

_RUNNING = ("withContext", "runCatching", "runBlocking", "async", "coroutineScope")
_PASSING = (
    *("execute", "await", "blockingGet", "getOrThrow", "getOrNull", "getOrDefault", "getOrElse", "onFailure"),
    *("flowOn", "asLiveData", "subscribeOn", "observeOn", "distinctUntilChanged", "catch", "stateIn"),
)
_TAKING = (
    *("observe", "observeForever", "collect", "collectLatest", "subscribe", "onEach", "onSuccess"),
    *("map", "mapLatest", "flatMap", "flatMapLatest", "switchMap"),
)
_COLLECTING = "collectAsState"
_STATES = ("MutableStateFlow", "stateIn")
_MAX_STEPS = 3
_MAX_COST = 12
_COST_OF_CALL = 3


def why_too_few(context: Context, use: Use, container: Value, needed: int) -> Reason | None:
    reason = _why_unanswered(context, use, container) or why_short(use, container, needed)
    if reason == (SHORT_LINK, WARNING) and is_browsable(context, use) is False:
        return SHORT_LINK, HINT
    return reason


def _why_unanswered(context: Context, use: Use, container: Value) -> Reason | None:
    if not use.file.program.is_a(container.type_name or "java.util.List", "java.util.Collection"):
        return None
    if query := _query_behind(context, container, use, 0):
        return f"the query `{query.name}` can give too few", tier_of_query(query.member)
    if state := _starting_empty(context, container, use):
        return f"`{state}` starts with an empty list", WARNING
    read = nearest = source_of(container).origin
    while read and read.member and read.member.key and read.receiver and not read.arguments:
        if query := _query_behind(context, read.receiver, use, _COST_OF_CALL):
            # A list deeper within an answer is mostly a fixed part of its form, as the sizes of a picture are.
            tier = tier_of_query(query.member) if read is nearest else HINT
            return f"the answer to `{query.name}` may be shorter", tier
        read = read.receiver.origin
    return None


def _starting_empty(context: Context, container: Value, user: Use) -> str:
    """The state whose first value reaches a collector, or a composable, before anything is loaded."""
    value = source_of(container)
    held = value.origin.receiver if value.origin and value.origin.name in ("value", "getValue") else None
    held = value.operands[0] if value.form == "by" else held
    if held and held.origin and held.origin.name.startswith(_COLLECTING):
        state = held.origin.receiver
    else:
        state = next((each for each, _, _ in _earlier(context, value, user)), None) if value.form == PARAMETER else None
    name = state.origin.name if state and state.origin else ""
    for _ in range(_MAX_STEPS):
        if not state or not (made := state.defined.origin):
            break
        if made.name in _STATES and made.arguments:
            return name if is_new_and_empty(made.arguments[-1]) else ""
        state = made.receiver if made.name in ("asStateFlow", "asLiveData") else None
    return ""


def _query_behind(context: Context, value: Value, user: Use, cost: int) -> Use | None:
    """The call of Room or Retrofit."""
    if cost > _MAX_COST:
        return None
    made = (value := source_of(value)).origin
    if made and made.member and any(annotation.name in QUERIES for annotation in made.member.annotations):
        return made
    if made and made.name == "body" and made.is_on("retrofit2.Response"):
        return made
    earlier = _earlier(context, value, user)
    return next(filter(None, (_query_behind(context, each, at, cost + more) for each, at, more in earlier)), None)


def _earlier(context: Context, value: Value, user: Use) -> Iterator[tuple[Value, Use, int]]:
    if value.form in (EITHER, "?:", "?."):
        yield from ((each, user, 1) for each in value.operands[:2])
    elif value.form == PARAMETER:
        calls = (call for scope in user.scope if value in scope.parameters for call in scope.calls)
        yield from ((c.receiver, c, 1) for c in calls if c.name in _TAKING and c.receiver and _holds(c.receiver))
    elif not (made := value.origin) or not (member := made.member):
        return
    elif member.key:
        if "suspend" in member.modifiers or _holds(value):
            results = (function.result for function in bodies(made.file.analysis, context, member))
            yield from ((each, each.origin or made, _COST_OF_CALL) for each in results)
    elif made.name in _RUNNING and made.arguments:
        key = made.arguments[-1].key
        scopes = (scope for use in neighbours(made) for scope in use.scope if scope.value and scope.value.key == key)
        if result := next((scope.result for scope in scopes), None):
            yield result, made, 1
    elif made.receiver and (made.name in _PASSING or (made.name == "first" and is_stream(made.receiver))):
        yield made.receiver, made, 1


def _holds(value: Value) -> bool:
    return is_stream(value) or value.type_name.endswith(("LiveData", "StateFlow", "kotlin.Result"))
