"""When a class calls off the work that it has started, and what a coroutine still does once it is cancelled."""

from collections.abc import Callable, Iterator
from itertools import takewhile

from crashguard.code.flow import streams
from crashguard.code.flow.circumstances import takers
from crashguard.code.flow.moments import FOREVER, OWNER, STARTED, VIEW, Timing
from crashguard.code.flow.scope import Scope
from crashguard.code.flow.use import CALL, READ, WRITE, Use
from crashguard.code.flow.value import Value
from crashguard.code.syntax import tree as t
from crashguard.rules.shared.surroundings import entries, method_name, neighbours
from crashguard.symbols import Member

MOMENTS = {
    **dict.fromkeys(("onPause", "onStop", "onSaveInstanceState"), STARTED),
    **dict.fromkeys(("onDestroyView", "onDismiss"), VIEW),
    **dict.fromkeys(("onDestroy", "onDetach", "onDetachedFromWindow", "finish"), OWNER),
}
_BY_LISTENER = ("unregister", "removeO", "removeUpdates", "removeMenuProvider")  # which only this class has
_CANCELLATION = "CancellationException"
_CATCHES_IT = ("Exception", "Throwable", "RuntimeException", "IllegalStateException", _CANCELLATION)


def moment_of(use: Use) -> int:
    """The earliest step of the teardown that runs it."""
    return min(MOMENTS.get(method_name(entry), FOREVER) for entry in entries(use))


def called_off(use: Use, scope: Scope, timing: Timing) -> int:
    """The moment at which the work of a scope around the use ends, or 0 if that is up to another file."""
    holder = scope.parent if scope.member and scope.parent else scope
    stops = [stop for name in timing.stops for stop in use.file.uses_named(name)]
    if holder.kind == "class" or (holder.kind == "object" and not holder.value):
        moment = min(map(moment_of, stops), default=FOREVER)
        return moment if moment < FOREVER or (holder.parent and holder.parent.kind != "file") else 0
    calls = takers(use, holder)
    if any(_is_bound(call) for call in calls):
        return 0
    fields = set(holders(holder, calls))
    related = [stop for stop in stops if any(each.origin and each.origin.member in fields for each in _parts(stop))]
    moment = min([timing.until, *map(moment_of, related)])
    is_shared = any(use.file.program.file_of(field) is not use.file.names for field in fields)
    is_shared &= not all(name.startswith(_BY_LISTENER) for name in timing.stops)
    is_left = any(_is_handed_away(call) for call in calls)
    return 0 if moment == FOREVER and (is_shared or is_left) else moment


def touched_in_teardown(use: Use, scope: Scope) -> int:
    """For work that another class does: when this one last speaks to that class, or to what it gave back."""
    fields = [each for each in holders(scope, scope.calls) if use.file.program.file_of(each) is use.file.names]
    moment = min((moment_of(read) for field in fields for read in use.file.callers(field)), default=FOREVER)
    return 0 if any(map(_is_handed_away, scope.calls)) else moment


def lets_go_in_teardown(use: Use) -> bool:
    """Whether the class, as it ends, hands itself or null to another of the app's, as one does to unregister."""
    supers = (call for name in MOMENTS for call in use.file.uses_named(name) if call.is_on_this)
    calls = (each for call in supers for each in neighbours(call) if each.kind == CALL and not each.is_on_this)
    return any(
        each.name.startswith("cancel") or any(given.form == "this" or given.null for given in each.arguments)
        for each in calls
    )


def holders(scope: Scope, calls: list[Use]) -> Iterator[Member]:
    """The fields through which the work can be reached: the callback, what runs it, and the handle that it gets."""
    if scope.parent and scope.parent.kind == "field" and scope.parent.member:
        yield scope.parent.member
    values = [scope.value] if scope.value else []
    values += [use.result for use in (scope.value.uses if scope.value else ()) if use.kind == CALL]
    for call in calls:
        values += [call.result, *(step.result for step in streams.downstream(call))]
        if call.receiver and not _is_stream(call):
            values.append(call.receiver)
    for value in values:
        if (read := value.origin) and read.kind == READ and read.member and read.member.key:
            yield read.member
        if (made := value.origin) and made.scope.kind == "field" and made.scope.member:
            yield made.scope.member
        for use in value.uses:
            if use.kind == WRITE and use.member and any(each.key == value.key for each in use.arguments):
                yield use.member
            elif value is not scope.value and use.kind == CALL and use not in calls and _takes(use, value):
                reads = (each.origin for each in use.inputs if each.origin and each.origin.kind == READ)
                yield from (read.member for read in reads if read.member and read.member.key)


