"""When, and on which thread, the platform and common libraries run the code that they are handed."""

from functools import cache
from typing import TYPE_CHECKING

from crashguard.code.flow import coroutines, streams
from crashguard.code.flow.moments import (
    BACKGROUND,
    FOREVER,
    HOST,
    MAIN,
    SAME,
    STARTED,
    VIEW,
    Timing,
    is_long,
)

if TYPE_CHECKING:
    from crashguard.code.flow.use import Use
    from crashguard.code.flow.value import Value
    from crashguard.code.names.program import Program
    from crashguard.symbols import Member

__all__ = ["BACKGROUND", "MAIN", "SAME", "Timing", "of_call", "of_callback"]

type _Table = dict[str, list[tuple[tuple[str, ...], Timing]]]
_VIEW, _ACTIVITY = "android.view.View", "android.app.Activity"
_FRAGMENTS = "androidx.fragment.app.Fragment android.app.Fragment"
_HANDLER, _EXECUTOR = "android.os.Handler", "java.util.concurrent.Executor"
_VOLLEY = " ".join(
    f"com.android.volley.toolbox.{kind}Request" for kind in ("String", "JsonObject", "JsonArray", "Image")
)
_REMOVE, _CANCEL = "removeCallbacks removeCallbacksAndMessages removeMessages", "cancel cancelAll"
_INTERRUPT = "cancel interrupt shutdownNow"
_ON_SCREEN = Timing(MAIN, until=STARTED)
_ON_HOST = Timing(MAIN, True, True, HOST)
# Many libraries give a `Task`, and their classes are not all known.
_OF_ANY = ("addOnSuccessListener", "addOnFailureListener", "addOnCompleteListener", "addSnapshotListener")
_MARKS = {
    **dict.fromkeys(("MainThread", "UiThread"), Timing(MAIN)),
    "WorkerThread": Timing(BACKGROUND),
    "JavascriptInterface": Timing(BACKGROUND, True, until=FOREVER),
}


def _soon(thread: str, stops: str = "") -> Timing:
    return Timing(thread, True, False, FOREVER, tuple(stops.split()))


def _slow(thread: str, stops: str) -> Timing:
    return _soon(thread, stops)._replace(slow=True)


def _table(*rows: tuple[str, str, Timing]) -> _Table:
    table: _Table = {}
    for owners, names, timing in rows:
        for name in names.split():
            table.setdefault(name, []).append((tuple(owners.split()), timing))
    return table


