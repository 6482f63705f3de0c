from collections.abc import Iterator

from crashguard.code.flow.circumstances import starts
from crashguard.code.flow.moments import BACKGROUND
from crashguard.code.flow.scope import Scope
from crashguard.code.flow.use import CALL, Use
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import HINT, WARNING, Claim, Rule
from crashguard.rules.shared import slowness
from crashguard.rules.shared.descent import Descent
from crashguard.rules.shared.surroundings import entries, neighbours

_BUILDERS = ("android.app.AlertDialog.Builder", "androidx.appcompat.app.AlertDialog.Builder")
_PLAYERS = tuple(
    f"{package}.{name}"
    for package in ("androidx.media3.exoplayer", "androidx.media3.common", "com.google.android.exoplayer2")
    for name in ("ExoPlayer", "SimpleExoPlayer", "Player")
)
_NEEDS_MAIN = {
    ("android.view.View",): (
        *("setText", "setVisibility", "isVisible", "isGone", "setAdapter", "addView", "removeView", "removeAllViews"),
        *("setImageBitmap", "setImageDrawable", "setImageResource", "append", "setError", "setChecked", "setEnabled"),
        *("setRefreshing", "requestLayout", "setLayoutParams", "scrollToPosition", "setCurrentItem", "requestFocus"),
    ),
    ("android.widget.ArrayAdapter",): ("clear", "add", "addAll", "remove"),
    ("android.app.Activity",): ("setContentView", "setTitle", "recreate"),
    ("android.widget.BaseAdapter", "androidx.recyclerview.widget.RecyclerView.Adapter"): (
        *("notifyDataSetChanged", "notifyItemChanged", "notifyItemInserted", "notifyItemRemoved", "notifyItemMoved"),
        *("notifyItemRangeChanged", "notifyItemRangeInserted", "notifyItemRangeRemoved"),
    ),
    ("android.webkit.WebView",): (
        *("loadUrl", "loadData", "loadDataWithBaseURL", "evaluateJavascript", "reload", "goBack", "canGoBack"),
        *("getUrl", "getSettings", "clearCache", "clearHistory", "stopLoading", "destroy"),
        *("setWebContentsDebuggingEnabled", "addJavascriptInterface", "postUrl"),
    ),
    ("androidx.lifecycle.LiveData",): ("setValue", "observe", "observeForever", "removeObserver", "removeObservers"),
    ("androidx.lifecycle.Lifecycle",): ("addObserver", "removeObserver"),
    ("androidx.navigation.NavController",): ("navigate", "popBackStack", "navigateUp"),
    ("androidx.fragment.app.FragmentTransaction",): ("commitNow", "commitNowAllowingStateLoss"),
    _PLAYERS: (
        *("play", "pause", "stop", "prepare", "release", "seekTo", "setMediaItem", "setMediaItems"),
        *("getCurrentPosition", "currentPosition", "getDuration", "duration", "isPlaying", "setPlayWhenReady"),
    ),
}
_NEEDS_LOOPER = {
    ("android.widget.Toast",): ("makeText",),
    ("android.os.Handler", "android.os.CountDownTimer", "android.app.Dialog"): ("<init>",),
    ("android.animation.Animator",): ("start",),
    _BUILDERS: ("show", "create"),
}
_WITH_LOOPER = ("post", "postDelayed", "onHandleIntent")
_ON_CONNECTIVITY_THREAD = ("onAvailable", "onLost", "onCapabilitiesChanged")
_REGISTERING = ("registerNetworkCallback", "registerDefaultNetworkCallback", "requestNetwork")
_UI_PACKAGES = ("android.widget.Toast", "androidx.lifecycle.MutableLiveData", "android.webkit.WebView", *_BUILDERS)