def _takes(use: Use, value: Value) -> bool:
    return (
        use.name in ("add", "addTo", "addAll", "set", "put", "plusAssign") and value.type_name != "android.os.Handler"
    )


def _parts(use: Use) -> Iterator[Value]:
    return (part for given in use.inputs for part in given.ingredients())


def _is_stream(call: Use) -> bool:
    return call.name in streams.STEPS and streams.of_call(call) is not None


def _is_bound(call: Use) -> bool:
    """Whether a stream goes through something that may end it with the screen, as RxLifecycle and AutoDispose do."""
    steps = [*streams.upstream(call)][:-1] if _is_stream(call) else []
    return any(step.name in ("compose", "as", "to", "takeUntil") or not step.member for step in steps)


def _is_handed_away(call: Use) -> bool:
    """Whether the subscription goes to a caller, or to a function that may keep it for the teardown."""
    if not _is_stream(call) and not (call.result.type_name or "").startswith(streams.PACKAGES):
        return False
    last = next((step for step in (call, *streams.downstream(call)) if step.name in streams.ENDS), None)
    if last is None:
        return True
    is_added = any(use.kind == WRITE or _takes(use, last.result) for use in last.result.uses)
    return not is_added and (bool(last.result.uses) or _is_operand(last))


def _is_operand(call: Use) -> bool:
    """As in `subscriptions += stream.subscribe()`."""
    written = (use.arguments[0] for use in neighbours(call) if use.kind == WRITE)
    return any(call.result in value.operands for value in written)


def suspensions(use: Use, scope: Scope) -> list[Use]:
    """The suspending calls of a coroutine or function on a way to the use, with those of a loop's last round."""
    loops = [each for each in takewhile(_is_not(scope), use.scope) if each.kind == "loop"]
    calls = (each for each in neighbours(use) if each.member and "suspend" in each.member.modifiers)
    earlier = (each for each in calls if each.order < use.order or any(loop in each.scope for loop in loops))
    return [each for each in earlier if each is not use and scope in each.scope and _leads_to(each, use)]


def _leads_to(earlier: Use, use: Use) -> bool:
    around = list(use.scope)
    for scope in takewhile(lambda scope: scope not in around, earlier.scope):
        is_other_branch = scope.kind in ("if", "switch") and any(each.at is scope.at for each in around)
        is_awaited = any(call.member and "suspend" in call.member.modifiers for call in scope.calls)
        if is_other_branch or scope.member or (scope.kind == "lambda" and not scope.inline and not is_awaited):
            return False
    return True


def goes_on_after(waiting: Use, use: Use) -> str:
    """How the use is reached although the coroutine is cancelled in a suspending call; empty if it is not."""
    around = list(use.scope)
    between = [each for each in neighbours(use) if waiting.order < each.order < use.order]
    if any(each.name in ("ensureActive", "isActive", "getOrThrow") for each in between):
        return ""
    for scope in takewhile(lambda scope: scope not in around, waiting.scope):
        is_sure = not any(each.kind in ("if", "switch", "lambda") for each in takewhile(_is_not(scope.parent), around))
        is_thrown = any(each.name == "throw" for each in between)
        if scope.kind == "lambda" and scope.name == "runCatching" and not is_thrown:
            is_reached = is_sure or any(each.name in ("onFailure", "getOrElse") for each in around)
            return "after `runCatching` has swallowed the cancellation" if is_reached else ""
        if scope.kind == "try" and (node := _syntax_of(scope, use)):
            if node.always and any(each.at is node.always.at for each in around):
                return "in a `finally`, which also runs when the coroutine is cancelled"
            names = [[each.name.rpartition(".")[2] for each in clause.types] for clause in node.catches]
            first = next((i for i, caught in enumerate(names) if any(name in _CATCHES_IT for name in caught)), None)
            if first is not None and not is_thrown:
                is_inside = any(each.at is node.catches[first].at for each in around)
                leaves = any(isinstance(each, t.Jump) for each in t.walk(node.catches[first].body))
                is_after = is_sure and not leaves and not any(each.kind == "catch" for each in around)
                is_sorted = any(value.type_name.endswith(_CANCELLATION) for value in use.tested())
                return (
                    "after a `catch` has swallowed the cancellation"
                    if (is_inside or is_after) and not is_sorted
                    else ""
                )
    return ""


def _is_not(outer: Scope | None) -> Callable[[Scope], bool]:
    return lambda scope: scope is not outer


def _syntax_of(scope: Scope, use: Use) -> t.Try | None:
    definition = use.file.program.definition(use.function) if use.function else None
    nodes = t.walk(definition.body) if definition else ()
    return next((node for node in nodes if isinstance(node, t.Try) and node.at is scope.at), None)