@cache
def _calls() -> _Table:
    return _table(
        (_VIEW, "post postOnAnimation", _soon(MAIN, _REMOVE)),
        (_VIEW, "postDelayed postOnAnimationDelayed", _slow(MAIN, _REMOVE)),
        (_VIEW, "setOnClickListener setOnLongClickListener setOnCheckedChangeListener setOnTouchListener", _ON_SCREEN),
        (_VIEW, "setOnItemClickListener setOnEditorActionListener setOnMenuItemClickListener", _ON_SCREEN),
        ("androidx.swiperefreshlayout.widget.SwipeRefreshLayout", "setOnRefreshListener", _ON_SCREEN),
        ("androidx.preference.Preference", "setOnPreferenceClickListener setOnPreferenceChangeListener", _ON_SCREEN),
        (
            "android.app.AlertDialog.Builder androidx.appcompat.app.AlertDialog.Builder",
            "setPositiveButton setNegativeButton setNeutralButton setItems",
            _ON_SCREEN,
        ),
        (f"{_ACTIVITY} {_FRAGMENTS}", "registerForActivityResult", _ON_SCREEN),
        (_ACTIVITY, "runOnUiThread", _soon(MAIN)),
        (_HANDLER, "post postAtFrontOfQueue", _soon("", _REMOVE)),
        (_HANDLER, "postDelayed postAtTime", _slow("", _REMOVE)),
        ("android.view.ViewPropertyAnimator", "withEndAction", _soon(MAIN, _CANCEL)),
        ("android.animation.Animator", "doOnEnd addUpdateListener", _soon(MAIN, f"{_CANCEL} end removeAllListeners")),
        ("android.view.ViewTreeObserver", "addOnGlobalLayoutListener", _soon(MAIN, "removeOnGlobalLayoutListener")),
        ("android.view.ViewTreeObserver", "addOnScrollChangedListener", _soon(MAIN, "removeOnScrollChangedListener")),
        ("androidx.recyclerview.widget.ListAdapter", "submitList", _soon(MAIN)),
        ("java.lang.Thread", "<init>", _soon(BACKGROUND, _INTERRUPT)),
        ("kotlin.concurrent", "thread", _soon(BACKGROUND, _INTERRUPT)),
        ("kotlin.concurrent", "timer fixedRateTimer timerTask", _slow(BACKGROUND, _CANCEL)),
        ("java.util.Timer", "schedule scheduleAtFixedRate", _slow(BACKGROUND, _CANCEL)),
        (f"android.os.AsyncTask {_EXECUTOR}Service", "execute submit", _soon(BACKGROUND, _INTERRUPT)),
        (
            f"{_EXECUTOR}Service",
            "schedule scheduleAtFixedRate scheduleWithFixedDelay",
            _slow(BACKGROUND, f"{_INTERRUPT} shutdown"),
        ),
        (_EXECUTOR, "execute", _soon("", _INTERRUPT)),
        ("java.util.concurrent.CompletableFuture", "runAsync supplyAsync", _soon(BACKGROUND, _CANCEL)),
        ("java.util.concurrent.CompletableFuture", "thenAccept thenRun whenComplete", _slow("", _CANCEL)),
        (
            "com.google.android.gms.tasks.Task",
            "addOnSuccessListener addOnFailureListener addOnCompleteListener",
            _slow(MAIN, _CANCEL),
        ),
        ("com.google.firebase.firestore.Query", "addSnapshotListener", _slow(MAIN, "remove")),
        ("androidx.activity.OnBackPressedDispatcher", "addCallback", _ON_HOST._replace(stops=("remove", "setEnabled"))),
        (
            f"{_ACTIVITY} androidx.core.view.MenuHost",
            "addMenuProvider",
            _ON_HOST._replace(stops=("removeMenuProvider",)),
        ),
        ("com.google.android.material.snackbar.Snackbar", "setAction", _soon(MAIN, "dismiss")),
        (_VOLLEY, "<init>", _slow(MAIN, _CANCEL)),
        ("androidx.lifecycle.LiveData", "observe", _ON_SCREEN),
        ("androidx.lifecycle.LiveData", "observeForever", _slow(MAIN, "removeObserver")),
        (
            "android.content.SharedPreferences",
            "registerOnSharedPreferenceChangeListener",
            _slow(MAIN, "unregisterOnSharedPreferenceChangeListener"),
        ),
        ("android.location.LocationManager", "requestLocationUpdates", _slow("", "removeUpdates")),
        ("android.hardware.SensorManager", "registerListener", _slow("", "unregisterListener")),
        ("java.lang.Iterable java.util.Map java.util.stream.Stream", "forEach", Timing(SAME)),
        ("androidx.compose.runtime", "LaunchedEffect", Timing(MAIN, until=VIEW)),
        ("java.util.Optional", "ifPresent", Timing(SAME)),
    )


