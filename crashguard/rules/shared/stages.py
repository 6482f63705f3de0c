"""The order in which Android calls the methods of its components."""

from functools import cache
from typing import NamedTuple

from crashguard.code.names.program import Program
from crashguard.rules.shared.lifecycle import ACTIVITY, FRAGMENTS

SERVICE, APPLICATION, VIEW = "android.app.Service", "android.app.Application", "android.view.View"
RECEIVER, VIEW_MODEL = "android.content.BroadcastReceiver", "androidx.lifecycle.ViewModel"
WORKER = "androidx.work.ListenableWorker"
COMPONENTS = (ACTIVITY, *FRAGMENTS, SERVICE, APPLICATION, VIEW, RECEIVER, VIEW_MODEL, WORKER)
# The ranks that mean the same for every kind of component.
BUILT, ATTACHED, CREATED, VIEW_MADE, STARTED, RESUMED, IN_USE, ENDING = 0, 10, 20, 30, 40, 50, 60, 70


class Stage(NamedTuple):
    name: str
    rank: int  # by the first time that it runs
    after: int  # every regular stage up to this rank has run before it
    is_regular: bool = True  # not so if it takes a certain event


CONSTRUCTION = Stage("the constructor", BUILT, BUILT - 1)
EVENT = Stage("", IN_USE, IN_USE - 1, False)
_INPUT = "onKeyDown onKeyUp onTouchEvent dispatchTouchEvent dispatchKeyEvent"
_MENU = "onOptionsItemSelected onContextItemSelected onCreateContextMenu"
_RESULTS = "onActivityResult onRequestPermissionsResult"
# Each row has the names, their rank, and what has run before if that is not all of lower rank. "?" marks an event.
_ROWS: dict[tuple[str, ...], tuple[tuple[str, int, int | None], ...]] = {
    (ACTIVITY,): (
        ("attachBaseContext", ATTACHED, None),
        ("onCreate", CREATED, None),
        ("onStart", STARTED, None),
        ("?onRestoreInstanceState", STARTED + 1, None),
        ("onPostCreate", STARTED + 2, None),
        ("onResume", RESUMED, None),
        ("onPostResume onResumeFragments", RESUMED + 1, None),
        ("onAttachedToWindow", RESUMED + 2, None),
        ("onCreateOptionsMenu", RESUMED + 3, None),
        ("onPrepareOptionsMenu", RESUMED + 4, None),
        (f"? {_INPUT} {_MENU} onBackPressed onSupportNavigateUp", IN_USE, None),
        (f"? {_RESULTS} onNewIntent", IN_USE, STARTED + 2),
        ("? onRestart onConfigurationChanged onWindowFocusChanged", IN_USE, RESUMED + 1),
        ("onPause", ENDING, RESUMED + 1),
        ("onStop onSaveInstanceState", ENDING + 1, RESUMED + 1),
        ("onDestroy", ENDING + 3, CREATED),
    ),
    FRAGMENTS: (
        ("?setUserVisibleHint ?setMenuVisibility", BUILT + 1, None),
        ("onAttach", ATTACHED, None),
        ("onCreate", CREATED, None),
        ("onCreateDialog", VIEW_MADE - 2, None),
        ("onCreateView", VIEW_MADE - 1, None),
        ("onViewCreated", VIEW_MADE, None),
        ("onActivityCreated", VIEW_MADE + 1, None),
        ("onViewStateRestored", VIEW_MADE + 2, None),
        ("onStart", STARTED, None),
        ("onResume", RESUMED, None),
        ("onCreateOptionsMenu", RESUMED + 3, None),
        ("onPrepareOptionsMenu", RESUMED + 4, None),
        (f"? {_MENU} onDismiss onCancel", IN_USE, None),
        (f"? {_RESULTS}", IN_USE, STARTED),
        # One on the back stack gets these after a rotation, without ever having had a view.
        ("? onConfigurationChanged onLowMemory onHiddenChanged", IN_USE, CREATED),
        ("onSaveInstanceState", ENDING + 1, CREATED),
        ("onDestroy", ENDING + 3, CREATED),
        ("onDetach", ENDING + 4, CREATED),
        ("onPause", ENDING, RESUMED),
        ("onStop", ENDING + 1, STARTED),
        ("onDestroyView", ENDING + 2, VIEW_MADE + 2),
    ),
    (SERVICE,): (
        ("attachBaseContext", ATTACHED, None),
        ("onCreate", CREATED, None),
        ("? onStartCommand onBind onHandleIntent", IN_USE, None),
        ("? onTaskRemoved onUnbind", ENDING, CREATED),
        ("onDestroy", ENDING + 3, CREATED),
    ),
    (APPLICATION,): (("attachBaseContext", ATTACHED, None), ("onCreate", CREATED, None)),
    # The constructor of TextView sets the text, and so calls these before that of a subclass has begun.
    ("android.widget.TextView",): (("?onTextChanged ?requestLayout ?invalidate", BUILT - 1, None),),
    ("android.widget.EditText",): (("?onSelectionChanged", BUILT - 1, None),),
    (VIEW,): (
        ("onFinishInflate", ATTACHED, None),
        ("onAttachedToWindow", CREATED, None),
        ("onMeasure", VIEW_MADE, None),
        ("onSizeChanged", STARTED, None),
        ("onLayout", STARTED + 1, None),
        ("onDraw dispatchDraw", RESUMED, None),
        (f"? {_INPUT}", IN_USE, None),
        ("onDetachedFromWindow", ENDING + 3, CREATED),
    ),
    ("android.app.Dialog",): (("onCreate", CREATED, None), ("onStart", STARTED, None), ("onStop", ENDING, None)),
    (RECEIVER,): (("onReceive", CREATED, None),),
    (WORKER,): (("?getForegroundInfo", ATTACHED, None), ("doWork", CREATED, None), ("onStopped", ENDING, BUILT)),
    (VIEW_MODEL,): (("onCleared", ENDING + 3, BUILT),),
}


@cache
def _by_name() -> dict[str, list[tuple[tuple[str, ...], Stage]]]:
    table: dict[str, list[tuple[tuple[str, ...], Stage]]] = {}
    for owners, rows in _ROWS.items():
        for names, rank, after in rows:
            for name in names.replace("?", "").split():
                stage = Stage(name, rank, rank - 1 if after is None else after, "?" not in names)
                table.setdefault(name, []).append((owners, stage))
    return table


def stage_of(program: Program, owner: str, method: str) -> Stage | None:
    return next((stage for owners, stage in _by_name().get(method, ()) if program.is_a(owner, *owners)), None)
