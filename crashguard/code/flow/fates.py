"""Where an exception goes from the place that throws it, as far as its file shows."""

from collections.abc import Iterator
from itertools import islice

from crashguard.code.flow import streams
from crashguard.code.flow.coroutine_handlers import is_handled
from crashguard.code.flow.coroutines import BUILDERS, PACKAGE
from crashguard.code.flow.entry_points import is_called_by_library, is_called_by_system, runs_by_itself
from crashguard.code.flow.scope import Scope
from crashguard.code.flow.use import REFERENCE, Use
from crashguard.code.flow.value import Value
from crashguard.code.names.program import Program
from crashguard.code.syntax.tree import line_of
from crashguard.symbols import Member

# The gravest last. RETURNED: it ends a stream that the function returns.
CAUGHT, UNKNOWN, RETURNED, LEAVES, MAY_CRASH, CRASHES = range(6)
_RUNTIME = "java.lang.RuntimeException"
_SUPERTYPES = {  # of the exceptions that the facts may lack
    "retrofit2.HttpException": _RUNTIME,
    "com.google.gson.JsonSyntaxException": "com.google.gson.JsonParseException",
    "com.google.gson.JsonParseException": _RUNTIME,
    "com.squareup.moshi.JsonDataException": _RUNTIME,
    "kotlinx.serialization.SerializationException": "java.lang.IllegalArgumentException",
}
_CATCHING = ("runCatching", "mapCatching", "recoverCatching", "submit", "schedule", "runAsync", "supplyAsync")
_PARENTS = ("coroutineScope", "withContext", "withTimeout", "withTimeoutOrNull", "runBlocking", "repeatOnLifecycle")
_RETHROWING = (
    *(*_PARENTS, "supervisorScope", "runInterruptible", "withLock", "withPermit", "withTransaction", "forEach"),
    *("collect", "collectLatest", "runInTransaction", "whenStarted", "whenResumed", "remember", "edit"),
    *("suspendCoroutine", "suspendCancellableCoroutine", "update", "updateAndGet", "getAndUpdate"),
)
_COROUTINE_ROOTS = ("LaunchedEffect", "produceState", "liveData", *BUILDERS[2:])
_MAX_DEPTH = 3
_MAX_CALLERS = 6


class Fate:
    """`place` is where it ends. `missed` are the catches that it passes, and `too_early` a try that has ended.

    `in_rx` if RxJava 2 or 3 has it, which hands what no observer takes to the app's global handler.
    """

    __slots__ = ("in_rx", "missed", "outcome", "place", "too_early")

    def __init__(self, outcome: int, place: Scope | None = None, in_rx: bool = False) -> None:
        self.outcome, self.place, self.in_rx, self.too_early = outcome, place, in_rx, False
        self.missed: tuple[str, ...] = ()


type _Next = Fate | Scope | None  # how it ends, or the scope in which it goes on


def takes(program: Program, catches: tuple[str, ...], exception: str) -> bool:
    while exception in _SUPERTYPES and exception not in catches:
        exception = _SUPERTYPES[exception]
    return program.is_a(exception, *catches) or not program.is_known(exception)  # any of them may be its supertype


def throws_again(tried: Scope) -> bool:
    """Whether each of its clauses only gives an unchecked exception another form."""
    end = tried.at.range().end.line
    throws = (use for use in tried.neighbours if use.name == "throw" and line_of(tried.at) <= use.line <= end)
    unchecked = (use for use in throws if any(use.file.program.is_a(e.type_name, _RUNTIME) for e in use.arguments))
    clauses = {use.scope for use in unchecked if use.scope.kind == "catch" and use.scope.parent is tried.parent}
    return len(clauses) == len(tried.catches) > 0


def local_fate(use: Use, exception: str, limit: Scope | None = None, depth: int = 0) -> Fate:
    """Within its function, or within the lambda `limit`."""
    is_handed = use.kind == REFERENCE and not limit  # it runs as a lambda in its place would
    return _follow(
        use, Scope("lambda", use.at, use.scope, use.result) if is_handed else use.scope, exception, limit, depth
    )


