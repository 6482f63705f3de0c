"""The thread and the lifetime of a coroutine, and of the operators of a flow."""

from typing import TYPE_CHECKING

from crashguard.code.flow.moments import BACKGROUND, FOREVER, HOST, MAIN, OWNER, SAME, STARTED, VIEW, Timing
from crashguard.code.flow.streams import downstream, upstream
from crashguard.code.flow.value import FUNCTION, PARAMETER, Value

if TYPE_CHECKING:
    from crashguard.code.flow.use import Use

PACKAGE, FLOWS = "kotlinx.coroutines", "kotlinx.coroutines.flow"
BUILDERS = ("launch", "async", "launchWhenCreated", "launchWhenStarted", "launchWhenResumed")
_DISPATCHERS = {"Main": MAIN, "IO": BACKGROUND, "Default": BACKGROUND}
_IN_PLACE = ("coroutineScope", "supervisorScope", "withTimeout", "withTimeoutOrNull")
_WHILE_STARTED = ("repeatOnLifecycle", "whenStarted", "whenResumed", "withStarted", "withResumed")
_OPERATORS = ("onEach", "map", "collect", "collectLatest")
_STOPS = ("cancel", "cancelChildren")
_OWNERS = {"getViewLifecycleOwner": VIEW, "getActivity": HOST, "requireActivity": HOST}


def of_call(call: Use) -> Timing | None:
    name, owner = call.name, call.member.owner if call.member else ""
    if owner.startswith(FLOWS) or (not owner and name in _OPERATORS and _is_on_a_flow(call)):
        return _of_operator(call)
    if owner.startswith("androidx.lifecycle"):
        if name in (*_WHILE_STARTED, *BUILDERS[3:]):
            reads = [value.origin.name for each in call.arguments for value in each.ingredients() if value.origin]
            subject = call.receiver and (call.receiver.origin or call).receiver if name in BUILDERS else call.receiver
            until = life_of(subject) if subject else 0
            if until != HOST and "CREATED" not in reads:
                return Timing(MAIN, until=STARTED)
            return Timing(MAIN, until=until if name in BUILDERS else 0)  # the coroutine around it may end first
        return _in_scope(call.receiver, None) if name in BUILDERS else None
    if owner != PACKAGE:
        return None
    context = next((argument for argument in call.arguments if argument.form != FUNCTION), None)
    if name in _IN_PLACE:
        return Timing(SAME)
    if name in ("withContext", "runBlocking"):
        is_kept_on = context is not None and any(_is_named(value, "NonCancellable") for value in context.ingredients())
        return Timing((_dispatcher(context) if context else SAME), until=FOREVER if is_kept_on else 0)
    if name not in BUILDERS:
        return None
    is_handled = context is not None and any(
        _is_named(each, "CoroutineExceptionHandler") for each in context.ingredients()
    )
    return _in_scope(call.receiver, context)._replace(catches=is_handled or name == "async")


def life_of(owner: Value) -> int:
    """Of a `LifecycleOwner` or its `Lifecycle`."""
    source = owner.origin
    if source and source.name == "getLifecycle" and source.receiver:
        return life_of(source.receiver)
    if owner.form == "this" or (owner.form == PARAMETER and not owner.name and owner.type_name.endswith("Fragment")):
        return OWNER
    return _OWNERS.get(source.name, 0) if source else 0


def _in_scope(given: Value | None, context: Value | None) -> Timing:
    chosen = _dispatcher(context) if context else SAME
    scope = given.defined if given else Value()
    made = scope.origin
    if scope.form == PARAMETER and not scope.name:  # that of the coroutine around it
        return Timing(chosen)
    if _is_named(scope, "GlobalScope"):
        thread, until = BACKGROUND, FOREVER
    elif any(use.name == "<init>" and _is_named(use.result, "CoroutineScope") for use in scope.uses):
        thread, until = _dispatcher(scope).replace(SAME, BACKGROUND), FOREVER  # taken for a conversion of its context
    elif not made or not made.member or made.member.key:
        thread, until = "", 0
    elif made.name == "viewModelScope":
        return Timing(MAIN if chosen == SAME else chosen, until=FOREVER, stops=_STOPS)
    elif made.name in ("lifecycleScope", "coroutineScope") and made.receiver:
        thread, until = MAIN, life_of(made.receiver)
    elif made.name == "MainScope":
        thread, until = MAIN, FOREVER
    elif made.name == "CoroutineScope" and made.arguments:
        thread, until = _dispatcher(made.arguments[0]).replace(SAME, BACKGROUND), FOREVER
    else:
        thread, until = MAIN if made.name == "rememberCoroutineScope" else "", 0
    is_loose = until == FOREVER and given is not None and given.key == scope.key
    return Timing(thread if chosen == SAME else chosen, is_loose, until=until, stops=_STOPS)


def _is_on_a_flow(call: Use) -> bool:
    """For an operator whose import is still missing."""
    return any(step.receiver and step.receiver.type_name.startswith(FLOWS) for step in (call, *upstream(call)))


def _of_operator(call: Use) -> Timing | None:
    """Its lambda runs where the flow is collected, unless `flowOn` follows."""
    thread, last = "", call
    for last in () if call.name.startswith("collect") else downstream(call):
        if last.name == "flowOn" and last.arguments and not thread:
            thread = _dispatcher(last.arguments[0]) or "?"
    if last.name == "launchIn" and last.arguments:
        known = _in_scope(last.arguments[0], None)._replace(slow=True)
    elif last.name.startswith("collect") or (last.member and "suspend" in last.member.modifiers):
        known = Timing(SAME)
    else:
        known = Timing()
    sources = [value.origin for value in last.receiver.ingredients() if value.origin] if last.receiver else []
    if any(source.name == "flowWithLifecycle" for source in sources):
        known = known._replace(until=STARTED, later=False)
    return known._replace(thread=thread.strip("?")) if thread else known


def _dispatcher(context: Value) -> str:
    """`SAME` where the context is known to hold none."""
    context = context.defined
    if context.form == "+":
        found = [thread for thread in map(_dispatcher, context.operands) if thread != SAME]
        return next(filter(None, reversed(found)), "") if found else SAME
    source = context.origin
    if source and source.is_on(f"{PACKAGE}.Dispatchers"):
        return _DISPATCHERS.get(source.name, "")
    if source and source.name in ("immediate", "limitedParallelism") and source.receiver:
        return _dispatcher(source.receiver)
    if source and source.name in ("newSingleThreadContext", "newFixedThreadPoolContext"):
        return BACKGROUND
    others = ("Job", "CompletableJob", "NonCancellable", "CoroutineName", "CoroutineExceptionHandler")
    return SAME if any(_is_named(context, name) for name in others) else ""


def _is_named(value: Value, name: str) -> bool:
    return value.type_name == f"{PACKAGE}.{name}"