def find(code: Code) -> Iterator[Claim]:
    tables = (*_NEEDS_MAIN.items(), *_NEEDS_LOOPER.items())
    touches = [(call, call) for owners, names in tables for call in code.calls(owners, *names) if _is_touch(call)]
    marked = {use for use in code.uses if use.member and use.member.annotations and _asks_for_main(use)}
    marked.difference_update(call for call, _ in touches)
    descent = Descent(_is_sure_touch, _UI_PACKAGES)
    touches += descent.from_thread(code, BACKGROUND)
    touches += [(call, call) for call in marked]
    seen = set()
    for call, touch in sorted(touches, key=lambda pair: pair[0].order):
        for start, known in starts(call):
            if known.thread != BACKGROUND or (start, call.function) in seen or _is_allowed(call, touch, start):
                continue
            seen.add((start, call.function))
            what = f"`{call.title}`" if touch is call else f"`{call.title}`, which calls `{touch.title}`,"
            # `@WorkerThread` says where a function should run, and not that it does.
            is_sure = (
                not known.catches and not _is_marked(start, "WorkerThread") and not (call is touch and call in marked)
            )
            is_sure = is_sure and not _follows_rare_failure(code, call, start)
            thread = f"the background thread of `{start.name}`" if start.name else "a background thread"
            yield call, f"{what} runs on {thread}", WARNING if is_sure else HINT
            break


def _follows_rare_failure(code: Code, use: Use, start: Scope) -> bool:
    """Whether it takes an exception from local work. The network fails every day."""
    entry = next((each for each in entries(use) if start in each.scope), use)
    for each in (use, entry):
        clause = each.scope.nearest("catch")
        if clause and not clause.is_finally and (start in clause or start not in each.scope):
            tried = (e for e in neighbours(each) if any(s.catches and s.parent is clause.parent for s in e.scope))
            return not slowness.among(code, tried)
    return False


def _asks_for_main(use: Use) -> bool:
    annotations = use.member.annotations if use.member and use.kind == CALL else ()
    return any(each.name in ("MainThread", "UiThread") for each in annotations) and use.name != "getViewLifecycleOwner"


def _is_touch(use: Use) -> bool:
    if use.member and use.member.key:
        return False
    if use.name == "<init>" and use.is_on("android.os.Handler"):
        return all(given.form == "function" or given.type_name.endswith("Callback") for given in use.arguments)
    return use.name not in ("isVisible", "isGone") or bool(use.arguments)


def _is_sure_touch(use: Use) -> bool:
    tables = (*_NEEDS_MAIN.items(), *_NEEDS_LOOPER.items())
    if use.kind != CALL or not any(use.name in names and use.is_on(*owners) for owners, names in tables):
        return False
    is_tested = any(value.origin and value.origin.kind == CALL for value in use.tested())
    return _is_touch(use) and not is_tested and not _is_fresh(use) and not any(scope.catches for scope in use.scope)


def _is_marked(start: Scope, annotation: str) -> bool:
    return bool(start.member and any(each.name == annotation for each in start.member.annotations))


def _is_fresh(touch: Use) -> bool:
    """A view that was just made is in no window yet."""
    made = (value.origin for value in touch.receiver.ingredients()) if touch.receiver else ()
    is_view = touch.is_on("android.view.View", "android.widget.BaseAdapter")
    return is_view and any(use and use.name in ("<init>", "inflate") and use.threads == touch.threads for use in made)


def _is_allowed(call: Use, touch: Use, start: Scope) -> bool:
    """Code that deals with loopers knows its thread."""
    if call.is_caught("java.lang.RuntimeException", "java.lang.IllegalStateException") or _is_fresh(call):
        return True
    needs_looper = any(touch.name in names and touch.is_on(*owners) for owners, names in _NEEDS_LOOPER.items())
    if start.name in _ON_CONNECTIVITY_THREAD:
        takers = (use for name in _REGISTERING for use in call.file.uses_named(name))
        if needs_looper or any(each.type_name == "android.os.Handler" for use in takers for each in use.arguments):
            return True
    has_looper = start.name in _WITH_LOOPER or _is_marked(start, "JavascriptInterface")
    if has_looper and (needs_looper or touch.is_on(*_PLAYERS)):
        return True
    asked = [value.origin for value in call.tested() if value.origin]
    ways = entries(call) if needs_looper else [call]
    prepared = [use for way in ways for use in neighbours(way) if use.name == "prepare" and use.order < way.order]
    return any(use.is_on("android.os.Looper") for use in [*asked, *prepared])


RULE = Rule(
    name="view-off-main-thread",
    severity="warning",
    exception="CalledFromWrongThreadException, IllegalStateException or RuntimeException",
    about="A view, toast, dialog, LiveData or player is used on a background thread.",
    cure="Move it to the main thread, with withContext(Dispatchers.Main), runOnUiThread or View.post.",
    in_code=find,
)