def _follow(use: Use, at: _Next, exception: str, limit: Scope | None = None, depth: int = 0) -> Fate:
    missed: tuple[str, ...] = ()
    while isinstance(at, Scope):
        if at.catches and takes(use.file.program, at.catches, exception):
            return Fate(UNKNOWN if throws_again(at) else CAUGHT)
        missed += at.catches
        if at is limit:
            at = Fate(LEAVES, at)
        elif at.member:
            step = next(filter(streams.is_step, at.parent.calls), None) if at.parent else None
            at = _beyond_step(step, at.parent.value) if step and at.parent else Fate(LEAVES, at)
        else:
            at = _beyond_lambda(use, at, exception, depth) if at.kind == "lambda" else at.parent
    fate = at or Fate(UNKNOWN)
    fate.missed = missed + fate.missed
    return fate


def fate_in_function(use: Use, exception: str, after: Fate | None = None) -> Fate:
    """It only `LEAVES` for the app's own callers. `after` is its fate in the function that the use calls."""
    is_in_stream = after and after.outcome == RETURNED
    fate = _follow(use, _down_the_stream(use), exception) if is_in_stream else local_fate(use, exception)
    fate.missed = (after.missed if after else ()) + fate.missed
    if fate.outcome == LEAVES and fate.place and (member := fate.place.member):
        is_a = use.file.program.is_a
        if any(each.name == "JavascriptInterface" for each in member.annotations):
            return Fate(CAUGHT)  # a WebView hands it to the page's script
        is_logged = member.name == "onResponse" and is_a(member.owner, "okhttp3.Callback")
        if is_logged and is_a(exception, "java.io.IOException"):
            return Fate(CAUGHT)
        if is_called_by_system(use.file.program, fate.place, member, _CATCHING):
            fate.outcome = CRASHES
    return fate


def function_left(use: Use, fate: Fate) -> Member | None:
    """The one whose callers get it, if they are all in the app."""
    member = fate.place.member if fate.place and fate.outcome in (LEAVES, RETURNED) else None
    return (
        member
        if member and member.parameters is not None and not is_called_by_library(use.file.program, member)
        else None
    )


def own_callers(use: Use, fate: Fate) -> Iterator[Use]:
    """The calls in the use's file to which it goes on."""
    calls = use.file.each_caller(member) if (member := function_left(use, fate)) else ()
    return (call for call in calls if call.function is not member)


def fate_of(use: Use, exception: str, after: Fate | None = None, depth: int = 0) -> Fate:
    """The gravest on the ways through its callers in the file."""
    fate = fate_in_function(use, exception, after)
    calls = islice(own_callers(use, fate), _MAX_CALLERS if depth < _MAX_DEPTH else 0)
    return max((fate_of(call, exception, fate, depth + 1) for call in calls), key=lambda f: f.outcome, default=fate)


def is_caught(use: Use, exception: str) -> bool:
    """Unlike `Use.is_caught`, also by the handler of a coroutine or a stream."""
    return use.is_caught(exception) or fate_of(use, exception).outcome == CAUGHT


