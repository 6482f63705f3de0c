"""The tables of `timing`: the calls that are handed code, and the methods that are called back."""

from functools import cache

from crashguard.code.flow.moments import BACKGROUND, FOREVER, HOST, MAIN, SAME, STARTED, VIEW, Timing

type _Table = dict[str, list[tuple[tuple[str, ...], Timing]]]
_VIEW, _ACTIVITY = "android.view.View", "android.app.Activity"
_FRAGMENTS = "androidx.fragment.app.Fragment android.app.Fragment"
HANDLER, EXECUTOR = "android.os.Handler", "java.util.concurrent.Executor"
_VOLLEY = " ".join(
    f"com.android.volley.toolbox.{kind}Request" for kind in ("String", "JsonObject", "JsonArray", "Image")
)
_REMOVE, _CANCEL = "removeCallbacks removeCallbacksAndMessages removeMessages", "cancel cancelAll"
_INTERRUPT = "cancel interrupt shutdownNow"
ON_SCREEN = Timing(MAIN, until=STARTED)
ON_HOST = Timing(MAIN, True, True, HOST)
MARKS = {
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
def calls() -> _Table:
    return _table(
        (_VIEW, "post postOnAnimation", _soon(MAIN, _REMOVE)),
        (_VIEW, "postDelayed postOnAnimationDelayed", _slow(MAIN, _REMOVE)),
        (_VIEW, "setOnClickListener setOnLongClickListener setOnCheckedChangeListener setOnTouchListener", ON_SCREEN),
        (_VIEW, "setOnItemClickListener setOnEditorActionListener setOnMenuItemClickListener", ON_SCREEN),
        ("androidx.swiperefreshlayout.widget.SwipeRefreshLayout", "setOnRefreshListener", ON_SCREEN),
        ("androidx.preference.Preference", "setOnPreferenceClickListener setOnPreferenceChangeListener", ON_SCREEN),
        (
            "android.app.AlertDialog.Builder androidx.appcompat.app.AlertDialog.Builder",
            "setPositiveButton setNegativeButton setNeutralButton setItems",
            ON_SCREEN,
        ),
        (f"{_ACTIVITY} {_FRAGMENTS}", "registerForActivityResult", ON_SCREEN),
        (_ACTIVITY, "runOnUiThread", _soon(MAIN)),
        (HANDLER, "post postAtFrontOfQueue", _soon("", _REMOVE)),
        (HANDLER, "postDelayed postAtTime", _slow("", _REMOVE)),
        ("android.view.ViewPropertyAnimator", "withEndAction", _soon(MAIN, _CANCEL)),
        ("android.animation.Animator", "doOnEnd addUpdateListener", _soon(MAIN, f"{_CANCEL} end removeAllListeners")),
        ("android.view.ViewTreeObserver", "addOnGlobalLayoutListener", _soon(MAIN, "removeOnGlobalLayoutListener")),
        ("android.view.ViewTreeObserver", "addOnScrollChangedListener", _soon(MAIN, "removeOnScrollChangedListener")),
        ("androidx.recyclerview.widget.ListAdapter", "submitList", _soon(MAIN)),
        ("java.lang.Thread", "<init>", _soon(BACKGROUND, _INTERRUPT)),
        ("kotlin.concurrent", "thread", _soon(BACKGROUND, _INTERRUPT)),
        ("kotlin.concurrent", "timer fixedRateTimer timerTask", _slow(BACKGROUND, _CANCEL)),
        ("java.util.Timer", "schedule scheduleAtFixedRate", _slow(BACKGROUND, _CANCEL)),
        (f"android.os.AsyncTask {EXECUTOR}Service", "execute submit", _soon(BACKGROUND, _INTERRUPT)),
        (
            f"{EXECUTOR}Service",
            "schedule scheduleAtFixedRate scheduleWithFixedDelay",
            _slow(BACKGROUND, f"{_INTERRUPT} shutdown"),
        ),
        (EXECUTOR, "execute", _soon("", _INTERRUPT)),
        ("java.util.concurrent.CompletableFuture", "runAsync supplyAsync", _soon(BACKGROUND, _CANCEL)),
        ("java.util.concurrent.CompletableFuture", "thenAccept thenRun whenComplete", _slow("", _CANCEL)),
        (
            "com.google.android.gms.tasks.Task",
            "addOnSuccessListener addOnFailureListener addOnCompleteListener",
            _slow(MAIN, _CANCEL),
        ),
        ("com.google.firebase.firestore.Query", "addSnapshotListener", _slow(MAIN, "remove")),
        ("androidx.activity.OnBackPressedDispatcher", "addCallback", ON_HOST._replace(stops=("remove", "setEnabled"))),
        (
            f"{_ACTIVITY} androidx.core.view.MenuHost",
            "addMenuProvider",
            ON_HOST._replace(stops=("removeMenuProvider",)),
        ),
        ("com.google.android.material.snackbar.Snackbar", "setAction", _soon(MAIN, "dismiss")),
        (_VOLLEY, "<init>", _slow(MAIN, _CANCEL)),
        ("androidx.lifecycle.LiveData", "observe", ON_SCREEN),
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
def callbacks() -> _Table:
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
        (f"{_VIEW}.OnClickListener android.content.DialogInterface.OnClickListener", "onClick", ON_SCREEN),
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
        ("android.media.MediaScannerConnection.OnScanCompletedListener", "onScanCompleted", _slow(BACKGROUND, "")),
        ("android.os.CountDownTimer", "onTick onFinish", _slow(MAIN, _CANCEL)),
        ("android.content.AsyncQueryHandler", "onQueryComplete", _soon(MAIN, "cancelOperation")),
        (f"{HANDLER} {HANDLER}.Callback", "handleMessage", Timing()),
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
