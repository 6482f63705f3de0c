"""When, and on which thread, the platform and common libraries run the code that they are handed."""

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from crashguard.code.flow.use import Use
    from crashguard.code.flow.value import Value
    from crashguard.code.names.program import Program
    from crashguard.symbols import Member

MAIN, BACKGROUND = "main", "background"


class Timing(NamedTuple):
    thread: str = ""  # empty where it cannot be told
    later: bool = False  # it is not tied to the life of the screen that wrote it down


def _table(*rows: tuple[str, str, Timing]) -> dict[str, list[tuple[tuple[str, ...], Timing]]]:
    table: dict[str, list[tuple[tuple[str, ...], Timing]]] = {}
    for owners, names, timing in rows:
        for name in names.split():
            table.setdefault(name, []).append((tuple(owners.split()), timing))
    return table


_RX = " ".join(
    f"{package}.{name}"
    for package in ("rx", "io.reactivex", "io.reactivex.rxjava3.core")
    for name in ("Observable", "Flowable", "Single", "Maybe", "Completable")
)
_VIEW, _ACTIVITY = "android.view.View", "android.app.Activity"
_FRAGMENTS = "androidx.fragment.app.Fragment android.app.Fragment"
_TASK = "com.google.android.gms.tasks.Task"
_LATER, _ON_MAIN, _LATER_ON_MAIN, _ELSEWHERE = (
    Timing("", True),
    Timing(MAIN),
    Timing(MAIN, True),
    Timing(BACKGROUND, True),
)
_CALLS = _table(
    (_VIEW, "post postDelayed postOnAnimation", _LATER_ON_MAIN),
    (_VIEW, "setOnClickListener setOnLongClickListener", _ON_MAIN),
    (_ACTIVITY, "runOnUiThread", _LATER_ON_MAIN),
    ("android.os.Handler", "post postDelayed postAtTime", _LATER),
    ("android.view.ViewPropertyAnimator", "withEndAction", _LATER_ON_MAIN),
    ("android.view.ViewTreeObserver", "addOnGlobalLayoutListener", _LATER_ON_MAIN),
    ("java.lang.Thread", "<init>", _ELSEWHERE),
    ("kotlin.concurrent", "thread timer fixedRateTimer", _ELSEWHERE),
    ("java.util.Timer", "schedule scheduleAtFixedRate", _ELSEWHERE),
    ("android.os.AsyncTask java.util.concurrent.ExecutorService", "execute submit schedule", _ELSEWHERE),
    ("java.util.concurrent.Executor", "execute", _LATER),
    ("java.util.concurrent.CompletableFuture", "runAsync supplyAsync", _ELSEWHERE),
    ("java.util.concurrent.CompletableFuture", "thenAccept thenRun whenComplete", _LATER),
    (_RX, "subscribe doOnSuccess doOnError doOnNext doOnComplete doFinally", _LATER),
    (_TASK, "addOnSuccessListener addOnFailureListener addOnCompleteListener", _LATER_ON_MAIN),
)
_CALLBACKS = _table(
    (f"{_ACTIVITY} {_FRAGMENTS}", "onCreate onStart onResume onPause onStop onDestroy onOptionsItemSelected", _ON_MAIN),
    (_FRAGMENTS, "onCreateView onViewCreated", _ON_MAIN),
    ("android.app.Service android.app.Application", "onCreate onStartCommand", _ON_MAIN),
    ("android.content.BroadcastReceiver", "onReceive", _ON_MAIN),
    (f"{_VIEW}.OnClickListener android.content.DialogInterface.OnClickListener", "onClick", _ON_MAIN),
    ("android.os.AsyncTask", "onPostExecute onProgressUpdate", _LATER_ON_MAIN),
    ("android.os.AsyncTask", "doInBackground", _ELSEWHERE),
    ("java.lang.Thread java.util.TimerTask", "run", _ELSEWHERE),
    ("android.app.IntentService", "onHandleIntent", Timing(BACKGROUND)),
    ("androidx.work.Worker", "doWork", Timing(BACKGROUND)),
    ("android.os.CountDownTimer", "onTick onFinish", _LATER_ON_MAIN),
    ("android.content.ServiceConnection", "onServiceConnected", _LATER_ON_MAIN),
    ("android.animation.Animator.AnimatorListener", "onAnimationEnd", _LATER_ON_MAIN),
    ("android.view.animation.Animation.AnimationListener", "onAnimationEnd", _LATER_ON_MAIN),
    ("retrofit2.Callback", "onResponse onFailure", _LATER_ON_MAIN),
    ("okhttp3.Callback", "onResponse onFailure", _ELSEWHERE),
)
_DISPATCHERS = {"Main": MAIN, "IO": BACKGROUND, "Default": BACKGROUND}
_COROUTINES = "kotlinx.coroutines"


def of_call(call: Use) -> Timing | None:
    """For the lambda or object that the call is given."""
    if call.name in ("launch", "async", "withContext") and call.member and call.member.owner == _COROUTINES:
        return _of_coroutine(call)
    for owners, timing in _CALLS.get(call.name, ()):
        if call.is_on(*owners):
            made = call.receiver.defined.ingredients() if timing is _LATER and call.receiver else ()
            on_main = any(value.origin and value.origin.name in ("getMainLooper", "getMainExecutor") for value in made)
            return _LATER_ON_MAIN if on_main else timing
    return None


def of_callback(program: Program, function: Member) -> Timing | None:
    for owners, timing in _CALLBACKS.get(function.name, ()):
        if program.is_a(function.owner, *owners):
            return timing
    return None


def _of_coroutine(call: Use) -> Timing | None:
    contexts = [argument for argument in call.arguments if argument.form != "function"]
    thread = _dispatcher(contexts[0]) if contexts else None
    if call.name == "withContext":
        return Timing(thread or "")
    scope = call.receiver.defined if call.receiver else None
    if scope and scope.type_name == f"{_COROUTINES}.GlobalScope":
        return Timing(BACKGROUND if thread is None else thread, True)
    if thread is None and scope and (made := scope.origin):
        tied = made.member and made.member.owner == "androidx.lifecycle"
        thread = MAIN if tied else _dispatcher(scope) if made.name == "CoroutineScope" else ""
    return Timing(thread or "")


def _dispatcher(context: Value) -> str:
    reads = (value.origin for value in context.defined.ingredients() if value.origin)
    return next((_DISPATCHERS.get(use.name, "") for use in reads if use.is_on(f"{_COROUTINES}.Dispatchers")), "")