def _beyond_lambda(use: Use, scope: Scope, exception: str, depth: int) -> _Next:
    call = next(iter(scope.calls), None)
    if call is None:
        return Fate(UNKNOWN)
    member = call.member
    if member and member.key:
        runs = use.file.analysis.runs_of(call, scope.value) if depth < _MAX_DEPTH else []
        fates = [local_fate(run, exception, depth=depth + 1) for run in runs[:_MAX_CALLERS]]
        mildest = min(fates, key=lambda each: each.outcome, default=Fate(UNKNOWN))
        if mildest.outcome not in (LEAVES, RETURNED):
            return Fate(mildest.outcome, scope, mildest.in_rx)
        if not (mildest.place and mildest.place.member and mildest.place.member.key == member.key):
            return Fate(UNKNOWN)
        return scope.parent if mildest.outcome == LEAVES else _down_the_stream(call)
    if call.name in _CATCHING:
        is_rethrown = call.name == "runCatching" and any(each.name == "getOrThrow" for each in call.result.uses[:1])
        return scope.parent if is_rethrown else Fate(CAUGHT)
    if streams.is_step(call):
        return _beyond_step(call, scope.value)
    if scope.inline or (member and (call.name in _RETHROWING or "suspend" in member.modifiers)):
        return scope.parent
    if call.name in ("launch", "async") and call.is_on(PACKAGE):
        return _beyond_coroutine(call, scope, exception)
    if call.name in _COROUTINE_ROOTS:
        return Fate(CAUGHT) if _cancels(call, exception) else _ending(call, scope, CRASHES)
    if member and runs_by_itself(call):
        is_at_once = "inline" in member.modifiers and not call.name.startswith(("doOn", "post", "doAfter"))
        return scope.parent if is_at_once else _ending(call, scope, CRASHES)
    listener = None if member else call.argument("onClick")
    return (
        _ending(call, scope, CRASHES) if listener and scope.value and listener.key == scope.value.key else Fate(UNKNOWN)
    )


def _beyond_step(step: Use, given: Value | None) -> _Next:
    if step.name in streams.ENDS:
        is_taken = given and streams.passes_to_on_error(step, given)
        return Fate(CAUGHT if is_taken else UNKNOWN, in_rx=streams.has_global_handler(step))
    return step.scope if streams.is_awaited(step) else _down_the_stream(step)


def _down_the_stream(source: Use) -> _Next:
    """One that nothing takes is `UNKNOWN`, since the fault is then that of the call which starts the stream."""
    last, in_rx = source, streams.has_global_handler(source)
    for last in streams.downstream(source):
        if last.name.startswith(streams.RECOVERING):
            return Fate(CAUGHT, in_rx=in_rx)
        if last.name in streams.ENDS:
            return Fate(CAUGHT if streams.takes_errors(last) else UNKNOWN, in_rx=in_rx)
        if last.name in streams.IN_SCOPE:
            return Fate(CAUGHT if last.arguments and is_handled(last, last.arguments[0]) else UNKNOWN)
        if streams.is_awaited(last):
            return last.scope
    function = next((scope for scope in last.scope if scope.member or scope.kind == "lambda"), None)
    is_returned = all(each.name == "return" for each in last.result.uses)
    return Fate(RETURNED if function and function.member and is_returned else UNKNOWN, function, in_rx)


def _beyond_coroutine(call: Use, scope: Scope, exception: str) -> _Next:
    """A child fails its parent, whatever stands between them, and even if its `await` is in a try."""
    if _cancels(call, exception):
        return Fate(CAUGHT)
    is_child = call.receiver and call.receiver.form == "parameter" and not call.receiver.name
    builders = (*_PARENTS, *_COROUTINE_ROOTS, "launch", "async", "supervisorScope")
    parent = next((each for each in call.scope if each.kind == "lambda" and each.name in builders), None)
    if is_child and parent:
        return Fate(UNKNOWN) if parent.name == "supervisorScope" else parent
    if call.name == "async":
        waiting = next((each for each in call.result.uses if each.name == "await"), None)
        return waiting.scope if waiting and scope not in waiting.scope else Fate(UNKNOWN)
    handled = is_handled(call, call.receiver)
    return Fate(CAUGHT) if handled else _ending(call, scope, MAY_CRASH if handled is None else CRASHES)


def _cancels(call: Use, exception: str) -> bool:
    return call.file.program.is_a(exception, "java.util.concurrent.CancellationException")


def _ending(call: Use, scope: Scope, outcome: int) -> Fate:
    fate = Fate(outcome, scope)
    fate.too_early = bool(call.scope.catches)
    return fate
