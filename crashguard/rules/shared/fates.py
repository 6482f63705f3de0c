"""Where an exception goes from the place that throws it."""

from crashguard.code.flow.scope import Scope
from crashguard.code.flow.use import Use
from crashguard.rules.shared.coroutine_scopes import COROUTINES, is_handled
from crashguard.rules.shared.failures import takes
from crashguard.rules.shared.lifecycle import ACTIVITY
from crashguard.rules.shared.throwers import IO
from crashguard.symbols import Member

CAUGHT, UNKNOWN, LEAVES, MAY_CRASH, CRASHES = range(5)  # the gravest last
_CATCHING = ("runCatching", "mapCatching", "recoverCatching", "submit", "schedule", "runAsync", "supplyAsync")
_PARENTS = ("coroutineScope", "withContext", "withTimeout", "withTimeoutOrNull", "runBlocking", "repeatOnLifecycle")
_RETHROWING = (
    *(*_PARENTS, "supervisorScope", "runInterruptible", "withLock", "withPermit", "withTransaction", "forEach"),
    *("collect", "collectLatest", "runInTransaction", "whenStarted", "whenResumed", "remember", "edit"),
    *("suspendCoroutine", "suspendCancellableCoroutine", "update", "updateAndGet", "getAndUpdate"),
)
_COROUTINE_ROOTS = (
    "LaunchedEffect",
    "produceState",
    "liveData",
    "launchWhenCreated",
    "launchWhenStarted",
    "launchWhenResumed",
)
_THREADS = ("java.lang.Thread", "kotlin.concurrent", "java.util.concurrent.Executor", "java.util.TimerTask")
_CALLED_BACK = ("run", "doInBackground", "handleMessage", "getView", "loadInBackground")
_SHIELDED = ("android.os.Binder", "android.database.sqlite.SQLiteOpenHelper")  # their callers get the exception
_REQUEST_CALLBACKS = ("retrofit2.Callback", "okhttp3.Callback")
_MAX_DEPTH = 3
_MAX_CALLERS = 6


class Fate:
    """`place` is where it ends. `missed` are the catches that it passes, and `too_early` a try that has ended."""

    __slots__ = ("missed", "outcome", "place", "too_early")

    def __init__(self, outcome: int, place: Scope | None = None) -> None:
        self.outcome, self.place, self.too_early = outcome, place, False
        self.missed: tuple[str, ...] = ()


def local_fate(use: Use, exception: str, limit: Scope | None = None, depth: int = 0) -> Fate:
    """Within its function, or within the lambda `limit`."""
    missed: tuple[str, ...] = ()
    scope: Scope | None = use.scope
    fate = Fate(UNKNOWN)
    while scope:
        if scope.catches:
            if takes(use.file.program, scope.catches, exception):
                return Fate(CAUGHT)
            missed += scope.catches
        if scope is limit or scope.member:
            fate = Fate(LEAVES, scope)
            break
        if scope.kind == "lambda":
            onward = _beyond_lambda(use, scope, exception, depth)
            if isinstance(onward, Fate):
                fate = onward
                break
            scope = onward
        else:
            scope = scope.parent
    fate.missed = missed + fate.missed
    return fate


def fate_of(use: Use, exception: str, depth: int = 0) -> Fate:
    """The gravest on the ways through its callers in the file."""
    fate = local_fate(use, exception)
    scope = fate.place
    if fate.outcome != LEAVES or not scope or not (member := scope.member):
        return fate
    is_a = use.file.program.is_a
    if member.name == "onResponse" and is_a(member.owner, "okhttp3.Callback") and is_a(exception, IO):
        return Fate(CAUGHT)  # OkHttp only logs it
    if _is_called_by_system(use, scope, member):
        fate.outcome = CRASHES
        return fate
    calls = use.file.callers(member) if depth < _MAX_DEPTH and member.parameters is not None else []
    onward = [fate_of(call, exception, depth + 1) for call in calls[:_MAX_CALLERS] if call.function is not member]
    gravest = max(onward, key=lambda each: each.outcome, default=fate)
    if gravest is not fate:
        gravest.missed = fate.missed + gravest.missed
    return gravest


def _is_called_by_system(use: Use, scope: Scope, member: Member) -> bool:
    program = use.file.program
    if any(each.name == "Composable" for each in member.annotations):
        return True
    if member.name == "load":
        return program.is_a(member.owner, "androidx.paging.PagingSource", "androidx.paging.RemoteMediator")
    if not (member.name.startswith("on") or member.name in _CALLED_BACK) or program.is_a(member.owner, *_SHIELDED):
        return False
    if member.name == "run" and scope.parent and scope.parent.calls:
        return any(_runs_by_itself(call) and call.name not in _CATCHING for call in scope.parent.calls)
    if member.name in ("onResponse", "onFailure") and program.is_a(member.owner, *_REQUEST_CALLBACKS):
        return True
    declarers = [each.owner for each in program.members(member.owner, member.name) if not each.key]
    if (
        not declarers and "override" in member.modifiers and not program.is_known(member.owner)
    ):  # a library's base class
        return bool(program.members(ACTIVITY, member.name))
    return any(owner.startswith(("android.", "androidx.", *_THREADS)) for owner in declarers)


def _runs_by_itself(call: Use) -> bool:
    member = call.member
    if member is None or member.key:
        return False
    return call.is_on(*_THREADS) or member.owner.startswith(("android.", "androidx.", "com.google.android.material."))


def _beyond_lambda(use: Use, scope: Scope, exception: str, depth: int) -> Fate | Scope | None:
    """How it ends there, or the scope in which it goes on."""
    call = next(iter(scope.calls), None)
    if call is None:
        return Fate(UNKNOWN)
    member = call.member
    if member and member.key:
        runs = use.file.analysis.runs_of(call, scope.value) if depth < _MAX_DEPTH else []
        fates = [local_fate(run, exception, depth=depth + 1) for run in runs[:_MAX_CALLERS]]
        mildest = min(fates, key=lambda each: each.outcome, default=Fate(UNKNOWN))
        if mildest.outcome == LEAVES:
            return (
                scope.parent
                if mildest.place and mildest.place.member and mildest.place.member.key == member.key
                else Fate(UNKNOWN)
            )
        return Fate(mildest.outcome, scope)
    if call.name in _CATCHING:
        is_rethrown = call.name == "runCatching" and any(each.name == "getOrThrow" for each in call.result.uses[:1])
        return scope.parent if is_rethrown else Fate(CAUGHT)
    if scope.inline or (member and (call.name in _RETHROWING or "suspend" in member.modifiers)):
        return scope.parent
    if call.name in ("launch", "async") and call.is_on(COROUTINES):
        return _beyond_coroutine(call, scope, exception)
    if call.name in _COROUTINE_ROOTS:
        return Fate(CAUGHT) if _cancels(call, exception) else _ending(call, scope, CRASHES)
    if (
        member
        and "inline" in member.modifiers
        and _runs_by_itself(call)
        and not call.name.startswith(("doOn", "post", "doAfter"))
    ):
        return scope.parent
    is_click = (
        not member
        and scope.value
        and any(
            label == "onClick" and given.key == scope.value.key
            for label, given in zip(call.labels, call.arguments, strict=False)
        )
    )
    return _ending(call, scope, CRASHES) if is_click or _runs_by_itself(call) else Fate(UNKNOWN)


def _beyond_coroutine(call: Use, scope: Scope, exception: str) -> Fate | Scope | None:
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