@cache
def _callbacks() -> _Table:
    animation = _soon(MAIN, f"{_CANCEL} end clearAnimation removeAllListeners")
    return _table(
        (f"{_ACTIVITY} {_FRAGMENTS}", "onCreate onStart onResume onPause onStop onDestroy", Timing(MAIN)),
        (f"{_ACTIVITY} {_FRAGMENTS}", "onOptionsItemSelected onActivityResult onNewIntent onBackPressed", Timing(MAIN)),
        (
            _FRAGMENTS,
            "onAttach onCreateView onViewCreated onActivityCreated onCreateDialog onDestroyView",
            Timing(MAIN),
        ),
        (
            f"{_ACTIVITY} {_FRAGMENTS}",
            "onCreateOptionsMenu onSaveInstanceState onRequestPermissionsResult",
            Timing(MAIN),
        ),
        ("androidx.lifecycle.ViewModel", "<block> onCleared", Timing(MAIN)),
        ("androidx.preference.PreferenceFragmentCompat", "onCreatePreferences", Timing(MAIN)),
        ("androidx.recyclerview.widget.RecyclerView.Adapter", "onBindViewHolder onCreateViewHolder", Timing(MAIN)),
        ("android.app.Service android.app.Application", "onCreate onStartCommand", Timing(MAIN)),
        ("android.content.BroadcastReceiver", "onReceive", Timing(MAIN)),
        (f"{_VIEW}.OnClickListener android.content.DialogInterface.OnClickListener", "onClick", _ON_SCREEN),
        ("android.os.AsyncTask", "onPostExecute onProgressUpdate", _soon(MAIN, _CANCEL)),
        ("android.os.AsyncTask", "doInBackground", _soon(BACKGROUND, _CANCEL)),
        ("java.lang.Thread", "run", _soon(BACKGROUND, _INTERRUPT)),
        ("java.util.TimerTask", "run", _slow(BACKGROUND, _CANCEL)),
        ("android.app.IntentService", "onHandleIntent", Timing(BACKGROUND)),
        ("androidx.core.app.JobIntentService", "onHandleWork", Timing(BACKGROUND)),
        ("androidx.work.Worker androidx.work.CoroutineWorker", "doWork", Timing(BACKGROUND)),
        (
            "android.content.AsyncTaskLoader androidx.loader.content.AsyncTaskLoader",
            "loadInBackground",
            Timing(BACKGROUND),
        ),
        ("android.content.AbstractThreadedSyncAdapter", "onPerformSync", Timing(BACKGROUND)),
        ("android.widget.Filter", "performFiltering", Timing(BACKGROUND)),
        ("android.webkit.WebViewClient", "shouldInterceptRequest", Timing(BACKGROUND)),
        ("okhttp3.Interceptor", "intercept", Timing(BACKGROUND)),
        ("com.google.firebase.messaging.FirebaseMessagingService", "onMessageReceived onNewToken", Timing(BACKGROUND)),
        ("android.os.CountDownTimer", "onTick onFinish", _slow(MAIN, _CANCEL)),
        ("android.content.AsyncQueryHandler", "onQueryComplete", _soon(MAIN, "cancelOperation")),
        (f"{_HANDLER} {_HANDLER}.Callback", "handleMessage", Timing()),
        ("com.google.android.gms.location.LocationCallback", "onLocationResult", _slow("", "removeLocationUpdates")),
        ("android.content.ServiceConnection", "onServiceConnected", _soon(MAIN, "unbindService")),
        ("android.animation.Animator.AnimatorListener", "onAnimationEnd", animation),
        ("android.view.animation.Animation.AnimationListener", "onAnimationEnd", animation),
        ("android.webkit.WebViewClient", "onPageFinished onReceivedError", _soon(MAIN, "destroy stopLoading")),
        ("retrofit2.Callback", "onResponse onFailure", _slow(MAIN, _CANCEL)),
        ("com.android.volley.Response.Listener", "onResponse", _slow(MAIN, _CANCEL)),
        ("com.android.volley.Response.ErrorListener", "onErrorResponse", _slow(MAIN, _CANCEL)),
        ("okhttp3.Callback", "onResponse onFailure", _slow(BACKGROUND, _CANCEL)),
        ("okhttp3.WebSocketListener", "onOpen onMessage onClosed onFailure", _slow(BACKGROUND, "cancel close")),
        (
            "android.net.ConnectivityManager.NetworkCallback",
            "onAvailable onLost onCapabilitiesChanged",
            _slow(BACKGROUND, "unregisterNetworkCallback"),
        ),
        (
            "android.bluetooth.BluetoothGattCallback",
            "onConnectionStateChange onServicesDiscovered onCharacteristicChanged onCharacteristicRead",
            _slow(BACKGROUND, "close disconnect"),
        ),
        ("android.speech.tts.UtteranceProgressListener", "onStart onDone onError", _slow(BACKGROUND, "stop shutdown")),
        (
            "com.google.firebase.database.ValueEventListener",
            "onDataChange onCancelled",
            _slow(MAIN, "removeEventListener"),
        ),
        ("com.squareup.picasso.Callback", "onSuccess onError", _slow(MAIN, "cancelRequest cancelTag")),
        ("com.squareup.picasso.Target", "onBitmapLoaded onBitmapFailed", _slow(MAIN, "cancelRequest cancelTag")),
        (
            "com.bumptech.glide.request.RequestListener com.bumptech.glide.request.target.CustomTarget"
            " com.bumptech.glide.request.target.SimpleTarget",
            "onResourceReady onLoadFailed",
            _soon("", "clear"),
        ),
    )


