from collections.abc import Iterator

from crashguard.code.flow.timing import BACKGROUND
from crashguard.code.flow.use import Use
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import Rule
from crashguard.rules.shared.surroundings import neighbours

_VIEW = "android.view.View"
_TOUCHES = {
    (_VIEW,): (
        *("setText", "setVisibility", "isVisible", "isGone", "setAdapter", "addView", "removeView", "removeAllViews"),
        *("setImageBitmap", "setImageDrawable", "setImageResource"),
    ),
    ("android.widget.Toast",): ("makeText",),
    ("android.widget.BaseAdapter", "androidx.recyclerview.widget.RecyclerView.Adapter"): (
        *("notifyDataSetChanged", "notifyItemChanged", "notifyItemInserted", "notifyItemRemoved", "notifyItemMoved"),
        *("notifyItemRangeChanged", "notifyItemRangeInserted", "notifyItemRangeRemoved"),
    ),
}


def find(code: Code) -> Iterator[tuple[Use, str]]:
    seen = set()
    calls = (call for owners, names in _TOUCHES.items() for call in code.calls(owners, *names))
    for call in sorted(calls, key=lambda call: call.order):
        if call.function in seen or (call.name.startswith("is") and not call.arguments):
            continue
        if BACKGROUND in call.threads and not _is_allowed(call) and not call.is_caught("java.lang.RuntimeException"):
            seen.add(call.function)
            yield call, f"`{call.name}` runs on a background thread"


def _is_allowed(call: Use) -> bool:
    """A view that was just made is in no window yet, and code that deals with loopers knows its thread."""
    made = (value.origin for value in call.receiver.ingredients()) if call.receiver else ()
    if any(use and use.name in ("<init>", "inflate") and BACKGROUND in use.threads for use in made):
        return True
    asked = [value.origin for value in call.tested() if value.origin]
    prepared = [use for use in neighbours(call) if use.name == "prepare" and use.order < call.order]
    return any(use.is_on("android.os.Looper") for use in [*asked, *prepared])


RULE = Rule(
    name="view-off-main-thread",
    severity="warning",
    exception="CalledFromWrongThreadException or, for a toast, RuntimeException",
    about="A view is touched, or a toast is made, on a background thread.",
    cure="Move it to the main thread, with withContext(Dispatchers.Main), runOnUiThread or View.post.",
    in_code=find,
)