def of_call(call: Use) -> Timing | None:
    """For the lambda or object that the call is given."""
    if call.member and call.member.key and not call.member.receiver and call.name not in _calls():
        return None
    if known := coroutines.of_call(call) or (call.name in streams.STEPS and streams.of_call(call)):
        return known
    is_any = call.member is None and call.name in _OF_ANY
    rows = _calls().get(call.name, ())
    return next((_refined(call, timing) for owners, timing in rows if is_any or call.is_on(*owners)), None)


def of_callback(program: Program, function: Member) -> Timing | None:
    for owners, timing in _callbacks().get(function.name, ()):
        if program.is_a(function.owner, *owners):
            return timing
    return next((_MARKS[each.name] for each in function.annotations if each.name in _MARKS), None)


def _refined(call: Use, timing: Timing) -> Timing:
    """By what the call is made on, and what else it is given."""
    first = call.arguments[0] if call.arguments else None
    if call.name == "observe" and first and coroutines.life_of(first) == HOST:
        return _ON_HOST._replace(stops=("removeObserver", "removeObservers"))
    if timing.until == HOST and len(call.arguments) > 1 and all(coroutines.life_of(a) != HOST for a in call.arguments):
        return _ON_SCREEN
    if call.name in _OF_ANY and len(call.arguments) > 1:  # Play services stop with an activity
        return Timing(until=VIEW)
    if call.name != "execute" and call.is_on(f"{_EXECUTOR}Service", "java.util.concurrent.CompletableFuture"):
        return timing._replace(catches=True)
    if call.name == "withEndAction":
        steps = [step for step in (*streams.upstream(call), *streams.downstream(call)) if step.arguments]
        return timing._replace(
            slow=any(is_long(s.arguments[0]) for s in steps if s.name in ("setDuration", "setStartDelay"))
        )
    if call.name.endswith("Delayed"):
        ticks = any(each.form == "this" and each.type_name == call.scope.owner for each in call.arguments[:1])
        ticks = ticks and call.function is not None and call.function.name == "run"
        timing = timing._replace(slow=ticks or any(is_long(each) for each in call.arguments if each.form != "function"))
    if not timing.thread and call.receiver and call.is_on(_HANDLER, _EXECUTOR):
        return timing._replace(thread=_thread_of(call, call.receiver))
    return timing


def _thread_of(call: Use, runner: Value) -> str:
    """Of a handler or an executor."""
    made = runner.defined.origin
    if made and made.member and made.kind == "read" and call.file.program.file_of(made.member) is call.file.names:
        writes = [write.arguments[0] for write in call.file.writes(made.member) if not write.arguments[0].null]
        runner = writes[0] if len(writes) == 1 else call.file.analysis.result_of(made.member) or runner
    for source in (value.origin for value in runner.defined.ingredients() if value.origin):
        if source.name in ("getMainLooper", "getMainExecutor"):
            return MAIN
        if source.is_on("android.os.HandlerThread", "java.util.concurrent.Executors"):
            return BACKGROUND
    return ""
